import subprocess
import sys

import cv2
import numpy as np
import pytest

import ecogaze
from inputs import decode, footage, shared
from peers import resemblance

FRAMES = np.array(list(footage((640, 480), 60)))


def watch(observers, threads=1, frames=FRAMES):
    return ecogaze.simulate(frames, observers, 1, "paper", threads, fps=30)


@pytest.mark.parametrize("observers", [1, 30, 1000], ids="{:,} at once".format)
def test_observer_frame(versus, observers):
    """The whole cycle for one observer and frame, against NumPy's map of the same cells alone."""
    frames = FRAMES[: 60 if observers < 100 else 8]
    volume = np.float32([cv2.resize(frame, (64, 64))[..., 1] for frame in FRAMES[:3]])
    sigma = 64 * 60 / np.array([640, 480])  # an eighth of the shorter side, in cells
    assert len(watch(observers, frames=frames).gaze) == observers * len(frames)
    peers = {"NumPy's saliency alone": lambda: resemblance.foveated(volume, (32, 32), sigma)}
    versus(lambda: watch(observers, frames=frames), peers, per=observers * len(frames))


def test_two_threads(versus):
    np.testing.assert_array_equal(watch(30, 2).gaze.x, watch(30, 1).gaze.x)
    why = "Python's part of each frame has one thread."
    versus(lambda: watch(30, 2), {"one thread": lambda: watch(30, 1)}, target=1.7, why=why)


@pytest.fixture(scope="module")
def full_hd(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "1080p.mp4"
    ecogaze.video.write_video(path, footage((1920, 1080), 200), fps=30)
    return path


@pytest.mark.parametrize("model", ["paper", "calibrated"])
@pytest.mark.parametrize("clip", ["generated", "aerial/city_1080p.mp4", "hevc/Kimono.avi"])
def test_one_observer_against_decoding(versus, full_hd, clip, model):
    """The generated clip decodes three times as fast as footage, so the paper's has a peer too."""
    from ecogaze.cli import main

    video = full_hd if clip == "generated" else shared(f"clips/{clip}")
    output = full_hd.with_suffix(".csv")
    options = f"--observers 1 --model {model} --threads 1".split()

    def ours():
        main(["simulate", str(video), "-o", str(output), *options])

    if model == "calibrated":
        why = "This clip decodes fast, and its motion has the network read ten times a second."
        versus(ours, {"decoding": lambda: decode(video)}, 1 / 3, why=why)
    else:
        peers = {"NumPy's saliency alone": lambda: resemblance.of_video(video)}
        versus(ours, peers if clip == "generated" else {}, reading=lambda: decode(video))
    assert len(ecogaze.read_gaze(output)) == decode(video)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("model", ecogaze.model.MODELS)
def test_peak_memory(figure, full_hd, model):
    script = "from ecogaze.cli import main; main(); print(open('/proc/self/status').read())"
    arguments = ["simulate", full_hd, "-o", full_hd.with_suffix(".csv"), "--model", model]
    arguments += ["--overlay", full_hd.with_name("overlay.mp4")] * (model == "paper")
    status = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    figure(int(status.partition("VmHWM:")[2].split()[0]) / 1000, "MB", at_most=400)


@pytest.mark.parametrize(
    "script",
    ["import ecogaze", "from ecogaze.cli import main; main(['--help'])"],
    ids=["import", "help"],
)
def test_start_up(figure, script):
    import timeit

    command = [sys.executable, "-c", script]
    seconds = timeit.repeat(lambda: subprocess.check_output(command), number=1, repeat=5)
    figure(min(seconds), "s", at_most=0.3)
