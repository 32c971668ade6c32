"""One frame of a video."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import read_only
from .._base.checks import Size
from .colour import UNCONVERTED_MATRICES
from .picture import Picture, convert


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture with its place in a video. Every array that it returns is upright.

    Attributes
    ----------
    index, time_s
        Both count from 0 at the first frame.
    is_timed
        False if it was given no time, so that whatever is shown it takes it at the regular rate.
    is_patched
        Whether it was damaged, and the decoder made up a part; only with `skip_damaged`.

    Examples
    --------
    >>> frame = Frame.from_array(np.array([[0, 10, 20, 50]], np.uint8))
    >>> frame.size, frame.shrunk_grey((2, 1)).tolist()
    ((4, 1), [[5.0, 35.0]])
    """

    picture: Picture = field(repr=False)
    index: int = 0
    time_s: float = 0.0
    is_timed: bool = field(default=True, repr=False)
    is_patched: bool = field(default=False, repr=False)

    @classmethod
    def from_array(
        cls, array: ArrayLike, index: int = 0, time_s: float | None = None, channels: str = "rgb"
    ) -> "Frame":
        """Borrow a uint8 [row, column] or [row, column, channel] array.

        `channels` is "rgb" or "bgr". A fourth channel is ignored.
        """
        return cls(Picture.from_array(array, channels), index, time_s or 0.0, time_s is not None)

    @property
    def size(self) -> Size:
        """(width, height), after rotation."""
        return self.picture.size

    @property
    def bit_depth(self) -> int:
        """How many bits the values of `luma` have."""
        return self.picture.coding.bits

    def rgb(self) -> NDArray[np.uint8]:
        """Return a new uint8 [row, column, 3] array."""
        picture, channels = self.picture, self.picture.coding.channels
        if picture.coding.matrix in UNCONVERTED_MATRICES:
            return np.asarray(self.shrunk_rgb(self.size).round().clip(0, 255), np.uint8)
        if picture.decoded is not None and (channels == "yuv" or self.bit_depth > 8):
            pixels: NDArray[Any] = convert(picture.decoded, "rgb24").to_ndarray()
            return np.ascontiguousarray(picture.orientation.apply(pixels))
        pixels = picture.orientation.apply(picture.planes[0])
        return pixels.copy() if channels == "rgb" else _recoloured(pixels, channels, "rgb")

    def luma(self) -> NDArray[Any]:
        """Return the luma as stored, read-only: uint8, or uint16 above 8 bits.

        Limited range is not expanded. An RGB picture gives its BT.601 grey.
        """
        picture, channels = self.picture, self.picture.coding.channels
        pixels = picture.orientation.apply(picture.planes[0])
        return read_only(pixels if pixels.ndim == 2 else _recoloured(pixels, channels, "grey"))

    def shrunk_grey(self, size: Size) -> NDArray[np.float32]:
        """Return the mean luma, on 0-255, under each cell of a (width, height) grid; read-only."""
        return self.picture.shrunk(size, grey=True)

    def shrunk_rgb(self, size: Size) -> NDArray[np.float32]:
        """Return the mean RGB, on 0-255, under each cell of a (width, height) grid; read-only."""
        return self.picture.shrunk(size, grey=False)


def _recoloured(pixels: NDArray[np.uint8], source: str, target: str) -> NDArray[np.uint8]:
    import cv2

    code = getattr(cv2, f"COLOR_{source}2{target}".upper().replace("GREY", "GRAY"))
    return np.asarray(cv2.cvtColor(pixels, code), np.uint8)
