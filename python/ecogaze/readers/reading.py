"""The way from any file to `Gaze`: its format, its trials, its stimulus and its eye."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from .. import geometry
from .._base import checks, tables
from .._base.errors import naming
from .._base.outputs import PathLike
from .._data.gaze import Gaze
from .._data.gaze_file import find_sidecar
from ..eyes import Recording
from . import (
    bids,
    crcns,
    description,
    eyelink,
    eyetrackuav,
    gazecom,
    gazepoint,
    named_columns,
    pupil_labs,
    smi,
    tobii,
    trials,
)
from .options import Options, ReadingKeywords, ReadingKeywordsWithEye
from .table import is_parquet
from .text import File


class _Format(NamedTuple):
    matches: Callable[[File], bool]
    read: Callable[[File, Options], Recording]


# In the order in which they are tried.
_FORMATS = {
    "bids": _Format(bids.matches, bids.read),
    "eyetrackuav2": _Format(eyetrackuav.matches_uav2, eyetrackuav.read_uav2),
    "eyetrackuav1": _Format(eyetrackuav.matches_uav1, eyetrackuav.read_uav1),
    "crcns": _Format(crcns.matches, crcns.read),
    "eyelink": _Format(eyelink.matches, eyelink.read),
    "gazecom": _Format(gazecom.matches, gazecom.read),
    "smi": _Format(smi.matches, smi.read),
    "tobii": _Format(tobii.matches, tobii.read),
    "pupil-labs": _Format(pupil_labs.matches, pupil_labs.read),
    "gazepoint": _Format(gazepoint.matches, gazepoint.read),
    "table": _Format(named_columns.matches, named_columns.read),
}
FORMATS = tuple(_FORMATS)


def read_gaze(path: PathLike, eye: str | None = None, **options: Unpack[ReadingKeywords]) -> Gaze:
    """Read an eye-tracker file, a table of samples or fixations, or one of our gaze files.

    All blocks are kept, and so are samples off the screen. Lost samples are NaN. A tracker's times
    start at its first sample. ``metadata["notes"]`` lists whatever had to be inferred.

    Parameters
    ----------
    path
        In one of `FORMATS`; text may be gzipped.
    eye
        "left", "right", "binocular", "dominant", "non-dominant" or "both". By default the only
        stream, or else the binocular one: the file's own if it has one, else the eyes' mean.
    options
        The attributes of `Options`, such as ``format``, ``size``, ``trial`` and ``columns``.

    Returns
    -------
    Gaze
        Seconds and pixels, with whatever the file or the options say of the stimulus.

    Raises
    ------
    FormatError
        If the file is malformed or ambiguous, with its path and line.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("Time (ms);Gaze X;Gaze Y\\n0;10,5;20\\n4;;\\n")
    ...     gaze = read_gaze(Path(folder, "a.csv"))
    >>> gaze.time_s.tolist(), gaze.x.tolist()
    ([0.0, 0.004], [10.5, nan])
    """
    recording = read_recording(path, eye=eye, **options)
    with naming(Path(path)):
        return recording.gaze(eye)


def read_recording(path: PathLike, **options: Unpack[ReadingKeywordsWithEye]) -> Recording:
    """Read a file as `read_gaze` does, but keep all of its eyes and its messages.

    Parameters
    ----------
    path, options
        As for `read_gaze`.

    Returns
    -------
    Recording
        Its `gaze` method gives each choice of eye, without reading again.

    Examples
    --------
    >>> _ = Path("a.csv").write_text("time_s,left_x,left_y,right_x,right_y\\n0,10,20,14,20\\n")
    >>> recording = read_recording("a.csv")
    >>> recording.gaze("right").x.tolist(), recording.gaze().x.tolist()
    ([14.0], [12.0])
    """
    recording, settings = parse(path, Options(**options))
    with naming(Path(path)):
        return place(recording, settings, options.get("pixel_aspect"))


def parse(path: PathLike, settings: Options) -> tuple[Recording, Options]:
    """Return a file's rows as it has them, and the options completed by its description."""
    file = File(Path(path))
    name = settings.format or (not settings.columns and _detected(file)) or "table"
    checks.one_of("format", name, FORMATS)
    if name == "table":
        settings = description.completed(settings, file.path, file.notes)
    # A number so large that it overflows ends as a lost sample, or as an error about its time.
    with naming(Path(path)), np.errstate(over="ignore", invalid="ignore"):
        recording = _FORMATS[name].read(file, settings)
        source = {} if name == "table" else {"source_format": name}
        notes = {"notes": file.notes} if file.notes else {}
        metadata = source | {**recording.samples.metadata} | notes
        return recording.with_samples(metadata=metadata), settings


def place(recording: Recording, settings: Options, pixel_aspect: float | None) -> Recording:
    """Return rows from `parse` on the stimulus's clock and frame."""
    with np.errstate(over="ignore", invalid="ignore"):
        aspect = pixel_aspect or recording.samples.pixel_aspect
        placed = _on_stimulus(trials.cut(recording, settings), settings, aspect)
        return _of_observer(placed, settings)


def files_of(path: Path) -> list[Path]:
    """Return a recording and the files beside it that are read with it."""
    if bids.NAME.fullmatch(path.name):
        return [path, *bids.companions(path)]
    found = find_sidecar(path) or description.find_description(path, [])
    return [path, found[0]] if found else [path]


def detect_format(path: PathLike) -> str | None:
    """Return which of `FORMATS` a file's content suggests, or None."""
    return _detected(File(Path(path)))


def _detected(file: File) -> str | None:
    names = ["table"] if is_parquet(file) else FORMATS
    return next((name for name in names if _FORMATS[name].matches(file)), None)


def _on_stimulus(recording: Recording, options: Options, pixel_aspect: float) -> Recording:
    samples, size = recording.samples, options.size
    display = options.display or samples.size
    scale = samples.px_per_degree
    if options.screen_mm is not None and options.distance_mm is not None:
        screen = checks.known(display or size, "the screen's size in pixels", "display (--display)")
        scale = geometry.px_per_degree(screen, options.screen_mm, options.distance_mm)
    placement = _stated_area(samples, size) if options.placement is None else options.placement
    metadata = {key: value for key, value in samples.metadata.items() if key != "shown_areas"}
    stimulus: dict[str, Any] = {"fps": options.fps or samples.fps, "metadata": metadata}
    if placement is not None:
        on_display = recording.with_samples(size=display, px_per_degree=scale)
        recording = on_display.transform(
            lambda gaze: geometry.to_stimulus(
                gaze, options.known_size, placement, options.pixel_aspect
            )
        )
        scale = recording.samples.px_per_degree
    else:
        # Some trackers state the last pixel in place of the size.
        if size and display and max(abs(size[0] - display[0]), abs(size[1] - display[1])) > 1:
            raise ValueError(
                "the gaze is on {}x{} pixels, but the stimulus is {}x{}; say how that was shown "
                "with --placement centred, fit, stretch or LEFT,TOP,W,H".format(*display, *size)
            )
        stimulus |= {"size": size or display, "pixel_aspect": pixel_aspect}
    return recording.with_samples(px_per_degree=options.px_per_degree or scale, **stimulus)


def _stated_area(samples: Gaze, size: checks.Size | None) -> geometry.Placement | None:
    """Return where the file says that the stimulus was, if the rows are of one stimulus."""
    areas: dict[str, geometry.Placement] = samples.metadata.get("shown_areas", {})
    if size is None or not areas:
        return None
    _, shown = tables.encode(samples.columns["trial"])
    return areas.get(shown[0]) if len(shown) == 1 else None


def _of_observer(recording: Recording, options: Options) -> Recording:
    if options.observer is not None:
        if len(recording.samples.observers) > 1:
            raise ValueError("observer names a file's one observer, but this one has several")
        recording = recording.renamed(lambda _: options.observer)
    if options.dominant_eye is not None:
        names = recording.samples.observers
        recording = recording.replace(dominant_eye=dict.fromkeys(names, options.dominant_eye))
    return recording
