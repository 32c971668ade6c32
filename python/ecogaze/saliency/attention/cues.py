"""What the landscape is made of, measured ten times a second whatever the frame rate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import blurring, grid_for, off_centre, resizing
from ...video import Frame
from .motion import measure_motion

TICK_S = 0.1
ROUNDING_S = 1e-3
CENTRE_CUES = ("off_centre_x", "off_centre_y", "off_centre_at_onset")
MOTION_CUES = ("change", "own_motion")
CUES = CENTRE_CUES + MOTION_CUES

_GRID_DIAGONAL, _FLOW_DIAGONAL, _LEAST_FLOW_SIDE = 50, 110, 8
_TICKS_PER_APPEARANCE = 5
_ONSET_S, _LASTING_S = 0.6, 0.6
_CUT_MISMATCH = 0.55
_BLUR_CELLS = 1.0
# Mean levels of MOTION_CUES that noise alone reaches; a cue must stand out from these too.
_NOISE = np.array([0.3, 0.02], np.float32)[:, None, None]

Appearance = Callable[[Frame, Size], Floats]


def landscape_grid(size: Size) -> Size:
    """Return the landscape's (columns, rows) for frames of this size."""
    return grid_for(size, _GRID_DIAGONAL)


@dataclass(frozen=True, eq=False)
class Look:
    """The measures of one frame, on the landscape's grid.

    Attributes
    ----------
    cues
        [cue, row, column] in the order of CUES.
    features
        A network's [feature, row, column] values; None while the last ones still serve.
    flow
        The [row, column, (x, y)] cells that things have moved in the `elapsed_s` since the last.
    cut
        Whether a new shot starts here.
    """

    time_s: float
    elapsed_s: float
    cues: Floats
    features: Floats | None
    flow: Floats
    cut: bool


class CueMeter:
    """Measures the first frame of each tick. `appearance` gives a frame's features on a grid."""

    def __init__(self, size: Size, appearance: Appearance | None) -> None:
        self.grid = landscape_grid(size)
        self._appearance = appearance
        columns, rows = grid_for(size, _FLOW_DIAGONAL)
        self._flow_grid = max(columns, _LEAST_FLOW_SIDE), max(rows, _LEAST_FLOW_SIDE)
        self._grey: Floats | None = None
        self._lasting = np.zeros(self.grid[::-1], np.float32)
        self._start_s = self._last_s = self._mismatch = 0.0
        self._tick = self._shot_tick = self._appearance_tick = 0
        self._changed = False

    def step(self, frame: Frame) -> Look | None:
        """Return the frame's measures, or None if this tick has had its look."""
        first = self._grey is None
        if first:
            self._start_s = self._last_s = frame.time_s
        tick = math.floor((frame.time_s - self._start_s + ROUNDING_S) / TICK_S)
        if tick == self._tick and not first:
            return None
        elapsed_s = frame.time_s - self._last_s
        self._tick, self._last_s = tick, frame.time_s

        (change, own), flow, cut = self._motion(frame)
        if cut:
            self._shot_tick = tick
        kept = 0.0 if cut else math.exp(-elapsed_s / _LASTING_S)
        self._lasting = kept * self._lasting + (1 - kept) * change
        moving = blurring(self.grid, _BLUR_CELLS)(np.stack([self._lasting, own]))
        moving = np.log1p(moving / (moving.mean(axis=(1, 2), keepdims=True) + _NOISE))

        across, down = off_centre(self.grid)
        onset = math.exp(-min((tick - self._shot_tick) * TICK_S / _ONSET_S, 20))
        cues = np.stack([across, down, onset * (across + down), *moving])

        features = None
        stale = self._changed and tick >= self._appearance_tick + _TICKS_PER_APPEARANCE
        if self._appearance is not None and (first or cut or stale):
            features = self._appearance(frame, self.grid)
            self._appearance_tick, self._changed = tick, False
        return Look(frame.time_s, elapsed_s, cues, features, flow, cut)

    def _motion(self, frame: Frame) -> tuple[Floats, Floats, bool]:
        """Return the maps of change and own motion, the flow, and whether there was a cut."""
        before, self._grey = self._grey, frame.shrunk_grey(self._flow_grid)
        maps, cut, earlier = np.zeros((4, *self._lasting.shape), np.float32), False, self._mismatch
        self._mismatch = 0.0
        if before is not None and not np.array_equal(before, self._grey):
            motion = measure_motion(before, self._grey)
            self._changed, self._mismatch = True, motion.mismatch
            # A whip pan or a flicker mismatches too, but goes on doing so.
            cut = motion.mismatch > max(_CUT_MISMATCH, 2 * earlier)
            if not cut:
                fine = np.stack([motion.change, motion.own, *motion.flow.transpose(2, 0, 1)])
                maps = resizing(self._flow_grid, self.grid)(np.ascontiguousarray(fine))
        cells_per_pixel = np.divide(self.grid, self._flow_grid, dtype=np.float32)
        return maps[:2], np.stack([maps[2], maps[3]], axis=-1) * cells_per_pixel, cut
