"""The cues that turn a network's map of a picture into one of a moment in a video."""

import math

import numpy as np

from ..._base.arrays import Doubles, Floats
from ..._base.checks import Size
from ..._base.grids import blurring, cell_centres, grid_of
from ...video import Frame
from .fine_motion import FineMotion
from .lone_mover import LoneMover
from .motion import Motion

_MOTIONS = ("flow", "flicker", "movers")
_MOTION_FORMS = ("now", "lately", "share", "share_nearby", "share_widely")
VIDEO_CUES = (
    "gaze", "gaze_near", "gaze_around", "gaze_peaks", "gaze_lately", "gaze_at_onset", "gaze_early",
    "ahead_of_pan", "lone_mover", "lone_mover_in_pan",
    *(f"{motion}_{form}" for form in _MOTION_FORMS for motion in _MOTIONS),
)  # fmt: skip

_LATELY_S, _STEADYING_S = 0.35, 0.3
_LOWEST_LEVEL, _PEAK_LEVEL = -6.0, 2.0
_MOTION_CELLS, _NEAR_CELLS, _AROUND_CELLS, _WIDE_CELLS = 0.7, 1.0, 2.5, 5.0
_SLOW_PAN, _BRISK_PAN = 0.02, 1 / 6  # of a side each second
_LEAST_PULL = 0.3  # of the mean density, in sharing a thing's motion out over its neighbourhood
_PRESENT_CELLS = 1.5
# For each of _MOTIONS: the mean that noise reaches, and a value that is plain to see.
_NOISE, _PLAIN = np.array([[0.02, 0.2, 0.002], [0.2, 2.0, 0.5]], np.float32)[..., None, None]


class VideoCues:
    """Measures the looks of one shot, in order. docs/attention.md describes each cue."""

    def __init__(self, size: Size) -> None:
        self._fine = FineMotion(size)
        self._lately: Floats | None = None
        self._pan: Doubles = np.zeros(2)
        self.lone_mover = LoneMover()

    def step(
        self,
        frame: Frame,
        level: Floats,
        motion: Motion | None,
        own: Floats,
        elapsed_s: float,
        fading: tuple[float, float],
    ) -> Floats:
        """Return [cue, row, column] in the order of VIDEO_CUES.

        `level` is the logarithm of the networks' density of gaze, and `own` the flow less the
        camera's. `fading` is how much is left of the shot's onset, and of its early part.
        """
        grid, density = grid_of(level), np.exp(np.maximum(level - level.max(), -40))[None]
        density = np.maximum(density / density.mean(), math.exp(_LOWEST_LEVEL))
        fine = self._fine.step(frame, motion, grid)
        moving = blurring(grid, _MOTION_CELLS)(np.stack([own, *fine]))
        strength = np.log1p(moving / _PLAIN)
        share = np.log1p(moving / (moving.mean(axis=(1, 2), keepdims=True) + _NOISE))

        # Eyes lag the picture, so these means stay where things were, unless the place is bare.
        present = blurring(grid, _PRESENT_CELLS)(np.maximum(density / 2, strength[2:] / 2)).clip(
            max=1
        )
        now = np.concatenate([density, strength, share])
        earlier = now if self._lately is None else self._lately
        kept = math.exp(-elapsed_s / _LATELY_S) * np.where(earlier > now, present, 1)
        self._lately = now + kept * (earlier - now)
        density_lately, strength_lately, share_lately = np.split(self._lately, [1, 4])
        pan = 0 if motion is None else motion.camera[:, 0] / elapsed_s
        self._pan = pan + math.exp(-elapsed_s / _STEADYING_S) * (self._pan - pan)

        near = np.log(blurring(grid, _NEAR_CELLS)(density))
        # A face gains from the motion of its own body, not from that of the ground beside it.
        pull = density + _LEAST_PULL
        around = blurring(grid, _AROUND_CELLS)(np.concatenate([density, pull * share_lately]))
        lone = self.lone_mover.step(fine[1:], density, elapsed_s)
        onset, early = fading
        cues: Floats = np.concatenate([
            np.log(density), near, np.log(around[:1]), np.maximum(near - _PEAK_LEVEL, 0),
            np.log(density_lately), onset**2 * near, early * near,
            np.tensordot(np.tanh(self._pan / _BRISK_PAN), cell_centres(grid), 1)[None],
            lone, lone * math.tanh(math.hypot(*self._pan) / _SLOW_PAN),
            strength, strength_lately, share_lately, around[1:] / (around[:1] + _LEAST_PULL),
            blurring(grid, _WIDE_CELLS)(share_lately),
        ], dtype=np.float32)  # fmt: skip
        return cues
