"""The choice of eye: section 4.1 of EyeTrackUAV2."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, Unpack

import numpy as np

from .._base.arrays import Doubles
from .._base.tables import Row
from ..dataset import Clip
from ..reports import COLOURS, Plot, Section, new_figure
from ..reports.content import Part
from ..scoring.mapping import map_clips
from ..scoring.settings import SettingKeywords, Settings
from .eye_pairs import SCORES, measure
from .inference import LEVEL, independent_groups, over_videos, repeated_measures, tukey_test
from .pictures import sheets
from .study import AS_IN_THE_PAPER, Study, grouped, means_of, table

_TUKEY_SCORES = SCORES[:4]
# Scores come from float32 sums, so differences below this between videos are rounding.
_LEAST_SPREAD = 1e-6
_NO_TWO_EYES = "No recording has gaze from two eyes."


class _Groups(NamedTuple):
    """One score in one condition: `values` is [video, pair]."""

    condition: str
    score: str
    pairs: list[str]
    values: Doubles


def eyes(
    clips: Sequence[Clip],
    *,
    condition: str | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> Study:
    """Compare the density maps of each two choices of eye, in one condition or in all.

    The tables are "pairs", "distances" and "videos", and with two or more videos "anova" and
    "tukey".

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
    >>> from pathlib import Path
    >>> _ = Path("a.csv").write_text("time_s,left_x,left_y,right_x,right_y\\n0,20,9,24,9\\n")
    >>> study = eyes(ecogaze.dataset.open_dataset(".", size=(64, 48), fps=10))
    >>> float(study.tables["distances"]["distance_px"].max())
    4.0
    """
    chosen = Settings(**AS_IN_THE_PAPER | settings)
    found, failures = map_clips(
        measure, clips, lambda clip: (chosen, condition, clip is clips[0]), executor, progress
    )
    tables, examples, notes = zip(*itertools.chain(*found), strict=True)
    rows = list(itertools.chain(*tables))
    sections = [_pairs_section(rows), _tests_section(rows)]
    if example := examples[0]:
        caption = (
            "Each choice's map with its points, then three as colours: white where they agree."
        )
        summary = "The choices of eye on one frame of the first video."
        sections.append(Section("One frame", summary, sheets(caption, example, columns=3)))
    summary = "How much the density maps depend on the eye that they are made from."
    method = (
        "The maps of each two choices of eye were compared by CC, SIM, information gain, NSS and "
        "AUC, and the pairs by a repeated-measures ANOVA over the videos."
    )
    return Study("Choice of eye", summary, sections, [method, *itertools.chain(*notes)], failures)


def _pairs_section(rows: list[Row]) -> Section:
    title = "Pairs"
    summary = (
        "Two choices agree where CC and SIM are high, and the information gains and distance low. "
        "ig_first is the gain of the first map over the second at the first's points, and "
        "ig_second the reverse. NSS and the AUCs are the mean of each map at the other's points."
    )
    if not rows:
        return Section(title, summary, reason=_NO_TWO_EYES)
    keys = "condition", "first", "second"
    by_pair = grouped(rows, lambda row: tuple(row[key] for key in keys))

    def means(names: Sequence[str]) -> list[Row]:
        return [
            dict(zip(keys, key, strict=True)) | means_of(v, names) for key, v in by_pair.items()
        ]

    parts: list[Part] = [
        table("pairs", "The means of the videos' means.", means(SCORES)),
        table(
            "distances",
            "The mean distance between the two at the same moment.",
            means(("distance_px", "distance_deg")),
        ),
        table("videos", "Each video's means over its frames.", rows, shown=False),
    ]
    if not any("dominant" in (row["first"], row["second"]) for row in rows):
        parts.append("No dominant eye is known, so the pairs that need it are left out.")
    if all(np.isnan(row["distance_deg"]) for row in rows):
        parts.append("Degrees need the viewing geometry (--px-per-degree).")
    return Section(title, summary, parts)


def _tests_section(rows: list[Row]) -> Section:
    title = "Differences between pairs"
    summary = (
        "Every video has all pairs, so each test compares the pairs within videos. It speaks of "
        "these observers' eyes on other videos. Columns that end in as_in_paper treat the pairs as "
        "independent groups, which they are not, and miss real differences."
    )
    testable = list(_groups(rows))
    if not testable:
        reason = "An ANOVA needs two or more pairs, and two or more videos whose scores differ."
        return Section(title, summary, reason=reason if rows else _NO_TWO_EYES)
    anova, tukey, compared = [], [], []
    for each in testable:
        key = {"condition": each.condition, "score": each.score}
        anova.append(key | anova_of(each.values))
        if each.score in _TUKEY_SCORES:
            comparisons, half_width = compare_pairs(each.pairs, each.values)
            tukey += [key | row for row in comparisons]
            compared.append((each, half_width))
    caption = (
        "A repeated-measures ANOVA for each score, with Greenhouse and Geisser's correction and "
        f"partial eta squared. The pairs differ where p is below {LEVEL}."
    )
    parts: list[Part] = [table("anova", caption, anova)]
    if tukey:
        caption = "Each two pairs by a paired t-test with Bonferroni's correction, and by Tukey's."
        parts.append(table("tukey", caption, tukey, shown=False))
    for members in grouped(compared, lambda each: each[0].condition).values():
        parts.append(partial(_plot_intervals, members))
    return Section(title, summary, parts)


def _groups(rows: list[Row]) -> Iterator[_Groups]:
    """Yield what can be tested: the pairs that two videos have, on the videos with all of those."""
    for condition, members in grouped(rows, lambda row: row["condition"]).items():
        for score in SCORES:
            scored = (row for row in members if np.isfinite(row[score]))
            by_pair = grouped(scored, lambda row: f"{row['first']} / {row['second']}")
            own = {k: {r["video"]: r[score] for r in v} for k, v in by_pair.items() if len(v) > 1}
            videos = sorted(set.intersection(*map(set, own.values()))) if len(own) > 1 else []
            values = np.array([[each[video] for each in own.values()] for video in videos])
            if videos and np.ptp(values, axis=0).max() > _LEAST_SPREAD:
                yield _Groups(condition, score, list(own), values)


def anova_of(values: Doubles) -> Row:
    """Return the sound test of [video, pair] values, and then the paper's."""
    f, p = independent_groups(values)
    return repeated_measures(values) | {
        "videos": len(values),
        "f_as_in_paper": f,
        "p_as_in_paper": p,
    }


def compare_pairs(pairs: Sequence[str], values: Doubles) -> tuple[list[Row], float]:
    """Return the comparisons, and half of the least difference that Tukey's test finds."""
    both, size = list(itertools.combinations(range(len(pairs)), 2)), np.abs(values).max()
    differences = np.array([np.mean(values[:, a] - values[:, b]) for a, b in both])
    tails, least = tukey_test(values, differences)
    rows = [
        {"pair": pairs[a], "other_pair": pairs[b], "difference": difference}
        | over_videos(values[:, a] - values[:, b], size, len(both))
        | {"p_as_in_paper": p}
        for (a, b), difference, p in zip(both, differences, tails, strict=True)
    ]
    return rows, least / 2


def _plot_intervals(compared: list[tuple[_Groups, float]]) -> Plot:
    pairs = list(dict.fromkeys(pair for groups, _ in compared for pair in groups.pairs))
    figure, panels = new_figure(1, len(compared), height_in=0.8 + 0.22 * len(pairs), sharey=True)
    for axes, (groups, half_width) in zip(panels, compared, strict=True):
        means = groups.values.mean(axis=0)
        places = [pairs.index(pair) for pair in groups.pairs]
        axes.errorbar(means, places, xerr=half_width, fmt="o", ms=4, color=COLOURS[0])
        axes.grid(axis="y", color="#eeeeee")
        axes.set_xlabel(groups.score)
    panels[0].set(yticks=range(len(pairs)), yticklabels=pairs, ylim=(len(pairs) - 0.5, -0.5))
    caption = (
        f"Each pair's mean in {compared[0][0].condition}, as in the paper's Fig. 6. Two whose bars "
        "do not overlap differ by Tukey's test; the paired test may part others too."
    )
    return Plot(caption, figure)
