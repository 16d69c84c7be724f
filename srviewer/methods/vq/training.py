"""From a training set to a codebook and its predictors."""

from functools import cache, lru_cache

import numpy as np

from srviewer.imaging.arrays import Array
from srviewer.methods.backprojection import BackProjector
from srviewer.methods.common.symmetry import ORIENTATIONS
from srviewer.methods.core.interface import Enlarger, Problem, TrainingSet
from srviewer.methods.core.model import Model, load_model, shipped_model
from srviewer.methods.core.records import History
from srviewer.methods.vq.blocks import FEATURES
from srviewer.methods.vq.codebook import classify, train_codebook
from srviewer.methods.vq.enlarger import VqEnlarger
from srviewer.methods.vq.examples import Pairs, self_pairs
from srviewer.methods.vq.parameters import ExampleParameters, LookupParameters, SearchParameters, VqParameters
from srviewer.methods.vq.predictors import INPUTS, Examples, class_means, least_squares, lms
from srviewer.methods.vq.storage import sample_pairs, stored_pairs
from srviewer.runtime.parallel import Progress, map_parallel, share

_FEWEST_PAIRS = 64
_MOST_EXAMPLE_BYTES = 70_000_000
_CHUNK = 16384
_TRAINED_SETTINGS = ("normalise", "augment", "classes", "predictor", "rate")


def fit(problem: Problem, parameters: ExampleParameters, progress: Progress) -> Enlarger:
    model = _chosen_model(parameters, problem.scale)
    kernel = model.training_degradation.shrink_kernel if model else problem.kernel
    own = None
    if parameters.training.startswith("self"):
        own = self_pairs(problem, kernel, parameters.augment, share(progress, 0, 0.2))
        if model is None and len(own.blocks) < _FEWEST_PAIRS:
            return BackProjector(problem.scale, problem.kernel, "too small to learn from: back-projection")

    @cache
    def examples() -> Examples:  # section 2: Set A is the input's own, B or C a model's, and D both
        form = problem.scale, parameters.normalise, parameters.augment
        if own is None:
            return _model_examples(model, *form)
        return _examples(Pairs.joined([own, stored_pairs(model)]) if model else own, *form)

    if model and own is None and problem.history is None and _was_trained_with(model, parameters):
        codebook, table = _trained(model)
    else:
        # At a larger scale the input has fewer distinct blocks to learn from, and more to predict from each.
        ridge_factor = 1 if model else 10 ** (problem.scale - 2)
        learning = share(progress, 0.2, 1)
        codebook, table = _learn(examples(), parameters, learning, problem.history, ridge_factor)
    constraint_kernel = problem.known_kernel or kernel
    return VqEnlarger(problem.scale, parameters, codebook, table, examples, kernel, constraint_kernel)


def train(training_set: TrainingSet, parameters: VqParameters, progress: Progress) -> dict[str, Array]:
    """The predictors are fitted to the stored sample, so that refitting it later gives the same ones."""
    arrays = sample_pairs(training_set, share(progress, 0, 0.95))
    pairs = stored_pairs(Model("vq", training_set.scale, {}, {}, arrays))
    examples = _examples(pairs, training_set.scale, parameters.normalise, parameters.augment)
    codebook, table = _learn(examples, parameters, share(progress, 0.95, 1))
    return arrays | {"codebook": codebook, "predictors": table.astype(np.float32)}


def _chosen_model(parameters: ExampleParameters, scale: int) -> Model | None:
    if parameters.model:
        model = load_model(parameters.model)
        model.require("vq")
        return model
    shipped = parameters.training.removeprefix("self").removeprefix("+")
    return shipped_model(f"vq-{shipped}", scale) if shipped else None


def _was_trained_with(model: Model, parameters: ExampleParameters) -> bool:
    return all(model.settings.get(name, "") == getattr(parameters, name, None) for name in _TRAINED_SETTINGS)


@lru_cache(maxsize=4)  # a shipped model unpacks an array each time that it is asked for
def _trained(model: Model) -> tuple[Array, Array]:
    codebook = model.array("codebook", np.float32, (None, FEATURES))
    return codebook, model.array("predictors", np.float32, (len(codebook), INPUTS, 4 * model.scale**2))


@lru_cache(maxsize=1)  # a slider asks for the same examples many times over
def _model_examples(model: Model, scale: int, normalise: bool, augment: bool) -> Examples:
    return _examples(stored_pairs(model), scale, normalise, augment)


def _examples(pairs: Pairs, scale: int, normalise: bool, augment: bool) -> Examples:
    step = 1 + ORIENTATIONS * (pairs.blocks.nbytes + pairs.details.nbytes) // _MOST_EXAMPLE_BYTES
    examples = Examples.of(Pairs(pairs.blocks[::step], pairs.details[::step]), normalise)
    return examples.in_every_orientation(scale) if augment else examples


def _learn(
    examples: Examples,
    parameters: ExampleParameters,
    progress: Progress,
    history: History | None = None,
    ridge_factor: float = 1,
) -> tuple[Array, Array]:
    """The codebook (section 3.1), and the table of predictors (section 3.2)."""
    if isinstance(parameters, SearchParameters):
        kept = np.random.default_rng(0).permutation(len(examples.rows))[: parameters.examples]
        return examples.features[kept], examples.targets[kept, None]
    assert isinstance(parameters, LookupParameters)
    classes = parameters.classes
    codebook = train_codebook(examples.features, classes, share(progress, 0, 0.4), history)
    chunks = np.array_split(examples.features, -(-len(examples.rows) // _CHUNK))
    labels = np.concatenate(
        map_parallel(lambda chunk: classify(chunk, codebook), chunks, share(progress, 0.4, 0.6))
    )
    progress = share(progress, 0.6, 1)
    if not isinstance(parameters, VqParameters):
        return codebook, class_means(examples, labels, classes)
    if parameters.predictor == "lms":
        return codebook, lms(examples, labels, classes, parameters.rate, progress, history)
    return codebook, least_squares(examples, labels, classes, progress, ridge_factor)
