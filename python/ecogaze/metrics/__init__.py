"""Saliency metrics under the MIT benchmark's conventions, and measures of scanpaths.

Maps are [row, column] arrays of any real type, and the prediction comes first. One of another size
is resized to the truth's. Points are rows of (x, y), a `Gaze`, fixations, or a binary fixation map;
those that are NaN or off the map are left out. An empty truth, no points or a constant map give
NaN, except that KL and EMD score a constant map.
"""

from ..scanpaths import Grouping, MultiMatch, dtw, frechet, multimatch
from .measures import (
    Scores,
    auc_borji,
    auc_judd,
    auc_shuffled,
    cc,
    emd,
    info_gain,
    kl,
    kl_reversed,
    nss,
    score,
    sim,
)

__all__ = [
    "Grouping",
    "MultiMatch",
    "Scores",
    "auc_borji",
    "auc_judd",
    "auc_shuffled",
    "cc",
    "dtw",
    "emd",
    "frechet",
    "info_gain",
    "kl",
    "kl_reversed",
    "multimatch",
    "nss",
    "score",
    "sim",
]
