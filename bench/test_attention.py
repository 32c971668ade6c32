"""The fitted sources beside UNISAL (Droste et al. 2020), in the same runtime and on one thread."""

import itertools
import time

import numpy as np
import pytest

import ecogaze
from inputs import decode, footage, shared
from peers import unisal


def real_frames(name, seconds):
    video = ecogaze.open_video(shared(f"clips/{name}"))
    return video, list(itertools.islice(video, round(seconds * video.fps)))


@pytest.mark.parametrize("size", [(512, 384), (1920, 1080)], ids=str)
def test_a_photograph(versus, size):
    picture = next(footage(size, 1))
    assert ecogaze.saliency.image_map(picture).shape == unisal.image_map(picture).shape
    versus(
        lambda: ecogaze.saliency.image_map(picture),
        {"UNISAL": lambda: unisal.image_map(picture)},
        5,
    )


@pytest.mark.parametrize("name", ["aerial/city_1080p.mp4", "hevc/BasketballDrill.avi"])
def test_deep_against_unisal_at_six_frames_a_second(versus, name):
    video, frames = real_frames(name, 4)
    sampled = [frame.rgb() for frame in frames[:: len(frames) // 24]][:24]

    def ours():
        source = ecogaze.saliency.open_source("deep", video.size, video.fps)
        for frame in frames:
            frame.picture._shrunk.clear()
            source.step(frame)

    ours()
    versus(ours, {"UNISAL": lambda: list(map(unisal.small_map, sampled))}, target=1)


@pytest.mark.parametrize("name", ["generated", "aerial/city_1080p.mp4"])
def test_predict_on_a_1080p_file(versus, tmp_path, name):
    """Against UNISAL on six frames a second, decoding included."""
    video = tmp_path / "clip.mp4" if name == "generated" else shared(f"clips/{name}")
    if name == "generated":
        ecogaze.video.write_video(video, footage((1920, 1080), 120), fps=30)
    assert ecogaze.predict(video, tmp_path / "maps.npy") == decode(video)
    peers = {"UNISAL": lambda: unisal.video_maps(video)}
    versus(lambda: ecogaze.predict(video, tmp_path / "maps.npy"), peers)


@pytest.mark.parametrize("name", ["aerial/city_1080p.mp4", "hevc/BasketballDrive.avi"])
def test_a_live_1080p_step(figure, name):
    video, frames = real_frames(name, 5)

    def slow_step_ms():
        simulator, times = ecogaze.Simulator(video.size, video.fps, 30, 1, threads=1), []
        for frame in frames:
            rgb, start = frame.rgb(), time.perf_counter()
            simulator.step(rgb)
            times.append(time.perf_counter() - start)
        return np.percentile(times[1:], 99) * 1e3

    why = "One step in every few reads the network, which alone takes over 6 ms."
    figure(slow_step_ms, "ms at the 99th percentile", at_most=10, why=why)
