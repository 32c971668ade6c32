"""Run the commands on very large generated inputs, each beside one a quarter as large.

Time should grow about fourfold, and memory only by the rows held. Linux only.
Usage: python bench/limits.py SCRATCH_FOLDER   (about 3 GB of disk)
"""

import itertools
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import ecogaze
from inputs import footage

REPORT_MEMORY = "from ecogaze.cli import main; main(); print(open('/proc/self/status').read())"


def measure(name, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-c", REPORT_MEMORY, *map(str, arguments)]
    status = subprocess.check_output(command, text=True)
    peak_mb = int(status.partition("VmHWM:")[2].split()[0]) / 1000
    print(f"{name}: {time.perf_counter() - start:.1f} s, {peak_mb:.0f} MB", flush=True)


def clip(folder, size, frames):
    path = folder / f"{size[0]}x{size[1]}_{frames}.mp4"
    if not path.exists():
        looped = itertools.cycle(footage(size, min(frames, 120)))
        ecogaze.video.write_video(path, itertools.islice(looped, frames), 30, preset="ultrafast")
    return path


def recording(folder, rows):
    path = folder / f"{rows}.csv"
    if not path.exists():
        random = np.random.default_rng(0)
        x, y = np.repeat(random.uniform(0, 700, (2, rows // 250)), 250, axis=1)
        gaze = ecogaze.Gaze(np.arange(rows) / 1000, x + random.random(rows), y, size=(1280, 720))
        ecogaze.write_gaze(gaze, path)
    return path


def main(folder):
    output = ["-o", folder / "out.csv"]
    for model in ("calibrated", "paper"):
        # The paper's model computes a map for each observer, so a few show the growth as well.
        few = 30 if model == "calibrated" else 2
        cases = [((320, 240), frames, few) for frames in (6_750, 27_000)]
        cases += [(size, 120, 30) for size in ((1920, 1080), (3840, 2160))]
        cases += [((640, 480), 60, observers) for observers in (2_500, 10_000)]
        for size, frames, observers in cases:
            options = ["--model", model, "--observers", observers]
            name = f"{model}, {size[0]}x{size[1]}, {frames:,} frames, {observers:,} observers"
            measure(name, "simulate", clip(folder, size, frames), *output, *options)
    for rows in (9_000_000, 36_000_000):
        path = recording(folder, rows)
        measure(
            f"events, {rows:,} rows, {path.stat().st_size / 1e9:.2f} GB",
            "events",
            path,
            "-o",
            folder / "events.csv",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
