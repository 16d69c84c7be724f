"""What a pane shows once its work is done."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from srviewer.comparison.pyramid import Pyramid
from srviewer.imaging.arrays import Image
from srviewer.imaging.metrics import Protocol, Score
from srviewer.methods.core.engine import Fitted


@dataclass(frozen=True, eq=False)
class Result:
    pixels: Image
    """In the type of the user's file."""
    pyramid: Pyramid
    fitted: Fitted | None = None
    """Set if one step of a method made the pixels."""
    seconds: float | None = None
    """Fitting and enlarging, without the time spent waiting for other panes."""
    scores: dict[Protocol, Score | str] = field(default_factory=dict)
    """Those measured so far, or the reason why there is none."""
    note: str = ""
    found: Mapping[str, float] = field(default_factory=dict)
    """The values that the method used for the parameters that can be left to it."""
