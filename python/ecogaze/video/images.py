"""Still images."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import checks
from .._base.errors import FormatError
from .._base.suffixes import TIFF_SUFFIXES
from .container import open_stream, orientation_of
from .inputs import FileInput
from .picture import Picture
from .reading import Reading

if TYPE_CHECKING:
    import av

_TIFF_LAYOUTS = {
    ("uint8", 2): "gray",
    ("uint8", 3): "bgr24",
    ("uint16", 2): "gray16le",
    ("uint16", 3): "bgr48le",
    ("float32", 2): "grayf32le",
}
_NOT_STILL = "holds several frames, where a still image is needed"


def read_image(path: Path) -> Picture:
    """Return the one picture in a file, to be shown as its EXIF data says."""
    frame = decode_image(path)
    return Picture.from_decoded(frame, orientation_of(frame))


def decode_image(path: Path) -> "av.VideoFrame":
    """Return the one picture in a file, as it is stored."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        return _decode_tiff(path)
    with open_stream(source := FileInput(path)) as stream:
        frames = Reading(source, stream, None).frames()
        first = next(frames).frame
        if next(frames, None) is not None:
            raise FormatError(path, _NOT_STILL)
        return first


def _decode_tiff(path: Path) -> "av.VideoFrame":
    """FFmpeg reads no floating-point TIFF, gives black for some others and drops further pages."""
    import av
    import cv2

    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    try:
        pages = cv2.imdecodemulti(np.fromfile(path, np.uint8), flags, None, (0, 2))[1]
    except cv2.error:
        pages = ()
    if len(pages) != 1:
        raise FormatError(path, _NOT_STILL if pages else "cannot be decoded; read 0 frames")
    pixels: Any = pages[0].astype(np.float32) if pages[0].dtype.kind == "f" else pages[0]
    checks.frame_size(pixels.shape[1::-1], f"{path}: the frame")
    if (pixels.dtype.name, pixels.ndim) not in _TIFF_LAYOUTS:
        raise FormatError(path, f"holds {pixels.dtype} values of shape {pixels.shape}, no picture")
    return av.VideoFrame.from_ndarray(pixels, _TIFF_LAYOUTS[pixels.dtype.name, pixels.ndim])
