import os
import random

import numpy as np
from PIL import Image
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtTest import QTest

from srviewer.comparison.analysis import maps
from srviewer.comparison.camera import Camera
from srviewer.comparison.setup import Mode
from srviewer.imaging.files import write_image

ENTRIES = [
    *("Difference", "SSIM map", "Added detail", "Which is closer", "Show me where they differ", "Loupe"),
    *("Line profile", "Spectrum", "Scores", "Figure", "Draw a region to score"),
    *("Draw a box for the figure", "Cancel", "Fit", "Wipe", "Grid", "Pane 2"),
]


def test_the_tools_survive_any_order_on_any_image(window, photo, settle, drag_pane, luma, caplog):
    colour, comparison, chance = np.array(Image.open(photo)), window.comparison, random.Random(1)
    floats = np.float32(colour[:40, :50] / 100)
    floats[3, 4] = np.nan
    images = [photo]
    for name, pixels in {
        "deep.png": colour[:51, :37, 0].astype(np.uint16) * 16,
        "floats.tif": floats,
        "clear.png": np.dstack([colour, colour[..., 0]])[:30, :90],
        "tiny.png": colour[:5, :7],
    }.items():
        images.append(photo.with_name(name))
        write_image(images[-1], pixels)

    def drag():
        if comparison.source and comparison.pane("input"):
            drag_pane(window, "input", *[(chance.uniform(0, 60), chance.uniform(0, 60)) for _ in range(2)])

    methods = ("bilinear", "nearest")
    actions = [
        *[lambda: window.action(chance.choice(ENTRIES)).trigger()] * 5,
        lambda: comparison.open(chance.choice(images), mode=chance.choice(list(Mode)), methods=methods),
        lambda: comparison.change(scale=chance.choice([2, 3, 4])),
        lambda: comparison.show_method(chance.choice(methods), chance.random() < 0.7),
        lambda: comparison.look(camera=Camera(chance.uniform(0, 99), 20, chance.choice([0.5, 3, 70]))),
        lambda: QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Return),
        lambda: settle(window),
        drag,
    ]
    for _ in range(int(os.environ.get("SRVIEWER_STRESS_ACTIONS", 120))):
        chance.choice(actions)()
        QCoreApplication.processEvents()

    comparison.open(photo, mode=Mode.SCORE, methods=methods)
    comparison.refresh()
    window.action("Error map").trigger()
    settle(window)
    assert not [record for record in caplog.records if record.name.startswith("srviewer")]
    pane = comparison.pane("nearest")
    errors = np.float32(abs(luma(pane.result.pixels) - luma(comparison.source.truth)))
    np.testing.assert_array_equal(
        window.viewer.replacement(pane).layers[0], maps.ERROR.paint(errors, (0, 32))
    )
