"""A user's own saliency maps, as a stream of arrays."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import runtime
from .._base import checks
from .._base.addresses import refuse_url
from .._base.ahead import read_ahead
from .._base.errors import FormatError
from .._base.maps import Map
from .._base.suffixes import MAP_SUFFIXES, STILL_SUFFIXES
from .colour import Coding, grey_mix
from .container import orientation_of
from .decoding import VideoFile
from .folders import list_frames
from .frame import Frame
from .images import decode_image
from .inputs import FileInput
from .picture import Picture, is_array, is_one_picture, pixels_of
from .sources import load_array


def as_map(values: ArrayLike | Frame) -> Map:
    """Return one finite map as a float32 [row, column] array. Colour becomes BT.601 grey.

    Examples
    --------
    >>> as_map([[0, 1], [2, 3]]).dtype
    dtype('float32')
    """
    if isinstance(values, Frame):
        return _grey(values.picture)
    array = pixels_of(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"a saliency map must hold real numbers, got {array.dtype}")
    if not is_one_picture(array):
        raise ValueError(f"a saliency map must be [row, column], got shape {array.shape}")
    checks.frame_size(array.shape[1::-1], "a saliency map")
    with np.errstate(over="ignore", invalid="ignore"):
        if array.ndim == 3 and array.shape[2] > 1:
            red, green, blue, _ = grey_mix(Coding("rgb"))[0]
            array = array[..., 0] * red + array[..., 1] * green + array[..., 2] * blue
        result = np.ascontiguousarray(array, np.float32).reshape(array.shape[:2])
    if not np.isfinite(result).all():
        raise ValueError("a saliency map must be finite, but this one holds NaN or infinity")
    return result


def open_maps(source: Any, threads: int | None = None) -> Iterator[Map]:
    """Return saliency maps, one at a time, as float32 [row, column] arrays.

    `source` is a video, an image, a .npy file, a folder of images or .npy files, an array
    [frame, row, column], one map, or an iterable of maps. Arrays and floating-point images keep
    their values; other pictures give their luma on 0-255.

    Examples
    --------
    >>> [saliency.shape for saliency in open_maps(np.ones((2, 6, 8)))]
    [(6, 8), (6, 8)]
    """
    if isinstance(source, str | os.PathLike):
        return _from_path(Path(source), runtime.thread_count(threads))
    if is_array(source):
        array = pixels_of(source)
        return map(as_map, [array] if array.ndim < 3 or is_one_picture(array) else array)
    if isinstance(source, Iterable):
        return map(as_map, source)
    raise TypeError(f"maps must be a path, an array or an iterable, got {type(source).__name__}")


def _from_path(path: Path, threads: int) -> Iterator[Map]:
    refuse_url(path)
    if path.is_dir():
        return read_ahead(_read_map, list_frames(path, MAP_SUFFIXES), threads)
    if path.suffix.lower() == ".npy":
        return _named(path, open_maps(load_array(path)))
    if path.suffix.lower() in STILL_SUFFIXES:
        return iter([_read_map(path)])
    return (_grey(frame.picture) for frame in VideoFile(FileInput(path)).frames(threads))


def _read_map(path: Path) -> Map:
    if path.suffix.lower() == ".npy":
        return next(_named(path, map(as_map, [load_array(path)])))
    frame = decode_image(path)
    if "f32" in frame.format.name:
        return next(_named(path, map(as_map, [frame.to_ndarray()])))
    return _grey(Picture.from_decoded(frame, orientation_of(frame)))


def _named(path: Path, maps: Iterator[Map]) -> Iterator[Map]:
    """Make a complaint about a map name its file."""
    try:
        yield from maps
    except (TypeError, ValueError) as error:
        raise FormatError(path, str(error)) from None


def _grey(picture: Picture) -> Map:
    return picture.shrunk(picture.size, grey=True)
