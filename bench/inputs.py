"""Generated footage and the slow saliency measure, for the model's benchmarks."""

import importlib.util
from pathlib import Path

import cv2
import numpy as np
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def footage(size, frames, seed=0):
    """Yield RGB frames of a textured landscape that pans behind moving discs."""
    width, height = size
    random = np.random.default_rng(seed)
    canvas = (width + 2 * frames, height)
    layers = [
        random.random((height // n + 2, canvas[0] // n + 2, 3), np.float32) for n in (90, 20, 5)
    ]
    ground = sum(
        w * cv2.resize(layer, canvas) for w, layer in zip((150, 70, 30), layers, strict=True)
    )
    ground = ground.astype(np.uint8)
    start, speed = random.random((6, 2)) * size, random.normal(0, width / 200, (6, 2))
    for index in range(frames):
        frame = ground[:, 2 * index : 2 * index + width].copy()
        for x, y in (start + index * speed) % size:
            cv2.circle(frame, (int(x), int(y)), height // 20, (250, 240, 40), -1, cv2.LINE_AA)
        yield frame


def numpy_self_resemblance():
    """Return the reference measure in vectorised float64 NumPy, kept beside the project."""
    path = SHARED / "yardsticks/self_resemblance.py"
    if not path.exists():
        pytest.skip("../shared is absent")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.self_resemblance
