"""What to repair and how crisp to be: what the user has said, and for the rest what the pixels show."""

import numpy as np

from srviewer.imaging.degradation import Degradation
from srviewer.imaging.kernels import BICUBIC, BOX
from srviewer.methods.common.damage import (
    NOISE_IN_CHROMA,
    NOISE_IN_LUMA,
    USUAL_NOISE,
    USUAL_QUALITY,
    Damage,
    coarseness,
    quality_of,
    ramp,
)
from srviewer.methods.common.estimate import Estimate, estimate_damage
from srviewer.methods.core.interface import Problem
from srviewer.methods.core.parameters import AUTO
from srviewer.methods.neural.parameters import NeuralParameters
from srviewer.methods.neural.restraint import faintness

_LOOK_FOR_COMPRESSION, _LOOK_FOR_NOISE = {1: 0.2, 2: 0.2, 3: 0.4, 4: 0.4}, 0.8
"""By scale. JPEGs stay 0.7 dB truer than bicubic at ×2, and every everyday kind 0.2 dB at any scale."""


def choose_damage(problem: Problem, parameters: NeuralParameters) -> Estimate:
    if problem.repaired:
        return Estimate()
    kind, noise, quality = parameters.input, parameters.noise, parameters.quality
    if kind in ("clean", "graphics"):
        graphics, edges = float(kind == "graphics"), 1.0
        damage = Damage().shrunk_with(BOX if graphics else BICUBIC, 4)
    else:
        damage, graphics, edges = estimate_damage(problem)
    if kind == "jpeg" and not (quality or damage.jpeg):
        quality = USUAL_QUALITY
    if kind == "noisy" and noise == AUTO and not damage.luma_noise:
        noise = USUAL_NOISE
    if noise != AUTO:
        # As colourful as the estimate found it, or else as white noise in each colour is.
        colourful = (damage.chroma_noise + NOISE_IN_CHROMA) / (damage.luma_noise + NOISE_IN_LUMA)
        damage = damage._replace(luma_noise=noise, chroma_noise=noise * colourful)
    if quality:
        halved = damage.halved_chroma if damage.jpeg > 0.1 else 1
        damage = damage._replace(jpeg=coarseness(quality), webp=0, halved_chroma=halved)
    blur = 0 if parameters.blur == AUTO else parameters.blur
    if problem.known_kernel:
        damage = damage.shrunk_with(problem.known_kernel, problem.scale, blur)._replace(stretch=0)
    elif parameters.blur != AUTO:
        damage = damage._replace(softness=Damage().shrunk_with(BICUBIC, 4, blur).softness)
    return Estimate(damage.possible, graphics, edges)


def choose_look(problem: Problem, parameters: NeuralParameters, estimate: Estimate, grey: bool) -> float:
    if parameters.look != AUTO:
        return parameters.look
    if problem.image.dtype != np.uint8:  # such data is measured more often than it is looked at
        return 0
    code = Damage(*estimate.damage.code)
    hidden, usual = max(code.softness, code.luma_noise), _LOOK_FOR_COMPRESSION[problem.scale]
    look = usual * ramp(max(hidden, code.jpeg, code.webp), 0.2, 0.32)
    look += (_LOOK_FOR_NOISE - usual) * ramp(hidden, 0.4, 0.75)  # repairing these gains more to spend
    # A grey picture with few edges comes from a microscope or a telescope, and has nothing to make crisp.
    return float(look * (estimate.edges**2 if grey else 1))


def choose_calm(problem: Problem, parameters: NeuralParameters, damage: Damage) -> float:
    """None once there is real damage to repair, or the user has asked for something."""
    asked = parameters.model or parameters.look not in (AUTO, 0) or problem.kernel != BICUBIC
    if asked or not _left_to_the_estimate(parameters):
        return 0
    undamaged = 1 - float(ramp(np.abs(damage.code).max(), 0.2, 0.3))
    return undamaged and undamaged * faintness(problem)


def damage_of(degradation: Degradation, scale: int) -> Damage:
    """What a user's model for one kind of input is told, in training and ever after."""
    damage = Damage(
        luma_noise=NOISE_IN_LUMA * degradation.noise,
        chroma_noise=NOISE_IN_CHROMA * degradation.noise,
        jpeg=coarseness(degradation.jpeg or 100),
        halved_chroma=1,
    )
    return damage.shrunk_with(degradation.shrink_kernel, scale).possible


def found_values(damage: Damage, look: float) -> dict[str, float]:
    """The amounts in use, as the parameters would give them."""
    quality = quality_of(max(damage.jpeg, damage.webp))
    return {"look": look, "noise": damage.luma_noise, "quality": quality, "blur": damage.blur}


def describe(problem: Problem, parameters: NeuralParameters, damage: Damage, look: float) -> str:
    """Only what the user did not set, such as ``noise 4.2, input quality 72, look 0.6``."""
    found = []
    if parameters.noise == AUTO and damage.luma_noise >= 0.05:
        found.append(f"noise {damage.luma_noise:.1f}")
    if not parameters.quality and (compression := max(damage.jpeg, damage.webp)) > 0.01:
        found.append(f"input quality {quality_of(compression)}")
    if parameters.blur == AUTO and not problem.known_kernel and damage.blur >= 0.2:
        found.append(f"blur {damage.blur:.1f}")
    if parameters.look == AUTO and look >= 0.05:
        found.append(f"look {look:.1f}")
    return ", ".join(found) or ("clean input" if _left_to_the_estimate(parameters) else "")


def _left_to_the_estimate(parameters: NeuralParameters) -> bool:
    return parameters.input == parameters.noise == parameters.blur == AUTO and not parameters.quality
