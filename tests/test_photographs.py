"""Pictures as stimuli: in a dataset's layouts, and in every command."""

import pickle
import re
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest

import ecogaze
from ecogaze import FormatError
from ecogaze.dataset import open_dataset
from ecogaze.readers import reading

SIZES = {"001": (96, 64), "002": (64, 96), "003": (96, 64)}
PEOPLE = [f"p{n}" for n in range(1, 7)]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Five fixations of each person on each picture in ds/; picture n has them at y = 10 n."""
    monkeypatch.chdir(tmp_path)
    Path("ds/pictures").mkdir(parents=True)
    rng = np.random.default_rng(0)
    for name, (width, height) in SIZES.items():
        cv2.imwrite(f"ds/pictures/{name}.jpg", rng.integers(0, 256, (height, width, 3), np.uint8))
    rows = [
        (f"{name}.jpg", person, 0.3 * n, 0.1 + 0.04 * n, rng.uniform(2, 60), 10.0 * int(name))
        for person in PEOPLE
        for name in rng.permutation(list(SIZES))
        for n in range(5)
    ]
    return pl.DataFrame(
        rows, ["image", "observer", "start_s", "duration_s", "x", "y"], orient="row"
    )


def each(table, columns, name):
    for values, rows in table.group_by(columns):
        path = Path("ds", name.format(*(Path(value).stem for value in values)))
        path.parent.mkdir(exist_ok=True)
        rows.drop(columns).write_csv(path)


def running(table):
    trial = pl.col("image").rle_id().over("observer")
    return table.with_columns(trial=trial + 1, start_s=pl.col("start_s") + 1000 + 5 * trial)


LAYOUTS = {
    "one table": lambda t: t.write_csv("ds/fixations.csv"),
    "beside the pictures": lambda t: t.write_parquet("ds/pictures/gaze.parquet"),
    "without suffixes": lambda t: t.with_columns(pl.col("image").str.head(3)).write_csv("ds/a.csv"),
    "with folders": lambda t: t.with_columns(image="C:\\x\\" + pl.col("image")).write_csv(
        "ds/a.csv"
    ),
    "for each picture": lambda t: each(t, ["image"], "pictures/{}.csv"),
    "for each person": lambda t: each(t, ["observer"], "{}.csv"),
    "in a folder for each person": lambda t: each(t, ["observer"], "{}/gaze.csv"),
    "for each of both": lambda t: each(t, ["image", "observer"], "{}_{}.csv"),
    "on a running clock": lambda t: each(running(t), ["observer"], "{}.csv"),
}


@pytest.mark.parametrize("lay_out", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_clips(table, lay_out):
    lay_out(table)
    clips = open_dataset("ds")
    assert {clip.name: clip.size for clip in clips} == SIZES
    for clip in pickle.loads(pickle.dumps(clips)):
        trial = clip.trial()
        assert (trial.stimulus.is_still, trial.stimulus.fps, len(trial.clock)) == (True, None, 1)
        assert (clip.conditions, trial.gaze.observers) == (("gaze",), PEOPLE)
        assert trial.clock.duration_s == pytest.approx(1.46)
        own = table.filter(image=f"{clip.name}.jpg")
        np.testing.assert_allclose(ecogaze.events.listed(trial).points, own["x", "y"])


def test_a_table_is_read_once(table, monkeypatch):
    table.write_csv("ds/fixations.csv")
    parse, read = reading.parse, []
    monkeypatch.setattr(reading, "parse", lambda *given: read.append(given[0]) or parse(*given))
    assert [clip.trial().observer_count for clip in open_dataset("ds")] == [6] * 3
    assert len(read) == 1


def test_each_picture_has_its_own_geometry(table):
    table.with_columns(x=0.25, y=0.5).write_csv("ds/a.csv")
    clips = open_dataset("ds", position_unit="fraction")
    assert [clip.gaze().points[0].tolist() for clip in clips] == [[24, 32], [16, 48], [24, 32]]
    table.with_columns(x=100.0, y=100.0).write_csv("ds/a.csv")
    clips = open_dataset("ds", display=(200, 200), placement="centred")
    assert [clip.gaze().points[0].tolist() for clip in clips] == [[48, 32], [32, 48], [48, 32]]


def test_a_trials_number_is_no_pictures_name(table):
    running(table).drop("image").write_csv("ds/a.csv")
    assert [clip.video_path for clip in open_dataset("ds")] == [None]


def test_a_missing_picture_is_named(table):
    table.write_csv("ds/a.csv")
    Path("ds/pictures/002.jpg").unlink()
    with pytest.raises(FormatError, match=r"has gaze on 002\.jpg"):
        open_dataset("ds")
    assert [clip.trial().stimulus.is_still for clip in open_dataset("ds", size=(96, 64))] == [
        True
    ] * 3


def test_the_commands_need_no_frame_rate(table, cli):
    table.write_csv("ds/free.csv")
    table.with_columns(x=pl.col("x") / 2).write_csv("ds/task.csv")
    picture = ["--video", "ds/pictures/002.jpg"]
    for arguments in [
        ["score", "itti-koch", "ds", "--points", "fixations", "-o", "all.csv"],
        ["score", "itti-koch", "ds/free.csv", *picture, "--points", "fixations", "-o", "one.csv"],
        ["density", "ds", "-o", "maps"],
        ["density", "ds/free.csv", *picture, "-o", "map.npy", "--overlay", "heat.png"],
        ["compare", "ds/free.csv", "ds/free.csv", *picture, "-o", "same.html"],
        *(["study", name, "ds", "-o", f"{name}.html"] for name in ecogaze.studies.TABLES),
        ["render", "ds/free.csv", *picture, "-o", "paths.svg"],
    ]:
        outcome = cli(*arguments)
        assert outcome.status == 0, outcome.err
    scores = pl.read_csv("all.csv")
    assert (scores["points"].to_list(), scores[1].equals(pl.read_csv("one.csv"))) == (
        [30] * 3,
        True,
    )
    assert np.load("maps/averages/002.npy").sum(axis=1).argmax() == 20
    assert cv2.imread("heat.png").shape == (96, 64, 3)
    assert pl.read_csv("same.maps.csv")["frames", "cc"].row(0) == pytest.approx((1, 1))
    assert pl.read_csv("stimuli.videos.csv")["duration_s"].to_list() == pytest.approx([1.46] * 3)
    assert pl.read_csv("conditions.videos.csv")["condition"].to_list() == ["free", "task"] * 3
    methods = re.search("<h2>Methods</h2>(.*)<footer", Path("center-bias.html").read_text(), re.S)
    for words in ("free, task; observers: 6", "rounded to 0-255", "Bylinskii, Z."):
        assert words in methods[1]


def test_a_scanpath_has_numbered_fixations_sized_by_duration(table):
    table.write_csv("ds/a.csv")
    trial = open_dataset("ds")[0].trial()
    figure = ecogaze.rendering.scanpath_plot(trial.gaze, "ds/pictures/001.jpg")
    for axes, person in zip(figure.axes, PEOPLE, strict=True):
        own = table.filter(image="001.jpg", observer=person)
        assert [text.get_text() for text in axes.texts] == list("12345")
        np.testing.assert_allclose([circle.center for circle in axes.patches], own["x", "y"])
        areas = np.array([circle.radius for circle in axes.patches]) ** 2
        np.testing.assert_allclose(areas / areas[0], own["duration_s"] / 0.1)
