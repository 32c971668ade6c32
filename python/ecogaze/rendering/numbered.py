"""Scanpaths over a picture, as numbered fixations whose areas show their durations."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import events, reports
from .._data.trial import Trial
from ..events.tracks import lists_fixations

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_OBSERVERS = 16
_MOST_NUMBERS = 100  # in one panel
_USUAL_S = 0.25
_USUAL_RADIUS = 0.028  # of the diagonal
_FILL, _FIRST_FILL = "#ffe119", "#7be07b"


def numbered_scanpaths(trial: Trial, picture: NDArray[np.float32]) -> "Figure":
    """Return a panel for each of the first observers; `picture` is RGB on 0-1, of any size."""
    gaze, (width, height) = trial.gaze, trial.stimulus.known_size
    fixations = events.listed(trial) if lists_fixations(gaze) else events.eyemmv(trial)
    observers = gaze.observers[:MOST_OBSERVERS]
    columns = math.ceil(math.sqrt(len(observers)))
    height_in = 9.6 / columns * min(height / width, 1.2) + 0.3
    figure, panels = reports.new_figure(
        math.ceil(len(observers) / columns), columns, height_in=height_in
    )
    for axes in panels:
        axes.set_axis_off()
    for axes, observer in zip(panels, observers, strict=False):
        axes.imshow(picture, extent=(0, width, height, 0))
        axes.set_autoscale_on(False)
        own = fixations.take(fixations.observer == observer)
        axes.set_title(f"Observer {observer}", fontsize=9, parse_math=False)
        _draw(axes, own, _USUAL_RADIUS * math.hypot(width, height), max(5, 13 / columns**0.7))
    rest = len(gaze.observers) - len(observers)
    figure.supxlabel(
        "A circle's area shows the fixation's duration; the first is green."
        + f" {rest:,} more observers are not shown." * (rest > 0),
        fontsize=9,
    )
    return figure


def _draw(axes: "Axes", fixations: events.Fixations, usual_px: float, font_size: float) -> None:
    from matplotlib.patches import Circle

    for colour, thickness in (("black", 0.2), (_FILL, 0.1)):
        axes.plot(fixations.x, fixations.y, color=colour, linewidth=thickness * font_size, zorder=1)
    text: dict[str, Any] = {"ha": "center", "va": "center_baseline", "fontsize": font_size}
    radii = usual_px * np.sqrt(fixations.duration_s / _USUAL_S)
    for number, (x, y, radius) in enumerate(zip(fixations.x, fixations.y, radii, strict=True), 1):
        fill = _FILL if number > 1 else _FIRST_FILL
        # A short fixation must not hide under a long one.
        circle = Circle((x, y), radius, fc=fill, ec="black", lw=0.6, alpha=0.7)
        axes.add_artist(circle).set_zorder(2 + 1 / (1 + radius))
        if number <= _MOST_NUMBERS:
            axes.text(x, y, str(number), zorder=4, clip_on=True, **text)
