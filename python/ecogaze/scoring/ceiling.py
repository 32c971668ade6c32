"""How well observers predict each other on one frame, and the best that anything could."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Doubles
from .._base.maps import Pixels
from ..metrics.prepared import POINT_SCORES, Prepared
from .settings import GroundTruth

NOTE = (
    "The ceiling is a bound on the score that any prediction can expect. 'others' is people "
    "against people: each against the rest, or for CC, SIM, KL and EMD half against half."
)


class Ceiling(NamedTuple):
    """Everyone's map, and two rows of scores each: the others' and the ceiling's.

    `of_maps` are CC, SIM, KL and EMD. The `POINT_SCORES`, the last as a gain over the centre prior,
    come from `at_points`.
    """

    everyone: Prepared
    of_maps: Doubles
    left_out: Doubles
    included: Doubles

    def at_points(self, by_centre: Doubles) -> Doubles:
        """Return the others' and the ceiling's rows, given that of the centre prior.

        A map that leaves an observer out falls short of the true density by about as much as one
        that includes them overshoots, so the ceiling lies midway.
        """
        # A few people's map is mostly zeros, and then predicts less than the centre prior does.
        return np.array([self.left_out, (np.maximum(self.left_out, by_centre) + self.included) / 2])


def leave_one_out(
    truth: GroundTruth, frame: int, wanted: Collection[str], among: ArrayLike = True
) -> Doubles:
    """Return for each observer `Prepared.at` of the others' map at that observer's points.

    `among` says which of the observers take part.
    """
    scores = np.full((len(truth.points.observers), len(POINT_SCORES)), np.nan)
    chosen = np.flatnonzero(np.broadcast_to(among, len(scores))).astype(np.int32)
    owned = truth.maps.points.owned(frame), truth.points.owned(frame)
    aucs = "auc_judd" in wanted, "auc_borji" in wanted
    scores[chosen] = truth.maps.gaussian.leave_one_out(chosen, *owned, *aucs)
    return scores


def find_ceiling(
    truth: GroundTruth, frame: int, centre: Prepared, wanted: Collection[str], negatives: Pixels
) -> Ceiling | None:
    """Return None for a frame in which fewer than two observers have gaze.

    The maps' scores come from two halves of the observers. Half of their difference is as large as
    the noise in the whole panel's map, which no prediction can follow. The halves are drawn anew
    for each frame, with its number as the seed.
    """
    present = truth.maps.points.present(frame)
    if len(present) < 2:
        return None
    order = present[np.random.default_rng(frame).permutation(len(present))]
    owned = truth.maps.points.owned(frame), truth.points.owned(frame)
    aucs = "auc_judd" in wanted, "auc_borji" in wanted
    baseline: Any = centre.held if "info_gain" in wanted else None
    maps, (left_out, included), (cc, sim, kl, divergence) = truth.maps.gaussian.ceiling(
        order, *owned, *aucs, negatives, baseline, truth.maps.rounded, "kl" in wanted
    )
    everyone, one, other = map(Prepared.of_tiles, maps)
    emd = one.emd(other) if "emd" in wanted else math.nan
    # Spearman and Brown's formula, which one frame's few points cannot support near 0.
    best_cc = max((1 + cc) / 2, math.sqrt(2 * cc / (1 + cc)) if cc > 0 else 0)
    of_maps = np.array([(cc, sim, kl, emd), (best_cc, (1 + sim) / 2, divergence, emd / 2)])
    return Ceiling(everyone, of_maps, left_out, included)
