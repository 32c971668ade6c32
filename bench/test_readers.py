"""Whole EyeLink sessions and datasets."""

import subprocess
import sys
import time

import numpy as np
import polars as pl

import ecogaze
from ecogaze.dataset import open_dataset
from inputs import walk, write_asc

UAV2_CONDITION_ROWS = 42_241_000  # 30 observers at 1000 Hz for 1408 s


def test_memory_for_a_1_gb_asc(figure, tmp_path):
    path = tmp_path / "huge.asc"
    write_asc(path, 970_000, blocks=17)
    script = (
        "import ecogaze, sys; assert len(ecogaze.read_gaze(sys.argv[1])) == 17 * 970_000;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak_kb = int(subprocess.check_output([sys.executable, "-c", script, path]))
    path.unlink()
    figure(peak_kb / 1e6, "GB", at_most=1.5)


def test_trials_of_half_an_hour(figure, tmp_path):
    """A binocular file at 1000 Hz with 60 trials, 12 variables and a message for each frame."""
    path, rows = tmp_path / "p01.asc", 30_000
    fields = [f"\t{x:7.1f}\t{y:7.1f}\t 988.0" * 2 + "\t.....\n" for x, y in walk(rows).tolist()]
    with path.open("w") as file:
        for trial in range(60):
            start = 10**6 + trial * (rows + 2000)
            lines = [f"{start + row}{own}" for row, own in enumerate(fields)]
            for row in range(0, rows, 33):
                lines[row] += f"MSG\t{start + row} !V VFRAME {row // 33 + 1} 0 0 {trial}.mp4\n"
            file.write(f"MSG\t{start - 9} TRIALID {trial}\nSTART\t{start}\tLEFT\tRIGHT\n")
            file.writelines([*lines, f"END\t{start + rows}\n"])
            file.writelines(f"MSG\t{start + rows} !V TRIAL_VAR v{n} word\n" for n in range(12))
    start_s = time.process_time()
    trials = ecogaze.readers.read_trials(path)
    assert [len(each.on().gaze()) for each in trials] == [rows] * 60
    figure(time.process_time() - start_s, "s of CPU", at_most=0.5)


def test_eyetrackuav2_condition(figure, tmp_path):
    """The files of one video of the mean length, read once for each of a condition's 43."""
    rows = UAV2_CONDITION_ROWS // (43 * 30)
    for observer in range(30):
        ms, left = np.arange(rows), walk(rows, observer)
        right = np.round(left + 4.1, 1)
        gaze = [*left.T, *right.T, *np.round((left + right) / 2, 2).T]
        columns = [ms * 30 // 1000 + 1, ms + 1, ms + 1_000_000, *gaze, 0 * ms, 0 * ms + 2, *right.T]
        name = f"DTB70_Made_subj_{observer}_FV_OrigRes_DomEye.csv"
        pl.DataFrame(columns).write_csv(tmp_path / name, include_header=False)
    start = time.process_time()
    for _ in range(43):
        (clip,) = open_dataset(tmp_path)
        assert len(clip.gaze(eye="dominant")) == 30 * rows
    figure(time.process_time() - start, "s of CPU", at_most=30)
