"""Who counts as people in a dataset."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import ecogaze
from ecogaze.dataset import open_dataset

PEOPLE = ["p01", "p02", "p03"]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Runs a command beside ds/, which has a file for each observer of bus and none of car."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for name in ("bus", "car"):
        frames = rng.integers(0, 256, (10, 48, 64), np.uint8)
        ecogaze.video.write_video(f"ds/{name}.mp4", frames, 10)
    for name in PEOPLE:
        x, y = rng.uniform(5, 40, (2, 4)).repeat(25, 1)
        pl.DataFrame({"time_s": np.arange(100) / 100, "x": x, "y": y}).write_csv(
            f"ds/bus_{name}.txt"
        )

    def successfully(*arguments):
        outcome = cli(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome.out + outcome.err

    return successfully


def for_each(*words):
    return [[word.format(name) for word in words] for name in PEOPLE]


SIMULATE = ["simulate", "ds/bus.mp4", "--observers", 5, "-o"]
ADDITIONS = {
    "batch": [["batch", "ds", "--observers", 5, "--workers", 1, "-o", "ds"]],
    "simulation": [[*SIMULATE, "ds/bus_sim.csv"]],
    "named like a person": [[*SIMULATE, "ds/bus_p04.parquet"]],
    "named like all people": [[*SIMULATE, "ds/bus.gaze.csv"]],
    "copies": for_each("convert", "ds/bus_{}.txt", "-o", "ds/bus_{}.csv"),
    "renamed copies": for_each("convert", "ds/bus_{}.txt", "-o", "ds/clean/{}-x_bus.parquet"),
    "events": for_each(
        "events", "ds/bus_{}.txt", "-o", "ds/bus_{}_f.csv", "--saccades", "ds/bus_{}_s.csv",
        "--size", "64x48",
    ),
    "labelled samples": for_each(
        "events", "ds/bus_{}.txt", "-o", "ds/bus_{}_e.parquet", "--samples", "ds/bus_{}_l.csv",
        "--method", "classify", "--size", "64x48",
    ),
    "scores": [["score", "itti-koch", "ds", "-o", "ds/bus.csv"]],
}  # fmt: skip


@pytest.mark.parametrize("commands", ADDITIONS.values(), ids=ADDITIONS)
def test_what_is_made_in_a_dataset_changes_no_score(run, commands):
    before = run("score", "spectral-residual", "ds")
    assert "condition: gaze; observers: 3" in before
    for command in commands:
        run(*command)
    assert run("score", "spectral-residual", "ds") == before
    (clip,) = open_dataset("ds")
    assert (clip.recorded, clip.gaze().observers) == (("gaze",), PEOPLE)


def test_simulations_and_events_are_known_without_their_records(run):
    for command in ADDITIONS["simulation"] + ADDITIONS["events"]:
        run(*command)
    saved = pl.read_csv("ds/bus_sim.csv").select(reversed(pl.read_csv("ds/bus_sim.csv").columns))
    Path("ds/bus_sim.csv").write_text(saved.write_csv(separator=";"), "utf-16")
    shutil.rmtree("ds/.ecogaze")
    ecogaze.write_gaze(ecogaze.read_gaze("ds/bus_p01.txt"), "ds/bus_p01.csv")
    (clip,) = open_dataset("ds")
    assert (clip.conditions, clip.gaze().observers) == (("gaze", "simulated"), PEOPLE)


def test_copies_without_a_record_count_once(run):
    shutil.copy("ds/bus_p01.txt", "ds/bus_p01 - Copy.txt")
    Path("ds/bus_p02.txt.gz").write_bytes(gzip.compress(Path("ds/bus_p02.txt").read_bytes()))
    pl.read_csv("ds/bus_p03.txt").write_parquet("ds/bus_p03_clean.parquet")
    (clip,) = open_dataset("ds")
    assert len(clip.gaze()) == 300
    pl.read_csv("ds/bus_p03.txt").with_columns(pl.col("x") + 1).write_csv("ds/bus_p03b.csv")
    assert len(open_dataset("ds")[0].gaze()) == 400


def test_a_twin_renames_nobody(run):
    twin, text = Path("ds/bus_p02.txt.gz"), Path("ds/bus_p02.txt").read_bytes()
    twin.write_bytes(gzip.compress(text))
    assert open_dataset("ds")[0].gaze().observers == PEOPLE
    twin.write_bytes(gzip.compress(Path("ds/bus_p01.txt").read_bytes()))
    assert {*open_dataset("ds")[0].gaze().observers} == {*PEOPLE, "ds/bus_p02.txt.gz"}


def test_a_simulation_counts_when_it_is_asked_for(run):
    run(*ADDITIONS["batch"][0])
    told = run("score", "itti-koch", "ds", "--condition", "simulated", "-o", "s.csv")
    assert "condition: simulated; observers: 5" in told
    rows = pl.read_csv("s.videos.csv").select("video", "condition", "observers").unique().rows()
    assert sorted(rows) == [("bus", "simulated", 5), ("car", "simulated", 5)]
    assert "condition: gaze; observers: 3" in run("density", "ds", "-o", "maps")
    clips = open_dataset("ds")
    assert ecogaze.studies.center_bias(clips).tables["videos"]["condition"].tolist() == ["gaze"]
    assert not ecogaze.studies.conditions(clips).tables


def test_a_copy_counts_once_when_its_source_is_absent(run):
    for command in ADDITIONS["copies"] + ADDITIONS["renamed copies"]:
        run(*command)
    Path("ds/bus_p02.txt").unlink()
    (clip,) = open_dataset("ds")
    assert [path.name for path in clip.sources["gaze"]] == [
        "bus_p01.txt",
        "bus_p02.csv",
        "bus_p03.txt",
    ]
    assert (clip.conditions, clip.gaze().observers) == (("gaze",), PEOPLE)
