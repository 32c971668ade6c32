"""Two sets of gaze on one video, compared beside people against people and the centre cloud."""

from .report import TABLES, comparison_report
from .results import Comparison, compare

__all__ = ["TABLES", "Comparison", "compare", "comparison_report"]
