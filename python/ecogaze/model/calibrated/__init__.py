"""The calibrated model: observers who look where people look, and move as people move."""

from .forager import CalibratedForager, CalibratedStages
from .parameters import CalibratedParameters, default_parameters

__all__ = ["CalibratedForager", "CalibratedParameters", "CalibratedStages", "default_parameters"]
