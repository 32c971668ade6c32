"""A prediction scored frame by frame, beside a centre prior and the observers' own agreement."""

from .clips import find_prediction, score_clip, score_clips
from .frames import score_video
from .ground_truth import write_ground_truth
from .results import DatasetScores, VideoScores, videos_path, write_scores
from .settings import METRICS, Settings

__all__ = [
    "METRICS",
    "DatasetScores",
    "Settings",
    "VideoScores",
    "find_prediction",
    "score_clip",
    "score_clips",
    "score_video",
    "videos_path",
    "write_ground_truth",
    "write_scores",
]
