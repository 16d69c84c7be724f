"""Example-based super-resolution with class-specific predictors (Li, Lam, Qiu, Shen and Wang, 2009).

Read in this order: ``examples``, ``codebook``, ``predictors``, ``enlarger``. ``blocks`` has the inner loops.
Sections and equations are the paper's. ``examples/vq_paper.py`` has the method in plain steps.
"""

from functools import partial

from srviewer.methods.core.method import AS_PUBLISHED, Method, Training
from srviewer.methods.core.model import SRMODEL
from srviewer.methods.vq.explanation import VqCodebook, vote_cards
from srviewer.methods.vq.parameters import LookupParameters, SearchParameters, VqParameters
from srviewer.methods.vq.training import fit, train

_PUBLISHED = {"constraint": "block-mean", "augment": False}
_SMALLEST = {"training": "self", "classes": 2}
_example_based = partial(Method, fit=fit, models_shrinking=True, model_format=SRMODEL, vote_cards=vote_cards)

VQ = _example_based(
    "vq",
    "VQ predictor",
    "Sorts blocks into classes with a codebook, and predicts their detail with each class's own filter.",
    VqParameters,
    cost=4,
    classes=VqCodebook,
    other_presets={AS_PUBLISHED: {**_PUBLISHED, "predictor": "lms"}},
    # Agreeing with a damaged input would restore the damage.
    training=Training(train, not_trained=("training", "model"), for_damage={"constraint": "none"}),
    warm_ups=(_SMALLEST, {**_SMALLEST, "predictor": "lms"}),
)
VQ_LOOKUP = _example_based(
    "vq-lookup",
    "VQ look-up table",
    "Qiu's method: the same classes, but each pastes its average detail.",
    LookupParameters,
    cost=10,
    classes=VqCodebook,
    other_presets={AS_PUBLISHED: _PUBLISHED},
)
SEARCH_PASTE = _example_based(
    "search-paste",
    "Search and paste",
    "In the manner of Freeman: pastes the detail of the single most similar example.",
    SearchParameters,
    cost=200,
    other_presets={AS_PUBLISHED: _PUBLISHED},
)
