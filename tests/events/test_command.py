import cv2
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import ecogaze
from eye_movements import viewing


@pytest.fixture
def recording(tmp_path):
    ecogaze.write_gaze(viewing(250)[0], tmp_path / "gaze.csv")
    return tmp_path / "gaze.csv"


@pytest.mark.parametrize(
    ("arguments", "stated"),
    [
        ([], "28 px: 0.7 degrees"),
        (["--radius-deg", 1], "40 px"),
        (["--method", "IDT", "--dispersion-px", 30], "30 px"),
        (["--method", "ivt", "--speed-deg-per-s", 40], "1600 px"),
    ],
)
def test_writes_fixations_and_saccades(cli, recording, tmp_path, arguments, stated):
    fixations, saccades = tmp_path / "fixations.csv", tmp_path / "saccades.csv"
    outcome = cli("events", recording, "-o", fixations, "--saccades", saccades, *arguments)
    assert outcome.status == 0
    assert stated in outcome.out
    assert_allclose(pl.read_csv(fixations)["x", "y"], viewing(250)[1], atol=2)
    assert stated in pl.read_csv(fixations)["method"][0]
    assert_allclose(pl.read_csv(saccades)["duration_s"], [0.04] * 9, atol=0.013)


def test_classified_samples_give_the_same_events_again(cli, recording, tmp_path):
    first, again, samples = (tmp_path / f"{name}.csv" for name in ("first", "again", "samples"))
    cli("events", recording, "-o", first, "--method", "classify", "--samples", samples)
    cli("events", samples, "-o", again, "--method", "labels")
    for table in map(pl.read_csv, (first, again)):
        assert table["label"].to_list() == ["fixation", "saccade"] * 9 + ["fixation"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--dispersion-px", 9], "does not apply to"),
        (["--saccade-deg-per-s", 30], "needs --saccades"),
        (["--radius-px", -1], "above 0"),
        (["--radius-px", 9, "--radius-deg", 1], "not both"),
        (["--method", "labels"], "no 'label' column"),
    ],
)
def test_bad_options_write_nothing(cli, recording, tmp_path, arguments, cause):
    outcome = cli("events", recording, "-o", tmp_path / "out.csv", *arguments)
    assert outcome.status != 0
    assert cause in outcome.err
    assert not (tmp_path / "out.csv").exists()


def test_never_replaces_the_recording(cli, recording, tmp_path):
    outcome = cli("events", recording, "-o", tmp_path / "out.csv", "--saccades", recording)
    assert "is an input" in outcome.err


def test_a_table_is_not_written_under_another_formats_name(cli, recording, tmp_path):
    assert "must end in .csv" in cli("events", recording, "-o", tmp_path / "events.xlsx").err


def test_a_folder_of_frames_is_opened_at_the_given_rate(cli, tmp_path):
    (tmp_path / "frames").mkdir()
    for index in range(3):
        cv2.imwrite(str(tmp_path / f"frames/{index}.png"), np.zeros((48, 64), np.uint8))
    (tmp_path / "a.csv").write_text("time_s,x,y\n0,5,5\n0.05,5,5\n0.1,5,5\n")
    watched = ["--video", tmp_path / "frames", "--fps", 10]
    assert "1 fix" in cli("events", tmp_path / "a.csv", "-o", tmp_path / "f.csv", *watched).out


def test_samples_too_far_apart_for_any_event_are_an_error(cli, tmp_path):
    (tmp_path / "a.csv").write_text("time_s,x,y\n0,5,5\n4,5,5\n8,5,5\n")
    arguments = ["events", tmp_path / "a.csv", "-o", tmp_path / "f.csv", "--radius-px", 9]
    assert "samples are 4 s apart" in cli(*arguments).err
    gaze = ecogaze.read_gaze(tmp_path / "a.csv", px_per_degree=9)
    for name in ("eyemmv", "idt", "ivt", "classify", "saccades"):
        with pytest.raises(ValueError, match="samples are 4 s apart"):
            getattr(ecogaze.events, name)(gaze)
    assert "1 fix" in cli(*arguments, "--max-gap-s", 5).out
