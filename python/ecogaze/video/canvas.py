"""A frame in the encoder's own format, so that drawing on video needs no trip through RGB."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .colour import BT601_MATRIX, Coding
from .frame import Frame
from .picture import FULL_RANGE, LIMITED_RANGE, UPRIGHT, convert, planes_of

if TYPE_CHECKING:
    import av


@dataclass(frozen=True, eq=False)
class Canvas:
    """An upright copy of a frame as writable 8-bit Y, U and V planes."""

    planes: tuple[NDArray[np.uint8], ...]
    coding: Coding
    time_s: float
    encodable: "av.VideoFrame"

    @classmethod
    def of(cls, frame: Frame) -> "Canvas":
        """Copy a frame. Chroma is halved, unless a side is odd, which H.264 then cannot hold."""
        import av

        picture, (width, height) = frame.picture, frame.size
        layout = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        source, coding = picture.decoded, picture.coding._replace(bits=8)
        if source is None or coding.channels != "yuv":
            coding = Coding("yuv", full_range=False, matrix=BT601_MATRIX)
            source = av.VideoFrame.from_numpy_buffer(frame.rgb(), "rgb24")
            options: dict[str, Any] = {"dst_colorspace": "itu601"}
            orientation = UPRIGHT
        else:
            options, orientation = {}, picture.orientation
        colour_range = FULL_RANGE if coding.full_range else LIMITED_RANGE
        if source.format.name.replace("yuvj", "yuv") != layout:
            source = convert(source, layout, dst_color_range=colour_range, **options)

        copy = av.VideoFrame(width, height, layout)
        copy.colorspace, copy.color_range = coding.matrix, colour_range
        copy.color_primaries, copy.color_trc = source.color_primaries, source.color_trc
        planes = planes_of(copy, coding)
        for plane, stored in zip(planes, planes_of(source, coding), strict=True):
            plane[...] = orientation.apply(stored)
        return cls(planes, coding, frame.time_s, copy)
