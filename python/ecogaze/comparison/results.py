"""The comparison of two sets of gaze, as numbers."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._base import checks
from .._base.tables import Columns, Row
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..video.stimuli import as_trial, open_stimulus
from . import measures
from .agreement import agreement_by_frame, mean_agreement
from .sides import Sides, arrange

MEASURES: dict[str, Callable[[Sides], Iterable[Row]]] = {
    "likeness": measures.likeness_rows,
    "amplitudes": measures.amplitude_rows,
    "components": measures.component_rows,
    "observers": measures.observer_rows,
    "fixations": measures.fixation_rows,
    "directions": measures.direction_rows,
}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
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
    sides: Sides

    def __repr__(self) -> str:
        return f"<Comparison: tables {', '.join(self.tables) or 'none'}>"

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{name}</h4>{each._repr_html_()}" for name, each in self.tables.items())


def compare(
    a: Gaze | Trial,
    b: Gaze | Trial,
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
    a, b
        Each a `Gaze` or a `Trial`.
    video
        A path or a `Video`, for the frames' size and times. Without it, `a` or `b` must have
        ``size`` and ``fps``.
    names
        What `a` and `b` are called in the tables.
    reference
        "a" or "b". By default it is `b`, unless `b` is simulated and `a` is not.

    Returns
    -------
    Comparison
        Its tables, with lengths in stimulus pixels and times in seconds.

    Examples
    --------
    >>> import numpy as np, ecogaze
    >>> frames = np.random.default_rng(0).integers(0, 256, (40, 48, 64), np.uint8)
    >>> a, b = (ecogaze.simulate(frames, 8, seed, "paper", fps=30).gaze for seed in (1, 2))
    >>> compare(a, b).tables["likeness"]["gaze"].tolist()
    ['A', 'people against people', 'centre cloud']
    """
    first, second = as_trial(a), as_trial(b)
    checks.same_size({names[0]: first.gaze.size, names[1]: second.gaze.size})
    if reference is None:
        made = ["action" in t.gaze.columns or "model" in t.gaze.metadata for t in (first, second)]
        reference = "a" if made == [False, True] else "b"
    if checks.one_of("reference", reference, ("a", "b")) == "a":
        first, second, names = second, first, (names[1], names[0])
    # On one stimulus, the same thresholds and frames apply to both.
    shown = second.stimulus if video is None else open_stimulus(video, default_fps=second.gaze.fps)
    stimulus = shown.completed(second.gaze).completed(first.gaze)
    sides = arrange([first.gaze, second.gaze], names, stimulus)

    tables, reasons = {}, {}
    for name, measure in MEASURES.items():
        try:
            tables[name] = Columns.of_rows(measure(sides))
        except measures.TooLittleData as error:
            reasons[name] = str(error)
    try:
        tables["frames"] = agreement_by_frame(sides, progress)
        tables["maps"] = Columns.of_rows(mean_agreement(sides, tables["frames"]))
    except measures.TooLittleData as error:
        reasons["frames"] = reasons["maps"] = str(error)
    return Comparison(tables, reasons, sides)
