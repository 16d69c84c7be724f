"""Score the methods on public test sets, and print the tables of docs/results.md.

    python benchmarks/quality.py DATA PEERS [--only PART]...

DATA holds set5/ and set14/, each with x2/, x3/ and x4/ of input/ and truth/; and orl/, with s1/ to s40/.
PEERS holds realesr-general-x4v3.pth, for the part look, which needs the torch extra.
"""

import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import everyday
import numpy as np
import peers

import srviewer
from srviewer.imaging.arrays import Image
from srviewer.imaging.files import list_images, read_image
from srviewer.imaging.metrics import Protocol, score
from srviewer.workflows.tables import Column, Table

Pairs = list[tuple[Image, Image]]
EFFORTS = ("fast", "balanced", "best")
CONTENDERS: list[dict[str, Any]] = [
    *(
        {"method": name}
        for name in ("bilinear", "bicubic", "backprojection", "search-paste", "vq-lookup", "vq")
    ),
    {"method": "vq", "training": "self"},
    {"method": "gmm"},
    *({"method": name, "effort": effort} for name in ("cascade", "neural") for effort in EFFORTS),
]
REQUIRED = {
    "neural fast": {2: "37.10 / 32.70"},
    "neural balanced": {2: "37.45 / 32.95", 4: "31.30 / 27.95"},
    "neural best": {2: "37.60 / 33.05"},
}
REQUIRED_GAINS = (2.27, 0.69, 0.70, 1.03, 1.12, 3.95, 1.91, 1.02, 1.65)
"""For each everyday kind at look=0, and for their mean."""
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


def standard(data: Path, models: Path) -> Table:
    sets = {
        scale: [ready_made(data / name / f"x{scale}") for name in ("set5", "set14")] for scale in (2, 3, 4)
    }

    def cell(scale: int, options: dict[str, Any]) -> str:
        measured = " / ".join(f"{mean_psnr(pairs, scale, **options):.2f}" for pairs in sets[scale])
        required = REQUIRED.get(" ".join(options.values()), {}).get(scale)
        return f"{measured} (needs {required})" if required else measured

    rows = [[" ".join(options.values()), *(cell(scale, options) for scale in sets)] for options in CONTENDERS]
    return Table([Column("Set5 / Set14"), *(Column(f"×{scale}") for scale in sets)], rows)


def damaged(data: Path, models: Path) -> Table:
    truths = [truth for _, truth in ready_made(data / "set14" / "x2")]
    rows = []
    for name, damage in DAMAGE.items():
        psnr = partial(mean_psnr, degraded(truths, **damage))
        bicubic = psnr(method="bicubic")
        rows.append(
            [name, bicubic, psnr(method="cascade") - bicubic, psnr(look=0) - bicubic, psnr() - bicubic]
        )
    titles = "Bicubic", "Gain of cascade", "Of neural, look=0", "Of neural"
    return Table([Column("Set14 at ×2"), *(Column(title, 2) for title in titles)], rows)


def everyday_pairs(data: Path, scale: int, kind: str, side: int | None = None) -> Pairs:
    truths = (np.atleast_3d(truth)[:side, :side] for _, truth in ready_made(data / "set14" / f"x{scale}"))
    truths = [np.ascontiguousarray(np.broadcast_to(truth, (*truth.shape[:2], 3))) for truth in truths]
    return [(everyday.make_input(truth, scale, kind), truth) for truth in truths]


def rgb_gain(result: Image, small: Image, truth: Image) -> float:
    plain = srviewer.upscale(small, len(truth) // len(small), "bicubic")
    return 10 * np.log10(
        np.square(plain - truth.astype(float)).mean() / np.square(result - truth.astype(float)).mean()
    )


def everyday_inputs(data: Path, models: Path) -> Table:
    rivals: dict[str, tuple[int, dict[str, Any]]] = {
        "cascade": (2, {"method": "cascade"}),
        "neural, look=0, fast": (2, {"look": 0, "effort": "fast"}),
        "neural, look=0": (2, {"look": 0}),
        "neural": (2, {}),
        "neural at ×3": (3, {}),
        "neural at ×4": (4, {}),
    }
    rows: list[list[Any]] = []
    for name, (scale, options) in rivals.items():
        gains = [
            fmean(
                rgb_gain(srviewer.upscale(small, scale, **options), small, truth)
                for small, truth in everyday_pairs(data, scale, kind)
            )
            for kind in everyday.KINDS
        ]
        rows.append([name, *gains, fmean(gains)])
    rows += [["Required of look=0", *REQUIRED_GAINS], ["Required of neural", *[0.2] * len(REQUIRED_GAINS)]]
    return Table(
        [Column("Gain in RGB PSNR on Set14"), *(Column(kind, 2) for kind in (*everyday.KINDS, "mean"))], rows
    )


def lpips(result: Image, truth: Image) -> float:
    return score(result, truth, Protocol(), only=["lpips"])["lpips"]


def look(data: Path, models: Path) -> Table:
    rivals = {
        "bicubic": partial(srviewer.upscale, scale=4, method="bicubic"),
        **{f"neural, look={look}": partial(srviewer.upscale, scale=4, look=look) for look in (0, "auto", 1)},
        "neural, look=1, fast": partial(srviewer.upscale, scale=4, look=1, effort="fast"),
        "Real-ESRGAN general v3": peers.real_esrgan(models, 2),
    }
    scores = []
    for kind in everyday.DAMAGED_KINDS:
        for small, truth in everyday_pairs(data, 4, kind, 384):
            results = [upscale(small) for upscale in rivals.values()]
            scores.append([(lpips(result, truth), rgb_gain(result, small, truth)) for result in results])
    distances, gains = np.mean(scores, axis=0).T
    shares = 100 * (distances[0] - distances) / (distances[0] - distances[-1])
    columns = Column("LPIPS (VGG)", 3), Column("Share, % (look=1 needs 50)", 0), Column("Gain in RGB PSNR", 2)
    return Table(
        [Column("Damaged kinds at ×4"), *columns],
        [list(row) for row in zip(rivals, distances, shares, gains, strict=True)],
    )


def faces(data: Path, models: Path) -> Table:
    paths = [path for subject in range(21, 41) for path in list_images(data / "orl" / f"s{subject}")]
    psnr = partial(mean_psnr, degraded(read_image(path).pixels for path in paths))
    bilinear = psnr(method="bilinear")
    rows = [
        [name, psnr(method="vq", training=name) - bilinear]
        for name in ("self", "faces", "general", "self+faces")
    ]
    return Table([Column("vq on ORL subjects 21–40 at ×2"), Column("Gain over bilinear", 2)], rows)


def main() -> None:
    parts = {part.__name__: part for part in (standard, damaged, everyday_inputs, look, faces)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        print(parts[name](arguments.data, arguments.peers).to_markdown(), flush=True)


if __name__ == "__main__":
    main()
