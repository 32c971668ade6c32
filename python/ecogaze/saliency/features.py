"""Pyramids of the early visual features that Itti-Koch, graph-based and surprise saliency share."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.checks import Size
from .._base.grids import grid_for, grid_of, resizing
from ..video import Frame

# The channel of each of the core's twelve feature planes.
CHANNELS = ("intensity", "colour", "orientation", "flicker", "motion")
CHANNEL_OF_FEATURE = np.repeat(np.arange(len(CHANNELS)), [1, 2, 4, 1, 4])

# Levels 0 to 6 are the papers' scales 2 to 8 of a 640x480 frame, whatever the real frame's size.
CENTRE_LEVELS = (0, 1, 2)
SURROUND_STEPS = (3, 4)
LEVELS = CENTRE_LEVELS[-1] + SURROUND_STEPS[-1] + 1
MAP_LEVEL = 2
_MAP_DIAGONAL = 50

# Flicker and motion span this time at any frame rate, as nearly as whole frames allow.
_CHANGE_S = 1 / 15
_MOST_FRAMES_KEPT = 32


class FeaturePyramids:
    """Turns each frame of a video into a [feature, row, column] stack for each level."""

    def __init__(self, size: Size, fps: float, levels: int = LEVELS) -> None:
        columns, rows = grid_for(size, _MAP_DIAGONAL)
        scales = [2.0 ** (MAP_LEVEL - level) for level in range(levels)]
        self._grids = [(max(1, round(columns * s)), max(1, round(rows * s))) for s in scales]
        lag = min(max(1, round(fps * _CHANGE_S)), _MOST_FRAMES_KEPT)
        self._past: deque[list[Floats]] = deque(maxlen=lag)

    def step(self, frame: Frame) -> list[Floats]:
        """Return the next frame's pyramid, finest level first. The first frame has no change."""
        channels = _core.saliency.opponent_channels(frame.shrunk_rgb(self._grids[0]))
        pyramid = []
        for level, grid in enumerate(self._grids):
            if level:
                channels = resizing(grid_of(channels), grid)(channels)
            earlier = self._past[0][level] if self._past else None
            pyramid.append(_core.saliency.early_features(channels, earlier))
        self._past.append(pyramid)
        return pyramid


def feature_maps(pyramid: list[Floats], normalised: bool) -> Iterator[Floats]:
    """Yield the features' contrast for each of the six centre and surround pairs, at MAP_LEVEL."""
    for level in CENTRE_LEVELS:
        centre = pyramid[level]
        shrink = resizing(grid_of(centre), grid_of(pyramid[MAP_LEVEL]))
        for surround in (pyramid[level + step] for step in SURROUND_STEPS):
            enlarge = resizing(grid_of(surround), grid_of(centre))
            yield _core.saliency.centre_surround(centre, surround, enlarge, shrink, normalised)
