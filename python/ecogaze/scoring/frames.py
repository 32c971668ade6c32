"""The scores of one video."""

import math
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import read_only
from .._base.maps import NO_PIXELS, describe_centre_prior
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..metrics.prepared import MAP_SCORES, POINT_SCORES
from ..video import open_video
from ..video.stimuli import as_trial
from .ceiling import NOTE, find_ceiling
from .mapping import FRAMES_AT_ONCE, Staged, map_frames, run_whole
from .negatives import shuffled_pixels
from .predictions import Predicted, describe_networks, is_one_map, open_prediction, within_span
from .results import PREDICTORS, VideoScores
from .settings import SettingKeywords, Settings, density_of

_COLUMNS = (*MAP_SCORES, *POINT_SCORES[:-1], "info_gain", "emd")
# Each frame that waits for a thread holds its prediction.
_PIXELS_AT_ONCE = 4_000_000
_MANY_FRAMES = 200
_GAIN = _COLUMNS.index("info_gain")
_OF_PEOPLE = slice(3, 1, -1)  # the rows of the others and of the ceiling
_AT_POINTS = slice(len(MAP_SCORES), _GAIN + 1)
_OF_MAPS = [_COLUMNS.index(name) for name in (*MAP_SCORES, "emd")]


def score_video(
    prediction: Any,
    gaze: Gaze | Trial,
    video: Any = None,
    *,
    clock: FrameClock | None = None,
    name: str = "video",
    other_points: ArrayLike | None = None,
    threads: int | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> VideoScores:
    """Score a prediction against gaze on each frame, beside a centre prior and the human ceiling.

    Parameters
    ----------
    prediction
        Maps of any size in any form that `video.open_maps` takes, one for each frame or one for
        all; a name from `saliency.SOURCES`; or gaze, as a file, a `Gaze` or a simulation's `Run`.
    gaze
        The people's, as a `Gaze` or a `Trial`.
    video, clock
        The video or picture that was watched, or just its frames' times. Without either, the gaze
        needs a `size`, and an `fps` unless the prediction is one map.
    name
        For the tables.
    other_points
        For shuffled AUC, rows of (x, y) from other stimuli, as shares of the frame's sides.
    settings
        The attributes of `Settings`.

    Returns
    -------
    VideoScores
        Each metric in each frame, and their `means`.

    Examples
    --------
    >>> gaze = Gaze([0, 0], x=[10, 12], y=[9, 9], observer=[1, 2], size=(64, 48), fps=30)
    >>> left = np.tile(np.arange(64, 0, -1), (48, 1))
    >>> means = score_video(left, gaze, sigma_px=4).means
    >>> [round(means[each]["auc_judd"], 2) for each in ("prediction", "centre", "ceiling")]
    [0.86, 0.55, 1.0]
    """
    chosen, trial = Settings(**settings), as_trial(gaze, video, clock)
    return run_whole(score_trial, prediction, trial, chosen, name, other_points, threads, progress)


def score_trial(
    prediction: Any,
    trial: Trial,
    chosen: Settings,
    name: str,
    other_points: ArrayLike | None,
    threads: int | None = None,
    progress: bool = False,
) -> Staged[VideoScores]:
    """Do the work of `score_video`."""
    prediction, trial = within_span(prediction, trial)
    truth = chosen.ground_truth(trial.still_if_untimed() if is_one_map(prediction) else trial)
    centre, wanted = chosen.centre(truth.maps.size), chosen.metrics
    if len(truth.maps) > _MANY_FRAMES:
        centre.sort_values()
    negatives, on_negatives = NO_PIXELS, list[str]()
    if "auc_shuffled" in wanted:
        is_static = len(truth.maps) == 1 or is_one_map(prediction)
        negatives, *on_negatives = shuffled_pixels(truth.points, other_points, is_static)
    observers, notes = trial.observer_count, truth.notes
    yield

    def score_frame(job: tuple[int, Predicted]) -> NDArray[np.float64]:
        """Return a row for each predictor, whose last column says if its map is constant."""
        frame, predict = job
        rows = np.full((len(PREDICTORS), len(_COLUMNS) + 1), np.nan)
        if not len(truth.maps.points.pixels_of(frame)):
            return rows
        ceiling = find_ceiling(truth, frame, centre, wanted, negatives) if chosen.ceiling else None
        true = ceiling.everyone if ceiling else density_of(truth.maps, frame)
        pixels = truth.points.pixels_of(frame)
        for row, each in zip(rows, (predict(), centre), strict=False):
            if each is not None:
                row[:] = (
                    *each.against(true, "kl" in wanted),
                    *each.at([pixels], wanted, negatives)[0],
                    each.emd(true) if "emd" in wanted else np.nan,
                    each.summary.low == each.summary.high,
                )
        rows[:, _GAIN] -= rows[1, _GAIN]
        if ceiling:
            rows[_OF_PEOPLE, _AT_POINTS] = ceiling.at_points(rows[1, _AT_POINTS])
            rows[_OF_PEOPLE, _OF_MAPS] = ceiling.of_maps
        return rows

    watched = trial.stimulus.video and open_video(trial.stimulus.video, threads=threads)
    jobs = enumerate(open_prediction(prediction, truth.maps, truth.trial.stimulus, watched))
    at_once = min(FRAMES_AT_ONCE, _PIXELS_AT_ONCE // math.prod(truth.maps.size))
    found = map_frames(score_frame, jobs, len(truth.maps), threads, progress, at_once)
    return VideoScores(
        name=name,
        clock=truth.maps.clock,
        points=read_only(truth.points.counts),
        is_empty=read_only(truth.maps.points.counts == 0),
        is_constant=read_only(found[:, 0, -1] == 1),
        scores={
            predictor: {each: read_only(found[:, row, _COLUMNS.index(each)]) for each in wanted}
            for row, predictor in enumerate(PREDICTORS if chosen.ceiling else PREDICTORS[:2])
        },
        condition=trial.condition,
        observers=observers,
        notes=(
            *notes,
            *on_negatives,
            *describe_networks(prediction),
            describe_centre_prior(chosen.centre_sigma),
            *[NOTE] * chosen.ceiling,
        ),
    )
