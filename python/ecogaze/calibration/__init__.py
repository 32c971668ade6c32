"""Fit the calibrated model to videos and recordings, and cross-validate it."""

from .validation import Calibration, calibrate

__all__ = ["Calibration", "calibrate"]
