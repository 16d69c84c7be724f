"""``srviewer.upscale``."""

from typing import Any

from srviewer.imaging.arrays import Image
from srviewer.imaging.parallel import Progress, no_progress, share
from srviewer.methods.engine import fit, pose_problem
from srviewer.methods.registry import DEFAULT_METHOD, get_method


def upscale(
    image: Image,
    scale: int = 2,
    method: str | None = None,
    *,
    progress: Progress = no_progress,
    **parameters: Any,
) -> Image:
    """Enlarge an image. The result has the input's type and channels."""
    chosen = get_method(method or DEFAULT_METHOD)
    fitted = fit(pose_problem(image, scale), chosen, chosen.configure(**parameters), share(progress, 0, 0.3))
    return fitted.run(share(progress, 0.3, 1))
