"""Example-based super-resolution with class-specific predictors (Li, Lam, Qiu, Shen and Wang, 2009).

Read in this order: ``examples``, ``codebook``, ``predictors``, ``enlarger``. ``blocks`` has the inner loops.
"""

from srviewer.methods.core.interface import AS_PUBLISHED, Method
from srviewer.methods.vq.parameters import LookupParameters, SearchParameters, VqParameters
from srviewer.methods.vq.training import fit, train

_PUBLISHED = {"constraint": "block-mean", "augment": False}

VQ = Method(
    "vq",
    "VQ predictor",
    "Sorts blocks into classes with a codebook, and predicts their detail with each class's own filter.",
    VqParameters,
    fit,
    cost=4,
    models_shrinking=True,
    other_presets={AS_PUBLISHED: {**_PUBLISHED, "predictor": "lms"}},
    train=train,
    not_trained=("training", "model"),
)
VQ_LOOKUP = Method(
    "vq-lookup",
    "VQ look-up table",
    "Qiu's method: the same classes, but each pastes its average detail.",
    LookupParameters,
    fit,
    cost=10,
    models_shrinking=True,
    other_presets={AS_PUBLISHED: _PUBLISHED},
)
SEARCH_PASTE = Method(
    "search-paste",
    "Search and paste",
    "In the manner of Freeman: pastes the detail of the single most similar example.",
    SearchParameters,
    fit,
    cost=200,
    models_shrinking=True,
    other_presets={AS_PUBLISHED: _PUBLISHED},
)
