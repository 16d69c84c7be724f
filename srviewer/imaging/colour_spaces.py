"""Colour spaces that files name without carrying a profile: as ICC profiles, or converted to sRGB."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from srviewer.imaging.arrays import Array

_D65 = (0.3127, 0.3290)
SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
"""The x and y of white, red, green and blue."""
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_PRIMARIES = {
    9: ("BT.2020", (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046)),
    11: ("DCI-P3", (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)),
    12: ("Display P3", (*_D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)),
}
"""By their numbers in ITU-T H.273. The others that are in use are close to sRGB's."""
_GAMMAS = {5: 2.8, 8: 1.0, 17: 2.6}
_PQ, _HLG = 16, 18
_XYZ_TO_SRGB = {
    "D50": np.array([[3.1339, -1.6169, -0.4906], [-0.9788, 1.9161, 0.0335], [0.0719, -0.2290, 1.4052]])
    * (0.9642, 1, 0.8252),
    "D65": np.array([[3.2405, -1.5371, -0.4985], [-0.9693, 1.8760, 0.0416], [0.0556, -0.2040, 1.0572]])
    * (0.9505, 1, 1.0888),
}
"""From XYZ as shares of each white's own. The first includes Bradford's adaptation."""


def adobe_rgb_profile() -> bytes:
    return _profile("Adobe RGB", _ADOBE_RGB, 563 / 256, grey=False)


def gamma_profile(gamma: float | None, chromaticities: Sequence[float], *, grey: bool) -> bytes | None:
    """None for what is sRGB in all but name. No gamma stands for sRGB's curve."""
    gamma = None if gamma is None or abs(gamma - 2.2) < 0.03 else gamma
    if gamma is None and (grey or np.allclose(chromaticities, SRGB, atol=0.003)):
        return None
    return _profile("Custom", tuple(chromaticities), gamma, grey=grey)


def is_hdr(cicp: bytes) -> bool:
    return len(cicp) > 1 and cicp[1] in (_PQ, _HLG)


def cicp_profile(cicp: bytes, *, grey: bool) -> bytes | None:
    """For the code points of H.273. For HDR, it rolls the highlights off for an ordinary screen."""
    name, chromaticities = _PRIMARIES.get(cicp[0], ("Custom", SRGB))
    if is_hdr(cicp):
        return _profile(name, chromaticities, "PQ" if cicp[1] == _PQ else "HLG", grey=grey)
    if cicp[0] in _PRIMARIES:
        return _profile(name, chromaticities, _GAMMAS.get(cicp[1]), grey=grey)
    return gamma_profile(_GAMMAS.get(cicp[1]), SRGB, grey=grey)


@lru_cache(maxsize=8)
def _profile(name: str, chromaticities: tuple[float, ...], curve: float | str | None, *, grey: bool) -> bytes:
    import imagecodecs

    white, *primaries = ([*point, 1.0] for point in np.reshape(chromaticities, (4, 2)))
    profile = imagecodecs.cms_profile(
        "gray" if grey else "rgb",
        whitepoint=white,
        primaries=None if grey else np.ravel(primaries).tolist(),
        gamma=curve if isinstance(curve, float) else None,
        transferfunction=None
        if isinstance(curve, float)
        else (65535 * _light(curve) + 0.5).astype(np.uint16),
    )
    # Little CMS stamps the time, which would make each run's file differ, and offers no way to give a name.
    undated = profile[:24] + np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes() + profile[36:]
    return undated.replace("RGB built-in".encode("utf-16-be"), name.ljust(12).encode("utf-16-be"))


def _light(curve: str | None) -> Array:
    signal = np.linspace(0, 1, 1024)
    if curve is None:
        return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    # The curves of BT.2100, with the white of paper at 1, where BT.2408 puts it.
    if curve == "PQ":
        root = signal ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610) * 10000 / 203
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = (np.where(signal < 0.5, signal**2 / 3, upper) / 0.265) ** 1.2
    return np.where(light < 0.5, light, 1 - 0.25 / light.clip(0.5))


def lab_to_srgb(lab: Array, white: str) -> Array:
    """From L*, a* and b* under ``D50`` or ``D65`` to sRGB from 0 to 1."""
    roots = (lab[..., :1] + 16) / 116 + lab[..., [1, 0, 2]] * (1 / 500, 0, -1 / 200)
    xyz = np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841)
    light = (xyz @ _XYZ_TO_SRGB[white].T).clip(0, 1)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
