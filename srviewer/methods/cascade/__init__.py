"""The class-specific idea at full strength: stages of tree-sorted classes, each with a linear predictor.

Read in this order: ``patches``, ``stage``, ``enlarger``; then ``examples``, ``trees``, ``training``.
"""

from srviewer.imaging.kernels import BICUBIC, BOX
from srviewer.methods.cascade.conditions import Condition
from srviewer.methods.cascade.enlarger import Cascade, GraphicsCascade
from srviewer.methods.cascade.explanation import vote_cards
from srviewer.methods.cascade.parameters import PLANS, CascadeParameters
from srviewer.methods.cascade.storage import load_stage, stage_count
from srviewer.methods.cascade.training import train
from srviewer.methods.core.interface import Enlarger, Problem
from srviewer.methods.core.method import Method, Training
from srviewer.methods.core.model import SRMODEL, load_model, shipped_model
from srviewer.runtime.parallel import Progress, map_parallel


def _fit(problem: Problem, parameters: CascadeParameters, progress: Progress) -> Enlarger:
    if parameters.model:
        model = load_model(parameters.model)
        model.require("cascade")
        for_any_strength = model.settings.get("input") in ("jpeg", "noisy")
        condition = Condition.of_degradation(model.training_degradation)
        if for_any_strength or parameters.input == "graphics":
            condition = Condition.of_input(problem, parameters)
    else:
        condition = Condition.of_input(problem, parameters)
        model = shipped_model(f"cascade-{condition.kind.replace('graphics', 'clean')}", problem.scale)
    count = min(len(PLANS[parameters.effort]), stage_count(model))
    stages = map_parallel(lambda index: load_stage(model, index), range(count), progress)
    # A renderer gives each pixel the mean of what covers it, which is box shrinking.
    kernel = problem.known_kernel or (BOX if condition.kind == "graphics" else BICUBIC)
    # Undoing another kernel would colour the noise, or smear the JPEG blocks, that a model was trained on.
    convertible = (
        condition.kind in ("clean", "graphics") and model.training_degradation.shrink_kernel == BICUBIC
    )
    cascade = Cascade(stages, condition.softness, kernel if convertible and kernel != BICUBIC else None)
    enlarger = GraphicsCascade(cascade) if condition.kind == "graphics" else cascade
    enlarger.note = "your model" if parameters.model else condition.describe()
    return enlarger


CASCADE = Method(
    "cascade",
    "Cascade",
    "Stages of thousands of classes, each with its own filter. It also copes with JPEG and noise.",
    CascadeParameters,
    _fit,
    cost=12,
    models_shrinking=True,
    model_format=SRMODEL,
    training=Training(train, not_trained=("model", "quality", "noise"), quick={"effort": "fast"}),
    warm_ups=({"effort": "fast", "input": "clean"},),
    vote_cards=vote_cards,
)
