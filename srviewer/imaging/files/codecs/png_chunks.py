"""Between metadata and the chunks of a PNG."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace

from srviewer.imaging.colour_spaces import SRGB, cicp_profile, gamma_profile
from srviewer.imaging.files.metadata import Metadata, Text, photoshop
from srviewer.imaging.files.metadata.exif import CENTIMETRE, NO_UNIT, Exif

_XMP = b"XML:com.adobe.xmp"
_RAW_PROFILE = b"Raw profile type "
"""ImageMagick and GIMP put other formats' blocks in text chunks with such keywords, in hexadecimal."""
_LONGEST_TEXT = 2**26


def with_chunk(metadata: Metadata, kind: bytes, data: bytes) -> Metadata:
    """Raises ``ValueError`` for a chunk that cannot travel."""
    match kind:
        case b"iCCP":
            return replace(metadata, icc_profile=_inflated(data.partition(b"\0")[2][1:]))
        case b"cICP" if len(data) == 4:
            return replace(metadata, cicp=data)
        case b"gAMA" | b"cHRM" | b"sRGB" | b"mDCV" | b"cLLI" | b"mDCv" | b"cLLi":
            return replace(metadata, colour_chunks=(*metadata.colour_chunks, (kind, data)))
        case b"eXIf":
            return replace(metadata, exif=Exif.parse(data))
        case b"pHYs":
            across, down, in_metres = struct.unpack(">IIB", data)
            if not in_metres:
                return metadata.with_resolution(across, down, NO_UNIT)
            return metadata.with_resolution(_per_centimetre(across), _per_centimetre(down), CENTIMETRE)
        case b"tEXt" | b"zTXt" | b"iTXt":
            return _with_text(metadata, kind, data)
    raise ValueError(kind)


def with_implied_profile(metadata: Metadata, *, grey: bool) -> Metadata:
    chunks = dict(metadata.colour_chunks)
    if metadata.cicp:
        return replace(metadata, implied_profile=cicp_profile(metadata.cicp, grey=grey))
    if b"sRGB" in chunks or not chunks:
        return metadata
    inverse_gamma, points = int.from_bytes(chunks.get(b"gAMA", b"")) / 1e5, chunks.get(b"cHRM", b"")
    chromaticities = [number / 1e5 for number in struct.unpack(">8I", points)] if len(points) == 32 else SRGB
    gamma = 1 / inverse_gamma if 0.1 <= inverse_gamma <= 10 else None
    sound = min(chromaticities[1::2]) > 0 and len(set(chromaticities)) > 4
    return replace(
        metadata, implied_profile=gamma_profile(gamma, chromaticities if sound else SRGB, grey=grey)
    )


def chunks_for(metadata: Metadata) -> Iterator[tuple[bytes, bytes]]:
    if metadata.cicp:
        yield b"cICP", metadata.cicp
    if metadata.icc_profile:
        yield b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc_profile)
    yield from metadata.colour_chunks
    if metadata.resolution:
        in_metres = metadata.resolution_unit != NO_UNIT
        counts = (round(number / 0.0254 if in_metres else number) for number in metadata.resolution)
        yield b"pHYs", struct.pack(">IIB", *(min(max(count, 1), 2**31 - 1) for count in counts), in_metres)
    if metadata.exif.has_content:
        yield b"eXIf", bytes(metadata.exif)
    if metadata.xmp:
        yield b"iTXt", _XMP + bytes(5) + metadata.xmp
    if resources := photoshop.joined(metadata.iptc, metadata.photoshop):
        text = b"\nIPTC profile\n%8d\n%s\n" % (len(resources), resources.hex("\n", -36).encode())
        yield b"zTXt", _RAW_PROFILE + b"iptc\0\0" + zlib.compress(text)
    for keyword, value, chunk in metadata.text:
        in_utf8 = value.decode(errors="ignore").encode() == value and not value.isascii()
        plain = value.replace(b"\0", b"")
        yield chunk or (
            (b"iTXt", keyword + bytes(5) + plain) if in_utf8 else (b"tEXt", keyword + b"\0" + plain)
        )


def _with_text(metadata: Metadata, kind: bytes, data: bytes) -> Metadata:
    keyword, _, value = data.partition(b"\0")
    if kind == b"iTXt":
        compressed, value = value[0], value[2:].split(b"\0", 2)[2]
        value = _inflated(value) if compressed else value
    elif kind == b"zTXt":
        value = _inflated(value[1:])
    if keyword == _XMP:
        return replace(metadata, xmp=value)
    if not keyword.startswith(_RAW_PROFILE):
        value = value if kind == b"iTXt" else value.decode("latin-1").encode()
        return replace(metadata, text=(*metadata.text, Text(keyword, value, (kind, data))))
    block = bytes.fromhex(value.split(b"\n", 3)[3].decode())
    match keyword.removeprefix(_RAW_PROFILE).lower():
        case b"exif" | b"app1" if block.startswith((b"Exif", b"II", b"MM")):
            return replace(metadata, exif=Exif.parse(block))
        case b"xmp" | b"app1":
            return replace(metadata, xmp=block[block.index(b"<") :])
        case b"iptc" | b"8bim":
            iptc, others = photoshop.split(block)
            return replace(metadata, iptc=iptc or metadata.iptc, photoshop=others or metadata.photoshop)
        case b"icc" | b"icm":
            return replace(metadata, icc_profile=block)
    raise ValueError(keyword)


def _inflated(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _LONGEST_TEXT)


def _per_centimetre(per_metre: int) -> float:
    """300 dpi is stored as 11,811 to the metre, and should double to 600, not to 599.9988."""
    dpi = round(per_metre * 0.0254)
    return dpi / 2.54 if round(dpi / 0.0254) == per_metre else per_metre / 100
