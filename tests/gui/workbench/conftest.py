import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


@pytest.fixture
def press(settle):
    def press_key(window, key, modifiers=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(window.focusWidget() or window, key, modifiers)
        settle(window)

    return press_key


@pytest.fixture
def choose(settle):
    """Pick a menu entry."""

    def trigger(window, text):
        window.action(text).trigger()
        settle(window)

    return trigger


@pytest.fixture
def click(settle):
    def click_button(button):
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(button.window())

    return click_button


@pytest.fixture
def luma():
    return lambda pixels: np.floor(rgb2ycbcr(pixels)[..., 0] + 0.5 + 1e-9)


@pytest.fixture
def reference_scores(luma):
    """PSNR and SSIM from scikit-image."""

    def measure(result, truth, border=0, rgb=False):
        inside = (slice(border, -border or None),) * 2
        pair = [(image if rgb else luma(image))[inside] for image in (truth, result)]
        options = {
            "gaussian_weights": True,
            "use_sample_covariance": False,
            "channel_axis": 2 if rgb else None,
        }
        psnr = peak_signal_noise_ratio(*pair, data_range=255)
        return pytest.approx((psnr, structural_similarity(*pair, data_range=255, **options)), abs=1e-4)

    return measure
