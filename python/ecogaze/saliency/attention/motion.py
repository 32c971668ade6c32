"""What moved between two small grey pictures, and how much of that was the camera."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.arrays import Floats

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


@dataclass(frozen=True, eq=False)
class Motion:
    """Arrays are [row, column] over the later picture, and lengths are in its pixels.

    Attributes
    ----------
    flow
        The (x, y) way that each pixel has come, on a last axis.
    own
        The length of the flow less the camera's.
    change
        The difference in grey that the camera's motion does not explain.
    mismatch
        The mean change as a share of the pictures' contrast: near 1 if they are unrelated.
    """

    flow: Floats
    own: Floats
    change: Floats
    mismatch: float


def measure_motion(before: Floats, after: Floats) -> Motion:
    """Return the motion between two pictures on 0-255."""
    import cv2

    room = np.zeros((*after.shape, 2), np.float32)
    back = np.asarray(cv2.calcOpticalFlowFarneback(after, before, room, **_FARNEBACK), np.float32)
    camera = _camera_flow(back)
    steadied = warp(before, camera)
    # What the camera has only just brought into view has not changed.
    seen = warp(np.ones_like(before), camera, outside=0.0) > 0.9
    change = np.abs(after - steadied) * seen
    own = np.abs((back - camera).view(np.complex64)[..., 0]) * seen
    contrast = (before.std() + after.std()) / 2 + _GREY_NOISE
    return Motion(-back, own, change, float(change.sum() / max(seen.sum(), 1) / contrast))


def warp(values: Floats, offsets: Floats, outside: float | None = None) -> Floats:
    """Return the map's values at (x, y) `offsets` from each cell; past the edge, the nearest."""
    import cv2

    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    x, y = np.ascontiguousarray((_places(values.shape) + offsets).transpose(2, 0, 1))
    moved = cv2.remap(values, x, y, cv2.INTER_LINEAR, None, border, (outside or 0,))
    return np.asarray(moved, np.float32)


def _camera_flow(flow: Floats) -> Floats:
    """Fit most of the flow with a quadratic, which is how flat ground moves under any camera."""
    terms = _quadratic_terms(flow.shape[:2])
    step = terms.shape[1] // _CAMERA_SAMPLES | 1
    known, seen = (
        terms[:, ::step].astype(np.float64),
        flow.reshape(-1, 2)[::step].astype(np.float64),
    )
    errors = seen - np.partition(seen, len(seen) // 2, axis=0)[len(seen) // 2]
    for _ in range(_CAMERA_FITS):
        weighted = known / (_FLOW_NOISE + errors[:, 0] ** 2 + errors[:, 1] ** 2)
        normal = weighted @ known.T
        fitted = np.linalg.solve(normal + normal[0, 0] * _STIFFNESS, weighted @ seen)
        errors = seen - known.T @ fitted
    return np.asarray(terms.T @ fitted.astype(np.float32), np.float32).reshape(flow.shape)


@functools.lru_cache(maxsize=16)
def _places(shape: tuple[int, int]) -> Floats:
    y, x = np.indices(shape, np.float32)
    places: Floats = np.stack([x, y], axis=-1)
    return places


@functools.lru_cache(maxsize=16)
def _quadratic_terms(shape: tuple[int, int]) -> Floats:
    x, y = (_places(shape) / shape[::-1] - 0.5).reshape(-1, 2).T
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y]).astype(np.float32)
