"""Score the methods on public test sets, and print the tables of docs/results.md.

    python benchmarks/quality.py DATA [--only PART]...

DATA holds set5/ and set14/, each with x2/, x3/ and x4/ of input/ and truth/; and orl/, with s1/ to s40/.
"""

import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import srviewer
from srviewer.imaging.arrays import Image
from srviewer.imaging.files import list_images, read_image
from srviewer.workflows.tables import Column, Table

Pairs = list[tuple[Image, Image]]
CONTENDERS: list[dict[str, Any]] = [
    *(
        {"method": name}
        for name in ("bilinear", "bicubic", "backprojection", "search-paste", "vq-lookup", "vq")
    ),
    {"method": "vq", "training": "self"},
    {"method": "gmm"},
    *({"method": "cascade", "effort": effort} for effort in ("fast", "balanced", "best")),
]
DAMAGE: dict[str, dict[str, Any]] = {
    **{f"JPEG quality {quality}": {"jpeg": quality} for quality in (50, 75, 90)},
    "Box shrinking": {"kernel": "box"},
    "Lanczos shrinking": {"kernel": "lanczos"},
    "Gaussian blur, σ = 1": {"kernel": "gaussian", "sigma": 1},
    "Noise, σ = 5": {"noise": 5},
    "None": {},
}


def ready_made(folder: Path) -> Pairs:
    paths = list_images(folder / "input")
    return [(read_image(path).pixels, read_image(folder / "truth" / path.name).pixels) for path in paths]


def degraded(truths: Iterable[Image], **damage: Any) -> Pairs:
    return [(srviewer.degrade(truth, 2, **damage), truth) for truth in truths]


def mean_psnr(pairs: Pairs, scale: int = 2, **options: Any) -> float:
    return fmean(
        srviewer.psnr(srviewer.upscale(small, scale, **options), truth, scale) for small, truth in pairs
    )


def standard(data: Path) -> Table:
    sets = {
        scale: [ready_made(data / name / f"x{scale}") for name in ("set5", "set14")] for scale in (2, 3, 4)
    }

    def cell(scale: int, options: dict[str, Any]) -> str:
        return " / ".join(f"{mean_psnr(pairs, scale, **options):.2f}" for pairs in sets[scale])

    rows = [[" ".join(options.values()), *(cell(scale, options) for scale in sets)] for options in CONTENDERS]
    return Table([Column("Set5 / Set14"), *(Column(f"×{scale}") for scale in sets)], rows)


def damaged(data: Path) -> Table:
    truths = [truth for _, truth in ready_made(data / "set14" / "x2")]
    rows = []
    for name, damage in DAMAGE.items():
        score = partial(mean_psnr, degraded(truths, **damage))
        bicubic = score(method="bicubic")
        rows.append([name, bicubic, score() - bicubic, score(input="clean") - bicubic])
    titles = "Bicubic", "Gain of the default", "Gain with input=clean"
    return Table([Column("Set14 at ×2"), *(Column(title, 2) for title in titles)], rows)


def faces(data: Path) -> Table:
    paths = [path for subject in range(21, 41) for path in list_images(data / "orl" / f"s{subject}")]
    score = partial(mean_psnr, degraded(read_image(path).pixels for path in paths))
    bilinear = score(method="bilinear")
    rows = [
        [name, score(method="vq", training=name) - bilinear]
        for name in ("self", "faces", "general", "self+faces")
    ]
    return Table([Column("vq on ORL subjects 21–40 at ×2"), Column("Gain over bilinear", 2)], rows)


def main() -> None:
    parts = {part.__name__: part for part in (standard, damaged, faces)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        print(parts[name](arguments.data).to_markdown(), flush=True)


if __name__ == "__main__":
    main()
