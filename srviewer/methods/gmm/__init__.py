"""``gmm``: the self-similarity prior of Mathematical Problems in Engineering, 2015, article 312423.

It is EPLL (Zoran and Weiss) with a prior over LR–HR pairs. The equations are rebuilt from the paper's prose,
under its numbers. Read ``examples/gmm_paper.py``, and then ``training``, ``prior`` and ``enlarger``.
"""

from srviewer.methods.core.method import AS_PUBLISHED, Method
from srviewer.methods.gmm.explanation import GmmComponents, vote_cards
from srviewer.methods.gmm.parameters import PUBLISHED, GmmParameters
from srviewer.methods.gmm.training import fit_gmm

GMM = Method(
    "gmm",
    "GMM",
    "Learns from the input alone how its patches look at a finer scale, with a mixture of Gaussians.",
    GmmParameters,
    fit_gmm,
    cost=100,
    models_shrinking=True,
    other_presets={AS_PUBLISHED: PUBLISHED},
    warm_ups=({},),
    vote_cards=vote_cards,
    classes=GmmComponents,
)
