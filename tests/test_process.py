"""What only a command in a process of its own can show."""

import os
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from ecogaze import Gaze, write_gaze

COMMAND = [sys.executable, "-c", "from ecogaze.cli import main; main()"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_no_draft(tmp_path, stop):
    still, gaze, out = tmp_path / "still.png", tmp_path / "gaze.csv", tmp_path / "out"
    cv2.imwrite(str(still), np.zeros((48, 64), np.uint8))
    write_gaze(Gaze([0, 20_000], [5, 6], [7, 8], fps=30), gaze)
    arguments = ["render", gaze, "--video", still, "-o", out / "trails.mp4"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while not any(draft.stat().st_size for draft in out.glob(".partial-*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.communicate(timeout=20)[1].strip().count("\n") == 0
    assert (process.returncode, list(out.iterdir())) == (128 + stop, [])


def test_a_damaged_tiff_gets_one_line(tmp_path):
    still = tmp_path / "still.tif"
    still.write_bytes(cv2.imencode(".tif", np.zeros((48, 64), np.uint8))[1][:-60])
    arguments = ["simulate", still, "-o", tmp_path / "gaze.csv", "--fps=1", "--duration-s=1"]
    environment = {name: value for name, value in os.environ.items() if name != "OPENCV_LOG_LEVEL"}
    result = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, text=True, env=environment, check=False
    )
    assert result.stderr == f"ecogaze: {still}: cannot be decoded; read 0 frames\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan reserves far more")
def test_a_result_beyond_a_memory_cap_is_refused_before_the_work(tmp_path):
    still = tmp_path / "still.png"
    cv2.imwrite(str(still), np.zeros((48, 64), np.uint8))
    arguments = ["simulate", still, "-o", tmp_path / "gaze.csv", "--fps=30", "--duration-s=2e5"]
    capped = ["sh", "-c", 'ulimit -v 6000000 && exec "$@"', "sh", *COMMAND, *arguments]
    result = subprocess.run(capped, capture_output=True, text=True, timeout=60, check=False)
    assert result.stderr == "ecogaze: not enough memory for this input\n"
