"""The comparison of two sets of gaze, as numbers."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import read_only
from .._data.gaze import Gaze
from ..dataset import clock_of
from ..video import Video, open_video
from . import measures
from .agreement import agreement_by_frame, mean_agreement
from .sides import Side, Sides, arrange, common_pace

Columns = Mapping[str, NDArray[Any]]

MEASURES: dict[str, Callable[[Sides], Iterable[measures.Row]]] = {
    "likeness": measures.likeness_rows,
    "amplitudes": measures.amplitude_rows,
    "components": measures.component_rows,
    "observers": measures.observer_rows,
    "fixations": measures.fixation_rows,
    "directions": measures.direction_rows,
}


@dataclasses.dataclass(frozen=True, eq=False)
class Comparison:
    """The results of `compare`.

    Attributes
    ----------
    tables
        Read-only columns by name, as pandas and Polars take them, under the names in TABLES.
    reasons
        For each table that is missing, what there was too little of.
    sides
        The gaze behind the rows (``crowd``, ``people``, ``halves``, ``centre``), each with its
        ``shifts``, ``fixations`` and ``directions_deg``.
    """

    tables: Mapping[str, Columns]
    reasons: Mapping[str, str]
    sides: Sides = dataclasses.field(repr=False)


def compare(
    a: Gaze,
    b: Gaze,
    video: Any = None,
    *,
    names: tuple[str, str] = ("A", "B"),
    reference: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Compare two sets of gaze on the same video, simulated or recorded.

    One of them, the reference, stands for people. Each figure of the other against it is given
    beside that of half the reference's observers against the rest, and of a cloud at the centre.

    Parameters
    ----------
    video
        A path or a `Video`, for the frames' size and times. Without it, `a` or `b` must have
        ``size`` and ``fps``.
    names
        What `a` and `b` are called in the tables.
    reference
        "a" or "b". By default it is `b`, unless `b` is simulated and `a` is not.

    Examples
    --------
    >>> import numpy as np, ecogaze
    >>> frames = np.random.default_rng(0).integers(0, 256, (40, 48, 64), np.uint8)
    >>> a, b = (ecogaze.simulate(frames, 8, seed, "paper", fps=30).gaze for seed in (1, 2))
    >>> compare(a, b).tables["likeness"]["gaze"].tolist()
    ['A', 'people against people', 'centre cloud']
    """
    for name, gaze in zip(names, (a, b), strict=True):
        if not isinstance(gaze, Gaze):
            raise TypeError(f"{name} must be a Gaze, got {type(gaze).__name__}")
    if reference is None:
        reference = "a" if _is_simulated(b) and not _is_simulated(a) else "b"
    if checks.one_of("reference", reference, ("a", "b")) == "a":
        a, b, names = b, a, (names[1], names[0])
    sides = _sides(a, b, names, None if video is None else open_video(video))

    tables, reasons = {}, {}
    for name, measure in MEASURES.items():
        try:
            tables[name] = _columns(measure(sides))
        except measures.TooLittleData as error:
            reasons[name] = str(error)
    try:
        tables["frames"] = agreement_by_frame(sides, progress)
        tables["maps"] = _columns(mean_agreement(sides, tables["frames"]))
    except measures.TooLittleData as error:
        reasons["frames"] = reasons["maps"] = str(error)
    return Comparison(tables, reasons, sides)


def _is_simulated(gaze: Gaze) -> bool:
    return "action" in gaze.columns or "model" in gaze.metadata


def _sides(crowd: Gaze, people: Gaze, names: tuple[str, str], video: Video | None) -> Sides:
    """Put both on one stimulus, so that the same thresholds and frames apply to them."""
    sizes = {
        names[0]: crowd.size,
        names[1]: people.size,
        "the video": None if video is None else video.size,
    }
    known = {name: size for name, size in sizes.items() if size is not None}
    if len(set(known.values())) > 1:
        each = ", ".join(f"{name} is {width}x{height}" for name, (width, height) in known.items())
        raise ValueError(f"the frame sizes differ: {each}")
    fps = video.fps if video is not None else people.fps or crowd.fps
    if not known or fps is None:
        raise ValueError("the frame size and rate are needed: give --video, or --size and --fps")
    size = next(iter(known.values()))
    scale = people.px_per_degree or crowd.px_per_degree
    both = [gaze.replace(size=size, fps=fps, px_per_degree=scale) for gaze in (crowd, people)]
    clock = min(map(clock_of, both), key=len) if video is None else video.clock()
    pace = common_pace(both, fps)
    first, second = (Side(*each, clock, pace) for each in zip(names, both, strict=True))
    for side in (first, second):
        if not (side.seen.x >= 0).any():
            raise ValueError(
                f"{side.name} has no gaze on the {size[0]}x{size[1]} frame "
                f"from 0 to {clock.duration_s:.4g} s"
            )
    return arrange(first, second, size)


def _columns(rows: Iterable[measures.Row]) -> Columns:
    listed = list(rows)
    return {name: read_only([row[name] for row in listed]) for name in listed[0]}
