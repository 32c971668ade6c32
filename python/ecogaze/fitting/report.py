"""The fit's tables and figures: Figs. 1, 4 and 5 and Tables I and II of the model's paper."""

from typing import TYPE_CHECKING

import numpy as np

from ..reports import COLOURS, Plot, Report, Section, Table, log_axes, new_figure
from .components import MIN_SHIFTS, Component, ShiftFit, draw
from .distributions import ccdf
from .motor import MotorFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TABLES = ("pooled", "observers", "actions")
# A page with more rows of plots is slow to draw and too long to read.
MOST_OBSERVERS_IN_ROWS = 6
_MOST_OBSERVERS_DRAWN = 100
_SOUND = (
    "p_law takes whole observers, or runs of shifts, as the sample. The columns that end in "
    "as_in_paper take every shift as independent, and are too small unless it is."
)


def shift_report(
    fit: ShiftFit, motor: MotorFit | None = None, title: str = "Gaze shifts"
) -> Report:
    """Return the tables and figures of a fit, for `reports.write_report`.

    Parameters
    ----------
    fit
        From `fit_shifts`.
    motor
        From `fit_motor`, for a section on the parameters.

    Returns
    -------
    Report
        The paper's Tables I and II, and Figs. 1, 4 and 5.

    Examples
    --------
    >>> steps = np.random.default_rng(0).normal([[2], [20], [90]], 0.3, (3, 40)).ravel()
    >>> x = 200 + np.cumsum(np.repeat(steps, 2) * np.resize([1, -1], 240))
    >>> gaze = ecogaze.Gaze(np.arange(240) / 30, x, [99] * 240, size=(640, 480), fps=30)
    >>> shifts = ecogaze.fitting.measure_shifts(gaze)
    >>> report = shift_report(ecogaze.fitting.fit_shifts(shifts, by_observer=False))
    >>> [table.name for table in report.tables]
    ['pooled']
    """
    summary = f"{len(fit.shifts):,} shifts: {fit.shifts.method}."
    sections = _pooled(fit), fit.by_observer and _by_observer(fit), motor and _parameters(motor)
    methods = [
        f"As in Ecological Sampling, the data are {summary}",
        f"They were split into {len(fit.pooled)} components: a simulation's by its actions, and "
        "others by any labels and then a Student-t mixture",
        "An α-stable law was fitted to each by regression on the characteristic function, and "
        "compared with the shifts by the Kolmogorov-Smirnov distance, with p-values from "
        "rearranging whole observers or runs of shifts",
    ]
    return Report(title, summary, [section for section in sections if section], methods)


def _pooled(fit: ShiftFit) -> Section:
    figure, panels = new_figure(2, len(fit.pooled), height_in=2.7)
    above, below = np.reshape(np.array(panels), (2, -1))
    for number, component in enumerate(fit.pooled):
        _draw_histogram(above[number], component, _colour(number))
        _draw_tail(below[number], component, _colour(number))
        _frame_tail(below[number], component)
        below[number].set_xlabel("amplitude (px)")
    above[0].set_ylabel("density")
    below[0].set_ylabel("share at least as long")
    table = Table(
        "pooled",
        "Each component's α-stable law, and a two-sample K-S test of its shifts against draws "
        f"from that law. {_SOUND}",
        fit.table(),
    )
    plot = Plot(
        "Histograms (above) and upper tails on log-log axes (below), with the fitted law dashed. "
        "Measured tails end early because the frame and the next component limit them.",
        figure,
    )
    return Section("All observers", "The shifts pooled and split into components.", [table, plot])


def _by_observer(fit: ShiftFit) -> Section:
    table = Table(
        "observers",
        "Each observer's laws, with K-S tests against the law and against the other observers. "
        f"A component needs {MIN_SHIFTS} shifts. p_others is the share of observers who are as far "
        "from the rest, so it is at least 1 over their number.",
        fit.table(by_observer=True),
    )
    plot = _tails_in_rows if len(fit.by_observer) <= MOST_OBSERVERS_IN_ROWS else _tails_overlaid
    return Section("Each observer", "The same split, one observer at a time.", [table, plot(fit)])


def _tails_in_rows(fit: ShiftFit) -> Plot:
    width = len(fit.pooled)
    figure, panels = new_figure(len(fit.by_observer), width, height_in=1.8, sharex="col")
    for row, (name, components) in enumerate(fit.by_observer.items()):
        panels[row * width].set_ylabel(f"{name!s:.20}")
        for number, component in enumerate(components):
            _draw_tail(panels[row * width + number], component, _colour(number))
            _frame_tail(panels[row * width + number], fit.pooled[number])
    for top, bottom, component in zip(panels, panels[-width:], fit.pooled, strict=False):
        top.set_title(_title(component), fontsize=10)
        bottom.set_xlabel("amplitude (px)")
    return Plot(
        "The share of each observer's shifts that are at least as long, with the law dashed.",
        figure,
    )


def _tails_overlaid(fit: ShiftFit) -> Plot:
    figure, panels = new_figure(1, len(fit.pooled))
    drawn = list(fit.by_observer.values())[:_MOST_OBSERVERS_DRAWN]
    for number, (axes, pooled) in enumerate(zip(panels, fit.pooled, strict=True)):
        for components in drawn:
            tail = ccdf(components[number].amplitude_px)
            axes.plot(*tail, color=_colour(number), linewidth=0.7, alpha=0.5)
        axes.plot(*ccdf(pooled.amplitude_px), color="black")
        _frame_tail(axes, pooled)
        axes.set_title(_title(pooled), fontsize=10)
        axes.set_xlabel("amplitude (px)")
    panels[0].set_ylabel("share at least as long")
    return Plot(
        f"The upper tails of {len(drawn)} observers in colour, and of all together in black.",
        figure,
    )


def _parameters(motor: MotorFit) -> Section:
    table = Table(
        "actions",
        "The median step as measured and as simulated observers will make it, and the noise that "
        "gives it after drift and reflection. The noise is quoted for 640x480 at 30 fps.",
        motor.table(),
    )
    return Section(
        "Parameters", "What the published model takes from this fit.", [table, *motor.notes]
    )


def _draw_histogram(axes: "Axes", component: Component, colour: str) -> None:
    axes.set_title(_title(component), fontsize=10)
    amplitudes = component.amplitude_px
    if not len(amplitudes):
        return
    bins = int(np.clip(np.sqrt(len(amplitudes)), 8, 40))
    counts, edges = np.histogram(
        amplitudes, bins, (amplitudes.min(), np.quantile(amplitudes, 0.99))
    )
    axes.stairs(
        counts / len(amplitudes) / np.diff(edges), edges, fill=True, color=colour, alpha=0.6
    )
    if component.law.gamma > 0:
        draws = draw(component.law, size=200_000)
        density = np.histogram(draws, edges)[0] / len(draws) / np.diff(edges)
        axes.plot((edges[:-1] + edges[1:]) / 2, density, "--", color="black", linewidth=1)


def _draw_tail(axes: "Axes", component: Component, colour: str) -> None:
    axes.plot(*ccdf(component.amplitude_px), ".", color=colour, markersize=4)
    if component.law.gamma > 0:
        axes.plot(*ccdf(draw(component.law, size=200_000)), "--", color="black", linewidth=1)


def _frame_tail(axes: "Axes", component: Component) -> None:
    """Show the measured shifts, however far the law's tail goes."""
    moves = component.amplitude_px[component.amplitude_px > 0]
    if len(moves):
        log_axes(axes)
        axes.set_xlim(np.quantile(moves, 0.02) / 1.2, moves.max() * 1.5)
        axes.set_ylim(0.5 / len(component.amplitude_px), 1.3)
    else:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "no step above 0", ha="center", transform=axes.transAxes)


def _title(component: Component) -> str:
    return component.name.replace("_", " ")


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]
