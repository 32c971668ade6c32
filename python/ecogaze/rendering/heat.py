"""A map as colour over a picture."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..video import Frame, as_map
from ..video.canvas import Canvas
from ..video.colour import Coding, stored_colours

# The colour runs along a Bézier curve through RGB: violet, red, orange, pale yellow.
_CONTROL_COLOURS = np.array([(40, 20, 200), (255, 0, 90), (255, 130, 0), (255, 255, 130)])
_BEZIER_TO_POWERS = np.array([(1, 0, 0, 0), (-3, 3, 0, 0), (3, -6, 3, 0), (-1, 3, -3, 1)])
_OPACITY = 0.75
_OPAQUE_FROM = 0.3  # of the map's range


def draw_heat_map(frame: Frame | ArrayLike, values: ArrayLike) -> NDArray[np.uint8]:
    """Return a frame as RGB with a [row, column] map of any size stretched over it.

    The map's lowest value is clear and its highest pale yellow; a constant map draws nothing.

    Parameters
    ----------
    frame
        A video's `Frame`, or a uint8 array.
    values
        The map.

    Returns
    -------
    ndarray
        uint8 [row, column, 3], of the frame's size.

    Examples
    --------
    >>> picture = draw_heat_map(np.zeros((8, 8, 3), np.uint8), [[0, 1]])
    >>> picture[0, 0].tolist(), picture[0, 7].tolist()
    ([0, 0, 0], [191, 191, 98])
    """
    rgb = (frame if isinstance(frame, Frame) else Frame.from_array(frame)).rgb()
    planes = tuple(np.ascontiguousarray(rgb.transpose(2, 0, 1)))
    _tint(planes, Coding("rgb"), values)
    return np.stack(planes, axis=-1)


def paint_heat(canvas: Canvas, values: ArrayLike) -> None:
    """Draw a map on a canvas, as `draw_heat_map` does on an array."""
    _tint(canvas.planes, canvas.coding, values)


def _tint(planes: tuple[NDArray[np.uint8], ...], coding: Coding, values: ArrayLike) -> None:
    cells = as_map(values)
    low, high = float(cells.min()), float(cells.max())
    if high - low > np.finfo(np.float32).tiny.item():
        scale = 1 / (high - low)
        _core.video.draw_heat(planes, cells, low, scale, _OPACITY, _OPAQUE_FROM, _cubics(coding))


@cache
def _cubics(coding: Coding) -> list[list[float]]:
    return list((_BEZIER_TO_POWERS @ stored_colours(_CONTROL_COLOURS, coding)).T.tolist())
