"""A dot for each observer, with a fading trail."""

import colorsys
import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.checks import Size
from ..video.canvas import Canvas
from ..video.colour import stored_colours

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_DOT_SHARE = 0.0075  # of the diagonal
_OUTLINE = (20, 20, 25)
_FARTHEST_PX = 1e5  # beyond any frame, and still exact enough in float32


def observer_colours(count: int) -> NDArray[np.float64]:
    """Return bright RGB colours on 0-255, neighbours in the list being far apart in hue."""
    hues = (0.13 + np.arange(count) * _GOLDEN_RATIO) % 1
    return np.array([colorsys.hsv_to_rgb(hue, 0.8, 255) for hue in hues])


class Trails:
    """Draws observers on one frame after another, remembering `trail_s` seconds of their paths."""

    def __init__(self, observers: int, size: Size, pixel_aspect: float, trail_s: float) -> None:
        crowding = min(1.0, (30 / observers) ** 0.25)
        self._radius = max(1.5, _DOT_SHARE * crowding * math.hypot(*size))
        self._aspect, self._trail_s = pixel_aspect, trail_s
        self._rgb = np.vstack([observer_colours(observers), _OUTLINE])
        self._recent: deque[tuple[float, NDArray[np.float64]]] = deque()

    def draw(self, canvas: Canvas, positions: NDArray[np.float64]) -> None:
        """Draw the observers at (observers, 2) `positions`; NaN hides one and breaks its trail."""
        self._recent.append((canvas.time_s, positions.clip(-_FARTHEST_PX, _FARTHEST_PX)))
        while self._recent[0][0] < canvas.time_s - self._trail_s:
            self._recent.popleft()
        times_s, path = (np.array(part) for part in zip(*self._recent, strict=True))
        colours = stored_colours(self._rgb, canvas.coding)

        # [layer, observer, (x0, y0, x1, y1, radius, opacity, Y, U, V)]
        strokes = np.empty((len(path) + 1, len(positions), 9), np.float32)
        lines, outlines, dots = strokes[:-2], strokes[-2], strokes[-1]
        strokes[..., 6:] = colours[:-1]
        lines[..., 0:2], lines[..., 2:4] = path[:-1], path[1:]
        lines[..., 4] = max(0.5, self._radius / 6)
        lines[..., 5] = 0.75 * (1 - (canvas.time_s - times_s[1:, None]) / (self._trail_s or 1))
        strokes[-2:, :, 0:2] = strokes[-2:, :, 2:4] = path[-1]
        outlines[:, 4:] = (self._radius + max(1.0, self._radius / 5), 0.8, *colours[-1])
        dots[:, 4:6] = (self._radius, 1.0)
        _core.video.draw_strokes(canvas.planes, strokes.reshape(-1, 9), self._aspect)
