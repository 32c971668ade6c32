"""The small network that tells of faces, people and things. tools/distil_network.py trains it."""

import functools
from importlib import resources

import numpy as np

from ... import _core
from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import grid_for, grid_of, resizing
from ...video import Frame

FEATURES = 64
_COARSE_DIAGONAL, _COARSE_STRIDE = 20, 16
_BLOCKS = 6
_HEADS = {3: "fine", 5: "coarse"}  # by the block that feeds them


def network_features(frame: Frame, grid: Size) -> Floats:
    """Return [feature, row, column] values on a (columns, rows) grid over the frame."""
    # With one pixel more than whole strides, every layer's cells run from corner to corner.
    width, height = (n * _COARSE_STRIDE + 1 for n in grid_for(frame.size, _COARSE_DIAGONAL))
    values = _core.landscape.pool(_convolve("stem", frame.shrunk_rgb((width, height)), 2))
    features = np.zeros((FEATURES, grid[1], grid[0]), np.float32)
    for block in range(_BLOCKS):
        halves = f"skip{block}" in _layers()
        inner = _convolve(f"in{block}", values, 2 if halves else 1)
        passed = _convolve(f"skip{block}", values, 2, rectified=False) if halves else values
        values = _convolve(f"out{block}", inner, added=passed)
        if block in _HEADS:
            corners = _convolve(_HEADS[block], values, rectified=False)
            sides = corners[1:] + corners[:-1]
            cells = np.ascontiguousarray((sides[:, 1:] + sides[:, :-1]).transpose(2, 0, 1)) / 4
            features += resizing(grid_of(cells), grid)(cells)
    return features


def _convolve(
    name: str, values: Floats, stride: int = 1, rectified: bool = True, added: Floats | None = None
) -> Floats:
    return _core.landscape.convolve(values, *_layers()[name], stride, rectified, added)


@functools.cache
def _layers() -> dict[str, tuple[Floats, Floats]]:
    layers = {}
    with (resources.files(__package__) / "network.npz").open("rb") as file, np.load(file) as stored:
        for name in (name for name in stored.files if "_" not in name):
            weights = np.ascontiguousarray(stored[name] * stored[f"{name}_scale"], np.float32)
            by_row = weights.reshape(len(weights), -1, weights.shape[-1])
            layers[name] = by_row, stored[f"{name}_bias"]
    return layers
