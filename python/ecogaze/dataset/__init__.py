"""Recordings with their stimuli: one at a time, or a folder as clips that are read on demand."""

from .clip import Clip
from .layouts import open_dataset
from .opening import clock_of, open_trial, pool

__all__ = ["Clip", "clock_of", "open_dataset", "open_trial", "pool"]
