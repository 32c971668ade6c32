"""The table of trials, and the tables of the group."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from .._base import checks
from .._base.progress import track
from .._base.tables import Columns, Row, Tabular
from .._data.trial import LeftOut
from ..dataset.experiment import Watched, as_experiment
from ..dataset.showings import STIMULUS, Showing
from ..quality import Limits, quality_of
from . import group
from .looks import NO_AREA, Looks, Rules, look
from .shapes import Area, AreasByStimulus, Box


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Measures(Tabular):
    """A row for each observer, trial and area, with `to_pandas`, `to_polars` and `write`.

    Attributes
    ----------
    excluded
        The trials that `limits` left out, each with its ``reason``.
    notes
        Sentences on how the numbers were made, and on what was left out.
    """

    _looks: Sequence[Looks]
    _rules: Rules
    _has_areas: bool
    excluded: Columns
    notes: Sequence[str]

    def table(self) -> Columns:
        """Return the columns by name. A variable named as a measure gets ``_variable`` added."""
        own = {name for each in self._looks for name in (*each.key, *each.summary, *NO_AREA)}
        varying = {name for each in self._looks for name in each.varying}
        variables = dict.fromkeys(
            name for each in self._looks for name in each.variables if name not in varying
        )
        return _columns(
            each.key
            | {name + "_variable" * (name in own): each.variables.get(name) for name in variables}
            | each.summary
            | row
            for each in self._looks
            for row in each.rows or [NO_AREA if self._has_areas else {}]
        )

    def shares(self, progress: bool = False) -> Columns:
        """Return for each stimulus and area the share who looked, and the share of their time.

        Beside each is what the centre prior and the attention map would give by chance. That reads
        each video once; without the stimulus's file, the attention map's columns are NaN.
        """
        return self._by_stimulus(lambda own: group.share_rows(own, self._rules), progress)

    def transitions(self) -> Columns:
        """Return for each stimulus how often gaze went from each area to each other."""
        return self._by_stimulus(group.transition_rows)

    def time_course(self) -> Columns:
        """Return for each stimulus, area and step the share looking, with a 95 % interval."""
        return self._by_stimulus(lambda own: group.time_rows(own, self._rules.step_s))

    def _by_stimulus(
        self, rows_of: Callable[[Sequence[Looks]], Iterable[Row]], progress: bool = False
    ) -> Columns:
        groups: dict[str, list[Looks]] = {}
        for each in self._looks:
            if each.areas and each.summary["valid_s"]:
                groups.setdefault(each.key[STIMULUS], []).append(each)
        names = track(sorted(groups), progress, "stimuli", len(groups), "stimulus")
        return _columns({STIMULUS: name} | row for name in names for row in rows_of(groups[name]))


def measure(
    watched: Watched,
    areas: Iterable[Area] = (),
    *,
    margin_deg: float = 0.0,
    min_stay_s: float = 0.08,
    step_s: float = 0.1,
    limits: Limits | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Measures:
    """Measure each trial of each observer, in each of its stimulus's areas.

    Parameters
    ----------
    watched
        What `dataset.open_experiment` returns; clips; or one or more of `Gaze` and `Trial`, whose
        times count from the stimulus's onset in each trial.
    areas
        From `read_areas`, or made by hand. They may overlap.
    margin_deg
        Gaze this close to an area is inside it.
    min_stay_s
        A visit has at least this much valid gaze. Only valid gaze outside the area ends it.
    step_s
        The step of `Measures.time_course`.
    limits
        They exclude trials and observers. By default none is.

    Returns
    -------
    Measures
        Times in seconds. ``first_look_s`` and ``first_pass_s`` are NaN where there was no visit.

    Raises
    ------
    ValueError
        If an area is for a stimulus that nobody was shown.

    Examples
    --------
    >>> gaze = ecogaze.Gaze(np.arange(10) / 10, [5] * 4 + [50] * 6, [5] * 10, size=(64, 48))
    >>> found = measure(gaze, [Area("logo", Box([40, 0, 60, 10]))]).table()
    >>> found["dwell_s"].tolist(), found["first_look_s"].tolist()
    ([0.6], [0.4])
    """
    experiment, limits = as_experiment(watched), limits or Limits()
    given = list(areas)
    rules = Rules(
        margin_deg, checks.number("min_stay_s", min_stay_s, 0), checks.positive("step_s", step_s)
    )
    own_areas = AreasByStimulus(given)

    def work(showing: Showing) -> tuple[Looks, Row]:
        looks = look(showing, own_areas.on(showing.name, showing.stimulus.size), rules)
        return looks, quality_of(showing) if limits.given else {}

    found, notes = experiment.map(work, threads, progress)
    looks, qualities = zip(*found, strict=True)
    shown = dict.fromkeys(each.key[STIMULUS] for each in looks)
    own_areas.check([*shown], map(str, experiment.stimuli))
    limits.check_measurable(qualities)
    reasons = limits.reasons(qualities, [each.person for each in looks])
    kept = [each for each, reason in zip(looks, reasons, strict=True) if not reason]
    if not kept:
        raise ValueError(f"every trial is excluded; in the first, {reasons[0]}")
    excluded = [each.key | {"reason": why} for each, why in zip(looks, reasons, strict=True) if why]
    notes = [f"Fixations: {looks[0].method}", *notes, *_instants(given)]
    nothing = {name: np.array([], object) for name in (*looks[0].key, "reason")}
    return Measures(kept, rules, bool(given), _columns(excluded) or Columns(nothing), notes)


def _instants(areas: Iterable[Area]) -> Iterator[LeftOut]:
    for area in areas:
        boxes = (shape for shape in area.shapes if isinstance(shape, Box))
        if any(box.time_s is not None and len(box.time_s) == 1 for box in boxes):
            yield LeftOut(
                f"area {area.name} has one key frame, and so exists for an instant only; add a "
                "second, or leave its time empty."
            )


def _columns(rows: Iterable[Row]) -> Columns:
    """Return rows whose keys may differ as columns: of numbers where they can be, else of text."""
    listed = list(rows)
    names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, listed)) for name in keys)
    return Columns({name: _column([row.get(name) for row in listed]) for name in names})


def _column(values: list[Any]) -> Any:
    if any(isinstance(value, str) for value in values):
        return np.array(["" if v is None or v != v else str(v) for v in values], object)
    numbers = np.array([math.nan if value is None else value for value in values])
    # To a nanosecond, or a sum of intervals would be written with seventeen digits.
    return numbers.round(9) if numbers.dtype.kind == "f" else numbers
