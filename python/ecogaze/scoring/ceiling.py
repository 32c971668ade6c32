"""How well observers predict each other on one frame."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from .._base.maps import NO_PIXELS, Pixels
from ..density import FrameMaps
from ..metrics.prepared import Prepared
from .settings import GroundTruth

NOTE = (
    "The ceiling leaves one observer out at a time. For CC, SIM, KL and EMD, which need a map as "
    "the truth, it leaves out half of them."
)


def leave_one_out(
    truth: GroundTruth, frame: int, wanted: Collection[str], negatives: Pixels = NO_PIXELS
) -> NDArray[np.float64]:
    """Return for each observer `Prepared.at` of the others' map at that observer's points."""
    samples, points = (each.pixels_by_observer(frame) for each in (truth.maps.points, truth.points))
    aucs = "auc_judd" in wanted, "auc_borji" in wanted
    return truth.maps.gaussian.leave_one_out(samples, points, *aucs, negatives)


def split_half(maps: FrameMaps, frame: int, wanted: Collection[str]) -> tuple[float, ...]:
    """Return CC, SIM, KL and EMD of half of the observers' map against the other half's.

    One observer's map is too sparse to stand for the truth: a centre prior often beats the others
    on it. The halves are drawn anew for each frame, with its number as the seed.
    """
    present = [pixels for pixels in maps.points.pixels_by_observer(frame) if len(pixels)]
    if len(present) < 2 or not {"cc", "sim", "kl", "emd"}.intersection(wanted):
        return (np.nan,) * 4
    halves = np.array_split(np.random.default_rng(frame).permutation(len(present)), 2)
    one, other = (
        Prepared.of(maps.gaussian.density(np.concatenate([present[i] for i in half]), None, False))
        for half in halves
    )
    cc, sim, kl = one.against(other, with_kl=False)
    emd = one.emd(other) if "emd" in wanted else np.nan
    if "kl" in wanted:
        # A uniform map counts as one more observer, or else the zeros would decide KL.
        np.add(one.values, one.summary.mean / len(halves[0]), out=one.values)
        kl = Prepared.of(one.values).against(other)[2]
    return cc, sim, kl, emd
