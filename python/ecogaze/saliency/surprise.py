"""Bayesian surprise (Itti & Baldi 2009) over the feature maps of Itti and Koch."""

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.checks import Size
from .._base.grids import blurring, grid_of
from ..video import Frame
from .features import FeaturePyramids, feature_maps

_TIME_SCALES = 5
_FORGETTING = 0.7  # the share of a belief that outlasts a frame at the rate below
_REFERENCE_FPS = 30
_NEIGHBOURHOOD_SIGMA = 20.0  # cells
_RESTING_RATE = 1  # a Gamma belief needs a rate above 0


class Surprise:
    """How far each frame moves the beliefs of detectors that watch each cell of each feature map.

    A detector takes its map's value as a Poisson rate, and holds a Gamma belief about it on each of
    five time scales. It is surprised by change in time and, less so, by its neighbourhood.
    """

    def __init__(self, size: Size, fps: float) -> None:
        self._pyramids = FeaturePyramids(size, fps)
        self._kept = _FORGETTING ** (_REFERENCE_FPS / fps)
        self._beliefs: Floats | None = None

    def step(self, frame: Frame) -> Floats:
        """Return the next frame's map. In the first frame and in a frozen scene it is spatial."""
        rates = np.concatenate(list(feature_maps(self._pyramids.step(frame), normalised=False)))
        rates += _RESTING_RATE
        if self._beliefs is None:
            self._beliefs = np.tile(rates.ravel(), (_TIME_SCALES, 1))
        nearby = blurring(grid_of(rates), _NEIGHBOURHOOD_SIGMA)(rates)
        surprises = _core.saliency.surprise(rates, nearby, _FORGETTING, self._kept, self._beliefs)
        saliency: Floats = surprises.mean(axis=0)
        return saliency
