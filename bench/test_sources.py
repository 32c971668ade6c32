"""The saliency sources, beside the same equations in NumPy and OpenCV, and the likeness measure."""

import runpy

import cv2
import numpy as np
import pandas as pd
import pytest

import ecogaze
import slow_saliency as slow
from ecogaze import likeness, saliency
from ecogaze.video import Frame
from inputs import SHARED, footage

# For each frame size, the finest level of its pyramid and the (rows, columns) of its graph.
GRIDS = {(640, 480): ((160, 120), (24, 32)), (1920, 1080): ((176, 100), (20, 35))}


def peer_maps(name, pictures):
    finest, graph = GRIDS[pictures[0].shape[1::-1]]
    pyramids, beliefs = [], []
    for picture in pictures:
        if name == "spectral-residual":
            grey = cv2.resize(
                cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (64, 64), None, 0, 0, cv2.INTER_AREA
            )
            yield slow.spectral_residual(grey.astype(np.float32))
            continue
        small = cv2.resize(picture, finest, interpolation=cv2.INTER_AREA).astype(np.float32)
        earlier, levels = pyramids[-2:][0] if pyramids else None, 3 if name == "graph-based" else 7
        pyramids.append(slow.pyramid(small, earlier, slow.quick_resize, levels))
        if name == "itti-koch":
            yield slow.itti_koch(pyramids[-1], slow.quick_resize)
        elif name == "graph-based":
            yield slow.graph_based(pyramids[-1], graph, slow.quick_resize, solve=False)
        else:
            yield slow.surprise(pyramids[-1], beliefs, slow.quick_resize, slow.quick_divergence)


@pytest.mark.parametrize("size", GRIDS, ids=str)
@pytest.mark.parametrize("name", ["spectral-residual", "itti-koch", "graph-based", "surprise"])
def test_ten_frames_of_saliency(versus, name, size):
    pictures = list(footage(size, 10))

    def ours():
        source = saliency.open_source(name, size, 30)
        return [source.step(Frame.from_array(picture)) for picture in pictures]

    def peer():
        return list(peer_maps(name, pictures))

    assert np.corrcoef(ours()[-1].ravel(), peer()[-1].ravel())[0, 1] > 0.9
    peers = {"NumPy and OpenCV": peer}
    if name == "spectral-residual" and hasattr(cv2, "saliency"):  # only in the contrib build
        contrib = cv2.saliency.StaticSaliencySpectralResidual_create()
        peers["cv2.saliency"] = lambda: [contrib.computeSaliency(picture) for picture in pictures]
    versus(ours, peers)


@pytest.mark.parametrize("observers", [30, 500])
def test_likeness(versus, observers):
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    measure = runpy.run_path(SHARED / "yardsticks/likeness.py")
    clip, random = {"width": 1280, "height": 720, "duration_s": 12}, np.random.default_rng(0)

    def walkers(count):
        x, y = 350 + random.normal(0, 8, (2, count, 360)).cumsum(axis=2).reshape(2, -1)
        time_s, names = np.tile(np.arange(360) / 30 + 0.01, count), np.arange(count).repeat(360)
        return pd.DataFrame({"time_s": time_s, "x": x, "y": y, "observer": names})

    tables = walkers(observers), walkers(30)
    crowd, people = (ecogaze.Gaze(**table) for table in tables)

    def ours():
        return likeness.Panel(people, size=(1280, 720), duration_s=12).score(crowd)

    def peer():
        return measure["score_clip"](*(measure["on_ticks"](table, clip) for table in tables), clip)

    assert vars(ours()) == pytest.approx(peer(), abs=1e-5)
    versus(ours, {"NumPy and SciPy": peer})
