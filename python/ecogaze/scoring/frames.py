"""The scores of one video."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import mean_of_scored, read_only
from .._base.maps import NO_PIXELS, Pixels, describe_centre_prior
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..metrics.prepared import MAP_SCORES, POINT_SCORES, Prepared
from ..video import open_video
from ..video.stimuli import as_trial
from .ceiling import NOTE, leave_one_out, split_half
from .mapping import map_frames
from .predictions import Predicted, is_one_map, open_prediction
from .results import PREDICTORS, VideoScores
from .settings import GroundTruth, SettingKeywords, Settings

_COLUMNS = (*MAP_SCORES, *POINT_SCORES[:-1], "info_gain", "emd")
_GAIN = _COLUMNS.index("info_gain")
_MOST_NEGATIVES = 10_000


def score_video(
    prediction: Any,
    gaze: Gaze | Trial,
    video: Any = None,
    *,
    clock: FrameClock | None = None,
    name: str = "video",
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
    truth = chosen.ground_truth(trial.still_if_untimed() if is_one_map(prediction) else trial)
    centre, wanted = chosen.centre(truth.maps.size), chosen.metrics
    negatives = _some_pixels(truth) if "auc_shuffled" in wanted else NO_PIXELS

    def score_frame(job: tuple[int, Predicted]) -> NDArray[np.float64]:
        """Return a row for each predictor, whose last column says if its map is constant."""
        frame, predict = job
        rows = np.full((len(PREDICTORS), len(_COLUMNS) + 1), np.nan)
        if not len(truth.maps.points.pixels_of(frame)):
            return rows
        true, pixels = Prepared.of(truth.maps[frame]), truth.points.pixels_of(frame)
        for row, each in zip(rows, (predict(), centre), strict=False):
            if each is not None:
                row[:] = (
                    *each.against(true, "kl" in wanted),
                    *each.at([pixels], wanted, negatives)[0],
                    each.emd(true) if "emd" in wanted else np.nan,
                    each.summary.low == each.summary.high,
                )
        rows[:, _GAIN] -= rows[1, _GAIN]
        if chosen.ceiling:
            left_out = leave_one_out(truth, frame, wanted, negatives)
            if "info_gain" in wanted:
                left_out[:, -1] -= centre.at(truth.points.pixels_by_observer(frame))[:, -1]
            *of_maps, emd = split_half(truth.maps, frame, wanted)
            rows[2, :-1] = *of_maps, *mean_of_scored(left_out), emd
        return rows

    watched = trial.stimulus.video and open_video(trial.stimulus.video, threads=threads)
    jobs = enumerate(open_prediction(prediction, truth.maps, truth.trial.stimulus, watched))
    found = map_frames(score_frame, jobs, len(truth.maps), threads, progress)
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
        notes=(*truth.notes, describe_centre_prior(chosen.centre_sigma), *[NOTE] * chosen.ceiling),
        condition=trial.condition,
        observers=trial.observer_count,
    )


def _some_pixels(truth: GroundTruth) -> Pixels:
    """Return the pixels of points spread evenly over the whole video."""
    pixels = truth.points.pixels
    return np.unique(pixels[:: len(pixels) // _MOST_NEGATIVES + 1])
