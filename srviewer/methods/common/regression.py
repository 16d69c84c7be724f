"""Linear predictors for classes of examples, shared by ``vq`` and ``cascade``."""

import numpy as np

from srviewer.imaging.arrays import Array


def class_members(labels: Array, classes: int) -> list[Array]:
    """The indices of each class's examples, in their own order."""
    order = np.argsort(labels.astype(np.uint16), kind="stable")  # 16 bits get NumPy's radix sort
    return np.split(order, np.cumsum(np.bincount(labels, minlength=classes))[:-1])


def ridge(moments: Array, inputs: int, prior: Array | float, strength: float) -> Array:
    """Least squares, pulled toward ``prior`` so that a class with few examples borrows from the rest.

    ``moments`` is RᵀR, or a stack of them, where a row of R is an example's inputs and then its targets.
    The result is inputs × targets.
    """
    gram = moments[..., :inputs, :inputs].astype(np.float64) + strength * np.eye(inputs)
    return np.linalg.solve(gram, moments[..., :inputs, inputs:] + strength * np.asarray(prior, np.float64))
