"""Virtual observers: the engine, the models and their stages."""

from .action import ACTIONS
from .calibrated import CalibratedParameters, CalibratedStages
from .paper import PaperParameters, PaperStages
from .parameters import DEFAULT_MODEL, MODELS, default_parameters, load_parameters, save_parameters
from .regions import fit_ellipse, label
from .run import RowLimitError, Run, Viewing, simulate
from .simulator import Simulator

__all__ = [
    "ACTIONS",
    "DEFAULT_MODEL",
    "MODELS",
    "CalibratedParameters",
    "CalibratedStages",
    "PaperParameters",
    "PaperStages",
    "RowLimitError",
    "Run",
    "Simulator",
    "Viewing",
    "default_parameters",
    "fit_ellipse",
    "label",
    "load_parameters",
    "save_parameters",
    "simulate",
]
