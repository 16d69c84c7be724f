"""Tables that pdflatex compiles, whatever the names in them, with no package."""

import unicodedata
from collections.abc import Sequence

_SYMBOLS = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---",
    "×": r"$\times$", "∞": r"$\infty$", "−": "$-$", "±": r"$\pm$", "…": r"\ldots{}", "†": r"\dag{}",
    "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "æ": r"\ae{}", "ł": r"\l{}", "λ": r"$\lambda$", "Δ": r"$\Delta$",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030c\u0327", "`'^~=u\"rvc", strict=True)
)
_GREEK = "αβγδεζηθικμνξπρστυφχψω"
_MOST_IN_ONE_COLUMN = 6


def escape(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", " ".join(text.split()))))


def _letter(letter: str) -> str:
    """One that pdflatex has no font for is given by its number, so that two names stay different."""
    if letter in _SYMBOLS or " " <= letter <= "~":
        return _SYMBOLS.get(letter, letter)
    if letter in _GREEK:
        return f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
    base, accent = (parts := unicodedata.normalize("NFD", letter))[0], parts[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"


def table(alignment: str, sections: Sequence[Sequence[Sequence[str]]], caption: str) -> str:
    """The cells are escaped already. Rules part the sections, and a wide table spans both columns."""
    is_wide = len(alignment) > _MOST_IN_ONE_COLUMN
    kind = "table*" if is_wide else "table"
    lines = [rf"\begin{{{kind}}}", r"\centering"]
    lines += [r"\footnotesize\setlength{\tabcolsep}{4pt}"] if is_wide else []
    lines += [rf"\caption{{{escape(caption)}}}"] if caption else []
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\hline"]
    for rows in sections:
        lines += [*(" & ".join(row) + r" \\" for row in rows), r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", rf"\end{{{kind}}}"]) + "\n"


def as_file(tables: str) -> str:
    """For a paper to input. Where no class has defined sections yet, it makes a document of itself."""
    return (
        "\\def\\srviewerend{}\n"
        r"\ifdefined\section\else\documentclass{article}\usepackage[landscape,margin=1cm]{geometry}"
        "\\begin{document}\\def\\srviewerend{\\end{document}}\\fi\n"
        f"\n{tables}\n\\srviewerend\n"
    )
