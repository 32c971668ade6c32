"""What one observer did in the areas during one showing."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Doubles
from .._base.tables import Row
from .._data.stimulus import Stimulus
from ..dataset.showings import Showing
from ..events.tracks import ROUNDING_S
from .shapes import Area, Probes, margin_px

MAX_STEPS = 1_000_000

# The measures of an area, as a trial has them whose stimulus has no areas.
NO_AREA: Row = {"area": ""} | dict.fromkeys(
    ("dwell_s", "dwell_share", "fixations", "visits", "first_look_s", "first_pass_s"), math.nan
)


class Rules(NamedTuple):
    """The settings of `measure`."""

    margin_deg: float
    min_stay_s: float
    step_s: float


class Looks(NamedTuple):
    """All that is kept of a showing once its samples are gone.

    `visits` has for each area a row of start, end and valid time for each visit. `valid_s` has the
    valid time in each step from the onset, and `inside_s` [area, step] the part inside each area.
    """

    key: Row
    person: Any
    variables: Row
    varying: set[str]
    summary: Row
    method: str
    stimulus: Stimulus
    areas: Sequence[Area]
    rows: list[Row]
    visits: list[Doubles]
    fixations_s: Doubles
    valid_s: Doubles
    inside_s: Doubles


def look(showing: Showing, areas: Sequence[Area], rules: Rules) -> Looks:
    """Measure one showing in its own stimulus's areas."""
    gaze, is_valid = showing.gaze, showing.is_valid
    time_s, x, y, span_s = gaze.time_s, gaze.x, gaze.y, showing.spans_s
    if not is_valid.all():
        time_s, x, y, span_s = time_s[is_valid], x[is_valid], y[is_valid], span_s[is_valid]
    margin, valid_s = margin_px(rules.margin_deg, showing.stimulus), float(span_s.sum())
    samples = Probes(time_s, x, y, margin, showing.clock)
    found = showing.fixations
    middles_s = found.start_s + found.duration_s / 2
    centres = Probes(middles_s, found.x, found.y, margin, showing.clock)
    edges_s = _step_edges(showing.duration_s, rules.step_s)

    rows, visits, inside_s = [], [], np.empty((len(areas), len(edges_s) - 1))
    first_samples = np.searchsorted(time_s, edges_s - ROUNDING_S)
    for number, area in enumerate(areas):
        inside = area.holds(samples)
        stays = _core.areas.find_stays(time_s, span_s, inside).reshape(-1, 3)
        visits.append(stays[stays[:, 2] >= rules.min_stay_s - ROUNDING_S])
        inside_s[number] = _core.areas.sum_steps(span_s, inside, first_samples)
        dwell_s = float(stays[:, 2].sum())
        first_look_s, _, first_pass_s = visits[-1][0] if len(visits[-1]) else [math.nan] * 3
        rows.append(
            {
                "area": area.name,
                "dwell_s": dwell_s,
                "dwell_share": dwell_s / valid_s if valid_s else math.nan,
                "fixations": int(area.holds(centres).sum()),
                "visits": len(visits[-1]),
                "first_look_s": first_look_s,
                "first_pass_s": first_pass_s,
            }
        )
    summary = {
        "duration_s": showing.duration_s,
        "valid_s": valid_s,
        "trial_fixations": len(found),
        "mean_fixation_s": found.duration_s.mean() if len(found) else math.nan,
    }
    if "pupil" in gaze.columns and (pupil := gaze.columns["pupil"]).dtype.kind == "f":
        is_known = pupil > 0
        summary["mean_pupil"] = float(pupil.mean(where=is_known)) if is_known.any() else math.nan
    valid_by_step = _core.areas.sum_steps(span_s, np.ones(len(span_s), bool), first_samples)
    return Looks(
        showing.key,
        showing.person,
        dict(showing.variables),
        set(gaze.columns) - set(showing.variables),
        summary,
        found.method,
        showing.stimulus,
        areas,
        rows,
        visits,
        middles_s,
        valid_by_step,
        inside_s,
    )


def _step_edges(duration_s: float, step_s: float) -> Doubles:
    if duration_s > MAX_STEPS * step_s:
        raise ValueError(
            f"a trial of {duration_s:g} s has over {MAX_STEPS:,} steps of {step_s:g} s"
        )
    return np.arange(max(math.ceil((duration_s - ROUNDING_S) / step_s), 1) + 1.0) * step_s


def transitions(looks: Looks) -> Iterator[tuple[int, int]]:
    """Yield the numbers of the areas between which gaze went, with no other visit on the way.

    Where areas overlap, a visit follows another if it both starts and ends later. So going from a
    face to the eyes inside it is no transition, and going from there to a logo is two.
    """
    visits = sorted(
        (start, end, area)
        for area, own in enumerate(looks.visits)
        for start, end, _ in own.tolist()
    )
    for place, (start, end, origin) in enumerate(visits):
        following: list[tuple[float, float]] = []
        for later in range(place + 1, len(visits)):
            next_start, next_end, target = visits[later]
            if any(next_start >= other_end for _, other_end in following):
                break
            if next_start > start and next_end > end:
                if target != origin and not any(
                    a < next_start and b < next_end for a, b in following
                ):
                    yield origin, target
                following.append((next_start, next_end))
