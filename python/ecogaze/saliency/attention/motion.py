"""What moved between two small grey pictures, and how much of that was the camera."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import cell_centres, grid_of

_FARNEBACK: dict[str, Any] = {
    "pyr_scale": 0.5, "levels": 2, "winsize": 7, "iterations": 2, "poly_n": 5, "poly_sigma": 1.1,
    "flags": 0,
}  # fmt: skip
_CAMERA_FITS = 3
_CAMERA_SAMPLES = 400
# A large, near object must not pass for the ground, so the camera's higher terms have a price.
_STIFFNESS = np.diag([0, 1e-4, 1e-4, 3e-3, 3e-3, 3e-3])
_FLOW_NOISE = 0.05  # squared pixels; flow further from the camera's counts less and less
_GREY_NOISE = 4.0
_POOR_MISMATCH = 0.1
_FLOW_REACH_PX, _FASTEST_PAN = 1.5, 0.25  # the second is a share of the longer side
_BETTER = 0.8  # a pan or a step in exposure must leave no more of the difference than this
_LEAST_EXPOSURE_STEP, _MOST_EXPOSURE_GAIN = 1.0, 4.0  # in grey levels, and as a factor


@dataclass(frozen=True, eq=False)
class Motion:
    """Arrays are [row, column] over the later picture, and lengths are in its pixels.

    Attributes
    ----------
    back
        The offsets to where each pixel was, with (x, y) on a first axis.
    camera
        The [(x, y), term] coefficients of the camera's part of `back`, in shares of the sides.
    exposure
        The gain and the offset that bring the earlier picture's greys to the later one's.
    own
        The length of the flow less the camera's.
    change
        The difference in grey that the camera's motion and exposure do not explain.
    lost
        That which not even the flow explains.
    mismatch
        The mean change as a share of the pictures' contrast: near 1 if they are unrelated.
    """

    back: Floats
    camera: Floats
    exposure: tuple[float, float]
    own: Floats
    change: Floats
    lost: Floats
    mismatch: float


def measure_motion(before: Floats, after: Floats) -> Motion:
    """Return the motion between two pictures on 0-255."""
    import cv2

    motion = _measure(before, after, (0, 0))
    if motion.mismatch < _POOR_MISMATCH:
        return motion
    # The flow reaches only a few pixels, so a fast pan is found first and taken out.
    shift = np.round(cv2.phaseCorrelate(*(_tapered(picture) for picture in (after, before)))[0])
    if not _FLOW_REACH_PX < np.hypot(*shift) < _FASTEST_PAN * max(after.shape):
        return motion
    panned = _measure(before, after, (shift[0], shift[1]))
    return panned if panned.mismatch < _BETTER * motion.mismatch else motion


def warp(maps: Floats, offsets: Floats) -> Floats:
    """Return [map, row, column] values at [(x, y), row, column] offsets from each cell."""
    return _core.saliency.warp(maps, offsets)


def camera_offsets(
    camera: Floats, grid: Size, margin: float = 0.4
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return where each cell of a grid was before the camera moved, and whether that was in view.

    Within `margin` cells of the edge, it was not.
    """
    terms, sides = _quadratic_terms(grid), np.array(grid, np.float32)[:, None]
    # Each cell's former place, in shares of the sides from the centre.
    x, y = np.abs((camera + np.eye(2, len(terms), 1, np.float32)) @ terms) < 0.5 - margin / sides
    return (camera * sides @ terms).reshape(2, *grid[::-1]), (x & y).reshape(grid[::-1])


def _measure(before: Floats, after: Floats, shift: tuple[float, float]) -> Motion:
    import cv2

    pan = np.empty((2, *after.shape), np.float32)
    pan[0], pan[1] = shift
    panned = warp(before[None], pan)[0] if any(shift) else before
    gain, offset = exposure = _exposure(panned, after)
    room = np.zeros((*after.shape, 2), np.float32)
    flow = cv2.calcOpticalFlowFarneback(after, gain * panned + offset, room, **_FARNEBACK)
    back = np.add(pan, flow.transpose(2, 0, 1), order="C")
    camera = _fit_camera(back)
    offsets, seen = camera_offsets(camera, grid_of(after))
    steadied = gain * warp(before[None], offsets)[0] + offset
    # What the camera has only just brought into view has not changed.
    change = np.abs(after - steadied) * seen
    lost = np.abs(after - gain * warp(before[None], back)[0] - offset) * seen
    own = np.sqrt(np.square(back - offsets).sum(axis=0)) * seen
    contrast = (gain * before.std() + after.std()) / 2 + _GREY_NOISE
    mismatch = float(change.sum() / seen.sum() / contrast) if seen.any() else 1.0
    return Motion(back, camera, exposure, own, change, lost, mismatch)


def _exposure(before: Floats, after: Floats) -> tuple[float, float]:
    """Return the gain and offset between two pictures, if these explain much of the difference."""
    earlier, later = before[::2, ::2], after[::2, ::2]
    difference = np.abs(later - earlier).mean()
    if difference < _LEAST_EXPOSURE_STEP:
        return 1.0, 0.0
    ratio = float((later.std() + 1) / (earlier.std() + 1))
    gain = min(max(ratio, 1 / _MOST_EXPOSURE_GAIN), _MOST_EXPOSURE_GAIN)
    offset = float(later.mean() - gain * earlier.mean())
    left = np.abs(later - gain * earlier - offset).mean()
    return (gain, offset) if left < _BETTER * difference else (1.0, 0.0)


def _tapered(picture: Floats) -> Floats:
    """The picture's edges would otherwise match best unshifted."""
    window = np.outer(*map(np.hanning, picture.shape))
    return np.asarray((picture - picture.mean()) * window, np.float32)


def _fit_camera(back: Floats) -> Floats:
    """Fit most of the flow with a quadratic, which is how flat ground moves under any camera."""
    terms = _quadratic_terms(grid_of(back))
    step = terms.shape[1] // _CAMERA_SAMPLES | 1
    known, seen = (rows[:, ::step].astype(np.float64) for rows in (terms, back.reshape(2, -1)))
    errors = seen - np.partition(seen, seen.shape[1] // 2)[:, [seen.shape[1] // 2]]
    for _ in range(_CAMERA_FITS):
        weighted = known / (_FLOW_NOISE + errors[0] ** 2 + errors[1] ** 2)
        normal = weighted @ known.T
        fitted = np.linalg.solve(normal + normal[0, 0] * _STIFFNESS, weighted @ seen.T).T
        errors = seen - fitted @ known
    return np.asarray(fitted / np.array(grid_of(back))[:, None], np.float32)


@functools.lru_cache(maxsize=16)
def _quadratic_terms(grid: Size) -> Floats:
    x, y = cell_centres(grid).reshape(2, -1) / 2
    return np.array([np.ones_like(x), x, y, x * x, x * y, y * y], np.float32)
