import subprocess
import sys
import time

import numpy as np
import pytest

import ecogaze
from inputs import decode, footage, shared
from peers import unisal


@pytest.fixture(scope="module", params=["generated", "real"])
def video_720p(request, tmp_path_factory):
    frames = footage((1280, 720), 300)
    if request.param == "real":
        source = ecogaze.open_video(shared("clips/aerial/city_1080p.mp4"))
        frames = (f.shrunk_rgb((1280, 720)).clip(0, 255).astype(np.uint8) for f in source)
    path = tmp_path_factory.mktemp("video") / f"{request.param}.mp4"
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


def test_thirty_observers_on_720p(versus, video_720p):
    """The generated clip decodes too fast for any network to keep up, so its peer is UNISAL."""
    assert len(watch(video_720p, 30).gaze) == 30 * decode(video_720p)
    if video_720p.stem == "real":
        versus(lambda: watch(video_720p, 30), {"decoding": lambda: decode(video_720p)}, 1 / 2.5)
    else:
        peers = {"UNISAL's maps alone": lambda: unisal.video_maps(video_720p)}
        versus(lambda: watch(video_720p, 30), peers, reading=lambda: decode(video_720p))


@pytest.mark.parametrize(
    "name",
    ["hevc/Johnny.avi", "hevc/SlideEditing.avi", "aerial/city_1080p.mp4", "hevc/Kimono.avi"],
    ids=["720p talk", "720p screen", "1080p drone", "1080p film"],
)
def test_a_second_core(versus, name):
    video = shared(f"clips/{name}")
    np.testing.assert_array_equal(watch(video, 30, 2).gaze.x, watch(video, 30, 1).gaze.x)
    why = "The model has one core, so a clip that decodes faster leaves the other idle at times."
    versus(lambda: watch(video, 30, 2), {"one thread": lambda: watch(video, 30, 1)}, 1.6, why=why)


def test_calibrating_on_eight_clips(figure, tmp_path):
    """The whole command, on two cores."""
    command = [sys.executable, "-c", "from ecogaze.cli import main; main()", "calibrate"]
    command += [shared("clips/sfu"), "-o", tmp_path / "ours.json", "--threads", "2", "--force"]

    def seconds():
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    figure(seconds, "s", at_most=10)


def test_each_further_observer(figure, video_720p):
    added_s = cpu_s(lambda: watch(video_720p, 1030)) - cpu_s(lambda: watch(video_720p, 30))
    figure(added_s * 1e3 / len(ecogaze.open_video(video_720p).clock()), "µs a frame", at_most=10)


def test_a_thousand_observers_in_real_time(figure, video_720p):
    start = time.perf_counter()
    run = watch(video_720p, 1000, threads=2)
    figure((time.perf_counter() - start) / run.gaze.time_s.max(), "s a second", at_most=1)
