"""A small thing that moves alone, as a car does under a drone."""

import math

import numpy as np

from ..._base.arrays import Doubles, Floats
from ..._base.grids import blurring, cell_centres, grid_of

_SPOT_CELLS, _REACH_CELLS, _FARTHEST_STEP_CELLS = 1.0, 2.5, 4.0
_LONE_PEAK = 0.11  # the share of all motion in the middle cell of such a thing
_NOISE = 0.1  # squared grey levels, summed over the frame
_STEADYING_S = 0.3
_FACE_CERTAINTY = 1.3  # nats by which the network's map of a scene with faces differs from even


class LoneMover:
    """Finds and follows it through the looks of one shot."""

    def __init__(self) -> None:
        self._alone = self._strength = 0.0
        self._place: Doubles = np.full(2, np.nan)  # (x, y) in cells from the centre
        self._step = self._place

    def step(self, movers: Floats, density: Floats, elapsed_s: float) -> Floats:
        """Return a [1, row, column] spot, up to 1, on what keeps holding most of the motion."""
        grid = grid_of(movers)
        energy = blurring(grid, _SPOT_CELLS)(movers * movers)
        energy /= energy.sum() + _NOISE
        alone = min(float(energy.max()) / _LONE_PEAK, 1)
        self._alone = alone + math.exp(-elapsed_s / _STEADYING_S) * (self._alone - alone)
        # Where the network is sure of itself there are faces, and they outweigh a twitching hand.
        certainty = float((density * np.log(density)).mean())
        self._strength = self._alone / (1 + math.exp(3 * (certainty - _FACE_CERTAINTY)))

        core = np.maximum(energy - energy.max() / 2, 0).ravel()
        place = np.full(2, np.nan)
        if alone > 0.5:
            place = cell_centres(grid).reshape(2, -1) @ core / core.sum() * grid / 2
        self._step, self._place = place - self._place, place
        spot: Floats = self._strength * np.tanh(3 / _LONE_PEAK * energy)
        return spot

    def amend(self, back: Floats) -> Floats:
        """Return the (x, y) cells back to where each cell was, given that the flow misses it."""
        if not np.hypot(*self._step) < _FARTHEST_STEP_CELLS:
            return back
        grid = grid_of(back)
        offsets = cell_centres(grid) * np.reshape(grid, (2, 1, 1)) / 2 - self._place[:, None, None]
        nearness = np.exp(-0.5 * np.square(offsets / _REACH_CELLS).sum(axis=0).clip(max=50))
        share = np.minimum(2 * self._strength * nearness, 1)
        return np.asarray(back - share * (back + self._step[:, None, None]), np.float32)
