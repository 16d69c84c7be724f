"""Compiling the methods' loops ahead of need. numba keeps them on disk, so this is slow only once."""

import numpy as np

from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.registry import METHODS, resolve
from srviewer.runtime.parallel import Progress, no_progress


def warm_up(progress: Progress = no_progress) -> None:
    problem = pose_problem(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8), 2)
    specs = [resolve(name, values) for name, method in METHODS.items() for values in method.warm_ups]
    for index, spec in enumerate(specs):
        progress(index / len(specs))
        spec.fit(problem).run()
    progress(1)
