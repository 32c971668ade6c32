"""A missed target fails the run."""

import subprocess
import sys
from pathlib import Path

CASES = """
from time import sleep

def pause(ms):
    return lambda: sleep(ms / 1000)

def test_fast(versus): versus(pause(2), {"peer": pause(40)})
def test_near_reading(versus): versus(pause(40), {"peer": pause(2)}, reading=pause(40))
def test_noisy_figure(figure): figure(iter([3, 3, 1]).__next__, "s", at_most=2)
def test_slow(versus): versus(pause(20), {"a": pause(80), "b": pause(20)}, why="It sleeps.")
def test_far_from_reading(versus): versus(pause(20), {}, reading=pause(2))
def test_large_figure(figure): figure(3, "s", at_most=2)
"""


def test_a_miss_fails_with_its_reason(tmp_path):
    for name in ["conftest.py", "timing.py"]:
        (tmp_path / name).write_bytes(Path(__file__).with_name(name).read_bytes())
    (tmp_path / "test_cases.py").write_text(CASES)
    command = [sys.executable, "-m", "pytest"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    failed = {line.split()[1] for line in run.stdout.splitlines() if line.startswith("FAILED")}
    assert failed == {
        f"test_cases.py::test_{n}" for n in ["slow", "far_from_reading", "large_figure"]
    }
    assert run.returncode == 1
    assert "3 failed, 3 passed" in run.stdout
    assert "MISSED It sleeps." in run.stdout
