"""Maps written as arrays, images or video."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import runtime
from .._base.ahead import read_ahead
from .._base.outputs import PathLike, check_suffix, whole_file, whole_folder
from .._base.progress import track
from .._data.clock import FrameClock
from ..video import VIDEO_SUFFIXES, write_video
from .frames import FrameMaps
from .single import marked, to_bytes

# x264's quality. Its lossless mode, 0, would need a profile that few players have.
_NEAR_LOSSLESS = 4


def check_map_path(path: PathLike) -> None:
    """Refuse, before any work, a name that `write_map` cannot write."""
    check_suffix(path, "one map", (".png", ".npy"))


def check_maps_path(path: PathLike) -> None:
    """Refuse, before any work, a name that `write_maps` cannot write."""
    if Path(path).suffix.lower() not in ("", ".npy", *VIDEO_SUFFIXES) and not Path(path).is_dir():
        raise ValueError(
            f"{path}: maps go in a folder, or a file that ends in .npy, {', '.join(VIDEO_SUFFIXES)}"
        )


def write_map(values: ArrayLike, path: PathLike) -> None:
    """Write one map: to .npy as it is, or to .png with its peak at 255."""
    check_map_path(path)
    with whole_file(path) as draft, draft.open("wb") as file:
        if Path(path).suffix.lower() == ".npy":
            np.save(file, values, allow_pickle=False)
        else:
            file.write(_png(to_bytes(values)))


def write_maps(
    maps: FrameMaps,
    path: PathLike,
    *,
    fixation_maps: bool = False,
    pixel_aspect: float = 1.0,
    threads: int | None = None,
    progress: bool = False,
) -> None:
    """Write each frame's map, holding only a few in memory. The output appears whole or not at all.

    Parameters
    ----------
    maps
        From `frame_maps`.
    path
        A .npy file gets one array [frame, row, column]: float32, or uint8 if the maps are rounded.
        A video gets grey frames, and a new folder 000000.png and so on, each with its peak at 255.
    fixation_maps
        Write 255 in each pixel that holds a point and 0 elsewhere, in place of the density.
    pixel_aspect
        For a video.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> write_maps(ecogaze.density.frame_maps(gaze), "maps.npy")
    >>> np.load("maps.npy").shape
    (2, 48, 64)
    """
    check_maps_path(path)
    suffix = "" if Path(path).is_dir() else Path(path).suffix.lower()
    if fixation_maps and suffix in VIDEO_SUFFIXES:
        raise ValueError("video would blur fixation maps; write them to a folder or a .npy file")
    as_floats = suffix == ".npy" and not (maps.rounded or fixation_maps)

    def values_of(frame: int) -> NDArray[Any]:
        pixels = maps.points.pixels_of(frame)
        if fixation_maps:
            return marked(pixels, maps.size) * np.uint8(255)
        values = maps.gaussian.density(pixels, None, not as_floats)
        return values if as_floats else values.astype(np.uint8)

    write_each(
        values_of, len(maps), path, maps.clock, pixel_aspect, threads=threads, progress=progress
    )


def is_folder(path: Path) -> bool:
    """Return whether an output's name is that of a folder."""
    return path.is_dir() or not path.suffix


def write_each(
    values_of: Callable[[int], NDArray[Any]],
    count: int,
    path: PathLike,
    clock: FrameClock | None = None,
    pixel_aspect: float = 1.0,
    *,
    names: Sequence[str] | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> None:
    """Write arrays, made as they are needed, to a .npy file, a video, a folder or one .png file.

    In a folder they are numbered or have `names`; floats are .npy files there, and bytes .png.
    """

    def each(make: Callable[[int], Any]) -> Any:
        made = read_ahead(make, range(count), runtime.thread_count(threads))
        return track(made, progress, "maps", count)

    def file_of(index: int) -> tuple[str, bytes]:
        values, name = values_of(index), f"{index:06}" if names is None else names[index]
        if values.dtype == np.uint8:
            return f"{name}.png", _png(values)
        np.save(stored := io.BytesIO(), values)
        return f"{name}.npy", stored.getvalue()

    if is_folder(Path(path)):
        with whole_folder(path) as folder:
            for name, content in each(file_of):
                (folder / name).write_bytes(content)
    elif Path(path).suffix.lower() in VIDEO_SUFFIXES:
        timing: dict[str, Any] = {"clock": clock, "pixel_aspect": pixel_aspect}
        write_video(path, each(values_of), **timing, crf=_NEAR_LOSSLESS, threads=threads)
    else:
        with whole_file(path) as draft, draft.open("wb") as file:
            is_stack = Path(path).suffix.lower() == ".npy"
            file.writelines(_stacked(each(values_of), count) if is_stack else [_png(values_of(0))])


def _stacked(arrays: Iterable[NDArray[Any]], count: int) -> Iterator[Any]:
    """Yield the pieces of a .npy file."""
    shape = None
    for values in arrays:
        if shape is None:
            shape, header = values.shape, io.BytesIO()
            fields = {"descr": values.dtype.str, "fortran_order": False, "shape": (count, *shape)}
            np.lib.format.write_array_header_1_0(header, fields)
            yield header.getvalue()
        if values.shape != shape:
            raise ValueError(
                "maps of different shapes cannot be one array; give --size or a folder"
            )
        yield values


def _png(pixels: NDArray[np.uint8]) -> bytes:
    import cv2

    return cv2.imencode(".png", pixels if pixels.ndim == 2 else pixels[..., ::-1])[1].tobytes()
