"""The gaze shift: attractors, drift towards them and α-stable noise (Eqs. 16 to 18)."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import Doubles
from ..stable.sampling import sample
from .action import FIXATION
from .patches import InterestPoints, Patches
from .streams import Streams

# Lengths in parameters are for a 640x480 frame at 30 frames a second.
REFERENCE_DIAGONAL_PX = 800.0
REFERENCE_FPS = 30.0
# Gaze stays this far from the right and bottom edges, so that it is inside when rounded in a file.
_MARGIN_PX = 0.01


@dataclass(frozen=True)
class Noise:
    """One action's noise: two independent symmetric α-stable components.

    Their scale is such that the step's median length is `median_step_px`, at 640x480 and 30 fps.
    """

    alpha: float
    median_step_px: float

    def __post_init__(self) -> None:
        checks.number("alpha", self.alpha, 0.1, 2)
        checks.number("median_step_px", self.median_step_px, 0, 1e6)


@dataclass(frozen=True)
class ShiftParameters:
    """Each action's noise, and the drift.

    A fixation is drawn to at most `attractors` points, and each attractor pulls at `pull_per_s`.
    """

    fixation: Noise = Noise(2.0, 8.11)
    short_saccade: Noise = Noise(2.0, 63.84)
    long_saccade: Noise = Noise(1.72, 230.41)
    attractors: int = 8
    pull_per_s: float = 2.0

    def __post_init__(self) -> None:
        checks.whole_number("attractors", self.attractors, 1, 2000)
        checks.number("pull_per_s", self.pull_per_s, 0, 1e6)

    @property
    def noises(self) -> tuple[Noise, Noise, Noise]:
        """The noise of each of ACTIONS."""
        return self.fixation, self.short_saccade, self.long_saccade


@dataclass(frozen=True, eq=False)
class Attractors:
    """How many points attract each observer, and their mean (x, y); (0, 0) if none."""

    count: NDArray[np.int64]
    mean: Doubles


def choose_attractors(
    gaze: Doubles, action: NDArray[np.intp], patches: Patches, points: InterestPoints, most: int
) -> Attractors:
    """Return the patch centres for a saccade, else the nearest patch's most salient points."""
    # As complex numbers, points need half as many array operations.
    centres = as_complex(patches.centre)
    distance = np.abs(centres - as_complex(gaze)[:, None])
    nearest = np.fmin(distance, np.inf).argmin(axis=1)

    in_nearest = points.patch == nearest[:, None]
    picked = in_nearest & (in_nearest.cumsum(axis=1) <= most)
    within = as_complex(points.position).sum(axis=1, where=picked)

    between = (action != FIXATION) & (patches.count > 0)
    count = np.where(between, patches.count, picked.sum(axis=1))
    total = np.where(between, centres.sum(axis=1, where=centres == centres), within)
    return Attractors(count, coordinates(total / np.maximum(count, 1)))


def drift(gaze: Doubles, attractors: Attractors, elapsed_s: float, pull_per_s: float) -> Doubles:
    """Return the displacement of Eq. 17, integrated exactly over `elapsed_s`."""
    share_left = np.expm1(attractors.count * (-pull_per_s * elapsed_s))
    step: Doubles = (gaze - attractors.mean) * share_left[:, None]
    return step


def noise(
    action: NDArray[np.intp],
    size: checks.Size,
    elapsed_s: float,
    parameters: ShiftParameters,
    streams: Streams,
) -> Doubles:
    """Return each observer's random (x, y) step in pixels."""
    zoom, frames = math.hypot(*size) / REFERENCE_DIAGONAL_PX, REFERENCE_FPS * elapsed_s
    laws = parameters.noises
    alphas = np.array([law.alpha for law in laws], np.float64)
    scales = np.array(
        [
            zoom * law.median_step_px * frames ** (1 / law.alpha) / median_step(law.alpha)
            for law in laws
        ]
    )
    step: Doubles = streams.stable("noise", alphas[action], 2) * scales[action][:, None]
    return step


@functools.lru_cache(maxsize=64)
def median_step(alpha: float) -> float:
    """Return the median length of two independent symmetric α-stable components of scale 1."""
    if alpha == 2:
        return 2 * math.sqrt(math.log(2))
    x, y = sample(alpha, size=(2, 2**17), seed=0, threads=1)
    return math.sqrt(np.median(x * x + y * y))


def reflect(position: Doubles, size: checks.Size) -> Doubles:
    """Return (..., 2) positions folded back into the frame at its borders."""
    extent = np.array(size, np.float64)
    folded: Doubles = np.minimum(
        extent - np.abs(position % (2 * extent) - extent), extent - _MARGIN_PX
    )
    return folded


def as_complex(xy: Doubles) -> NDArray[np.complex128]:
    """Return (..., 2) x and y as complex points x + iy."""
    return xy.view(np.complex128)[..., 0]


def coordinates(points: NDArray[np.complex128]) -> Doubles:
    """Return complex points as (..., 2) x and y."""
    return points[..., None].view(np.float64)
