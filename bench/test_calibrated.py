import time

import av
import numpy as np
import pytest

import ecogaze
from inputs import SHARED, footage


@pytest.fixture(scope="module", params=["generated", "real"])
def video_720p(request, tmp_path_factory):
    frames = footage((1280, 720), 300)
    if request.param == "real":
        if not (path := SHARED / "clips/aerial/city_1080p.mp4").exists():
            pytest.skip("../shared is absent")
        source = ecogaze.open_video(path)
        frames = (f.shrunk_rgb((1280, 720)).clip(0, 255).astype(np.uint8) for f in source)
    path = tmp_path_factory.mktemp("video") / "720p.mp4"
    ecogaze.video.write_video(path, frames, fps=30)
    return path


def cpu_s(work):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def watch(video, observers, threads=1):
    return ecogaze.simulate(video, observers, 1, "calibrated", threads)


def test_thirty_observers_against_decoding(versus, video_720p):
    def decode():
        with av.open(video_720p) as container:
            container.streams.video[0].thread_count = 1
            return sum(1 for _ in container.decode(video=0))

    assert len(watch(video_720p, 30).gaze) == 30 * decode()
    versus(lambda: watch(video_720p, 30), {"decoding": decode}, target=1 / 2.5)


def test_each_further_observer(figure, video_720p):
    added_s = cpu_s(lambda: watch(video_720p, 1030)) - cpu_s(lambda: watch(video_720p, 30))
    figure(added_s * 1e3 / len(ecogaze.open_video(video_720p).clock()), "µs a frame", at_most=10)


def test_a_thousand_observers_in_real_time(figure, video_720p):
    start = time.perf_counter()
    run = watch(video_720p, 1000, threads=2)
    figure((time.perf_counter() - start) / run.gaze.time_s.max(), "s a second", at_most=1)
