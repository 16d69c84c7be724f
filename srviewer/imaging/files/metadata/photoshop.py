"""Photoshop's list of resources, in which JPEG and PNG carry IPTC."""

import struct

_IPTC = 0x0404
_STALE = (0x03ED, 0x0408, 0x0409, 0x040C, 0x040F, 0x041A, 0x0422, 0x0423, 0x0424)
"""The resolution, guides and slices, thumbnails, and second copies of the profile, Exif and XMP."""


def split(block: bytes) -> tuple[bytes, bytes]:
    """The IPTC, and the other resources that stay true of an enlarged picture."""
    if not block.startswith(b"8BIM"):
        return block, b""
    iptc, others, start = b"", b"", 0
    while block[start : start + 4] == b"8BIM" and start + 12 <= len(block):
        number, name_length = struct.unpack_from(">HB", block, start + 4)
        data_start = start + 12 + name_length // 2 * 2
        length = int.from_bytes(block[data_start - 4 : data_start])
        end = data_start + length + length % 2
        if number == _IPTC:
            iptc = block[data_start : data_start + length]
        elif number not in _STALE:
            others += block[start:end].ljust(end - start, b"\0") if end <= len(block) + 1 else b""
        start = end
    return iptc, others


def joined(iptc: bytes, others: bytes) -> bytes:
    resource = struct.pack(">4sHHI", b"8BIM", _IPTC, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)
    return (resource if iptc else b"") + others
