"""How gaze becomes ground truth, for scoring and for the studies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from .._base import checks
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..density import POINTS, FrameMaps, FramePoints, centre_prior, frame_maps, frame_points
from ..metrics.prepared import Prepared
from ..video.stimuli import as_trial

METRICS = ("cc", "sim", "kl", "nss", "auc_judd", "auc_borji", "auc_shuffled", "info_gain", "emd")


class NoGazeError(ValueError):
    """All gaze is lost, off the frame or outside the video's time."""


class GroundTruth(NamedTuple):
    """Each frame's density map, and the points at which a map is scored."""

    maps: FrameMaps
    points: FramePoints
    trial: Trial

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say how both were made, and on gaze that missed the stimulus."""
        points = f"Points are {self.points.note}."
        return self.trial.whose, self.maps.note, points, *self.trial.left_out


def density_of(maps: FrameMaps, frame: int) -> Prepared:
    """Return one frame's map, ready for scoring."""
    return Prepared.of_tiles(
        maps.gaussian.tiled_density(maps.points.pixels_of(frame), maps.rounded)
    )


class SettingKeywords(TypedDict, total=False):
    """The attributes of `Settings`, as a type checker needs them."""

    sigma_px: float | None
    sigma_deg: float | None
    rounded: bool
    maps_from: str
    points: str
    centre_sigma: float | None
    metrics: Sequence[str]
    ceiling: bool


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

    def maps(self, gaze: Gaze | Trial, clock: FrameClock | None = None) -> FrameMaps:
        """Return the density maps of gaze that knows its frame size."""
        sigma: dict[str, Any] = {"sigma_px": self.sigma_px, "sigma_deg": self.sigma_deg}
        maps = frame_maps(gaze, clock, **sigma, points=self.maps_from, rounded=self.rounded)
        if not len(maps.points.pixels):
            raise self.no_gaze()
        return maps

    def no_gaze(self) -> NoGazeError:
        """Return the error for gaze of which no map can be made."""
        return NoGazeError(f"none of the {self.maps_from} falls on a frame of the video")

    def ground_truth(self, gaze: Gaze | Trial, clock: FrameClock | None = None) -> GroundTruth:
        """Return the maps and points of gaze that knows its frame size."""
        maps = self.maps(trial := as_trial(gaze, clock=clock))
        is_same = self.points == self.maps_from
        points = maps.points if is_same else frame_points(trial, points=self.points)
        return GroundTruth(maps, points, trial)

    def centre(self, size: checks.Size) -> Prepared:
        """Return the centre prior."""
        return Prepared.of(centre_prior(size, self.centre_sigma)).tiled(size)
