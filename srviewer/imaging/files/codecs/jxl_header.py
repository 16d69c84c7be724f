"""The start of a JPEG XL codestream (ISO/IEC 18181-1).

The bindings give the size only by decoding the picture, and never say that it is lossy or animated.
"""

from srviewer.imaging.files.contents import unsupported

_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class Header:
    def __init__(self, start: bytes) -> None:
        self._bits = int.from_bytes(start[2:], "little")
        height, width = self._size()
        self.sample_type, self.animated, self.premultiplied, self.lossy = "uint8", False, False, True
        turned, extras, grey = False, 0, False
        if not self._take(1):  # else all are the defaults
            if self._take(1):
                turned = self._take(3) > 3
                self._further_fields()
            self.sample_type = self._depth()
            self._take(1)
            extras = self._number((0, 0), (1, 0), (2, 4), (1, 12))
            if extras > 1 or (extras and not self._is_alpha()):
                raise unsupported("JPEG XL with inks or further channels")
            self.lossy = bool(self._take(1))  # lossless files are never in its own colour space, XYB
            grey = not self._take(1) and (self._take(1), self._choice())[1] == 1
        channels = (1 if grey else 3) + extras
        self.shape = (width, height, channels) if turned else (height, width, channels)

    def _take(self, count: int) -> int:
        self._bits, value = divmod(self._bits, 1 << count)
        return value

    def _number(self, *forms: tuple[int, int]) -> int:
        """Two bits choose among four offsets, each with a count of bits to add to it."""
        offset, count = forms[self._take(2)]
        return offset + self._take(count)

    def _choice(self) -> int:
        return self._number((0, 0), (1, 0), (2, 4), (18, 6))

    def _size(self) -> tuple[int, int]:
        small = self._take(1)

        def side() -> int:
            return 8 + 8 * self._take(5) if small else self._number((1, 9), (1, 13), (1, 18), (1, 30))

        height, ratio = side(), _RATIOS[self._take(3)]
        return height, height * ratio[0] // ratio[1] if ratio else side()

    def _further_fields(self) -> None:
        if self._take(1):  # a size to be shown at
            self._size()
        if self._take(1):  # the size of a preview
            forms = (
                ((16, 0), (32, 0), (1, 5), (33, 9))
                if self._take(1)
                else ((1, 6), (65, 8), (321, 10), (1345, 12))
            )
            self._number(*forms)
            if not self._take(3):
                self._number(*forms)
        if self._take(1):  # ticks to the second, as a fraction; loops; and whether there are timecodes
            self.animated = True
            self._number((100, 0), (1000, 0), (1, 10), (1, 30))
            self._number((1, 0), (1001, 0), (1, 8), (1, 10))
            self._number((0, 0), (0, 3), (0, 16), (0, 32))
            self._take(1)

    def _depth(self) -> str:
        if self._take(1):
            self._number((32, 0), (16, 0), (24, 0), (1, 6))
            self._take(4)
            return "float32"
        return "uint16" if self._number((8, 0), (10, 0), (12, 0), (1, 6)) > 8 else "uint8"

    def _is_alpha(self) -> bool:
        if self._take(1):
            return True
        kind = self._choice()
        self._depth()
        self._number((0, 0), (3, 0), (4, 0), (1, 3))
        self._take(8 * self._number((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
        self.premultiplied = bool(self._take(1))
        return kind == 0
