"""Time the two dataset-sized jobs on a generated set as large as one EyeTrackUAV2 condition.

    python bench/eyetrackuav2_size.py FOLDER [--scale 0.05]

That is 43 videos with 42,241 frames, and 30 observers at 1000 Hz with both eyes: about 3 GB of text
at scale 1, kept in FOLDER for the next run. The scale shortens every video. Each job is a command
in a process of its own, on all cores. The limits are for two, and a miss makes the exit status 1.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from ecogaze import density, density_map

# Name: frame size, videos and their frames in all.
GROUPS = {"VIRAT": ((720, 480), 12, 17_851), "UAV123": ((1280, 720), 22, 20_758)}
GROUPS["DTB70"] = (1280, 720), 9, 3_632
OBSERVERS, FPS, RATE_HZ = 30, 30, 1000
LIMIT_MB = 2000
START_S = 3  # of each limit, for imports and the report, whatever the scale


def frame_counts(videos, total, scale):
    """The longest video has twice the mean, as in the real set."""
    shares = np.linspace(0.05, 2, videos).cumsum()
    return np.diff(np.round(shares / shares[-1] * total * scale), prepend=0).astype(int).clip(3)


def watch(rng, targets, size, dominant):
    """Return one observer's table: pursuit of one target at a time, stray looks and blinks."""
    samples = targets.shape[1]
    time_ms = np.arange(samples)
    look = np.searchsorted(rng.gamma(4, 100, samples // 50 + 9).cumsum(), time_ms)
    looks = look[-1] + 1
    gaze = targets[rng.integers(0, len(targets), looks)[look], time_ms]
    gaze += (rng.normal(0, 1, (looks, 2)) * rng.choice([30, 150], (looks, 1), p=[0.8, 0.2]))[look]
    gaze[(rng.random(looks) < 0.03)[look]] = np.nan
    left, right = (gaze + rng.normal(0, 12, 2) + rng.normal(0, 1.5, gaze.shape) for _ in "lr")
    for eye in (left, right):
        eye[((eye < 0) | (eye >= size)).any(axis=1)] = np.nan
    eyes = [*left.T, *right.T, *((left + right) / 2).T]
    constants = np.zeros(samples), np.full(samples, dominant)
    times = time_ms * FPS // RATE_HZ + 1, time_ms + 1, time_ms + 5_000_000
    columns = [*times, *eyes, *constants, *(left, right)[dominant - 1].T]
    return pl.DataFrame(np.floor(columns).T).cast(pl.Int32, strict=False)


def generate(folder, scale):
    rng = np.random.default_rng(1)
    for group, (size, videos, total) in GROUPS.items():
        for number, frames in enumerate(frame_counts(videos, total, scale)):
            name, time_s = f"{group}_clip{number}", np.arange(frames * RATE_HZ // FPS) / RATE_HZ
            speeds, phases = rng.uniform(0.1, 0.5, (4, 1, 2)), rng.uniform(0, 7, (4, 1, 2))
            targets = (0.5 + 0.35 * np.sin(speeds * time_s[:, None] + phases)) * size
            (folder / "gaze" / name).mkdir(parents=True, exist_ok=True)
            for observer in range(1, OBSERVERS + 1):
                path = folder / "gaze" / name / f"{name}_subj_{observer}_FV_OrigRes_DomEye.csv"
                table = watch(rng, targets, size, 1 + observer % 2)
                table.write_csv(path, include_header=False, null_value="NaN")
            # A model's output: a small map for each frame, which scoring has to enlarge.
            prior, places = density.centre_prior((80, 45)), targets[:, :: RATE_HZ // FPS] / size
            maps = [
                prior + density_map(places[:, i] * (80, 45), (80, 45), 4) for i in range(frames)
            ]
            (folder / "model").mkdir(exist_ok=True)
            np.save(folder / "model" / f"{name}.npy", maps)
    (folder / "complete").touch()


def run(title, limit_s, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-c", "from ecogaze.cli import main; main()", *arguments]
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    is_met = process.returncode == 0 and seconds < limit_s and peak_mb < LIMIT_MB
    print(
        f"== {title}: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), "
        f"{peak_mb:.0f} MB; limits {limit_s:g} s, {LIMIT_MB} MB: {'met' if is_met else 'MISSED'}",
        flush=True,
    )
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    given = parser.parse_args()
    scale, folder = given.scale, given.folder / f"scale-{given.scale:g}"
    if not (folder / "complete").exists():
        generate(folder, scale)
    gaze = folder / "gaze", "--allow=loss"  # a blink can fill a short video
    score = "score", folder / "model", *gaze, "--points=fixations", "-o", folder / "s.csv"
    eyes = "study", "eyes", *gaze, "-o", folder / "eyes.html"

    def limit_s(full_s):
        return START_S + (full_s - START_S) * scale

    verdicts = [
        run("fixations, maps and five scores", limit_s(40), *score, "--no-ceiling"),
        run("the same with the human ceiling", limit_s(40), *score),
        run("the eyes study", limit_s(60), *eyes),
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
