"""Thresholds that the papers give in degrees, in the pixels of one Gaze."""

from .._data.gaze import Gaze
from ..geometry import FIXATION_RADIUS_DEG, FIXATION_RADIUS_SHARE, Length, length


def threshold(gaze: Gaze, name: str, px: float | None, default_deg: float) -> Length:
    """Return `px` if given, or else `default_deg`, scaled as the fixation radius is."""
    share = default_deg * FIXATION_RADIUS_SHARE / FIXATION_RADIUS_DEG
    return length(gaze, name, px=px, default_deg=default_deg, default_share=float(f"{share:.3g}"))
