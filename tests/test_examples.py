import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ecogaze.video import write_video

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Two seconds of flickering ground, and a white square that moves about at the top left."""
    frames = np.random.default_rng(0).integers(70, 100, (20, 180, 320), np.uint8)
    for index, frame in enumerate(frames):
        frame[35:55, 60 + index % 5 * 4 : 80 + index % 5 * 4] = 255
    path = tmp_path_factory.mktemp("examples") / "clip.mp4"
    write_video(path, frames, 10)
    return path


def run(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_live_loop(clip):
    lines = run("live_loop.py", clip).splitlines()
    assert [line.partition(":")[0] for line in lines] == [f"frame {n}" for n in range(20)]


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
def test_foveated_crops(clip):
    sizes = re.findall(r"\((\d+), 3, 64, 64\)", run("foveated_crops.py", clip, clip))
    assert sum(map(int, sizes)) == 40


def test_rank_drone_clip(clip):
    assert run("rank_drone_clip.py", clip).endswith("in second 1: x 53-107, y 30-60\n")
