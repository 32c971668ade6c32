"""Recordings with their stimuli: one at a time, or a folder as clips that are read on demand."""

from .clip import Clip
from .experiment import Experiment, open_experiment
from .layouts import open_dataset
from .opening import clock_of, open_trial, pool
from .showings import Showing

__all__ = [
    "Clip",
    "Experiment",
    "Showing",
    "clock_of",
    "open_dataset",
    "open_experiment",
    "open_trial",
    "pool",
]
