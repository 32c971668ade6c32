"""Scores as tables and files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import mean_of_scored
from .._base.outputs import PathLike, check_outputs, side_files
from .._base.tables import Columns, Tabular, check_table_path
from .._data.clock import FrameClock

PREDICTORS = ("prediction", "centre", "ceiling", "others")

Means = dict[str, dict[str, float]]


@dataclass(frozen=True, eq=False, repr=False)
class VideoScores(Tabular):
    """The scores of one video.

    Attributes
    ----------
    scores
        ``scores[predictor][metric]`` holds a value for each frame, NaN where there is none. The
        predictors are "prediction", "centre", "ceiling" and "others".
    points, is_empty, is_constant
        For each frame: the number of points, whether it has no gaze, and whether it has gaze but a
        constant prediction.
    notes
        Sentences on the ground truth and the prior.
    condition, observers
        The viewing, if it is from a dataset, and how many observers had gaze.
    """

    name: str
    clock: FrameClock
    points: NDArray[np.intp]
    is_empty: NDArray[np.bool_]
    is_constant: NDArray[np.bool_]
    scores: Mapping[str, Mapping[str, NDArray[np.float64]]]
    notes: tuple[str, ...]
    condition: str = ""
    observers: int = 0

    @property
    def means(self) -> Means:
        """``means[predictor][metric]``, over the frames that have that score."""
        return {
            predictor: {metric: float(mean_of_scored(values)) for metric, values in found.items()}
            for predictor, found in self.scores.items()
        }

    def per_frame(self) -> Columns:
        """Return a row for each frame; the baselines' columns start with their names."""
        scores = {
            f"{predictor}_{metric}".removeprefix("prediction_"): values
            for predictor, found in self.scores.items()
            for metric, values in found.items()
        }
        video, frame = np.full(len(self.clock), self.name, object), self.clock.frame_numbers
        return Columns(
            video=video, frame=frame, time_s=self.clock.start_s, points=self.points, **scores
        )

    table = per_frame

    def per_video(self) -> Columns:
        """Return a row of means for each predictor, and the counts of frames behind them."""
        return Columns.of_rows(
            {
                "video": self.name,
                "predictor": predictor,
                **means,
                "frames": len(self.clock),
                "scored_frames": np.isfinite([*self.scores[predictor].values()]).any(axis=0).sum(),
                "empty_frames": self.is_empty.sum(),
                "constant_frames": self.is_constant.sum() if predictor == "prediction" else 0,
                "condition": self.condition,
                "observers": self.observers,
            }
            for predictor, means in self.means.items()
        )


@dataclass(frozen=True, eq=False, repr=False)
class DatasetScores(Tabular):
    """The scores of several videos, and by name the reason for each that failed."""

    videos: tuple[VideoScores, ...]
    failures: Mapping[str, str] = field(default_factory=dict)

    @property
    def means(self) -> Means:
        """``means[predictor][metric]``, in which each video counts equally."""
        rows = self.per_video()
        return {
            name: {m: float(mean_of_scored(rows[m][rows["predictor"] == name])) for m in metrics}
            for name, metrics in self.videos[0].scores.items()
        }

    def per_frame(self) -> Columns:
        """Return the videos' tables, one after another."""
        return _joined([video.per_frame() for video in self.videos])

    table = per_frame

    def per_video(self) -> Columns:
        """Return the videos' tables, one after another."""
        return _joined([video.per_video() for video in self.videos])


def videos_path(path: PathLike) -> Path:
    """Return where `write_scores` puts the table of videos.

    Examples
    --------
    >>> videos_path("scores.csv").name
    'scores.videos.csv'
    """
    check_table_path(path)
    return Path(path).with_suffix(f".videos{Path(path).suffix}")


def write_scores(scores: VideoScores | DatasetScores, path: PathLike) -> None:
    """Write the table of frames to `path`, and that of videos to `videos_path` beside it.

    If a foreign or edited file has that name, the table of videos gets a number.

    Parameters
    ----------
    scores
        From `score_video` or `score_clips`.
    path
        A .csv or .parquet file.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> write_scores(ecogaze.scoring.score_video(np.eye(8), gaze), "scores.csv")
    >>> len(Path("scores.videos.csv").read_text().splitlines())
    5
    """
    check_outputs([path], sides=[videos_path(path)])
    scores.per_frame().write(path)
    with side_files(path) as free_name:
        scores.per_video().write(free_name(videos_path(path)))


def _joined(tables: list[Columns]) -> Columns:
    return Columns({name: np.concatenate([each[name] for each in tables]) for name in tables[0]})
