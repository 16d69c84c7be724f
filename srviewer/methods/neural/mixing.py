"""Which networks run for an input, and in what shares."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Image, colour_count
from srviewer.imaging.limits import strips
from srviewer.methods.common.damage import Damage, ramp
from srviewer.methods.common.estimate import Estimate
from srviewer.methods.common.sprites import is_sprite
from srviewer.methods.common.symmetry import ORIENTATIONS
from srviewer.methods.core.interface import Copier, Enlarger, Problem
from srviewer.methods.core.model import Model, load_model
from srviewer.methods.core.parameters import AUTO
from srviewer.methods.neural.choices import (
    choose_calm,
    choose_damage,
    choose_look,
    damage_of,
    describe,
    found_values,
)
from srviewer.methods.neural.chroma import ChromaRepair
from srviewer.methods.neural.enlarger import NeuralEnlarger
from srviewer.methods.neural.network import Network, TunedNetwork, shipped_network
from srviewer.methods.neural.parameters import NeuralParameters
from srviewer.methods.neural.restraint import Restraint
from srviewer.runtime.parallel import Progress

_SLIGHT_DAMAGE = (0.05, 0.15)
"""Over this range of the largest coded amount, the network for damaged inputs takes over from the other."""
_FINEST = {"large": "large-teacher", "small": "small-clean"}
"""The large clean network's teacher is slower, but better on lettering and in a mean over orientations."""
_SLIGHT_LOOK = 0.2
"""From this look on, the crisp network runs alone. It has not learned much lower ones."""


def fit(problem: Problem, parameters: NeuralParameters, progress: Progress) -> Enlarger:
    if parameters == NeuralParameters(effort=parameters.effort) and is_sprite(problem):
        kept = Copier(problem.scale)  # the networks take its hard steps for damage, and blotch it
        kept.note = "square pixels, as this is pixel art (the method pixel-art smooths its diagonals)"
        return kept
    size, own = size_for(parameters.effort), None
    if parameters.model:
        model = load_model(parameters.model)
        own, estimate = Network.of(model), _damage_for(model, problem, parameters)
    else:
        estimate = choose_damage(problem, parameters)
    damage, grey = estimate.damage, _is_grey(problem.image)
    look = 0 if own and parameters.look == AUTO else choose_look(problem, parameters, estimate, grey)
    repair = 1 if own else float(ramp(np.abs(damage.code).max(), *_SLIGHT_DAMAGE))
    # A user's model keeps its part at every look but 1.
    crisp_look = 1 if own else max(look, _SLIGHT_LOOK)
    crisp = look / crisp_look
    shares = {"clean": (1 - crisp) * (1 - repair), "repair": (1 - crisp) * repair, "crisp": crisp}
    names = {"clean": _FINEST[size]} if parameters.effort == "best" else {}
    networks = {
        kind: own if own and kind == "repair" else shipped_network(names.get(kind, f"{size}-{kind}"))
        for kind, share in shares.items()
        if share
    }
    in_colour = any(network.sees_colour for network in networks.values()) and not grey
    poses, posed = ORIENTATIONS if parameters.effort == "best" else 1, []
    for kind, network in networks.items():
        told = Damage() if kind == "clean" else damage, crisp_look if kind == "crisp" else 0
        count = poses - (kind in names)  # the slower network makes up its time with one orientation fewer
        posed += _ready(network, *told, problem.scale, shares[kind], count, 3 if in_colour else 1)
    for_other_planes = _ready(shipped_network(_FINEST[size]), Damage(), 0, problem.scale, 1, 1, 1)
    enlarger = NeuralEnlarger(
        posed,
        ChromaRepair.of(damage, look) if in_colour else None,
        for_other_planes,
        Restraint(choose_calm(problem, parameters, damage), estimate.graphics),
    )
    enlarger.note = "your model" if own else describe(problem, parameters, damage, look)
    enlarger.found = found_values(damage, look)
    return enlarger


@lru_cache(maxsize=4)
def _ready(
    network: Network, damage: Damage, look: float, scale: int, share: float, poses: int, planes: int
) -> list[TunedNetwork]:
    """Kept, since all clean inputs take the same ones, and setting them up outlasts a small input."""
    tuned = network.tuned(damage, scale, look, share / poses)
    return [tuned.oriented(pose).for_planes(planes) for pose in range(poses)]


def size_for(effort: str) -> str:
    return "small" if effort == "fast" else "large"


def adapts(input_kind: object) -> bool:
    """Whether a model that was trained with this ``input`` has learned every amount of damage."""
    return input_kind in ("jpeg", "noisy")


def _damage_for(model: Model, problem: Problem, parameters: NeuralParameters) -> Estimate:
    trained = model.settings.get("effort", "balanced")
    if size_for(parameters.effort) != size_for(trained):
        raise SrviewerError(f"{model.name} was trained with effort={trained}. Use that, or train it again.")
    if adapts(model.settings.get("input")):
        # The kind that it was trained under says nothing about this input.
        return choose_damage(
            problem,
            replace(parameters, input="auto") if parameters.input == model.settings["input"] else parameters,
        )
    degradation = model.training_degradation
    told = (parameters.noise, parameters.quality, parameters.blur, parameters.input)
    usual = (AUTO, 0, AUTO, model.settings.get("input", "auto"))
    if told != usual or problem.known_kernel not in (None, degradation.shrink_kernel):
        raise SrviewerError(
            f"{model.name} knows only {degradation.describe()}, so it takes no other noise, quality, "
            "blur, input or kernel. Leave them unset, or train with input=noisy for a model that takes any."
        )
    return Estimate(damage_of(degradation, problem.scale))


def _is_grey(image: Image) -> bool:
    """A network would give a grey picture that is stored as RGB a trace of colour."""
    if colour_count(image) == 1:
        return True
    return all(
        (image[strip][..., 1:3] == image[strip][..., :1]).all()
        for strip in (slice(0, 1), *strips(image.shape))
    )
