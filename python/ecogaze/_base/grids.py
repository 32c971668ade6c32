"""Small grids, and filters that resample or blur stacks of maps on them."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .arrays import Floats
from .checks import Size


def grid_for(size: Size, diagonal: float) -> Size:
    """Return a grid of the frame's shape whose diagonal is about `diagonal` cells."""
    scale = diagonal / math.hypot(*size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def grid_of(maps: Floats) -> Size:
    """Return the (columns, rows) of a map or a stack of maps."""
    return maps.shape[-1], maps.shape[-2]


@lru_cache(maxsize=16)
def cell_centres(grid: Size) -> Floats:
    """Return each cell's [(x, y), row, column] place, from -1 to 1 between the frame's edges."""
    return np.array(np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in grid)), np.float32)


@lru_cache(maxsize=128)
def resizing(source: Size, target: Size) -> _core.saliency.SeparableFilter:
    """Return a bilinear filter between two grids; to shrink, it widens so as not to alias."""

    def weights(inputs: int, outputs: int) -> Floats:
        step = inputs / outputs
        offsets = (np.arange(outputs)[:, None] + 0.5) * step - (np.arange(inputs) + 0.5)
        return _rows_to_one((1 - np.abs(offsets) / max(step, 1)).clip(min=0))

    return _core.saliency.SeparableFilter(
        weights(source[1], target[1]), weights(source[0], target[0])
    )


@lru_cache(maxsize=32)
def blurring(grid: Size, sigma: float, mean: bool = True) -> _core.saliency.SeparableFilter:
    """Return a Gaussian filter with σ in cells: a weighted mean of the cells, or else their sum."""

    def weights(cells: int) -> Floats:
        offsets = np.abs(np.arange(cells)[:, None] - np.arange(cells)) / sigma
        bell = np.exp(-0.5 * offsets.clip(max=5) ** 2) * (offsets < 5)
        return _rows_to_one(bell) if mean else bell.astype(np.float32)

    return _core.saliency.SeparableFilter(weights(grid[1]), weights(grid[0]))


def _rows_to_one(weights: NDArray[np.float64]) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
