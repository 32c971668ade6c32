"""The scores of a whole dataset."""

import glob
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .._base.outputs import PathLike
from ..dataset import Clip
from ..saliency import SOURCES
from .frames import score_trial
from .mapping import Staged, map_clips, run_whole
from .negatives import sample_points
from .results import DatasetScores, VideoScores
from .settings import SettingKeywords, Settings


def score_clips(
    clips: Sequence[Clip],
    prediction: PathLike,
    *,
    condition: str | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> DatasetScores:
    """Score each clip of `open_dataset`. One that fails is left out, and named in the result.

    Parameters
    ----------
    clips
        From `dataset.open_dataset`.
    prediction
        A name from `saliency.SOURCES`; a folder with an entry for each clip, as `find_prediction`
        says; or one map file for all.
    condition
        By default each clip's first.
    executor
        Runs the clips; by default they run here, in turn.
    settings
        The attributes of `Settings`.

    Returns
    -------
    DatasetScores
        Each video's scores, their `means`, and the `failures`.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> clips = ecogaze.dataset.open_dataset("clips")
    >>> ecogaze.density.write_map(ecogaze.density.centre_prior((64, 48)), "prior.npy")
    >>> score_clips(clips, "prior.npy").means["prediction"]["auc_judd"] > 0.9
    True
    """
    chosen = Settings(**settings)
    if prediction not in SOURCES and not Path(prediction).exists():
        raise ValueError(f"the prediction {prediction} is no file, nor one of {', '.join(SOURCES)}")
    is_folder = prediction not in SOURCES and Path(prediction).is_dir()

    sampled = (
        sample_points(clips, condition, chosen.points) if "auc_shuffled" in chosen.metrics else {}
    )

    def arguments(clip: Clip) -> tuple[Any, ...]:
        others = [points for other, points in sampled.items() if other is not clip and len(points)]
        own = find_prediction(prediction, clip) if is_folder else prediction
        return own, chosen, condition, np.concatenate(others) if others else None

    videos, failures = map_clips(_score, clips, arguments, executor, progress)
    return DatasetScores(tuple(videos), failures)


def score_clip(
    clip: Clip,
    prediction: Any,
    settings: Settings,
    condition: str | None = None,
    other_points: ArrayLike | None = None,
) -> VideoScores:
    """Return `score_video` of one clip."""
    return run_whole(_score, clip, prediction, settings, condition, other_points)


def _score(
    clip: Clip,
    prediction: Any,
    settings: Settings,
    condition: str | None,
    other_points: ArrayLike | None,
) -> Staged[VideoScores]:
    trial = clip.trial(condition)
    return (yield from score_trial(prediction, trial, settings, clip.name, other_points))


def find_prediction(folder: PathLike, clip: Clip) -> Path:
    """Return the one file or folder that has the clip's name, in `folder` or its group's there."""
    stem = Path(clip.name).name
    for place in (Path(folder, clip.name).parent, Path(folder, clip.group), Path(folder)):
        found = [
            path
            for path in sorted(place.glob(f"{glob.escape(stem)}*"))
            if (path.name if path.is_dir() else path.stem) == stem and path.suffix != ".json"
        ]
        if len(found) > 1:
            raise ValueError(f"{clip.name} has two predictions: {found[0]} and {found[1]}")
        if found:
            return found[0]
    raise ValueError(f"{folder} holds no prediction named {stem}")
