"""The statistics of gaze shifts, and the model's motor parameters that follow from them."""

from .components import Component, ShiftFit, fit_shifts, split_components
from .distributions import KsTest, ccdf, ks_test
from .motor import MotorFit, fit_motor
from .report import TABLES, shift_report
from .shifts import Shifts, measure_shifts

__all__ = [
    "TABLES",
    "Component",
    "KsTest",
    "MotorFit",
    "ShiftFit",
    "Shifts",
    "ccdf",
    "fit_motor",
    "fit_shifts",
    "ks_test",
    "measure_shifts",
    "shift_report",
    "split_components",
]
