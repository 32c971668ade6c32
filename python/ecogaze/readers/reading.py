"""The way from any file to `Gaze`: its format, its trials, its stimulus and its eye."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from .. import eyes
from .._base import checks
from .._base.errors import FormatError, naming
from .._base.outputs import PathLike
from .._data.gaze import Gaze
from .._data.gaze_file import find_sidecar
from ..eyes import Recording
from . import (
    audit,
    audit_times,
    bids,
    containers,
    crcns,
    description,
    eyelink,
    eyetrackuav,
    fixations,
    gazecom,
    named_columns,
    own_files,
    placing,
    smi,
    trials,
)
from .makers import ANYONE, MAKERS
from .options import OF_NUMBERS, Options, ReadingKeywords, ReadingKeywordsWithEye, flags
from .roles import detect_maker
from .table import is_parquet
from .text import File


class _Format(NamedTuple):
    matches: Callable[[File], bool]
    read: Callable[[File, Options], Recording | list[Recording]]


# In the order in which they are tried. What none of them takes may be a table of one of `MAKERS`.
_FORMATS = {
    "bids": _Format(bids.matches, bids.read),
    "eyelink": _Format(eyelink.matches, eyelink.read),
    "eyetrackuav2": _Format(eyetrackuav.matches_uav2, eyetrackuav.read_uav2),
    "eyetrackuav1": _Format(eyetrackuav.matches_uav1, eyetrackuav.read_uav1),
    "crcns": _Format(crcns.matches, crcns.read),
    "gazecom": _Format(gazecom.matches, gazecom.read),
    "smi": _Format(smi.matches, smi.read),
}
FORMATS = tuple(
    dict.fromkeys([*_FORMATS, *(m.format for m in MAKERS.values() if m.format != "table"), "table"])
)


def read_gaze(path: PathLike, eye: str | None = None, **options: Unpack[ReadingKeywords]) -> Gaze:
    """Read an eye-tracker file, a table of samples or fixations, or one of our gaze files.

    All blocks are kept, and so are samples off the screen. Lost samples are NaN. A tracker's times
    start at its first sample. ``metadata["notes"]`` lists whatever had to be inferred, and
    ``metadata["rows"]`` what became of the rows, if not all were gaze.

    Parameters
    ----------
    path
        In one of `FORMATS`; text may be gzipped, and a table may be a workbook.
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
        If the file is malformed or ambiguous, or an option cannot apply to it.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("Time (ms);Gaze X;Gaze Y\\n0;10,5;20\\n4;;\\n")
    ...     gaze = read_gaze(Path(folder, "a.csv"))
    >>> gaze.time_s.tolist(), gaze.x.tolist()
    ([0.0, 0.004], [10.5, nan])
    """
    recording, settings = _read(Path(path), {"eye": eye, **options})
    with naming(Path(path)):
        return recording.gaze(settings.eye)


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
    return _read(Path(path), options)[0]


def _read(path: Path, options: ReadingKeywordsWithEye) -> tuple[Recording, Options]:
    parts, settings = parse(path, Options(**options))
    with naming(path):
        recording = place(parts, settings, options.get("pixel_aspect"))
        if settings.placement is not None or any(part.areas for part in parts):
            audit.check_placement(recording.samples, settings)
    return recording, settings


def parse(path: Path, options: Options) -> tuple[list[Recording], Options]:
    """Return a file's audited rows as it has them, and the options that still hold for them.

    The rows come in parts, each of which has one clock and one screen.
    """
    if options.format is not None:
        checks.one_of("format", options.format, FORMATS)
    # A number so large that it overflows ends as a lost sample, or as an error about its time.
    with naming(path), np.errstate(over="ignore", invalid="ignore"):
        file = _opened(path, options)
        parts, options = own_files.read(file, options) or _audited(file, options)
        for part in parts:
            audit.check_frame(file, part, options)
    if unused := [name for name in options.given(*OF_NUMBERS, "sheet") if name not in file.used]:
        raise file.error(
            f"{flags(unused)} cannot apply, as this file ({file.format}) says otherwise or has no "
            "use for it; leave it out"
        )
    found = ({} if file.format == "table" else {"source_format": file.format}) | file.findings()
    return [
        part.with_samples(metadata=found | {**part.samples.metadata}) for part in parts
    ], options


def place(parts: list[Recording], options: Options, pixel_aspect: float | None) -> Recording:
    """Return parts from `parse` as one recording, on the stimulus's clock and frame."""
    with np.errstate(over="ignore", invalid="ignore"):
        kept = of_observer(trials.cut(parts, options), options)
        placed = [placing.on_stimulus(part, options, pixel_aspect) for part in kept]
    if len(sizes := {size for part in placed if (size := part.samples.size)}) > 1:
        screens = " and ".join(f"{width}x{height}" for width, height in sorted(sizes))
        raise ValueError(
            f"the recording is on screens of {screens}; choose a trial with --trial, or bring all "
            "onto the stimulus with --placement"
        )
    return eyes.join(placed)


def _audited(file: File, options: Options) -> tuple[list[Recording], Options]:
    name = options.format or (None if options.columns else _other_than_table(file))
    file.format = name or "table"
    if name in _FORMATS:
        read = _FORMATS[name].read(file, options)
    else:
        if name == "table" or (name is None and (detect_maker(file) or ANYONE).format == "table"):
            options = description.completed(options, file.path, file.notes)
        read = named_columns.read(file, options)
    parts = []
    for part in read if isinstance(read, list) else [read]:
        rows = audit_times.settled(file, part)
        file.rows["fixation" if "duration_s" in rows.samples.columns else "sample"] += len(
            rows.samples
        )
        parts.append(audit.with_tracked_eyes(file, fixations.as_samples(file, rows, options)))
    audit.check_observers(file, parts, options)
    if options.placement is not None and any(
        "placement" in part.samples.metadata for part in parts
    ):
        options = own_files.without(file, options, placing.PLACE_OPTIONS)
    return parts, options


def files_of(path: Path) -> list[Path]:
    """Return a recording and the files beside it that are read with it."""
    if bids.NAME.fullmatch(path.name):
        return [path, *bids.companions(path)]
    found = find_sidecar(path) or description.find_description(path, [])
    return [path, found[0]] if found else [path]


def detect_format(path: PathLike) -> str | None:
    """Return which of `FORMATS` a file's content suggests, or None."""
    file = File(Path(path))
    sheets = containers.sheets_of(file)
    return next(filter(None, map(_detected, [file] if sheets is None else sheets.values())), None)


def _detected(file: File) -> str | None:
    return _other_than_table(file) or ((maker := detect_maker(file)) and maker.format) or None


def _other_than_table(file: File) -> str | None:
    names = [] if is_parquet(file) else _FORMATS
    return next((name for name in names if _FORMATS[name].matches(file)), None)


def _opened(path: Path, options: Options) -> File:
    """Return a file, or the one sheet of a workbook that is meant."""
    file = File(path)
    if (sheets := containers.sheets_of(file)) is None:
        return file
    names = list(sheets)
    if options.sheet is not None:
        names = [checks.one_of("sheet", options.sheet, sheets)]
    elif len(names) > 1:
        names = [name for name in names if _detected(sheets[name])] or names
    if len(names) != 1:
        reason = f"has the sheets {checks.listed(names)}; choose one with --sheet"
        raise FormatError(path, reason if names else "is empty")
    sheets[names[0]].used.add("sheet")
    return sheets[names[0]]


def of_observer(parts: list[Recording], options: Options) -> list[Recording]:
    """Return the parts with the name and dominant eye that the caller gives their observer."""
    if options.observer is not None:
        if len({name for part in parts for name in part.samples.observers}) > 1:
            raise ValueError("observer names a file's one observer, but this one has several")
        parts = [part.renamed(lambda _: options.observer) for part in parts]
    if (side := options.dominant_eye) is not None:
        parts = [p.replace(dominant_eye=dict.fromkeys(p.samples.observers, side)) for p in parts]
    return parts
