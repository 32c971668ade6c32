"""Areas of interest: a whole experiment."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ecogaze.video import write_video

PARTICIPANTS, TRIALS, TRIAL_MS, AREAS, SIZE = 40, 60, 30_000, 10, (1024, 768)
# The command, and then its own peak memory; a child's ru_maxrss would start at its parent's.
MEASURED = "from ecogaze.cli import main; main(); print(open('/proc/self/status').read())"


def write_participant(path):
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(f"MSG\t100 DISPLAY_COORDS 0 0 {SIZE[0] - 1} {SIZE[1] - 1}\n")
        for trial, video in enumerate(random.permutation(TRIALS)):
            start = 1_000_000 + trial * (TRIAL_MS + 1000)
            points = np.repeat(random.uniform(0, SIZE, (TRIAL_MS // 300, 2)), 300, axis=0)
            points += random.normal(0, 1, points.shape)
            lines = [
                f"{start + n}\t{x:7.1f}\t{y:7.1f}\t  988.0\t...\n"
                for n, (x, y) in enumerate(points.tolist())
            ]
            for n in range(299, TRIAL_MS, 300):
                lines[n] += f"EFIX R   {start + n - 299}\t{start + n}\t300\t512.0\t384.0\t988\n"
            file.write(
                f"MSG\t{start - 50} TRIALID {trial}\nSTART\t{start} \tRIGHT\tSAMPLES\tEVENTS\n"
            )
            file.write("SAMPLES\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n")
            file.writelines(lines)
            file.write(f"END\t{start + TRIAL_MS} \tSAMPLES\tEVENTS\tRES\t35.0\t35.0\n")
            file.write(f"MSG\t{start + TRIAL_MS + 9} !V TRIAL_VAR video v{video}.mp4\n")


def write_experiment(folder):
    """Every participant's file is a link to one, so that it takes 60 MB of disk and not 2.4 GB."""
    write_participant(folder / "p0.asc")
    write_video(folder / "v0.mp4", np.zeros((TRIAL_MS // 40, *SIZE[::-1]), np.uint8), 25)
    for name, count in [("p{}.asc", PARTICIPANTS), ("v{}.mp4", TRIALS)]:
        for number in range(1, count):
            (folder / name.format(number)).hardlink_to(folder / name.format(0))
    corners = np.random.default_rng(1).integers(0, 600, (TRIALS, AREAS, 31, 2))
    rows = (
        f"v{video},a{area},{second},{x},{y},{x + 200},{y + 150}\n"
        for video, area, second in np.ndindex(corners.shape[:3])
        for x, y in [corners[video, area, second]]
    )
    (folder / "areas.csv").write_text(
        "stimulus,area,time_s,left,top,right,bottom\n" + "".join(rows)
    )


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The seconds and gigabytes that 40 half hours at 1000 Hz take, on two cores."""
    write_experiment(folder := tmp_path_factory.mktemp("experiment"))
    arguments = ["measure", ".", "--areas", "areas.csv", "-o", "trials.csv", "--threads", "2"]
    start = time.perf_counter()
    said = subprocess.check_output(
        [sys.executable, "-c", MEASURED, *arguments], cwd=folder, text=True
    )
    seconds = time.perf_counter() - start
    table = pl.read_csv(folder / "trials.csv")
    assert len(table) == PARTICIPANTS * TRIALS * AREAS
    assert table["dwell_share"].mean() == pytest.approx(200 * 150 / np.prod(SIZE), rel=0.1)
    return seconds, int(said.partition("VmHWM:")[2].split()[0]) / 1e6


def test_an_experiment_s_time(measured, figure):
    figure(measured[0], "s", at_most=20)


def test_an_experiment_s_memory(measured, figure):
    figure(measured[1], "GB", at_most=1)


def test_scoring_attention_on_1700_photographs(figure, tmp_path):
    stills = Path(__file__).parents[2] / "shared" / "stills"
    if not stills.is_dir():
        pytest.skip("../shared is absent")
    arguments = ["score", "attention", stills, "-o", tmp_path / "scores.csv", "--threads", "2"]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", MEASURED, *arguments], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    assert pl.read_csv(tmp_path / "scores.csv")["video"].n_unique() >= 1700
    figure(seconds, "s", at_most=30)
