"""Fixations, saccades and smooth pursuit in gaze samples."""

from .classifier import classify
from .fixations import eyemmv, idt, ivt, listed
from .labels import from_labels, kappa
from .results import Events, Fixations, Saccades
from .saccadic import moves, saccades

__all__ = [
    "Events",
    "Fixations",
    "Saccades",
    "classify",
    "eyemmv",
    "from_labels",
    "idt",
    "ivt",
    "kappa",
    "listed",
    "moves",
    "saccades",
]
