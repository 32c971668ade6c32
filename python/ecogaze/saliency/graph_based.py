"""Graph-based visual saliency (Harel, Koch & Perona 2007).

Both of its Markov chains are reversible, so their equilibria have closed forms: no transition
matrix is built or iterated.
"""

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.checks import Size
from .._base.grids import blurring, grid_for, grid_of, resizing
from ..video import Frame
from .features import CENTRE_LEVELS, CHANNEL_OF_FEATURE, FeaturePyramids

_DIAGONAL = 40  # 32x24 cells for a 4:3 frame
# Shares of the grid's mean side.
_ACTIVATION_SIGMA = 0.15
_NORMALISATION_SIGMA = 0.06
_BLUR_SIGMA = 0.02
# Each channel has the same say, however many features it has.
_FEATURE_WEIGHTS = (1 / np.bincount(CHANNEL_OF_FEATURE))[CHANNEL_OF_FEATURE].astype(np.float32)


class GraphBased:
    """The mass that random walks over each feature map leave on cells unlike their neighbours."""

    def __init__(self, size: Size, fps: float) -> None:
        self._pyramids = FeaturePyramids(size, fps, levels=len(CENTRE_LEVELS))
        self._grid = grid_for(size, _DIAGONAL)

    def step(self, frame: Frame) -> Floats:
        """Return the next frame's map."""
        pyramid, grid, side = self._pyramids.step(frame), self._grid, sum(self._grid) / 2
        maps = np.concatenate([resizing(grid_of(level), grid)(level) for level in pyramid])
        # A map counts in full once its range is one grey level, so noise is not made a feature.
        contrast = (np.ptp(maps, axis=(1, 2)) - _core.saliency.least_contrast).clip(0, 1)
        weights = np.tile(_FEATURE_WEIGHTS, len(pyramid)) * contrast

        # With symmetric edges, a cell's share of the equilibrium is its degree.
        degrees = _core.saliency.dissimilarity_degrees(maps, _ACTIVATION_SIGMA * side)
        # With edges of activation(to) * nearness, it is activation(cell) * the sum of its edges.
        mass = degrees * blurring(grid, _NORMALISATION_SIGMA * side, mean=False)(degrees)
        total = np.einsum("m,myx->yx", weights / mass.sum(axis=(1, 2)).clip(min=1e-20), mass)
        saliency: Floats = blurring(grid, _BLUR_SIGMA * side)(total[None])[0]
        return saliency
