"""The package as a guest in other programs. Each test runs in an interpreter of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

SIMULATE = """
import numpy as np
import ecogaze
frames = np.random.default_rng(0).integers(0, 256, (8, 90, 120, 3), np.uint8)
def work():
    runs = [ecogaze.simulate(frames, 8, 1, model, 2, 30) for model in ecogaze.model.MODELS]
    density = ecogaze.density_map(runs[0].gaze.points, size=(1280, 720), sigma_px=32)
    return [run.gaze.x.sum() for run in runs], ecogaze.metrics.cc(density, density**2)
"""


def run(*scripts, **environment):
    script = "\n".join(map(textwrap.dedent, scripts))
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ | environment,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_works_after_the_parent_used_threads(tmp_path):
    script = f"""
    import multiprocessing
    def work_and_store():
        gaze = ecogaze.simulate(frames, 8, 1, fps=30).gaze
        ecogaze.write_gaze(gaze, {str(tmp_path / "gaze.csv")!r})
        return work(), len(ecogaze.read_gaze({str(tmp_path / "gaze.csv")!r}))
    parent = work_and_store()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(work_and_store).get(60) == parent == work_and_store())
    """
    assert run(SIMULATE, script) == "True"


def test_no_global_state_changes():
    before = """
    import logging, random, sys, cv2, numpy as np
    def state():
        denormals = float(np.float32(1e-30) * np.float32(1e-10))
        return (denormals, np.random.get_state()[1].tolist(), random.getstate(), np.geterr(),
                cv2.getNumThreads(), logging.root.handlers[:], "matplotlib.pyplot" in sys.modules)
    before = state()
    """
    after = """
    threads = ecogaze.runtime.thread_count()
    work()
    print(state() == before, ecogaze.runtime.thread_count() == threads == 1)
    """
    assert run(before, SIMULATE, after, OMP_NUM_THREADS="1") == "True True"


def test_help_imports_no_heavy_library():
    script = """
    import sys
    from ecogaze.cli import main
    main(["--help"])
    print("loaded:", *{"numpy", "cv2", "av", "scipy", "polars", "matplotlib"} & set(sys.modules))
    """
    assert run(script).endswith("loaded:")


def test_the_environment_overrides_the_vector_path():
    script = "import ecogaze; print(ecogaze.runtime.vector_path())"
    assert run(script, ECOGAZE_VECTOR_PATH="baseline") == "baseline"
