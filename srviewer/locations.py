"""Where the files that ship with the application are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
SAMPLE_IMAGES = _ROOT / "sample_images"
