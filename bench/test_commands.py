"""Each command as a whole process on one thread, start-up and imports included.

An analysis is timed beside a script that does its work, if a careful one can be short, and beside a
process that only reads its input. The commands that make gaze or video must keep up with real time.
"""

import math
import os
import shutil
import subprocess
import sys
import timeit
from pathlib import Path

import numpy as np
import pytest

import ecogaze
from ecogaze._base.tables import write_table
from inputs import HD, footage

# Frame size, seconds, observers and their rate.
SIZES = {"small": ((320, 240), 5, 10, 250), "large": (HD, 20, 30, 1000)}

_FIGURES = "Loading Matplotlib and drawing the report's figures take longer than reading."
_FRAMES = "It also draws and scores density maps in every frame."
_START = "Python and NumPy take most of each side's time, and a command loads 35 ms more code."
_CHECKS = f"{_START} It also checks the gaze, and hashes its files so that none is ever lost."
# By name: the command, its peer in peers/commands.py, what it reads, and why it may miss.
ANALYSES = {
    "convert": ("convert {gaze} -o {out}.csv", "convert {gaze} {out}.csv", "{gaze}", _CHECKS),
    "events": (
        "events {gaze} -o {out}.csv",
        "events {gaze} {width} {height} {radius} {out}.csv",
        "{gaze}",
        _START,
    ),
    "density": (
        "density {gaze} -o {out}.npy",
        "density {gaze} {width} {height} {sigma} {out}.npy",
        "{gaze}",
        _START,
    ),
    "score": (
        "score {maps} {gaze} --no-ceiling -o {out}.csv",
        "score {maps} {gaze} {width} {height} {sigma} {out}.csv",
        "{gaze}",
        _START,
    ),
    "measure": (
        "measure {gaze} --areas {areas} -o {out}.csv",
        "measure {gaze} {areas} {out}.csv",
        "{gaze}",
        _START,
    ),
    "view": ("view {video} {gaze} -o {out}.html", "", "{gaze} {video}", _START),
    "fit": (
        "fit {gaze} -o {out}.json",
        "",
        "{gaze}",
        "It rehearses the model for 160 frames or more, whatever the input's size.",
    ),
    "compare": (
        "compare {gaze} {task} --video {video} -o {out}.html",
        "",
        "{gaze} {task}",
        f"{_FIGURES} So does loading SciPy's statistics.",
    ),
    "study quality": ("study quality {folder} -o {out}.html", "", "{gaze} {task}", _FIGURES),
    "study stimuli": (
        "study stimuli {folder} -o {out}.html",
        "",
        "{gaze} {task} {video}",
        _FIGURES,
    ),
    "study center-bias": (
        "study center-bias {folder} -o {out}.html",
        "",
        "{gaze} {task}",
        f"{_FIGURES} {_FRAMES}",
    ),
    "study conditions": (
        "study conditions {folder} -o {out}.html",
        "",
        "{gaze} {task}",
        f"{_FIGURES} {_FRAMES}",
    ),
    "study eyes": (
        "study eyes {eyes} --size {width}x{height} --fps 30 -o {out}.html",
        "",
        "{eyes}/clip.csv",
        f"{_FIGURES} {_FRAMES}",
    ),
}
MAKERS = [
    "simulate {video} -o {out}.csv",
    "batch {video} -o {out} --workers 1",
    "render {gaze} --video {video} -o {out}.mp4",
]
ECOGAZE = "-c", "from ecogaze.cli import main; main()"
PEER = "-m", "peers.commands"


@pytest.fixture(scope="module", params=SIZES)
def given(request, tmp_path_factory):
    """A clip that was watched twice, with what the commands need beside it."""
    root, (size, seconds, observers, rate_hz) = tmp_path_factory.mktemp("in"), SIZES[request.param]
    paths = {
        "folder": root / "set",
        "video": root / "set/clip.mp4",
        "gaze": root / "alone/gaze.csv",  # with no video beside it for a command to find
        "task": root / "set/clip.task.csv",
        "eyes": root / "eyes",
        "maps": root / "maps.npy",
        "areas": root / "areas.csv",
    }
    ecogaze.video.write_video(paths["video"], footage(size, 30 * seconds), 30, preset="veryfast")
    for seed, name in enumerate(("task", "gaze")):
        run = ecogaze.simulate(
            paths["video"], observers, seed, rate_hz=rate_hz, saliency="spectral-residual"
        ).gaze
        gaze = ecogaze.Gaze(
            run.time_s, run.x.round(2), run.y.round(2), run.observer, size=size, fps=30
        )
        ecogaze.write_gaze(gaze, paths[name])
    ecogaze.write_gaze(gaze, root / "set/clip.free.csv")
    eyes = {"left_x": gaze.x, "left_y": gaze.y, "right_x": (gaze.x + 3).round(2), "right_y": gaze.y}
    write_table(
        paths["eyes"] / "clip.csv", {"observer": gaze.observer, "time_s": gaze.time_s, **eyes}
    )
    np.save(paths["maps"], [*ecogaze.saliency.video_maps(paths["video"], "spectral-residual")])
    paths["areas"].write_text("area,left,top,right,bottom\na,0,0,160,120\nb,100,100,300,230\n")
    diagonal = math.hypot(*size)
    lengths = {"sigma": 0.022 * diagonal, "radius": 0.03 * diagonal}
    return paths | lengths | {"seconds": seconds, "width": size[0], "height": size[1]}


@pytest.fixture
def process(given, tmp_path, tmp_path_factory):
    """Return a function that makes a callable of a command line."""
    threads = (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "POLARS_MAX_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    )
    caches = tmp_path_factory.getbasetemp() / "caches"
    # As once installed, modules are compiled only once.
    settings = os.environ | dict.fromkeys(threads, "1") | {"PYTHONDONTWRITEBYTECODE": ""}
    settings |= dict.fromkeys(("PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR"), str(caches))

    def make(program, line):
        def run():
            shutil.rmtree(tmp_path)
            tmp_path.mkdir()
            words = [word.format(out=tmp_path / "out", **given) for word in line.split()]
            command = [sys.executable, *program, *words]
            subprocess.run(
                command, cwd=Path(__file__).parent, env=settings, check=True, capture_output=True
            )

        run()
        return run

    return make


@pytest.mark.parametrize("name", ANALYSES)
def test_analysis(versus, process, tmp_path, name):
    command, peer, inputs, why = ANALYSES[name]
    ours = process(ECOGAZE, command)
    assert any(tmp_path.glob("out*"))
    peers = {"a script": process(PEER, peer)} if peer else {}
    versus(ours, peers, reading=process(PEER, f"read {inputs}"), why=why)


@pytest.mark.parametrize("command", MAKERS, ids=lambda text: text.partition(" ")[0])
def test_real_time(figure, process, given, tmp_path, command):
    run = process(ECOGAZE, command)
    assert any(tmp_path.glob("out*"))
    figure(lambda: timeit.timeit(run, number=1) / given["seconds"], "of real time", at_most=1)
