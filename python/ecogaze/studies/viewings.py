"""Two conditions, such as free viewing and a task: Fig. 4 of EyeTrackUAV2, and numbers for it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.tables import Row
from .._data.trial import LeftOut
from ..dataset import Clip
from ..readers.eyetrackuav import UAV2_NAME
from ..reports import COLOURS, Plot, Section, new_figure
from ..reports.content import Part
from ..scoring.mapping import map_clips
from ..scoring.settings import SettingKeywords, Settings
from .condition_measures import Contrast, measure
from .inference import Estimate, over_observers, over_videos
from .pictures import sheets, shortened
from .study import Study, table

Names = tuple[str, str]
DESIGNS = ("within", "between")

# By table: the title, the summary, the measures, and why they may all be missing.
_TOPICS = {
    "spread": (
        "Spread",
        "dispersion is the RMS distance of a frame's gaze from its mean, and centre_distance the "
        "mean distance from the middle, both as shares of the diagonal. coverage is the share of "
        "the frame that the average map fills, going by its entropy.",
        ("dispersion", "centre_distance", "coverage"),
        "There is no gaze.",
    ),
    "fixations": (
        "Fixations",
        "The fixations (a table's own, or EyeMMV's) for each observer and second, their mean "
        "duration, and the mean move from one to the next as a share of the diagonal "
        "and, with a geometry, in degrees.",
        ("fixations_per_s", "duration_s", "move_amplitude", "move_amplitude_deg"),
        "There are no fixations.",
    ),
    "agreement": (
        "Agreement within each condition",
        "How well the other observers' map predicts each observer's points; higher means that "
        "people look at the same things. Like dispersion and coverage, it is found among equally "
        "many observers in both conditions.",
        ("nss", "auc_judd"),
        "Agreement needs two or more observers in each condition, with points in the same frame.",
    ),
}
_TIME_BINS = 20


def conditions(
    clips: Sequence[Clip],
    *,
    between: Sequence[str] | None = None,
    design: str | None = None,
    frame: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> Study:
    """Compare two conditions, on the clips that have both.

    The tables are "spread", "fixations", "agreement", "between" and "videos", and if buttons were
    pressed "buttons" and "presses".

    Parameters
    ----------
    clips
        From `dataset.open_dataset`.
    between
        Two names from the clips' `conditions`; by default those of the first clip that has two.
    design
        "within": the same name in both conditions is one person, as by default. "between": it is
        two, as by default in EyeTrackUAV2.
    frame
        The one to show, from 0; by default 100, or the middle of a shorter video.
    executor
        Runs the clips; by default they run here, in turn.
    settings
        Those of `scoring.Settings`, with fixations as points by default.

    Returns
    -------
    Study
        Its `tables` at once, and its figures from `report`.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> for name in ("free", "task"):
    ...     ecogaze.write_gaze(gaze, f"clips/bus.{name}.csv")
    >>> clips = ecogaze.dataset.open_dataset("clips")
    >>> conditions(clips).tables["between"]["cc"].round(3).tolist()
    [1.0]
    """
    chosen = Settings(**SettingKeywords(points="fixations") | settings)
    names, paired = _names(clips, between), _is_paired(clips, design)
    shown = None if frame is None else checks.whole_number("frame", frame, 0)
    found, failures = map_clips(
        measure, clips, lambda _: (chosen, names, shown), executor, progress
    )
    videos = [each for each in found if isinstance(each, Contrast)]
    notes: list[str] = [each for each in found if isinstance(each, LeftOut)]
    if not videos:
        reason = "No video has gaze in two conditions, such as clip.free.csv and clip.task.csv."
        section = Section("Two conditions", "The same videos, watched in two ways.", reason=reason)
        return Study("Conditions", "How two viewings differ.", [section], notes, failures)
    panels = [panel for each in videos for panel in each.panels]
    sections = [
        *(_topic(name, videos, names, paired) for name in _TOPICS),
        Section(
            "Agreement between the conditions",
            "The two maps are compared frame by frame. NSS and AUC are the mean of each "
            "map at the other's points.",
            [
                table("between", "Each video's means.", (each.between for each in videos)),
                table(
                    "videos", "All measures by video.", (r for v in videos for r in v.rows), False
                ),
            ],
        ),
        _buttons(videos, names, paired),
        Section(
            "One frame",
            "Where each condition's observers were looking at one moment.",
            sheets("The frame, then each condition's fixations and density map.", panels, 5),
            None if panels else f"No video has a frame {frame}.",
        ),
    ]
    summary = f"{names[0]} against {names[1]}, on {len(videos)} of {len(clips)} videos. "
    summary += f"The same name in both is taken to be {'one person' if paired else 'two people'}."
    notes += [note for each in videos for note in each.notes]
    notes[:0] = [
        "Maps were compared by CC and SIM, and scored at points by NSS and AUC.",
        "Differences were tested over observers by a t-test, paired for people who were in both "
        "conditions and otherwise with Welch's correction; effect sizes are Hedges' g.",
    ]
    return Study("Conditions", summary, sections, notes, failures)


def _names(clips: Sequence[Clip], between: Sequence[str] | None) -> Names:
    if between is None:
        usual = (clip.usual_conditions for clip in clips)
        first, second, *_ = next((names for names in usual if len(names) > 1), ("", ""))
        return first, second
    if isinstance(between, str) or len(between) != 2 or between[0] == between[1]:
        raise ValueError(f"between must be two different conditions, got {between!r}")
    known = dict.fromkeys(name for clip in clips for name in clip.conditions)
    first, second = (checks.one_of("a condition", name, known) for name in between)
    return first, second


def _is_paired(clips: Sequence[Clip], design: str | None) -> bool:
    if design is not None:
        return checks.one_of("design", design, DESIGNS) == "within"
    files = (path for clip in clips for paths in clip.sources.values() for path in paths)
    return not any(UAV2_NAME.fullmatch(path.stem) for path in files)


def _estimates(videos: list[Contrast], name: str) -> list[list[Estimate]]:
    """Return [video][condition], for the videos that have the measure in both."""
    found = ([own[name] for own in each.estimates] for each in videos)
    return [pair for pair in found if np.isfinite([each.value for each in pair]).all()]


def _values(estimates: list[list[Estimate]]) -> NDArray[np.float64]:
    return np.array([[each.value for each in pair] for pair in estimates])


def _difference(name: str, estimates: list[list[Estimate]], names: Names, paired: bool) -> Row:
    values, (first, second) = _values(estimates), zip(*estimates, strict=True)
    changes = values[:, 1] - values[:, 0]
    return {
        "measure": name,
        **{f"mean_{each}": mean for each, mean in zip(names, values.mean(axis=0), strict=True)},
        "difference": changes.mean(),
        **over_observers(first, second, paired),
        "videos": len(values),
        "videos_higher": (changes > 0).sum(),
        "p_over_videos": over_videos(changes, np.abs(values).max())["p"],
    }


def _caption(names: Names) -> str:
    return (
        f"The difference is {names[1]} less {names[0]}. Its 95 % interval, p and effect size "
        "(Hedges' g) are over observers. p_over_videos ignores that observers differ: it says only "
        "whether these very people would differ on other videos."
    )


def _topic(name: str, videos: list[Contrast], names: Names, paired: bool) -> Section:
    title, summary, measures, reason = _TOPICS[name]
    found = {each: estimates for each in measures if (estimates := _estimates(videos, each))}
    if not found:
        return Section(title, summary, reason=reason)
    rows = [_difference(each, estimates, names, paired) for each, estimates in found.items()]
    plot = partial(_plot_changes, {each: _values(own) for each, own in found.items()}, names)
    return Section(title, summary, [table(name, _caption(names), rows), plot])


def _plot_changes(found: dict[str, NDArray[np.float64]], names: Names) -> Plot:
    figure, panels = new_figure(1, len(found), height_in=2.6)
    for axes, (name, values) in zip(panels, found.items(), strict=True):
        axes.plot(values.T, "o-", color=COLOURS[0], alpha=0.4, ms=3, lw=1)
        axes.plot(values.mean(axis=0), "o-", color=COLOURS[1], lw=2.5)
        axes.set(xticks=[0, 1], xticklabels=map(shortened, names), xlim=(-0.4, 1.4), ylabel=name)
    return Plot("Each thin line is one video, and the thick line is their mean.", figure)


def _buttons(videos: list[Contrast], names: Names, paired: bool) -> Section:
    title, summary = "Button presses", "How often and when observers pressed the button."
    presses = [row for each in videos for row in each.presses]
    if not presses:
        return Section(title, summary, reason="The recordings hold no button presses.")
    row = _difference(
        "presses_per_observer", _estimates(videos, "presses_per_observer"), names, paired
    )
    parts: list[Part] = [
        table("buttons", _caption(names), [row]),
        partial(_plot_presses, presses, names),
        table("presses", "The time of each press.", presses, shown=False),
    ]
    return Section(title, summary, parts)


def _plot_presses(presses: list[Row], names: Names) -> Plot:
    figure, panels = new_figure(1, 2, height_in=2.6)
    for axes, key in zip(panels, ("time_s", "share_of_video"), strict=True):
        times = [[row[key] for row in presses if row["condition"] == name] for name in names]
        end = 1 if key == "share_of_video" else max(row[key] for row in presses) or 1
        axes.hist(times, _TIME_BINS, range=(0, end))
        axes.set(xlabel=key, ylabel="presses")
    panels[1].legend(panels[1].containers, map(shortened, names), frameon=False)
    return Plot("Presses by their time in the video, in seconds and as a share of it.", figure)
