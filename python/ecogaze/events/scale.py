"""Thresholds that the papers give in degrees, in the pixels of one Gaze."""

import math

from .. import checks
from ..gaze import Gaze

FIXATION_RADIUS_DEG = 0.7
FIXATION_RADIUS_SHARE = 0.03


def to_pixels(name: str, pixels: float | None, degrees: float, gaze: Gaze) -> tuple[float, str]:
    """Return `pixels` if given, or else `degrees` in pixels; and in words, which it was."""
    if pixels is not None:
        return checks.positive(name, pixels), f"{pixels:g} px"
    if gaze.px_per_degree is not None:
        pixels = degrees * gaze.px_per_degree
        return pixels, f"{degrees:g}° = {pixels:.4g} px"
    if gaze.size is None:
        raise ValueError(f"give {name}, or gaze that has px_per_degree or a frame size")
    share = degrees * FIXATION_RADIUS_SHARE / FIXATION_RADIUS_DEG
    pixels = share * math.hypot(*gaze.size)
    return pixels, f"{share:.3g} of the frame's diagonal = {pixels:.4g} px"
