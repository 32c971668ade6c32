"""Small things that move on their own: a distant car under a drone, or a speaker's lips."""

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import grid_for, grid_of, resizing
from ...video import Frame
from .motion import Motion, camera_offsets, warp

_DIAGONAL, _LEAST_SIDE = 260, 8
_BLUR_PX, _MARGIN_PX = 0.7, 2.5
# A difference counts less this share of the range of greys around it, which misalignment explains.
_SLACK = 0.12
_AROUND = np.ones((3, 3), np.uint8)
_NOISE = 0.75  # grey levels


class FineMotion:
    """Compares each look's picture with the two before it, steadied against the camera."""

    def __init__(self, size: Size) -> None:
        columns, rows = grid_for(size, _DIAGONAL)
        self._fine = max(columns, _LEAST_SIDE), max(rows, _LEAST_SIDE)
        self._earlier: Floats | None = None  # [look, row, column]

    def step(self, frame: Frame, motion: Motion | None, grid: Size) -> Floats:
        """Return two maps on the grid: any change, and that of things which are there now.

        Without `motion`, the frame has nothing to be compared with.
        """
        import cv2

        grey = np.asarray(
            cv2.GaussianBlur(frame.shrunk_grey(self._fine), (3, 3), _BLUR_PX), np.float32
        )
        if motion is None or self._earlier is None:
            self._earlier = np.stack([grey, grey])
            return np.zeros((2, *grid[::-1]), np.float32)
        offsets, seen = camera_offsets(motion.camera, self._fine, _MARGIN_PX)
        steadied = warp(self._earlier, offsets)
        if motion.exposure != (1, 0):
            steadied = motion.exposure[0] * steadied + motion.exposure[1]
        # Where the earlier pictures have nothing, this one stands in for them.
        np.copyto(steadied, grey, where=~seen)
        self._earlier[0], self._earlier[1] = grey, steadied[0]
        maps = np.abs(np.subtract(steadied, grey, out=steadied), out=steadied)
        # The place that a thing has left differs from only one of the two.
        np.minimum(maps[0], maps[1], out=maps[1])
        maps[1] -= _SLACK * cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _AROUND) + _NOISE
        np.maximum(maps, 0, out=maps)
        return resizing(grid_of(maps), grid)(maps)
