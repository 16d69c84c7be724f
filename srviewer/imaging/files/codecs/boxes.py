"""The nested boxes that AVIF and JPEG XL files are made of."""

import struct
from collections.abc import Iterator


def boxes(data: bytes, start: int = 0, end: int | None = None) -> Iterator[tuple[bytes, int, int]]:
    """The type of each, and where its contents start and end."""
    end = len(data) if end is None else min(end, len(data))
    while start + 8 <= end:
        length, kind = struct.unpack_from(">I4s", data, start)
        header = 8
        if length == 1:
            length, header = int.from_bytes(data[start + 8 : start + 16]), 16
        length = max(length or end - start, header)
        yield kind, start + header, start + length
        start += length


def box(kind: bytes, contents: bytes) -> bytes:
    return (len(contents) + 8).to_bytes(4) + kind + contents
