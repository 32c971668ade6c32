"""Work that is shared out among threads."""

import threading

import numpy as np
import pytest

from ecogaze import runtime, scoring, studies
from ecogaze.dataset import open_dataset
from ecogaze.scoring.mapping import map_clips, map_frames


@pytest.mark.parametrize("frames", [1, 7, 333])
def test_frames_keep_their_order(frames):
    assert map_frames(float, range(frames), frames, threads=3).tolist() == [*range(frames)]


@pytest.mark.parametrize("stage", [0, 1])
def test_a_clip_may_fail_in_either_stage(folder, stage):
    def work(clip):
        for now in (0, 1):
            if (clip.name, now) == ("a", stage):
                raise ValueError("no good")
            yield
        return clip.name, threading.current_thread()

    with runtime.use_threads(2):
        found, failures = map_clips(work, open_dataset(folder), lambda _: (), None, False)
    assert found == [(name, threading.current_thread()) for name in ("$<i>c$", "b")]
    assert failures == {"a": "no good"}


def test_results_do_not_depend_on_the_threads(folder, binocular):
    def tables(threads):
        with runtime.use_threads(threads):
            scores = scoring.score_clips(open_dataset(folder), "spectral-residual", metrics="all")
            eyes = studies.eyes(open_dataset(binocular, size=(96, 64), fps=10, px_per_degree=8))
        return {**scores.per_frame(), **eyes.tables["videos"]}

    np.testing.assert_equal(tables(1), tables(4))
