"""Patches of a landscape and the interest points drawn from them (Eqs. 6 to 9)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Doubles
from .streams import Streams

# With one map for all, no other stage keeps threads busy, and they would spin between frames.
_FEWEST_FOR_THREADS = 1000


@dataclass(frozen=True)
class PatchParameters:
    """How a saliency map becomes patches and interest points.

    Attributes
    ----------
    times_mean
        Patches are the cells above this many times the mean, once the minimum is subtracted.
    percentile
        If given, they are the cells above this percentile instead; the paper's other choice is 95.
    most
        Only this many of the largest are kept.
    points
        Each gets its share of this many interest points by area, rounded up.
    spread
        Their standard deviations, as a share of the ellipse's semi-axes. At 0.5 they have the
        patch's own moments.
    """

    times_mean: float = 3.0
    percentile: float | None = None
    most: int = 8
    points: int = 50
    spread: float = 0.5

    def __post_init__(self) -> None:
        checks.positive("times_mean", self.times_mean)
        if self.percentile is not None:
            checks.positive("percentile", self.percentile, 100)
        checks.whole_number("most", self.most, 1, 256)
        checks.whole_number("points", self.points, 1, 2000)
        checks.number("spread", self.spread, 0, 10)


@dataclass(frozen=True, eq=False)
class Patches:
    """Each map's patches, largest first. Arrays are [map, patch, ...], NaN after the last."""

    count: NDArray[np.int64]
    fields: Doubles

    @property
    def centre(self) -> Doubles:
        """(x, y) in pixels."""
        return self.fields[..., :2]

    @property
    def covariance(self) -> Doubles:
        """2x2 matrices whose eigenvalues are the ellipses' squared semi-axes, in pixels."""
        return self.fields[..., [[2, 3], [3, 4]]]

    @property
    def from_moments(self) -> NDArray[np.bool_]:
        """Where the outline could not be fitted, so that the ellipse has the patch's moments."""
        return np.equal(self.fields[..., 5], 0)


@dataclass(frozen=True, eq=False)
class InterestPoints:
    """Each observer's interest points. Arrays are [observer, point, ...]; see `used`.

    `patch` is the patch that a point came from; a patch's points are in falling order of saliency.
    Where a map has none, points are drawn from the map itself and count as patch 0, or uniformly
    if it is flat, and then as -1.
    """

    position: Doubles
    saliency: NDArray[np.float32]
    patch: NDArray[np.int32]

    @property
    def used(self) -> NDArray[np.bool_]:
        """Which places of the arrays hold a point."""
        return self.patch >= -1


def find_patches(
    maps: NDArray[np.float32], size: checks.Size, parameters: PatchParameters
) -> Patches:
    """Return the patches of [map, row, column] saliency maps that each cover a frame of `size`."""
    fields, count, _ = _segment(maps, size, parameters, labelled=False)
    return Patches(count, fields)


def patch_labels(maps: NDArray[np.float32], parameters: PatchParameters) -> NDArray[np.int32]:
    """Return each cell's patch, counted from 1; 0 outside the patches."""
    return _segment(maps, (1, 1), parameters, labelled=True)[2]


def sample_points(
    maps: NDArray[np.float32],
    patches: Patches,
    size: checks.Size,
    parameters: PatchParameters,
    streams: Streams,
) -> InterestPoints:
    """Draw points inside the frame from each patch's Gaussian (Eq. 9).

    There is one map for each observer, or one for all.
    """
    is_small = len(maps) == 1 and streams.observers < _FEWEST_FOR_THREADS
    key, threads = streams.key("points"), 1 if is_small else runtime.thread_count()
    return InterestPoints(
        *_core.model.sample_points(
            maps,
            patches.fields,
            size,
            parameters.points,
            parameters.spread,
            streams.observers,
            key,
            threads,
        )
    )


def _segment(
    maps: NDArray[np.float32], size: checks.Size, rule: PatchParameters, labelled: bool
) -> tuple[Doubles, NDArray[np.int64], NDArray[np.int32]]:
    threads = runtime.thread_count()
    return _core.model.find_patches(
        maps, size, rule.times_mean, rule.percentile or 0, rule.most, labelled, threads
    )
