"""Compiling the kernels ahead of need. numba keeps them on disk, so this is slow only once."""

from typing import Any

import numpy as np

from srviewer.methods.core.engine import fit, pose_problem
from srviewer.methods.core.registry import METHODS
from srviewer.runtime.parallel import Progress, no_progress

_KERNEL_USERS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("vq", {"training": "self", "classes": 2}),
    ("cascade", {"effort": "fast", "input": "clean"}),
    ("gmm", {}),
    ("vq", {"training": "self", "classes": 2, "predictor": "lms"}),
)
"""Between them these call every kernel, in the order in which a first launch needs them."""


def warm_up(progress: Progress = no_progress) -> None:
    problem = pose_problem(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8), 2)
    for index, (name, values) in enumerate(_KERNEL_USERS):
        progress(index / len(_KERNEL_USERS))
        fit(problem, METHODS[name], METHODS[name].configure(**values)).run()
    progress(1)
