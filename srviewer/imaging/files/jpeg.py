"""What OpenImageIO does not tell about a JPEG."""

import re
from pathlib import Path

from PIL.JpegImagePlugin import JpegImageFile, jpeg_factory

from srviewer.imaging.limits import lenient_pillow

_HARMLESS = re.compile(
    r"extraneous bytes before marker 0x(?!d[0-7])|unknown JFIF revision|Invalid SOS parameters"
)


def upright_shape(path: Path) -> tuple[int, int, int] | None:
    """None unless the file is a JPEG. OpenImageIO decodes most of a progressive one merely to open it."""
    try:
        with lenient_pillow(), JpegImageFile(path) as image:
            turned = image.getexif().get(0x0112) in (5, 6, 7, 8)
            height, width = image.size if turned else image.size[::-1]
            return height, width, 1 if image.mode == "L" else 3
    except (OSError, SyntaxError, ValueError):
        return None


def is_whole_despite(complaint: str, path: Path) -> bool:
    """Some cameras write stray bytes that harm no pixel. That fault hides a later cut, so look for one."""
    if not all(_HARMLESS.search(line) for line in complaint.splitlines()):
        return False
    try:
        with lenient_pillow(), JpegImageFile(path) as image:
            image.draft(None, (1, 1))
            image.load()
    except (OSError, SyntaxError):
        return False
    return True


def picture_count(path: Path) -> int:
    """One file can hold a stereo pair, or a photograph and its depth map. Previews do not count."""
    with path.open("rb") as stream:
        if b"MPF\0" not in stream.read(2**18):
            return 1
    try:
        with lenient_pillow(), path.open("rb") as stream, jpeg_factory(stream) as image:
            entries = getattr(image, "mpinfo", {}).get(0xB002, [])
    except (OSError, SyntaxError):
        return 1
    return 1 + sum("Thumbnail" not in entry["Attribute"]["MPType"] for entry in entries[1:])
