"""The comparison's page."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import fitting, likeness
from .._base.arrays import Doubles
from ..density.single import sigma_of
from ..reports import COLOURS, Plot, Report, Section, Table, log_axes, new_figure
from ..reports.content import Part
from .agreement import PAIRS
from .results import MEASURES, Comparison
from .sides import COMPONENTS, FEWEST_VALUES, Side, Sides

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TABLES = (*MEASURES, "maps", "frames")


_CROWD: dict[str, Any] = {"color": COLOURS[1], "linewidth": 1.5}
_PEOPLE: dict[str, Any] = {"color": COLOURS[0], "linewidth": 1.5}
_CENTRE: dict[str, Any] = {"color": "#888888", "linewidth": 1.2, "linestyle": "--"}
_LONGEST_LABEL = 44
_MOST_TIMES_DRAWN = 400
_KS = "ks is the Kolmogorov-Smirnov distance, from 0 (alike) to 1"
_P = (
    "p is how often it is as large when whole observers change sides; p_as_in_paper takes all "
    "values as independent, and is too small unless they are."
)


def comparison_report(comparison: Comparison) -> Report:
    """Return the tables and figures of a comparison, for `reports.write_report`.

    Parameters
    ----------
    comparison
        From `compare`.

    Returns
    -------
    Report
        A section for each measure, with the reason where there was too little data.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> comparison_report(ecogaze.comparison.compare(gaze, gaze)).title
    'A against B'
    """
    sides = comparison.sides
    crowd, people, length_s = sides.crowd, sides.people, np.ptp(sides.clock.edges_s)
    summary = (
        f"{_described(crowd)} is compared with {_described(people)}, which stands for people, over "
        f"{length_s:.4g} s on {sides.size[0]}x{sides.size[1]} pixels. Two baselines "
        "stand beside each figure: half of those people against the other half, and a cloud of "
        "random points around the centre. A dash marks too little data for a figure."
    )

    def section(name: str, title: str, text: str, parts: Callable[[Comparison], Any]) -> Section:
        reason = comparison.reasons.get(name)
        return Section(title, text, () if reason else parts(comparison), reason)

    sections = [
        section("likeness", "Likeness", _LIKENESS, _likeness),
        section("amplitudes", "Amplitudes", "How far gaze moves from frame to frame.", _amplitudes),
        section("components", "Components", _SPLIT, _components),
        section("fixations", "Fixation durations", "How long gaze rests in one place.", _fixations),
        section("directions", "Directions", "Which way gaze goes between fixations.", _directions),
        section("maps", "Map agreement", "How alike the density maps are, frame by frame.", _maps),
    ]
    methods = [
        f"The gaze of {_described(crowd)} was compared with {_described(people)} over "
        f"{length_s:.4g} s",
        f"Gaze shifts were measured at {people.pace.shifts_hz:.4g} Hz and, as in Ecological "
        "Sampling, split by a Student-t mixture and fitted with α-stable laws",
        _fixation_methods(sides),
        "Kolmogorov-Smirnov distances were tested by permuting whole observers",
        "Density maps were compared by CC and SIM",
        sigma_of(people.gaze, sides.size, None).note,
    ]
    return Report(f"{crowd.name} against {people.name}", summary, sections, methods)


_LIKENESS = (
    "Whether gaze falls where people look and moves as they move, read every "
    f"{likeness.TICK_S:g} s over at most the first {likeness.LONGEST_S:g} s."
)
_SPLIT = (
    "The steps from frame to frame, in three ranges of length that a Student-t mixture finds in "
    "people's. They are not kinds of eye movement: a short step may be a tracker's noise."
)


def _described(side: Side) -> str:
    count = len(side.gaze.observers)
    return f"{side.name} ({count:,} observer{'s' * (count != 1)})"


def _fixation_methods(sides: Sides) -> str:
    crowd, people = (side.fixations.method for side in (sides.crowd, sides.people))
    if crowd == people:
        return f"Fixations: {people}"
    return f"Fixations of {sides.crowd.name}: {crowd} Of {sides.people.name}: {people}"


def _table(comparison: Comparison, name: str, caption: str) -> Table:
    return Table(name, caption, comparison.tables[name])


def _likeness(comparison: Comparison) -> list[Part]:
    caption = (
        "skill is 1 − energy / centre_energy, the energy distances to people from this gaze and "
        "from the centre cloud: 0 is no better than the cloud, and 1 is as people. cc is the "
        "correlation of density maps. moves_ks is the K-S distance between displacements over "
        "0.2 s and 1 s, where lower is better."
    )
    return [_table(comparison, "likeness", caption)]


def _amplitudes(comparison: Comparison) -> list[Part]:
    sides = comparison.sides
    diagonal = math.hypot(*sides.size)
    figure, (density, tail) = new_figure(1, 2)
    edges = np.linspace(0, diagonal / 2, 61)
    for amplitudes, style in _drawn(sides, lambda side: side.shifts.amplitude_px):
        shares = np.histogram(amplitudes, edges)[0] / len(amplitudes) / np.diff(edges)
        density.stairs(np.where(shares > 0, shares, np.nan), edges, baseline=None, **style)
        tail.plot(*fitting.ccdf(amplitudes), **style)
    density.set(xlabel="amplitude (px)", ylabel="density", xlim=edges[[0, -1]], ylim=(1e-5, 1))
    tail.set(xlabel="amplitude (px)", ylabel="share at least as long")
    tail.set(xlim=(diagonal / 1000, diagonal), ylim=(1e-4, 1.3))
    log_axes(density, "y")
    log_axes(tail)
    _legend(density)
    caption = f"Shifts over {1000 / sides.people.pace.shifts_hz:.3g} ms. {_KS}. {_P}"
    plot = Plot("The amplitudes' distribution, and its upper tail on log-log axes.", figure)
    return [_table(comparison, "amplitudes", caption), plot]


def _components(comparison: Comparison) -> list[Part]:
    sides = comparison.sides
    figure, panels = new_figure(1, len(COMPONENTS), height_in=3, sharey=True)
    for number, axes in enumerate(panels):
        # The centre cloud is left out: its far longer shifts would squash the other two.
        measure = partial(_in_component, number, sides.people.limits_px)
        for amplitudes, style in _drawn(sides, measure, centre=False):
            axes.plot(*_cumulative(amplitudes), drawstyle="steps-post", **style)
        axes.set(xlabel="amplitude (px)", xlim=(0, None), ylim=(0, 1.02))
        axes.set_title(COMPONENTS[number], fontsize=10)
    panels[0].set_ylabel("share at most as long")
    _legend(panels[0])
    limits = " and ".join(f"{px:.3g}" for px in sides.people.limits_px)
    laws = (
        f"Each component's α-stable law; they meet at {limits} px. {_KS}, and p is over observers. "
        "The paper splits each side on its own and takes all shifts as independent, so its ks is "
        "large and its p small even between people."
    )
    each = (
        f"Each observer of {sides.people.name} against all of {sides.crowd.name}. p is the share "
        "of observers who are as far from the rest, so it is at least 1 over their number."
    )
    return [
        _table(comparison, "components", laws),
        Plot("Each component's cumulative distribution; ks is the widest vertical gap.", figure),
        _table(comparison, "observers", each),
    ]


def _in_component(number: int, limits_px: list[float], side: Side) -> Doubles:
    return side.component(number, limits_px).values


def _fixations(comparison: Comparison) -> list[Part]:
    sides = comparison.sides
    figure, (axes,) = new_figure(height_in=2.8)
    drawn = _drawn(sides, lambda side: side.fixations.duration_s)
    for durations, style in drawn:
        axes.plot(*_cumulative(durations), drawstyle="steps-post", **style)
    longest_s = max(float(np.quantile(durations, 0.97)) for durations, _ in drawn)
    axes.set(xlabel="duration (s)", ylabel="share at most as long")
    axes.set(xlim=(0, longest_s), ylim=(0, 1.02))
    _legend(axes)
    method = _fixation_methods(sides)
    return [
        _table(comparison, "fixations", f"{method} {_KS}. {_P}"),
        Plot("The durations' cumulative distribution: steady gaze lies to the right.", figure),
    ]


def _directions(comparison: Comparison) -> list[Part]:
    figure, (axes,) = new_figure(height_in=3.6, subplot_kw={"projection": "polar"})
    sectors = 16
    around = np.arange(sectors + 1)
    for angles, style in _drawn(comparison.sides, lambda side: side.directions_deg):
        counts = np.bincount((angles * sectors / 360).round().astype(int) % sectors, None, sectors)
        axes.plot(around * math.tau / sectors, counts[around % sectors] / len(angles), **style)
    axes.set_xticks(np.arange(4) * math.tau / 4, ["right", "up", "left", "down"])
    axes.set_ylim(bottom=0)
    axes.set_yticks(axes.get_yticks()[2::2])
    _legend(axes)
    caption = (
        "The share of moves within 45° of each direction. kuiper is the K-S distance's "
        "counterpart on a circle, from 0 (alike) to 1."
    )
    plot = Plot(f"The share of moves in each of {sectors} directions on the screen.", figure)
    return [_table(comparison, "directions", caption), plot]


def _maps(comparison: Comparison) -> list[Part]:
    frames, sides = comparison.tables["frames"], comparison.sides
    figure, panels = new_figure(2, height_in=2.1, sharex=True)
    stride = math.ceil(len(frames["time_s"]) / _MOST_TIMES_DRAWN)
    starts = np.arange(0, len(frames["time_s"]), stride)
    for axes, metric in zip(panels, ("cc", "sim"), strict=True):
        for pair, (side, _), style in zip(
            PAIRS, sides.pairs, (_CROWD, _PEOPLE, _CENTRE), strict=True
        ):
            values = frames[f"{metric}_{pair}"]
            counts = np.add.reduceat(np.isfinite(values), starts)
            sums = np.add.reduceat(np.nan_to_num(values), starts)
            if counts.any():
                means = sums / np.where(counts > 0, counts, np.nan)
                axes.plot(frames["time_s"][starts], means, **_labelled(style, side))
        axes.set_ylabel(metric.upper())
    panels[-1].set_xlabel("time (s)")
    _legend(panels[0])
    sigma = sigma_of(sides.people.gaze, sides.size, None)
    averaged = f", averaged over {stride} frames at a time" if stride > 1 else ""
    caption = (
        f"Means over the frames in which both sides have gaze. {sigma.note} "
        "Smaller groups agree less, so the halves understate how well people agree."
    )
    if len(sides.map_clock) == 1:
        return [_table(comparison, "maps", f"Of all gaze as one map. {sigma.note}")]
    return [
        _table(comparison, "maps", caption),
        Plot(f"The maps' correlation (CC) and overlap (SIM) over time{averaged}.", figure),
        Table("frames", "The same for every frame.", frames, shown=False),
    ]


def _drawn(
    sides: Sides, measure: Callable[[Side], Doubles], centre: bool = True
) -> list[tuple[Doubles, dict[str, Any]]]:
    """Return the values and line style of each side that has enough values to draw."""
    styled = [(sides.people, _PEOPLE), (sides.crowd, _CROWD), *[(sides.centre, _CENTRE)] * centre]
    lines = [(measure(side), _labelled(style, side)) for side, style in styled]
    return [(values, style) for values, style in lines if len(values) >= FEWEST_VALUES]


def _labelled(style: dict[str, Any], side: Side) -> dict[str, Any]:
    # The space keeps Matplotlib from hiding a name that starts with an underscore.
    name = side.name if len(side.name) <= _LONGEST_LABEL else f"…{side.name[-_LONGEST_LABEL:]}"
    return style | {"label": f" {name}"}


def _cumulative(values: Doubles) -> tuple[Doubles, Doubles]:
    """Return points on the distribution function, leaving out the outliers that would squash it."""
    shares = np.linspace(0, 0.995, 200)
    return np.quantile(values, shares, method="inverted_cdf"), shares


def _legend(axes: "Axes") -> None:
    lines, labels = axes.get_legend_handles_labels()
    axes.figure.legend(
        lines, labels, loc="outside upper center", ncols=3, frameon=False, fontsize=9
    )
