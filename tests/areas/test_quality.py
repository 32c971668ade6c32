"""The quality of the data, on recordings whose faults are known."""

import numpy as np
import pytest

import ecogaze
from ecogaze import Gaze, Stimulus, Trial
from ecogaze.quality import Limits
from ecogaze.studies import quality


def steady(noise_px=0.0, rows=2000, observer=0, trial=0):
    """Return 1000 Hz gaze that jumps between two points every 400 ms."""
    time_s = np.arange(rows) / 1000
    x, y = np.random.default_rng(1).normal(0, noise_px, (2, rows)) + 100
    x += 200 * (np.arange(rows) // 400 % 2)
    columns = {"trial": np.full(rows, trial)}
    return Gaze(time_s, x, y, observer, columns=columns, size=(400, 200), px_per_degree=40)


def with_x(gaze, rows, x):
    return gaze.replace(x=np.where(np.isin(np.arange(len(gaze)), rows), x, gaze.x))


def row_of(watched, table="trials"):
    return quality(watched).tables[table].to_polars().row(0, named=True)


def test_loss_missing_rows_and_gaze_off_the_stimulus():
    gaze = with_x(with_x(steady(), np.r_[100:200, 250:260], np.nan), np.r_[300:600], 500)
    row = row_of(gaze.take(np.r_[:1000, 1600:2000]))
    assert (row["loss"], row["missing_rows"], row["off_stimulus"]) == (0.355, 0.3, 0.15)
    assert (row["rate_hz"], row["blinks"]) == (pytest.approx(645), 1)
    assert row["excluded"] == "loss 0.355 is above 0.25"


def test_a_recording_that_stops_before_its_video_has_lost_the_rest():
    assert row_of(Trial(steady().replace(columns={}), Stimulus(fps=10, frames=25)))["loss"] == 0.2


def test_precision_is_that_of_the_noise_and_not_of_the_saccades():
    row = row_of(steady(noise_px=2))
    assert (row["rms_px"], row["rms_deg"]) == pytest.approx((4, 0.1), rel=0.05)
    assert row["sd_deg"] == pytest.approx(2 * np.sqrt(2) / 40, rel=0.05)


def test_an_observer_is_the_mean_of_trials_weighted_by_time():
    short = with_x(steady(rows=1000, trial=1), np.r_[100:700], np.nan)
    row = row_of([steady(), short], "observers")
    assert (row["trials"], row["loss"], row["excluded_trials"], row["excluded"]) == (2, 0.2, 1, "")


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        (Limits(max_rms_deg=0.05), "rms_deg 0."),
        (Limits(min_rate_hz=1100), "rate_hz 1000 is below 1100"),
        (Limits(max_off_stimulus=0.01), "off_stimulus 0.05 is above 0.01"),
    ],
)
def test_each_limit(limits, reason):
    study = quality(with_x(steady(2, observer="ann"), np.r_[:100], -5), limits)
    assert study.tables["trials"]["excluded"][0].startswith(reason)
    assert study.summary.startswith("Exclude 1 of 1 observers: ann.")


def test_the_trackers_blinks_and_validations_and_a_placement(tmp_path):
    lines = ["MSG\t1 DISPLAY_COORDS 0 0 799 599"]
    for start, error in [(1000, 0.4), (5000, 1.3)]:
        lines += [
            f"MSG\t{start - 9} !CAL VALIDATION HV9 L LEFT GOOD ERROR {error:.2f} avg. 2.00 max",
            f"START\t{start}\tLEFT\tSAMPLES\tEVENTS",
            *(f"{start + n}\t{400 if n < 900 else 20}.0\t300.0\t900.0" for n in range(0, 1000, 10)),
            f"EBLINK L {start + 100}\t{start + 190}\t100",
            f"END\t{start + 1000}\tSAMPLES",
        ]
    (tmp_path / "p.asc").write_text("\n".join(lines) + "\n")
    experiment = ecogaze.dataset.open_experiment(tmp_path, size=(400, 200), placement="centred")
    trials = quality(experiment).tables["trials"].to_polars()
    assert trials["validation_deg", "blinks", "off_stimulus"].rows() == [
        (0.4, 1, 0.1),
        (1.3, 1, 0.1),
    ]
    assert trials["excluded"].to_list() == ["", "validation_deg 1.3 is above 1"]
