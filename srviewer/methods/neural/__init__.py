"""``neural``: the class-specific idea carried on, by a small convolutional network that also repairs.

Read ``architecture``, ``network``, ``choices``, ``mixing`` and ``explanation``; then ``training``.
"""

from importlib.util import find_spec

from srviewer.errors import SrviewerError
from srviewer.imaging.arrays import Array
from srviewer.methods.core.interface import TrainingSet
from srviewer.methods.core.method import Method, Training
from srviewer.methods.core.model import SRMODEL
from srviewer.methods.neural.architecture import SCALES
from srviewer.methods.neural.explanation import vote_cards
from srviewer.methods.neural.mixing import fit
from srviewer.methods.neural.parameters import NeuralParameters
from srviewer.runtime.parallel import Progress


def _train(images: TrainingSet, parameters: NeuralParameters, progress: Progress) -> dict[str, Array]:
    if not find_spec("torch"):
        raise SrviewerError(
            'Training neural needs PyTorch. In srviewer\'s folder, run: pip install ".[torch]"'
        )
    from srviewer.methods.neural.training.own_model import train

    return train(images, parameters, progress)


NEURAL = Method(
    "neural",
    "Neural",
    "A small network that works in colour, and repairs noise, compression and blur as it enlarges.",
    NeuralParameters,
    fit,
    scales=SCALES,
    cost=25,
    models_shrinking=True,
    repairs=True,
    model_format=SRMODEL,
    training=Training(
        _train, not_trained=("model", "look", "quality", "noise", "blur"), quick={"steps": 1024}
    ),
    warm_ups=({},),
    vote_cards=vote_cards,
)
