"""How well observers predict each other on one frame, and the best that anything could."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from .._base.arrays import Doubles, mean_of_scored
from .._base.maps import NO_PIXELS, Pixels
from ..density import FrameMaps
from ..metrics.prepared import Prepared
from .settings import GroundTruth

NOTE = (
    "The ceiling is a bound on the score that any prediction can expect. 'others' is people "
    "against people: each against the rest, or for CC, SIM, KL and EMD half against half."
)


def leave_one_out(
    truth: GroundTruth,
    frame: int,
    wanted: Collection[str],
    negatives: Pixels = NO_PIXELS,
    among: Iterable[bool] | None = None,
) -> Doubles:
    """Return for each observer `Prepared.at` of the others' map at that observer's points.

    `among` says which of the observers take part.
    """
    samples, points = (each.pixels_by_observer(frame) for each in (truth.maps.points, truth.points))
    if among is not None:
        samples = [own if is_in else NO_PIXELS for own, is_in in zip(samples, among, strict=True)]
    aucs = "auc_judd" in wanted, "auc_borji" in wanted
    return truth.maps.gaussian.leave_one_out(samples, points, *aucs, negatives)


def at_points(
    truth: GroundTruth,
    frame: int,
    everyone: Prepared,
    centre: Prepared,
    by_centre: Doubles,
    wanted: Collection[str],
    negatives: Pixels,
) -> Doubles:
    """Return the others' and the ceiling's POINT_SCORES, the last as a gain over the centre.

    A map that leaves an observer out falls short of the true density by about as much as one that
    includes them overshoots, so the ceiling lies midway.
    """
    points = truth.points.pixels_by_observer(frame)
    left_out = leave_one_out(truth, frame, wanted, negatives)
    scores = np.stack([left_out, everyone.at(points, wanted, negatives)], axis=1)
    scores[np.isnan(left_out)[:, None].repeat(2, axis=1)] = np.nan
    if "info_gain" in wanted:
        scores[..., -1] -= centre.at(points)[:, -1:]
    others, included = mean_of_scored(scores)
    # A few people's map is mostly zeros, and then predicts less than the centre prior does.
    return np.array([others, (np.maximum(others, by_centre) + included) / 2])


def of_maps(maps: FrameMaps, frame: int, everyone: Prepared, wanted: Collection[str]) -> Doubles:
    """Return the others' and the ceiling's CC, SIM, KL and EMD, from two halves of the observers.

    Half of the halves' difference is as large as the noise in the whole panel's map, which no
    prediction can follow. The halves are drawn anew for each frame, with its number as the seed.
    """
    present = [pixels for pixels in maps.points.pixels_by_observer(frame) if len(pixels)]
    if len(present) < 2 or not {"cc", "sim", "kl", "emd"}.intersection(wanted):
        return np.full((2, 4), np.nan)
    halves = np.array_split(np.random.default_rng(frame).permutation(len(present)), 2)
    one, other = (
        Prepared.density(maps.gaussian, np.concatenate([present[i] for i in half]))
        for half in halves
    )
    # A uniform map counts as one more observer, or else the zeros would decide KL.
    cc, sim, kl = one.against(other, "kl" in wanted, uniform_share=1 / (len(halves[0]) + 1))
    emd, divergence = one.emd(other) if "emd" in wanted else np.nan, np.nan
    if "kl" in wanted:
        divergence = (everyone.against(one)[2] + everyone.against(other)[2]) / 2
    # Spearman and Brown's formula, which one frame's few points cannot support near 0.
    best_cc = np.maximum(math.sqrt(2 * cc / (1 + cc)) if cc > 0 else 0, (1 + cc) / 2)
    return np.array([[cc, sim, kl, emd], [best_cc, (1 + sim) / 2, divergence, emd / 2]])
