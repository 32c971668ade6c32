"""The maps of a video, a picture or a folder of pictures, written to files."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from . import runtime
from ._base import checks
from ._base.ahead import read_ahead
from ._base.arrays import Floats
from ._base.errors import FormatError
from ._base.outputs import (
    PathLike,
    check_folder,
    check_outputs,
    check_suffix,
    side_files,
    whole_file,
)
from ._base.progress import track
from ._base.suffixes import IMAGE_SUFFIXES
from ._base.version import __version__
from ._data.clock import FrameClock
from ._data.stimulus import Stimulus
from .density.files import is_folder, write_each
from .density.single import to_bytes
from .model.calibrated import CalibratedParameters
from .model.calibrated.forager import attention_for
from .model.forager import Setting
from .model.parameters import choose_parameters, with_centre_weight
from .rendering import draw_heat_map, heat_map
from .saliency.attention.weights import FITTED_SOURCES
from .saliency.sources import Source, has_centre_prior, record_path, resized, source_for
from .video import VIDEO_SUFFIXES, Frame, Gap, Video, open_video
from .video.folders import list_files
from .video.images import read_image
from .video.sources import StillError

# From a map and the size of its stimulus to what a file holds.
_Storing = Callable[[Floats, checks.Size], NDArray[Any]]


class MapCount(int):
    """How many maps `predict` made. Its `gaps` are what `skip_damaged` passed over."""

    gaps: tuple[Gap, ...] = ()


def predict(
    source: PathLike | IO[bytes],
    output: PathLike,
    saliency: str = "attention",
    *,
    overlay: PathLike | None = None,
    size: checks.Size | None = None,
    fps: float | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    skip_damaged: bool = False,
    arrays: bool = False,
    centre_weight: float | None = None,
    parameters: CalibratedParameters | PathLike | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> MapCount:
    """Write maps of where people will look, and a record of their making at ``output``.json.

    Parameters
    ----------
    source
        A video, a picture or a folder of pictures. With `fps`, a folder holds a video's frames.
        A video may also be a binary file object, such as a pipe.
    output
        A .npy file gets float32 [frame, row, column] on the source's small grid. A .png file, a
        video or a folder gets grey pictures of the stimulus's size, each with its peak at 255. The
        one .png of a video is its mean map. Pictures keep their names in a folder.
    saliency
        One of `saliency.SOURCES`.
    overlay
        Also draw the maps over the stimulus: a video, a .png file, or a folder for a folder.
    size
        The (width, height) of the maps in `output`, in pixels.
    fps
        The frame rate of a folder of frames, or in place of a video's own.
    from_s, to_s, skip_damaged
        As for `open_video`. The record then has ``first_frame`` and ``first_time_s``, which are
        those of the first map. A frame that was lost repeats the map before it.
    arrays
        Fill a folder with [row, column] .npy files, which keep the small shares that 8 bits lose.
    centre_weight, parameters
        For "attention" and "deep": the centre prior's strength, 1 as fitted and 0 for none; and
        the result of `calibrate`, or its file.
    threads, progress
        How many cores to use, by default all; and whether to show a progress bar.

    Returns
    -------
    MapCount
        An int: how many frames or pictures there were.

    Examples
    --------
    >>> ecogaze.video.write_video("clip.mp4", np.zeros((3, 48, 64), np.uint8), fps=10)
    >>> predict("clip.mp4", "maps.npy"), np.load("maps.npy").shape
    (3, (3, 30, 40))
    """

    def open_source(stimulus: Stimulus) -> Source:
        if parameters is None:
            return source_for(saliency, stimulus, centre_weight)
        checks.one_of("with parameters, saliency", saliency, FITTED_SOURCES)
        given = with_centre_weight(choose_parameters("calibrated", parameters), centre_weight)
        assert isinstance(given, CalibratedParameters)
        return attention_for(given, Setting(stimulus, 1, saliency))

    path, drawn = Path(output), None if overlay is None else Path(overlay)
    target = None if size is None else checks.frame_size(size)
    file = Path(source) if isinstance(source, str | os.PathLike) else None
    stimulus, pictures = None, []
    if file is not None and file.is_dir() and fps is None:
        pictures = _pictures_in(file)
    else:
        try:
            video = open_video(
                source,
                fps,
                threads=threads,
                from_s=from_s,
                to_s=to_s,
                skip_damaged=skip_damaged,
                copy_in=None if drawn is None else drawn.parent,
            )
            stimulus = Stimulus(video.size, video.fps, None, video.pixel_aspect, video=video)
        except StillError as still:
            if file is None:
                raise ValueError("a picture cannot be piped in; name its file") from None
            stimulus, pictures = Stimulus(still.video.size, is_still=True), [file]
    for name, value in {"fps": fps, "from_s": from_s, "to_s": to_s}.items():
        if pictures and value is not None:
            what = "a picture" if stimulus else "a folder of pictures (give --fps for frames)"
            flag = name.replace("_", "-")
            raise ValueError(f"{source} is {what}, and has no use for {name} (--{flag})")
    if arrays and not is_folder(path):
        raise ValueError(f"arrays (--arrays) are for a folder, which {output} is not")
    inputs = [source, parameters, *pictures]
    _check_outputs(path, drawn, stimulus, inputs)
    as_floats = arrays or path.suffix.lower() == ".npy"

    def stored(values: Floats, shown: checks.Size) -> NDArray[Any]:
        values = resized(values, target or (None if as_floats else shown), saliency)
        return values if as_floats else to_bytes(values)

    with runtime.use_threads(threads):
        opened = open_source(stimulus or Stimulus((64, 64), is_still=True))
        if pictures:
            count = MapCount(_of_pictures(pictures, open_source, stored, path, drawn, progress))
        else:
            count = MapCount(_of_video(video, opened, stored, path, drawn, progress))
            count.gaps = video.gaps
    record = {
        "maps": count,
        "saliency": saliency,
        **getattr(opened, "provenance", {}),
        "centre_weight": centre_weight,
        "has_centre_prior": has_centre_prior(opened) and centre_weight != 0,
        **({} if pictures else _describe_reading(video)),
        "version": __version__,
    }
    with side_files(output, inputs) as free, whole_file(free(record_path(output))) as draft:
        draft.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return count


def _pictures_in(folder: Path) -> list[Path]:
    if not (pictures := list_files(folder, IMAGE_SUFFIXES)):
        raise FormatError(folder, "holds no images")
    [(stem, count)] = Counter(picture.stem.casefold() for picture in pictures).most_common(1)
    if count > 1:
        raise FormatError(folder, f"holds {count} pictures named {stem}, whose maps would clash")
    return pictures


def _check_outputs(
    path: Path, overlay: Path | None, stimulus: Stimulus | None, inputs: list[Any]
) -> None:
    """`stimulus` is None for a folder of pictures."""
    if stimulus is None:
        kinds, drawn_kinds = [".npy"], []
    else:
        kinds = [".npy", ".png", *(() if stimulus.is_still else VIDEO_SUFFIXES)]
        drawn_kinds = [".png"] if stimulus.is_still else [*VIDEO_SUFFIXES]
    if not is_folder(path):
        what = "these maps" if stimulus else "the maps of pictures (give --fps for frames)"
        check_suffix(path, f"a file of {what}", kinds)
    if overlay is not None and stimulus is not None:
        check_suffix(overlay, "this overlay", drawn_kinds)
    elif overlay is not None and not is_folder(overlay):
        raise ValueError(
            f"{overlay}: the overlays of pictures need a folder; give --fps for frames"
        )
    if overlay is not None and overlay.resolve().is_relative_to(path.resolve()):
        raise ValueError(f"the overlay {overlay} needs a place of its own, outside {path}")
    outputs = [each for each in (path, overlay) if each is not None]
    for folder in filter(is_folder, outputs):
        check_folder(folder, inputs)
    check_outputs([each for each in outputs if not is_folder(each)], inputs, [record_path(path)])


def _of_video(
    video: Video,
    source: Source,
    stored: _Storing,
    path: Path,
    overlay: Path | None,
    progress: bool,
) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The small maps wait on disk, so that both outputs can read them and memory stays bounded.
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        for frame in track(video, progress, "predicting", video.expected_frames):
            spool.write((last := source.step(frame)).tobytes())
        spool.flush()
        clock = video.clock()
        maps = np.memmap(spool, np.float32, "r", shape=(len(clock), *last.shape))
        # A frame that was lost keeps the map before it, so that a map's place tells its frame.
        seen = clock.frame_numbers
        numbers = np.arange(seen[0], seen[-1] + 1)
        latest = np.searchsorted(seen, numbers, "right") - 1
        if path.suffix.lower() == ".png":
            mean = maps.mean(axis=0, dtype=float).astype(np.float32)
            write_each(lambda _: stored(mean, video.size), 1, path)
        else:
            write_each(
                lambda n: stored(maps[latest[n]], video.size),
                len(numbers),
                path,
                FrameClock(np.append(np.interp(numbers, seen, clock.start_s), clock.duration_s)),
                video.pixel_aspect,
                names=[f"{number:06}" for number in numbers] if is_folder(path) else None,
                progress=progress,
            )
        if overlay is not None:
            heat_map(video, maps, overlay, progress=progress)
        return len(numbers)


def _describe_reading(video: Video) -> dict[str, Any]:
    """Return where in the video the maps belong, unless they are of all of it."""
    if not (record := video.record()):
        return {}
    clock = video.clock()
    first = {"first_frame": int(clock.frame_numbers[0]), "first_time_s": float(clock.edges_s[0])}
    return first | {"fps": video.fps} | record


def _of_pictures(
    pictures: list[Path],
    open_source: Callable[[Stimulus], Source],
    stored: _Storing,
    path: Path,
    overlay: Path | None,
    progress: bool,
) -> int:
    threads, names = runtime.thread_count(), [picture.stem for picture in pictures]

    def read(index: int) -> Frame:
        return Frame(read_image(pictures[index]))

    def predicted(index: int) -> tuple[Floats, checks.Size]:
        with runtime.use_threads(max(threads // len(pictures), 1)):
            frame = read(index)
            return open_source(Stimulus(frame.size, is_still=True)).step(frame), frame.size

    each = read_ahead(predicted, range(len(pictures)), threads)
    maps = list(track(each, progress, "predicting", len(pictures), "picture"))
    write_each(lambda n: stored(*maps[n]), len(maps), path, names=names, progress=progress)
    if overlay is not None:
        write_each(
            lambda n: draw_heat_map(read(n), maps[n][0]),
            len(maps),
            overlay,
            names=names,
            progress=progress,
        )
    return len(maps)
