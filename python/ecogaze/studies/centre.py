"""Centre bias: section 4.2 of EyeTrackUAV2."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, Unpack

import numpy as np

from .._base.arrays import mean_of_scored
from .._base.maps import Map, describe_centre_prior, size_of
from .._base.tables import Row
from .._data.trial import LeftOut
from ..dataset import Clip
from ..density import average_maps, centre_prior
from ..reports import Plot, Section, new_figure
from ..scoring.mapping import Staged, map_clips, map_frames
from ..scoring.settings import GroundTruth, NoGazeError, SettingKeywords, Settings, density_of
from . import spread
from .inference import Estimate, interval
from .pictures import Tile, sheets, shortened, small_map
from .study import AS_IN_THE_PAPER, Study, chosen_conditions, grouped, means_of, table

_SUMMARY = "How far gaze keeps to the middle of the frame."
_SCORES = ("cc", "sim", "kl", "kl_reversed", "info_gain")
_PAPERS_SCORES = (
    "The columns from cc on are the paper's scores of each frame's map against a centre prior. "
    "They measure likeness to that broad prior, not centrality: scattered gaze often does better."
)


class _Centrality(NamedTuple):
    video: str
    group: str
    condition: str
    centrality: Estimate
    scores: Row
    average: Map


def center_bias(
    clips: Sequence[Clip],
    *,
    condition: str | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> Study:
    """Measure how central gaze is, and score it against a centre prior as the paper does.

    The tables are "videos" and "groups". `maps` has the average of each video and of each group (as
    "<group>/", and "/" for all), at most 320 pixels wide.

    Parameters
    ----------
    clips
        From `dataset.open_dataset`.
    condition
        By default all.
    executor
        Runs the clips; by default they run here, in turn.
    settings
        The attributes of `scoring.Settings`, with rounded maps and fixations as points by default.

    Returns
    -------
    Study
        Its `tables` at once, and its figures from `report`.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> clips = ecogaze.dataset.open_dataset("clips")
    >>> center_bias(clips).tables["videos"]["frames"].tolist()
    [2]
    """
    chosen = Settings(**AS_IN_THE_PAPER | settings)
    found, failures = map_clips(measure, clips, lambda _: (chosen, condition), executor, progress)
    viewings = [viewing for of_clip, _ in found for viewing in of_clip]
    notes = [note for _, of_clip in found for note in of_clip]
    if not viewings:
        section = Section("Centrality", _SUMMARY, reason="No gaze falls on a frame.")
        return Study("Centre bias", _SUMMARY, [section], notes, failures)
    groups = grouped((v for v in viewings if v.group), lambda each: (each.group, each.condition))
    groups |= grouped(viewings, lambda each: ("", each.condition))
    averages = {key: average_maps(v.average for v in members) for key, members in groups.items()}
    prior = centre_prior(size_of(viewings[0].average), chosen.centre_sigma)
    group_panels = [Tile(f"{g or 'all'}\n{name}", values) for (g, name), values in averages.items()]
    by_condition = grouped(viewings, lambda each: each.condition)
    means = [
        {"group": group or "all", "condition": name, "videos": len(own)}
        | _centrality(own)
        | means_of([v.scores for v in own], _SCORES)
        for (group, name), own in groups.items()
    ]
    sections = [
        Section(
            "Centrality",
            "centrality is 1 less the mean distance from the middle over that of uniform gaze: "
            "1 at the very middle, 0 for uniform gaze and negative towards the edges. low and "
            "high are its 95 % interval over observers.",
            [
                table("groups", f"The means of the videos. {_PAPERS_SCORES}", means),
                partial(_plot_scores, groups),
                table(
                    "videos",
                    "kl takes the gaze as the reference. kl_reversed takes the prior, as the "
                    "paper's Table 7 does. info_gain is that of the gaze map over the prior.",
                    (
                        dict(zip(v._fields[:3], v, strict=False)) | _centrality([v]) | v.scores
                        for v in viewings
                    ),
                ),
            ],
        ),
        Section(
            "Average maps of the groups",
            "A centre bias shows as one bright patch in the middle.",
            sheets(
                "Each group's mean map, in which each video counts equally, and the prior.",
                [*group_panels, Tile("centre prior", prior)],
                columns=4,
            ),
        ),
        Section(
            "Average maps of the videos",
            "These show where gaze went over the whole of each video.",
            [
                sheet
                for name, members in by_condition.items()
                for sheet in sheets(
                    f"The mean density map of each video in {name}; brighter means more gaze.",
                    [Tile(each.video, each.average) for each in members],
                    columns=6,
                )
            ],
        ),
    ]
    maps = {(each.video, each.condition): each.average for each in viewings}
    maps |= {(f"{group}/", name): values for (group, name), values in averages.items()}
    notes.insert(0, describe_centre_prior(chosen.centre_sigma))
    notes[:0] = [
        "Centrality is 1 less the mean distance from the middle over that of uniform gaze.",
        "Maps were compared with the prior by CC, SIM, KL and information gain.",
    ]
    return Study("Centre bias", _SUMMARY, sections, notes, failures, maps)


def measure(
    clip: Clip, settings: Settings, condition: str | None
) -> Staged[tuple[list[_Centrality], list[str]]]:
    """Return one clip's part of the study, and notes on it."""
    viewings = []
    notes: list[str] = []
    for name in chosen_conditions(clip, condition):
        try:
            truth = settings.ground_truth(clip.trial(name))
        except NoGazeError as error:
            notes.append(LeftOut(f"{clip.name} in {name} is left out, as {error}."))
            continue
        yield
        viewings.append(_measure(clip, name, truth, settings))
        notes += truth.notes
    return viewings, notes


def _measure(clip: Clip, condition: str, truth: GroundTruth, settings: Settings) -> _Centrality:
    prior = settings.centre(truth.maps.size)

    def score_frame(frame: int) -> tuple[float, ...]:
        density, points = density_of(truth.maps, frame), [truth.points.pixels_of(frame)]
        gain = density.at(points)[0, -1] - prior.at(points)[0, -1]
        return *prior.against(density), density.against(prior)[2], gain

    frames = np.flatnonzero(truth.maps.points.counts).tolist()
    means = mean_of_scored(map_frames(score_frame, frames, len(frames)))
    scores = dict(zip(_SCORES, means, strict=True))
    scores |= {"frames": len(truth.maps), "empty_frames": len(truth.maps) - len(frames)}
    average = small_map(truth.maps.average())
    return _Centrality(
        clip.name, clip.group, condition, spread.centrality(truth.maps.points), scores, average
    )


def _centrality(viewings: list[_Centrality]) -> Row:
    estimates = [each.centrality for each in viewings]
    low, high = interval(estimates)
    return {"centrality": np.mean([each.value for each in estimates]), "low": low, "high": high}


def _plot_scores(groups: dict[tuple[str, str], list[_Centrality]]) -> Plot:
    names = ("centrality", *_SCORES)
    figure, panels = new_figure(1, len(names), height_in=0.8 + 0.3 * len(groups), sharey=True)
    for row, members in enumerate(groups.values()):
        scores = [{"centrality": each.centrality.value} | each.scores for each in members]
        for axes, name in zip(panels, names, strict=True):
            axes.plot([own[name] for own in scores], [row] * len(scores), "o", ms=4, alpha=0.6)
            axes.set_xlabel(name if name == names[0] else f"{name} (paper)")
    labels = [f"{shortened(group or 'all')}, {shortened(name)}" for group, name in groups]
    panels[0].set(yticks=range(len(groups)), yticklabels=labels, ylim=(len(groups) - 0.5, -0.5))
    return Plot("Each dot is one video: its centrality, and the paper's scores.", figure)
