"""What density and metrics share: the pixel of a point, resizing, and centre priors."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from . import checks
from .checks import Size

Map = NDArray[np.float32]
# Indices into a frame: row * width + column.
Pixels = NDArray[np.int32]

NO_PIXELS = np.empty(0, np.int32)


def size_of(values: NDArray[Any]) -> Size:
    """Return a map's (width, height)."""
    return values.shape[1], values.shape[0]


def frame_of_points(points: Any, size: Size | None) -> Size | None:
    """Return `size`, or the frame that a `Gaze` or fixations carry; the two must agree."""
    own = getattr(points, "size", None)
    given = None if size is None else checks.frame_size(size)
    return checks.same_size({"the gaze": own if isinstance(own, tuple) else None, "size": given})


def locate_points(points: Any, size: Size) -> tuple[Pixels, NDArray[np.bool_]]:
    """`locate` rows of (x, y), one such pair, a `Gaze`, fixations, or a data frame's x and y."""
    if hasattr(points, "columns") and {"x", "y"} <= set(points.columns):
        points = np.column_stack([points["x"], points["y"]])
    array = np.asarray(getattr(points, "points", points))
    if array.dtype.kind not in "iuf":
        raise TypeError(f"points must hold real numbers, got {array.dtype}")
    if array.shape in ((0,), (2,)):
        array = array.reshape(-1, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"points must be rows of (x, y), got shape {array.shape}")
    return locate(array[:, 0], array[:, 1], size)


def locate(x: NDArray[Any], y: NDArray[Any], size: Size) -> tuple[Pixels, NDArray[np.bool_]]:
    """Return the pixel (floor x, floor y) of each point on the frame, and which points those are.

    Examples
    --------
    >>> pixels, inside = locate(np.array([2.9, -0.5]), np.array([1.0, 1.0]), (10, 5))
    >>> pixels.tolist(), inside.tolist()
    ([12], [True, False])
    """
    pixels, found = _core.maps.locate(
        x.astype(float, copy=False), y.astype(float, copy=False), *size
    )
    inside = pixels >= 0
    return pixels if found == len(pixels) else pixels[inside], inside


def resize(values: NDArray[Any], size: Size) -> Map:
    """Return a [row, column] map at another (width, height), as MATLAB's ``imresize`` gives it.

    That is bicubic, widened when shrinking, with mirrored borders, and it may overshoot.

    Examples
    --------
    >>> resize(np.array([[0, 4]]), (4, 1)).tolist()
    [[-0.375, 0.8125, 3.1875, 4.375]]
    """
    cells = np.ascontiguousarray(values, np.float32)
    if cells.ndim != 2:
        raise ValueError(f"a map must be [row, column], got shape {cells.shape}")
    source, target = checks.frame_size(size_of(cells), "the map"), checks.frame_size(size)
    if source == target:
        return cells
    # Rounding would give a constant map a pattern. A few rows rule most maps out.
    if all((rows == cells[0, 0]).all() for rows in (cells[::16], cells)):
        return np.full(target[::-1], cells[0, 0])
    resized: Map = bicubic(source, target)(cells[None])[0]
    return resized


@lru_cache(maxsize=8)
def bicubic(source: Size, target: Size) -> _core.saliency.SeparableFilter:
    """Return the filter that `resize` applies."""
    down, across = (_bicubic_weights(source[axis], target[axis]) for axis in (1, 0))
    return _core.saliency.SeparableFilter(down, across)


def _bicubic_weights(inputs: int, outputs: int) -> Map:
    """Return [output, input] weights of Keys' kernel with a = -0.5."""
    width = max(inputs / outputs, 1)
    centres = (np.arange(outputs)[:, None] + 0.5) * inputs / outputs - 0.5
    taps = np.floor(centres - 2 * width).astype(int) + np.arange(int(4 * width) + 3)
    d = np.abs(centres - taps) / width
    weights = np.where(d <= 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)
    weights[d >= 2] = 0
    folded = taps % (2 * inputs)
    mirrored = np.minimum(folded, 2 * inputs - 1 - folded)
    matrix = np.zeros((outputs, inputs), np.float32)
    np.add.at(matrix, (np.arange(outputs)[:, None], mirrored), weights / weights.sum(1)[:, None])
    return matrix


def centre_prior(size: Size, sigma_share: float | None = None) -> Map:
    """Return a map that is highest in the middle of a frame of (width, height) and sums to 1.

    By default it is the MIT benchmark's paraboloid, which falls to zero at the corners. With
    `sigma_share` it is a Gaussian whose σ is that share of each side, such as 1/6.

    Examples
    --------
    >>> centre_prior((4, 1)).round(2).astype(float).round(2).tolist()
    [[0.21, 0.29, 0.29, 0.21]]
    """
    u, v = ((np.arange(side) + 0.5) / side - 0.5 for side in checks.frame_size(size))
    if sigma_share is None:
        across, down = 0.5 - 2 * u**2, 0.5 - 2 * v**2
        total = len(v) * across.sum() + len(u) * down.sum()
        return np.asarray((down / total)[:, None] + across / total, np.float32)
    sigma = checks.number("the centre prior's σ", sigma_share, 0.01, 10)
    across, down = (np.exp(((w**2).min() - w**2) / (2 * sigma**2)) for w in (u, v))
    bells = ((bell / bell.sum()).astype(np.float32) for bell in (down, across))
    prior: Map = np.einsum("i,j->ij", *bells)
    return prior


def describe_centre_prior(sigma_share: float | None) -> str:
    """Return a sentence that says which prior `centre_prior` makes."""
    if sigma_share is None:
        return "The centre prior is the MIT benchmark's paraboloid."
    return f"The centre prior is a Gaussian whose σ is {sigma_share:.3g} of each side."
