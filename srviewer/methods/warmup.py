"""Compiling the kernels ahead of need. numba keeps them on disk, so this is slow only once."""

import numpy as np

from srviewer.imaging.parallel import Progress, no_progress
from srviewer.methods.engine import fit, pose_problem
from srviewer.methods.registry import METHODS


def warm_up(progress: Progress = no_progress) -> None:
    """Run each learned method on a small image."""
    problem = pose_problem(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8), 2)
    # The trainable methods, and the other slow ones that need no file from the user.
    methods = [METHODS[name] for name in ("vq", "cascade", "gmm") if name in METHODS]
    for index, method in enumerate(methods):
        progress(index / len(methods))
        fit(problem, method, method.parameters()).run()
    progress(1)
