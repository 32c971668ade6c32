"""How stored values stand for colours."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

UNSPECIFIED_MATRIX = 2
BT601_MATRIX = 6
YCGCO_MATRIX = 8
# FFmpeg converts neither of these, and those from the next code on are not known here either.
UNCONVERTED_MATRICES = (YCGCO_MATRIX, 10)
LAST_KNOWN_MATRIX = 10

# The shares of red and blue in luma, by the code of the matrix in ITU-T H.273.
_LUMA_SHARES = {
    1: (0.2126, 0.0722),
    4: (0.30, 0.11),
    BT601_MATRIX: (0.299, 0.114),
    7: (0.212, 0.087),
    9: (0.2627, 0.0593),
    10: (0.2627, 0.0593),
}


class Coding(NamedTuple):
    """The meaning of a picture's channels. An unknown matrix counts as BT.601, as in FFmpeg."""

    channels: Literal["grey", "rgb", "bgr", "rgba", "bgra", "yuv"]
    bits: int = 8
    full_range: bool = True
    matrix: int = UNSPECIFIED_MATRIX


@cache
def rgb_mix(coding: Coding) -> NDArray[np.float32]:
    """Return a row for each of R, G and B on 0-255: a factor for each channel, then an offset."""
    if coding.channels == "grey":
        return grey_mix(coding).repeat(3, axis=0)
    if coding.channels != "yuv":
        identity = np.eye(len(coding.channels) + 1, dtype=np.float32)
        return identity[[coding.channels.index(name) for name in "rgb"]]
    red, green, blue = _luma_shares(coding)
    from_differences = np.array(
        [
            [1, 0, 2 * (1 - red)],
            [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
            [1, 2 * (1 - blue), 0],
        ]
    )
    zeros, scales = _levels(coding)
    if coding.matrix == YCGCO_MATRIX:
        from_differences, scales = np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]]), scales[:1]
    factors = from_differences * scales
    return np.column_stack([factors, -factors @ zeros]).astype(np.float32)


@cache
def grey_mix(coding: Coding) -> NDArray[np.float32]:
    """Return the one row that gives luma on 0-255 from a picture's first plane."""
    if coding.channels in ("grey", "yuv"):
        zeros, scales = _levels(coding)
        return np.array([[scales[0], -scales[0] * zeros[0]]], np.float32)
    return np.array([_luma_shares(coding) @ rgb_mix(coding)], np.float32)


def stored_colours(rgb: NDArray[np.number], coding: Coding) -> NDArray[np.float32]:
    """Return the three stored values that stand for each of (colours, 3) RGB values."""
    mix = rgb_mix(coding)
    return np.array((rgb - mix[:, 3]) @ np.linalg.inv(mix[:, :3]).T, np.float32)


def _luma_shares(coding: Coding) -> NDArray[np.float64]:
    red, blue = _LUMA_SHARES.get(coding.matrix, _LUMA_SHARES[BT601_MATRIX])
    return np.array([red, 1 - red - blue, blue])


def _levels(coding: Coding) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return what Y, U and V store for zero, and the factors that bring them to 0-255."""
    step = 2.0 ** (coding.bits - 8)
    if coding.full_range:
        return np.array([0, 128, 128]) * step, np.full(3, 255 / (2**coding.bits - 1))
    return np.array([16, 128, 128]) * step, 255 / (np.array([219, 224, 224]) * step)
