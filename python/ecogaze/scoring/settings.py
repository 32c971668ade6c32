"""How gaze becomes ground truth, for scoring and for the studies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base import checks
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from ..density import POINTS, FrameMaps, FramePoints, centre_prior, frame_maps, frame_points
from ..geometry import drop_outside
from ..metrics.prepared import Prepared

METRICS = ("cc", "sim", "kl", "nss", "auc_judd", "auc_borji", "auc_shuffled", "info_gain", "emd")
# How a note begins if it is on data that could not be used.
LEFT_OUT = "Left out: "

_MUCH_GAZE = 0.25


def unused_gaze(name: str, gaze: Gaze, clock: FrameClock) -> list[str]:
    """Return notes if so much gaze misses the video that the two may not belong together."""
    seen = ~np.isnan(gaze.x)
    in_time = (gaze.time_s >= clock.edges_s[0]) & (gaze.time_s <= clock.edges_s[-1])
    on_frame = ~np.isnan(drop_outside(gaze).x)
    missing = {"outside the video's time": seen & ~in_time, "off the frame": seen & ~on_frame}
    return [
        f"{LEFT_OUT}{rows.sum() / seen.sum():.0%} of the gaze of {name}, which is {where}."
        for where, rows in missing.items()
        if rows.sum() > _MUCH_GAZE * seen.sum()
    ]


class NoGazeError(ValueError):
    """All gaze is lost, off the frame or outside the video's time."""


class GroundTruth(NamedTuple):
    """Each frame's density map, and the points at which a map is scored."""

    maps: FrameMaps
    points: FramePoints

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say how both were made."""
        return self.maps.note, f"Points are {self.points.note}."


@dataclass(frozen=True)
class Settings:
    """The keyword options of scoring and of the studies.

    Attributes
    ----------
    sigma_px, sigma_deg, rounded
        As for `density.frame_maps`.
    maps_from, points
        "samples" or "fixations": what the density maps are made of, and where NSS, the AUCs and
        information gain are taken.
    centre_sigma
        Makes the centre prior a Gaussian with this share of each side as σ, not a paraboloid.
    metrics, ceiling
        For scoring: some of `METRICS` or "all", and whether to find the human ceiling.
    """

    sigma_px: float | None = None
    sigma_deg: float | None = None
    rounded: bool = False
    maps_from: str = "samples"
    points: str = "samples"
    centre_sigma: float | None = None
    metrics: Sequence[str] = METRICS[:5]
    ceiling: bool = True

    def __post_init__(self) -> None:
        for name in ("sigma_px", "sigma_deg"):
            if getattr(self, name) is not None:
                checks.positive(name, getattr(self, name))
        for name in ("maps_from", "points"):
            checks.one_of(name, getattr(self, name), POINTS)
        centre_prior((1, 1), self.centre_sigma)
        names = [self.metrics] if isinstance(self.metrics, str) else list(self.metrics)
        names = list(METRICS) if names == ["all"] else names
        chosen = dict.fromkeys(checks.one_of("a metric", name, METRICS) for name in names)
        if not chosen:
            raise ValueError(f"metrics must be one or more of {', '.join(METRICS)}")
        object.__setattr__(self, "metrics", tuple(chosen))

    def maps(self, gaze: Gaze, clock: FrameClock) -> FrameMaps:
        """Return the density maps of gaze that knows its frame size."""
        maps = frame_maps(
            gaze,
            clock,
            sigma_px=self.sigma_px,
            sigma_deg=self.sigma_deg,
            points=self.maps_from,
            rounded=self.rounded,
        )
        if not len(maps.points.pixels):
            raise NoGazeError(f"none of the {self.maps_from} falls on a frame of the video")
        return maps

    def ground_truth(self, gaze: Gaze, clock: FrameClock) -> GroundTruth:
        """Return the maps and points of gaze that knows its frame size."""
        maps = self.maps(gaze, clock)
        if self.points == self.maps_from:
            return GroundTruth(maps, maps.points)
        return GroundTruth(maps, frame_points(gaze, clock, points=self.points))

    def centre(self, size: checks.Size) -> Prepared:
        """Return the centre prior."""
        return Prepared.of(centre_prior(size, self.centre_sigma))
