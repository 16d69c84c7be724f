"""``srviewer.explain``: the terms that one pixel of a result is the sum of."""

from typing import Any

from srviewer.imaging.arrays import Image
from srviewer.imaging.degradation import known_kernel
from srviewer.methods.core.engine import pose_problem
from srviewer.methods.core.explanation import Explanation, explain_pixel
from srviewer.methods.core.registry import resolve


def explain(
    image: Image,
    pixel: tuple[int, int],
    scale: int | None = None,
    method: str | None = None,
    *,
    kernel: str | None = None,
    kernel_sigma: float = 1,
    **parameters: Any,
) -> Explanation:
    """Explain the pixel at (row, column) of ``upscale(image, scale, method, **parameters)``.

    >>> import numpy as np
    >>> image = np.tril(np.full((16, 16), 200, np.uint8))
    >>> list(explain(image, (15, 16), method="vq").parts)
    ['interpolation', 'predicted detail', 'input constraint']
    """
    spec = resolve(method, parameters)
    problem = pose_problem(image, spec.checked_scale(scale), known_kernel(kernel, kernel_sigma))
    return explain_pixel(spec.fit(problem), pixel)
