"""The paper's Figs. 2 and 3 for any video, and a plot of scanpaths."""

from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from .. import reports
from .._base import checks
from .._base.outputs import PathLike, check_suffix, whole_file
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..video import Frame
from ..video.stimuli import as_trial
from .footage import open_watched
from .numbered import numbered_scanpaths
from .trails import observer_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..model import PaperStages, Viewing

FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")
_WIDEST_PICTURE = 960  # pixels; a figure shows no more
_MARK = "#ffe119"


class PaperKeywords(TypedDict, total=False):
    """The arguments of `simulate` that bear on one observer of the published model."""

    seed: int | None
    threads: int | None
    fps: float | None
    duration_s: float | None
    parameters: Any
    saliency: Any
    px_per_degree: float | None
    progress: bool


def stage_panel(
    source: Any, frame: int = 10, observer: int = 0, **simulation: Unpack[PaperKeywords]
) -> "Figure":
    """Return the paper's Fig. 2: every stage of its model, for one observer on one frame.

    `**simulation` takes the arguments of `simulate`, such as `seed`; the model is "paper". With the
    same seed, the observer is the one of that number in a simulation.
    """
    from ..model.patches import patch_labels
    from ..saliency import foveate

    checks.whole_number("frame", frame, 0)
    viewing = _paper_viewing(source, observer, simulation)
    stages: Any
    for shown, stages in viewing:  # noqa: B007
        if shown.index == frame:
            break
    else:
        raise ValueError(f"there is no frame {frame:,}: the video has {shown.index + 1:,}")
    parameters: Any = viewing.simulator.parameters
    (width, height), aspect = shown.size, viewing.video.pixel_aspect
    picture = _small(shown)
    scale = picture.shape[1] / width
    sigma_px = parameters.landscape.fovea_share * min(shown.size)
    foveated = foveate(picture, stages.previous[observer] * scale, sigma_px * scale)
    saliency = stages.saliency[-1:]
    on_patch = patch_labels(saliency, parameters.patches)[0] > 0
    views = {
        f"Frame {frame}": picture,
        "Foveated at the last gaze": foveated.clip(0, 1),
        "Saliency": saliency[0],
        "Patches": on_patch,
        "Interest points": picture / 2,
        "Gaze": picture,
    }
    height_in = min(3.1 * height / (width * aspect), 4.5) + 0.35
    figure, panels = reports.new_figure(2, 3, height_in=height_in)
    for axes, (title, view) in zip(panels, views.items(), strict=True):
        _show(axes, view, shown.size, aspect)
        axes.set_title(title, fontsize=10)
    _mark_stages(panels[3], panels[4], panels[5], stages, observer)
    return figure


def order_plot(source: Any, observer: int = 0, **simulation: Unpack[PaperKeywords]) -> "Figure":
    """Return the paper's Fig. 3: order and disorder over time, above the actions that followed.

    The arguments are as for `stage_panel`.
    """
    from ..model import ACTIONS

    viewing: Any = _paper_viewing(source, observer, simulation)
    disorder, action = np.array(
        [(stages.complexity.disorder[observer], stages.action[observer]) for _, stages in viewing]
    ).T
    figure, (curves, strip) = reports.new_figure(
        2, 1, height_in=2.0, sharex=True, height_ratios=(3, 1)
    )
    curves.plot(disorder, linewidth=1.2, label="disorder Δ")
    curves.plot(1 - disorder, linewidth=1.2, linestyle="--", label="order Ω")
    curves.set(ylim=(-0.02, 1.02), ylabel="Share of the greatest entropy")
    curves.legend(ncols=2, frameon=False, loc="lower right", bbox_to_anchor=(1, 1))
    strip.plot(action, "|", color=reports.COLOURS[-1], markersize=9)
    strip.set_yticks(range(len(ACTIONS)), [name.replace("_", " ") for name in ACTIONS])
    strip.set(ylim=(-0.6, len(ACTIONS) - 0.4), xlabel="Frame")
    return figure


def scanpath_plot(gaze: Gaze | Trial, video: Any, frame: int = 0) -> "Figure":
    """Return each observer's path over one frame of the video, beside its x and y over time.

    Over a picture, which needs no frame rate, each observer gets a panel of numbered fixations.

    Parameters
    ----------
    gaze, video
        As for `overlay`.
    frame
        The one under the paths, from 0.

    Returns
    -------
    Figure
        For `save_figure`; made without pyplot.

    Examples
    --------
    >>> frames = np.zeros((2, 48, 64), np.uint8)
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> len(scanpath_plot(gaze, frames).axes)
    3
    """
    trial = as_trial(gaze, video)
    if trial.stimulus.is_still:
        return numbered_scanpaths(trial, _small(trial.stimulus.video.frame(frame)))
    source, gaze = open_watched(trial.stimulus.video, trial), trial.gaze
    shown = source.frame(frame)
    figure, _ = reports.new_figure(height_in=3.3)
    figure.clear()
    panels = figure.subplot_mosaic([["paths", "x"], ["paths", "y"]], width_ratios=(3, 2))
    _show(panels["paths"], _small(shown) * 0.6, shown.size, source.pixel_aspect)
    colours = observer_colours(len(gaze.observers)) / 255
    for colour, (_, rows) in zip(colours, gaze.by_observer(), strict=True):
        panels["paths"].plot(rows.x, rows.y, color=colour, linewidth=0.8)
        for name in "xy":
            panels[name].plot(rows.time_s, getattr(rows, name), color=colour * 0.85, linewidth=0.8)
    panels["x"].set(ylim=(0, shown.size[0]), ylabel="x (px)")
    panels["y"].set(ylim=(shown.size[1], 0), ylabel="y (px)", xlabel="Time (s)")
    return figure


def check_figure_path(path: PathLike) -> None:
    """Refuse, before any work, a name that `save_figure` cannot write."""
    check_suffix(path, "a figure", FIGURE_SUFFIXES)


def save_figure(figure: "Figure", path: PathLike) -> None:
    """Write a figure as .png, .pdf, .svg or .jpg, whole or not at all."""
    check_figure_path(path)
    with whole_file(path) as draft:
        figure.savefig(draft, dpi=144)


def _paper_viewing(source: Any, observer: int, simulation: PaperKeywords) -> "Viewing":
    """Return a viewing in which `observer` is the last."""
    from ..model import Viewing

    observers = checks.whole_number("observer", observer, 0, checks.MAX_OBSERVERS - 1) + 1
    return Viewing(source, observers, model="paper", **simulation)


def _small(frame: Frame) -> NDArray[np.float32]:
    """Return the frame as RGB on 0-1."""
    scale = min(1.0, _WIDEST_PICTURE / max(frame.size))
    width, height = (max(1, round(side * scale)) for side in frame.size)
    return frame.shrunk_rgb((width, height)) / np.float32(255)


def _show(axes: "Axes", view: NDArray[Any], size: checks.Size, pixel_aspect: float) -> None:
    """Stretch a picture or map over the frame, in whose pixels the axes then count."""
    axes.imshow(view, cmap="magma", extent=(0, size[0], size[1], 0), aspect=1 / pixel_aspect)
    axes.set_autoscale_on(False)
    axes.set_axis_off()


def _mark_stages(
    patches: "Axes", points: "Axes", gaze: "Axes", stages: "PaperStages", observer: int
) -> None:
    angle = np.linspace(0, 2 * np.pi, 60)
    count = stages.patches.count[-1]
    ellipses = zip(stages.patches.centre[-1, :count], stages.patches.covariance[-1], strict=False)
    for centre, covariance in ellipses:
        squares, directions = np.linalg.eigh(covariance)
        outline = directions * np.sqrt(squares.clip(0)) @ [np.cos(angle), np.sin(angle)]
        patches.plot(*(outline + centre[:, None]), color="#00b4ff", linewidth=1.2)
    points.plot(
        *stages.points.position[observer, stages.points.used[observer]].T,
        ".",
        color=_MARK,
        markersize=3,
    )
    shift = np.column_stack([stages.previous[observer], stages.position[observer]])
    gaze.plot(*shift, color=_MARK, linewidth=1.5)
    gaze.plot(
        *shift[:, 1], "o", color=_MARK, markerfacecolor="none", markersize=18, markeredgewidth=2
    )
