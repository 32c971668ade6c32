"""Pixels as they were stored, so that nothing is converted before someone asks for it."""

import re
import threading
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks
from .._base.arrays import read_only
from .colour import LAST_KNOWN_MATRIX, UNCONVERTED_MATRICES, Coding, grey_mix, rgb_mix

if TYPE_CHECKING:
    import av

FULL_RANGE, LIMITED_RANGE = 2, 1  # FFmpeg's codes

_this_thread = threading.local()


class Orientation(NamedTuple):
    """What brings stored pixels upright: a transposition, then steps of -1 for flips."""

    transposed: bool = False
    step_x: int = 1
    step_y: int = 1

    def apply(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """Return an upright view."""
        turned = pixels.swapaxes(0, 1) if self.transposed else pixels
        return turned[:: self.step_y, :: self.step_x]


UPRIGHT = Orientation()


@dataclass(frozen=True, eq=False)
class Picture:
    """One interleaved or grey plane, or Y, U and V. `decoded` is the decoder's frame, if any."""

    planes: tuple[NDArray[Any], ...]
    coding: Coding
    orientation: Orientation = UPRIGHT
    decoded: "av.VideoFrame | None" = None
    _shrunk: dict[Any, NDArray[np.float32]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_array(cls, array: ArrayLike, channels: str = "rgb") -> "Picture":
        """Borrow a uint8 array; it is copied only if the values of a row are not adjacent."""
        order = checks.one_of("channels", channels, ("rgb", "bgr"))
        pixels = pixels_of(array)
        if pixels.dtype != np.uint8:
            raise TypeError(f"a frame must be a uint8 array, got {pixels.dtype}")
        if pixels.ndim == 3 and pixels.shape[2] == 1:
            pixels = pixels[..., 0]
        if not is_one_picture(pixels):
            raise ValueError(
                "a frame must be [row, column] or [row, column, channel] with 1, 3 or 4 channels, "
                f"got shape {pixels.shape}"
            )
        checks.frame_size(pixels.shape[1::-1], "a frame")
        if pixels.shape[2:] == (3,) and pixels.strides[2] == -1:
            pixels, order = pixels[..., ::-1], order[::-1]
        if not pixels[0].flags.c_contiguous:
            pixels = np.ascontiguousarray(pixels)
        names: Any = "grey" if pixels.ndim == 2 else (order + "a")[: pixels.shape[2]]
        return cls((pixels,), Coding(names))

    @classmethod
    def from_decoded(cls, frame: "av.VideoFrame", orientation: Orientation) -> "Picture":
        """Borrow a decoder's planes; only unusual layouts are converted."""
        name, channels, bits = _layout(frame.format.name)
        full_range = channels != "yuv" or frame.color_range == FULL_RANGE or name.startswith("yuvj")
        coding = Coding(channels, bits, full_range)
        if channels == "yuv":
            if frame.colorspace > LAST_KNOWN_MATRIX:
                raise ValueError(
                    f"the video's colour matrix, {frame.colorspace} in ITU-T H.273, is not "
                    "supported; convert it to BT.709"
                )
            coding = coding._replace(matrix=frame.colorspace)
        if name != frame.format.name:
            same_range = FULL_RANGE if full_range else LIMITED_RANGE
            frame = convert(frame, name, dst_color_range=same_range)
        return cls(planes_of(frame, coding), coding, orientation, frame)

    @property
    def size(self) -> checks.Size:
        """The upright (width, height)."""
        rows, columns = self.planes[0].shape[:2]
        return (rows, columns) if self.orientation.transposed else (columns, rows)

    def copied(self) -> "Picture":
        """Return a decoder's picture in memory of its own."""
        import av

        source = self.decoded
        assert source is not None
        copy = av.VideoFrame(source.width, source.height, source.format.name)
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(copy, tag, getattr(source, tag))
        planes = planes_of(copy, self.coding)
        for plane, stored in zip(planes, self.planes, strict=True):
            plane[...] = stored
        return Picture(planes, self.coding, self.orientation, copy)

    def stretched(self, size: checks.Size) -> "Picture":
        """Return the picture at another upright (width, height)."""
        import cv2

        width, height = size[::-1] if self.orientation.transposed else size
        if (source := self.decoded) is not None:
            options = {"width": width, "height": height, "dst_color_range": source.color_range}
            scaled = convert(source, source.format.name, **options)
            return Picture(planes_of(scaled, self.coding), self.coding, self.orientation, scaled)
        method = cv2.INTER_AREA if width < self.size[0] else cv2.INTER_LINEAR
        pixels = cv2.resize(self.planes[0], (width, height), interpolation=method)
        return Picture((pixels,), self.coding, self.orientation)

    def shrunk(self, size: checks.Size, grey: bool) -> NDArray[np.float32]:
        """Return the upright area average; it is computed once, and is read-only."""
        key = (*size, grey)
        if key not in self._shrunk:
            width, height = checks.frame_size(size)
            stored = (height, width) if self.orientation.transposed else (width, height)
            if grey:
                cells = _core.video.shrink(self.planes[:1], grey_mix(self.coding), *stored)[..., 0]
            else:
                cells = _core.video.shrink(self.planes, rgb_mix(self.coding), *stored)
            self._shrunk[key] = read_only(self.orientation.apply(cells))
        return self._shrunk[key]


def is_array(source: object) -> bool:
    """Tell whether NumPy takes `source` as one array, as it does a tensor or a Pillow image."""
    return hasattr(source, "__array__") or hasattr(source, "__array_interface__")


def pixels_of(source: Any) -> NDArray[Any]:
    """Return `source` as an array. A Pillow image with a palette or other inks becomes RGB."""
    is_coded = getattr(source, "mode", None) in ("1", "P", "PA", "LA", "CMYK", "YCbCr", "HSV")
    return np.asarray(source.convert("RGB") if is_coded else source)


def is_one_picture(array: NDArray[Any]) -> bool:
    """Tell one picture from a stack of grey ones, which are never 1, 3 or 4 pixels wide."""
    return array.ndim == 2 or array.shape[2:] in ((1,), (3,), (4,))


def planes_of(frame: "av.VideoFrame", coding: Coding) -> tuple[NDArray[Any], ...]:
    """Return views of a frame's planes, without alpha."""
    dtype = np.dtype(np.uint8 if coding.bits == 8 else "<u2")
    depth = 1 if coding.channels in ("grey", "yuv") else len(coding.channels)
    views = []
    for plane in frame.planes[:3]:
        shape = (plane.height, plane.width, depth)
        strides = (abs(plane.line_size), depth * dtype.itemsize, dtype.itemsize)
        view: NDArray[Any] = np.ndarray(shape, dtype, memoryview(plane), strides=strides)
        view = view[::-1] if plane.line_size < 0 else view
        views.append(view[..., 0] if depth == 1 else view)
    return tuple(views)


def convert(frame: "av.VideoFrame", pixel_format: str, **options: Any) -> "av.VideoFrame":
    """Return `frame` in another pixel format."""
    # A converter is slow to set up and cannot be shared, and its own threads would not survive a
    # fork.
    if not hasattr(_this_thread, "converter"):
        from av.video.reformatter import VideoReformatter

        _this_thread.converter = VideoReformatter()
    if frame.colorspace in UNCONVERTED_MATRICES:
        # Only the layout changes, for which any matrix will do.
        options |= {"src_colorspace": "itu601", "dst_colorspace": "itu601"}
    converted: av.VideoFrame = _this_thread.converter.reformat(
        frame, format=pixel_format, src_color_range=frame.color_range, threads=1, **options
    )
    return converted


@cache
def _layout(pixel_format: str) -> tuple[str, Any, int]:
    """Return the format to hold such frames in, with its channels and bits."""
    import av

    described = av.VideoFormat(pixel_format)
    bits = described.components[0].bits
    if re.fullmatch(r"yuv[aj]?4\d\dp(\d+le)?", pixel_format):
        return pixel_format, "yuv", bits
    if re.fullmatch(r"gray(\d+le)?", pixel_format):
        return pixel_format, "grey", bits
    if pixel_format in ("rgb24", "bgr24", "rgba", "bgra"):
        return pixel_format, pixel_format.removesuffix("24"), 8
    if described.is_rgb or described.has_palette:
        return "rgb24", "rgb", 8
    if len(described.components) < 3:
        return ("gray16le", "grey", 16) if bits > 8 else ("gray", "grey", 8)
    return ("yuv444p16le", "yuv", 16) if bits > 8 else ("yuv444p", "yuv", 8)
