"""The saliency sources, beside the same equations in NumPy and OpenCV."""

import cv2
import numpy as np
import pytest

from ecogaze import saliency
from ecogaze.video import Frame
from inputs import footage
from peers import saliency as slow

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


@pytest.mark.parametrize("size", GRIDS, ids=["640x480", "1080p"])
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
