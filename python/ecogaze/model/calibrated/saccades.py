"""Where saccades land: α-stable shifts, weighted so that the crowd settles on the landscape."""

import functools

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Doubles, Floats
from ..._base.checks import Size
from .parameters import SaccadeParameters

Cells = NDArray[np.intp]

# Observers make room for one another within groups of this many, so that cost stays linear.
GROUP = 32
_BALANCING_STEPS = 6
_CROWD_REACH_CELLS = 3.0
_CROWD_SLACK = 0.25  # observers; fewer than this, present or missing, hardly count
_SPECTRUM_CELLS = 1024


class ShiftLaws:
    """The short and the long saccade's α-stable laws on a grid with `cell_deg` (x, y) cells.

    Attributes
    ----------
    across, down
        [action, from, to] weights for the columns and for the rows.
    """

    def __init__(self, given: SaccadeParameters, grid: Size, cell_deg: tuple[float, float]) -> None:
        scales_deg = np.array([given.short_deg, given.long_deg])
        self.across = _stable_weights(given.alpha, scales_deg / cell_deg[0], grid[0])
        self.down = _stable_weights(given.alpha, scales_deg * given.upright / cell_deg[1], grid[1])

    def reach(self, maps: Floats) -> Floats:
        """Return what a shift from each cell finds of [action, row, ..., column] maps."""
        # With many maps on a middle axis, each product is still one of two matrices.
        down = self.down @ maps.reshape(*maps.shape[:2], -1)
        return (down.reshape(len(maps), -1, maps.shape[-1]) @ self.across).reshape(maps.shape)

    def attraction(self, landscape: Floats) -> Floats:
        """Return the [action, row, ..., column] weights v by which shifts choose their targets.

        Shifts weighted by the landscape itself would pile up on its peaks. A walk that weights
        them by v spends its time in proportion to v · reach(v), so that is made equal to the
        landscape, by Sinkhorn's iteration.
        """
        weights: Floats = np.sqrt(landscape)[None].repeat(len(self.down), axis=0)
        for _ in range(_BALANCING_STEPS):
            weights = np.sqrt(weights * landscape / self.reach(weights))
        return weights

    def from_cells(self, kind: Cells, column: Cells, row: Cells) -> Floats:
        """Return [shift, row, column] weights of the targets of shifts from these cells."""
        weights: Floats = self.down[kind, row][:, :, None] * self.across[kind, column][:, None]
        return weights


def _stable_weights(alpha: float, scales: Doubles, cells: int) -> Floats:
    frequencies = 2 * np.pi * np.fft.rfftfreq(_SPECTRUM_CELLS)
    density = np.fft.irfft(np.exp(-((scales[:, None] * frequencies) ** alpha)))
    # A law narrower than a cell rings below 0, and no cell may be quite out of reach.
    density = np.maximum(density / density[:, :1], 1e-5)
    return np.ascontiguousarray(density[:, _distances(cells)], np.float32)


def room(landscape: Floats, column: Cells, row: Cells, movers: Cells) -> Floats:
    """Return for each mover the [row, column] ratio of observers expected to observers present.

    `column` and `row` are everyone's cells. Only those before the mover in its group count, so
    that nobody's path depends on how many observers follow.
    """
    down, across = (_nearness(cells) for cells in landscape.shape)
    rank = movers[:, None] % GROUP
    earlier = np.arange(GROUP) < rank
    others = (movers[:, None] - rank + np.arange(GROUP)) * earlier
    present: Floats = (down[row[others]] * earlier[..., None]).mT @ across[column[others]]
    present += _CROWD_SLACK
    expected = rank[..., None].astype(np.float32) * (down @ landscape @ across)
    expected += _CROWD_SLACK
    return np.divide(expected, present, out=present)


def draw_cells(weights: Floats, uniform: Doubles) -> tuple[Cells, Cells]:
    """Return a column and a row from each [row, column] map, given two uniform values for each."""
    row = _draw_index(weights.sum(axis=2), uniform[:, 1])
    return _draw_index(weights[np.arange(len(row)), row], uniform[:, 0]), row


def _draw_index(weights: Floats, uniform: Doubles) -> Cells:
    running = weights.cumsum(axis=1)
    index: Cells = (running >= uniform[:, None] * running[:, -1:]).argmax(axis=1)
    return index


@functools.lru_cache(maxsize=32)
def _nearness(cells: int) -> Floats:
    return np.asarray(np.exp(-_distances(cells) / _CROWD_REACH_CELLS), np.float32)


def _distances(cells: int) -> Cells:
    distances: Cells = np.abs(np.arange(cells)[:, None] - np.arange(cells))
    return distances
