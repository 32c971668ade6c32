"""Any kind of prediction, as one map for each frame."""

import itertools
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._base import checks
from .._base.addresses import refuse_url
from .._base.suffixes import is_picture
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial, during
from ..dataset.layouts import RECORDING_NAME
from ..density import FrameMaps, frame_maps
from ..metrics.prepared import Prepared
from ..readers import read_gaze
from ..saliency.attention.weights import FITTED_SOURCES
from ..saliency.sources import SOURCES, record_of, source_for
from ..video import Video, open_maps
from ..video.span import WHOLE, Span
from .settings import density_of

# Called on a worker thread. None stands for a frame for which nothing was predicted.
Predicted = Callable[[], Prepared | None]

# Without a video the frames are counted from the gaze, which may stop a little early or late.
_SLACK_FRAMES = 2


def within_span(prediction: Any, trial: Trial) -> tuple[Any, Trial]:
    """Return the prediction, read if it is gaze, and the part of the trial that it is of.

    So the baselines of a span's prediction are scored on that span too.
    """
    prediction = getattr(prediction, "gaze", prediction)
    if isinstance(prediction, str | os.PathLike) and prediction not in SOURCES:
        refuse_url(prediction)
        if not (path := Path(prediction)).exists():
            raise ValueError(f"the prediction {path} is no file, nor one of {', '.join(SOURCES)}")
        if path.is_file() and RECORDING_NAME.fullmatch(path.name):
            prediction = read_gaze(path)
    record = prediction.metadata if isinstance(prediction, Gaze) else record_of(prediction)
    span = Span.of_record(record)
    if "gaps" in record:  # the span's first frames may have been lost
        span = span.narrowed(record.get("first_time_s"), None)
    if span == WHOLE or trial.stimulus.is_still:
        return prediction, trial
    clock = span.of_clock(trial.clock, "the recording")
    return prediction, Trial(during(trial.gaze, clock), trial.stimulus, trial.name, clock=clock)


def open_prediction(
    prediction: Any, truth: FrameMaps, stimulus: Stimulus, video: Video | None
) -> Iterator[Predicted]:
    """Return an iterator over the prediction for each frame of `truth`, at its size."""
    if isinstance(prediction, str) and prediction in SOURCES:
        if video is None:
            raise ValueError(f"the saliency source {prediction} needs the video (--video)")
        source = source_for(prediction, stimulus)
        return _from_maps(map(source.step, video), truth, 0, stimulus.is_still)
    if isinstance(prediction, Gaze):
        return _from_gaze(prediction, truth, stimulus)
    maps = open_maps(prediction)
    if "gaps" in record_of(prediction):
        maps = _without_lost_frames(maps, truth.clock.frame_numbers.tolist())
    if isinstance(prediction, Iterator):
        # It may put its next map in the same array while a thread still reads this one.
        maps = map(np.copy, maps)
    return _from_maps(maps, truth, _SLACK_FRAMES if video is None else 0, _may_be_still(prediction))


def describe_networks(prediction: Any) -> list[str]:
    """Return a sentence on what made the maps, if they are a fitted source's."""
    if not (isinstance(prediction, str) and prediction in FITTED_SOURCES):
        return []
    made = getattr(source_for(prediction, Stimulus((64, 64))), "provenance", {})
    deep = f" on DINOv2 with the SHA-256 {made['dinov2_sha256']}" if "dinov2" in made else ""
    return [f"The maps are from {' and '.join(made['networks'])}{deep}, with their centre prior."]


def is_one_map(prediction: Any) -> bool:
    """Return whether the prediction is an image file or one [row, column] array."""
    is_path = isinstance(prediction, str | os.PathLike)
    return is_picture(Path(prediction)) if is_path else getattr(prediction, "ndim", None) == 2


def _without_lost_frames(maps: Iterator[Any], numbers: list[int]) -> Iterator[Any]:
    """`predict` fills the place of a lost frame, which the video's clock leaves out."""
    lost = set(range(numbers[0], numbers[-1])).difference(numbers)
    return (each for number, each in enumerate(maps, numbers[0]) if number not in lost)


def _may_be_still(prediction: Any) -> bool:
    """A lone map in a folder, video or stream is what a model leaves when it stops early."""
    if isinstance(prediction, str | os.PathLike):
        path = Path(prediction)
        return path.is_file() and (is_picture(path) or path.suffix.lower() == ".npy")
    return hasattr(prediction, "__array__")


def _from_gaze(gaze: Gaze, truth: FrameMaps, stimulus: Stimulus) -> Iterator[Predicted]:
    checks.same_size({"the predicted gaze": gaze.size, "the recording": truth.size})
    trial = Trial(
        gaze, stimulus, "the prediction", clock=None if stimulus.is_still else truth.clock
    )
    maps = frame_maps(trial, size=truth.size, sigma_px=truth.sigma_px)
    if not len(maps.points.pixels):
        raise ValueError("none of the predicted gaze falls on a frame of the video")

    def predicted(frame: int) -> Prepared | None:
        return density_of(maps, frame) if len(maps.points.pixels_of(frame)) else None

    return (partial(predicted, frame) for frame in range(len(maps)))


def _from_maps(
    maps: Iterator[Any], truth: FrameMaps, slack: int, may_be_still: bool
) -> Iterator[Predicted]:
    def prepared(values: Any) -> Prepared:
        given = Prepared.of(values, "prediction")
        return given if given.size == truth.size else given.tiled(truth.size)

    first = list(itertools.islice(maps, 2))
    if may_be_still and len(first) == 1:
        for_all_frames = prepared(first[0])
        yield from itertools.repeat(lambda: for_all_frames, len(truth))
        return
    count = 0
    given = itertools.islice(itertools.chain(first, maps), len(truth) + slack + 1)
    for count, values in enumerate(given, 1):
        if count <= len(truth):
            yield partial(prepared, values)
    if abs(count - len(truth)) > slack or not count:
        amount = f"only {count:,}" if count < len(truth) else "more"
        frames = "the gaze covers" if slack else "the video has"
        raise ValueError(
            f"{frames} {len(truth):,} frames, but the prediction has {amount} maps"
            + ("; check the frame rate, or give the video (--video)" if slack else "")
        )
    yield from itertools.repeat(lambda: None, len(truth) - count)
