"""What each tick offers the observers, wherever their eyes are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Doubles, Floats
from ..._base.grids import blurring, grid_of
from ...geometry import FIXATION_RADIUS_DEG, FIXATION_RADIUS_SHARE
from ...saliency.attention.cues import ROUNDING_S, TICK_S, Look, landscape_grid
from ..complexity import Complexity, complexity_of, measure_complexity
from ..forager import Setting
from ..patches import InterestPoints, Patches, find_patches, sample_points
from ..streams import Streams
from .lag import Lag
from .parameters import CalibratedParameters

PURSUIT_POWER = 1.5  # of a place's value, in the odds of pursuing what is there
_PURSUIT_SIGMA_CELLS = 1.5
_TYPICAL_TIMES_MEAN, _TYPICAL_ORDER = 5.0, 0.24
_HELD_DEG_PER_S, _HELD_VALUE = 0.5, 2.0  # the speed and the value at which the hold is half
# Of a longer wait between two frames, only the last minute is played out.
_MOST_TICKS = 600


def pixel_deg(setting: Setting) -> tuple[float, float]:
    """Return a pixel's width and height in degrees; without geometry, by its share of the frame."""
    assumed = math.hypot(*setting.size) * FIXATION_RADIUS_SHARE / FIXATION_RADIUS_DEG
    width_deg = 1 / (setting.stimulus.px_per_degree or assumed)
    return width_deg, width_deg / setting.stimulus.pixel_aspect


def cell_deg(setting: Setting) -> tuple[float, float]:
    """Return the width and height of a cell of the landscape in degrees."""
    width, height = np.multiply(pixel_deg(setting), setting.size) / landscape_grid(setting.size)
    return width, height


@dataclass(frozen=True, eq=False)
class Prospect:
    """The tick from `start_s`. Maps are [row, column] on the landscape's grid.

    Attributes
    ----------
    value
        The landscape over that of a typical fixation's place.
    order
        The landscape's order, less a typical one's.
    flow
        The (x, y) cells a second by which pursuit would move, on a last axis.
    held
        The share of time that does not count for those who pursue.
    wanted, haste
        As from `Lag.step`.
    """

    start_s: float
    streams: Streams
    cut: bool
    landscape: Floats
    patches: Patches
    points: InterestPoints
    complexity: Complexity
    value: Floats
    order: Doubles
    flow: Floats
    held: Floats
    wanted: Floats
    haste: Floats


class Prospects:
    """Follows one video on a clock of ticks, whatever the times at which pictures come."""

    def __init__(self, parameters: CalibratedParameters, setting: Setting, seed: int) -> None:
        self._parameters, self._setting, self._seed = parameters, setting, seed
        cell_px = np.divide(setting.size, landscape_grid(setting.size))
        self._cell_deg = np.multiply(cell_px, pixel_deg(setting)).tolist()
        self._lag = Lag(parameters.saccade.catching_up)
        self._seen: tuple[Floats, Look] | None = None
        self._start_s, self._next_tick, self._played = 0.0, 0, 0

    def show(self, landscape: Floats, look: Look) -> Iterator[Prospect]:
        """Yield every tick up to the look's. Those before it go by what was seen before."""
        if self._seen is None:
            self._start_s = look.time_s
        last = math.floor((look.time_s - self._start_s + ROUNDING_S) / TICK_S)
        for tick in range(max(self._next_tick, last - _MOST_TICKS), last):
            assert self._seen is not None
            yield self._at(tick, *self._seen, cut=False)
        self._next_tick, self._seen = last + 1, (landscape, look)
        yield self._at(last, landscape, look, look.cut)

    def _at(self, tick: int, landscape: Floats, look: Look, cut: bool) -> Prospect:
        given, size = self._parameters, self._setting.size
        streams = Streams(self._seed, self._setting.observers, self._played)
        self._played += 1
        patches = find_patches(landscape[None], size, given.patches)
        points = sample_points(landscape[None], patches, size, given.patches, streams)
        complexity = measure_complexity(points, size, given.complexity)

        value = landscape * (landscape.size / _TYPICAL_TIMES_MEAN)
        order = complexity_of(landscape.reshape(1, -1), given.complexity).order - _TYPICAL_ORDER
        flow = _pursued_flow(landscape, look)
        held = self._hold(flow, value)
        odds = given.fixation.pursuit_odds * np.power(value, PURSUIT_POWER, dtype=np.float32)
        wanted, haste = self._lag.step(landscape, TICK_S * flow, odds / (1 + odds), held)
        return Prospect(
            self._start_s + tick * TICK_S, streams, cut, landscape, patches, points, complexity,
            value, order, flow, held, wanted, haste,
        )  # fmt: skip

    def _hold(self, flow: Floats, value: Floats) -> Floats:
        across, down = self._cell_deg
        speed = np.hypot(flow[..., 0] * across, flow[..., 1] * down)
        moving, good = speed / (speed + _HELD_DEG_PER_S), value**2 / (value**2 + _HELD_VALUE**2)
        held: Floats = self._parameters.fixation.pursuit_hold * moving * good
        return held


def _pursued_flow(landscape: Floats, look: Look) -> Floats:
    """Return the [row, column, (x, y)] cells a second by which the best thing near each cell moves.

    Gaze beside a runner follows the runner, not the ground that it happens to be on.
    """
    weight = landscape * landscape
    sums = blurring(grid_of(weight), _PURSUIT_SIGMA_CELLS)(
        np.stack([weight * look.flow[..., 0], weight * look.flow[..., 1], weight])
    )
    flow: Floats = sums[:2] / (sums[2] * max(look.elapsed_s, TICK_S / 4))
    return flow.transpose(1, 2, 0)
