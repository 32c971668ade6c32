"""Each command beside its Python call, on gaze that is partly off the frame and the video."""

from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ecogaze
from ecogaze import comparison, density, events, fitting, rendering, scoring, studies
from ecogaze.cli import group
from ecogaze.dataset import open_dataset

SIZE, FPS, SECONDS = (96, 64), 10, 4


def viewing(seed, rate_hz=100, observers=6):
    rng, time_s = np.random.default_rng(seed), np.arange((SECONDS + 0.3) * rate_hz) / rate_hz
    places = rng.uniform((-6, 0), SIZE, (observers, 15, 2))[:, (time_s / 0.3).astype(int)]
    x, y = (places + rng.normal(0, 0.3, places.shape)).reshape(-1, 2).T
    names = np.arange(observers).repeat(len(time_s))
    eyes = {"left_x": x - 1, "left_y": y, "right_x": x + 1, "right_y": y}
    return pl.DataFrame({"observer": names, "time_s": np.tile(time_s, observers), **eyes})


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    for seed, name in enumerate("ab"):
        frames = np.random.default_rng(seed).integers(0, 256, (FPS * SECONDS, 8, 12, 3), np.uint8)
        ecogaze.video.write_video(root / f"{name}.mp4", frames.repeat(8, 1).repeat(8, 2), FPS)
        viewing(seed).write_csv(root / f"{name}.free.csv")
        viewing(seed + 2).write_csv(root / f"{name}.task.csv")
    return root


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def successfully(*arguments):
        outcome = cli(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return successfully


@pytest.fixture
def given(data):
    return data / "a.free.csv", "--video", data / "a.mp4"


@pytest.fixture
def trial(data):
    return ecogaze.open_trial(data / "a.free.csv", data / "a.mp4")


def assert_written(table, path):
    table.write("call.csv")
    assert_frame_equal(pl.read_csv("call.csv"), pl.read_csv(path))
    assert table.to_pandas().shape == table.to_polars().shape == pl.read_csv(path).shape
    assert table.to_pandas().size > 0
    assert len(repr(table)) < 200


def test_every_command_has_a_test_here():
    tested = [name.split("_")[1] for name in globals() if name.startswith("test_")]
    assert set(group.list_commands(None)) <= set(tested)


def test_convert(run, given, trial):
    run("convert", *given, "-o", "g.csv")
    assert_frame_equal(ecogaze.read_gaze("g.csv").to_polars(), trial.gaze.to_polars())
    assert ecogaze.read_gaze("g.csv").facts() == trial.stimulus.facts()


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize(
    ("method", "threshold"),
    [("eyemmv", "radius_deg"), ("idt", "dispersion_deg"), ("ivt", "speed_deg_per_s")],
)
def test_events(run, data, method, threshold, keep):
    value, flag = 20 if method == "ivt" else 1.5, f"--{threshold.replace('_', '-')}"
    options = ["--size", "96x64", "--px-per-degree", 4, flag, value, *["--keep-outside"] * keep]
    outputs = "-o", "f.csv", "--saccades", "s.csv", "--moves", "m.csv"
    run("events", data / "a.free.csv", "--method", method, *options, *outputs)
    gaze = ecogaze.read_gaze(data / "a.free.csv", size=SIZE, px_per_degree=4)
    found = getattr(events, method)(gaze, **{threshold: value}, keep_outside=keep)
    assert (found.x < 0).any() == keep
    assert_written(found, "f.csv")
    assert_written(events.moves(found), "m.csv")
    assert_written(events.saccades(gaze, keep_outside=keep), "s.csv")


def test_events_by_the_classifier(run, given, trial):
    run("events", *given, "--method", "classify", "-o", "e.csv")
    assert_written(events.from_labels(events.classify(trial)), "e.csv")


def test_density(run, given, trial):
    run("density", *given, "-o", "maps.npy")
    np.testing.assert_array_equal(np.load("maps.npy"), list(density.frame_maps(trial)))


def test_score(run, given, data):
    run("score", "spectral-residual", *given, "-o", "s.csv")
    gaze = ecogaze.read_gaze(given[0])
    scores = scoring.score_video("spectral-residual", gaze, given[2], name="a")
    assert_written(scores, "s.csv")
    assert_written(scores.per_video(), "s.videos.csv")
    run("score", "spectral-residual", data, "-o", "all.csv")
    assert_written(scoring.score_clips(open_dataset(data), "spectral-residual"), "all.csv")


@pytest.mark.parametrize("on_picture", [False, True])
def test_score_of_one_map_without_a_frame_rate(run, given, on_picture):
    density.write_map(density.centre_prior(SIZE), "map.png")
    picture = "map.png" if on_picture else None
    run(
        "score",
        "map.png",
        given[0],
        "--size",
        "96x64",
        *["--video", picture] * on_picture,
        "-o",
        "s.csv",
    )
    gaze, name = ecogaze.read_gaze(given[0], size=SIZE), "map" if on_picture else "a.free"
    assert_written(scoring.score_video("map.png", gaze, picture, name=name), "s.csv")


def test_compare(run, given, data):
    paths = data / "a.task.csv", given[0]
    run("compare", paths[0], *given, "-o", "r.html", "--figures", "svg")
    assert Path("r.figure1.svg").exists()
    gazes = map(ecogaze.read_gaze, paths)
    found = comparison.compare(*gazes, given[2], names=(paths[0].name, paths[1].name))
    assert set(found.tables) == set(comparison.TABLES)
    for name, table in found.tables.items():
        assert_written(table, f"r.{name}.csv")


def test_fit(run, given, trial):
    run("fit", *given, "--unlabelled", "-o", "fit.html", "--figures", "pdf")
    assert Path("fit.figure1.pdf").exists()
    shifts = fitting.measure_shifts(trial, labelled=False)
    motor = fitting.fit_motor(shifts, given[2])
    assert ecogaze.model.load_parameters("fit.parameters.json") == motor.parameters
    assert_written(fitting.fit_shifts(shifts), "fit.pooled.csv")
    assert_written(motor, "fit.actions.csv")
    assert shifts.to_polars().columns == ["observer", "amplitude_px"]


@pytest.mark.parametrize("style", rendering.STYLES)
def test_render(run, given, style, tmp_path):
    run("render", *given, "--style", style, "--threads", 1, "-o", "command.mp4")
    rendering.overlay(given[2], ecogaze.read_gaze(given[0]), "call.mp4", style, threads=1)
    assert (tmp_path / "call.mp4").read_bytes() == (tmp_path / "command.mp4").read_bytes()


def test_render_over_a_picture(run, given):
    cv2.imwrite("picture.png", np.zeros(SIZE[::-1], np.uint8))
    run("render", given[0], "--video", "picture.png", "--fps", FPS, "-o", "command.mp4")
    rendering.overlay("picture.png", ecogaze.read_gaze(given[0], fps=FPS), "call.mp4")
    assert [len(ecogaze.open_video(f"{n}.mp4").clock()) for n in ("call", "command")] == [43, 43]


@pytest.mark.parametrize("name", studies.TABLES)
def test_study(run, data, name):
    run("study", name, data, "-o", "r.html")
    found = getattr(studies, name.replace("-", "_"))(open_dataset(data))
    assert "videos" in found.tables
    for key, table in found.tables.items():
        assert_written(table, f"r.{key}.csv")


def test_study_quality(run, data):
    run("study", "quality", data, "--max-off-stimulus", 0.1, "-o", "r.html")
    found = studies.quality(open_dataset(data), ecogaze.quality.Limits(max_off_stimulus=0.1))
    assert tuple(found.tables) == studies.QUALITY_TABLES
    for key, table in found.tables.items():
        assert_written(table, f"r.{key}.csv")


def test_measure(run, given, trial):
    Path("a.csv").write_text("area,left,top,right,bottom\nwest,0,0,40,64\neast,50,0,96,64\n")
    run("measure", *given, "--areas", "a.csv", "-o", "t.csv", "--time-course", "c.csv")
    found = ecogaze.areas.measure(trial, ecogaze.areas.read_areas("a.csv"))
    assert_written(found, "t.csv")
    assert_written(found.time_course(), "c.csv")


def test_view(run, given, trial):
    run("view", given[2], given[0], "-o", "command.html")
    ecogaze.viewer.write_page(given[2], {given[0].name: trial}, "call.html")
    pages = (Path(name).read_text("utf-8").splitlines() for name in ("command.html", "call.html"))
    # The encoder's bytes differ from run to run.
    command, call = ([line for line in page if 'class="media"' not in line] for page in pages)
    assert command == call


def test_simulate(run, given):
    run("simulate", given[2], "--observers", 3, "--seed", 1, "-o", "g.csv")
    assert_written(ecogaze.simulate(given[2], 3, 1).gaze.table(), "g.csv")


def test_predict(run, given):
    run("predict", given[2], "--centre-weight", 0.5, "-o", "command.npy")
    ecogaze.predict(given[2], "call.npy", centre_weight=0.5)
    np.testing.assert_array_equal(np.load("command.npy"), np.load("call.npy"))


def test_batch(run, given):
    run("batch", given[2], "--observers", 3, "--seed", 1, "-o", "command")
    batch = ecogaze.batch.simulate([given[2]], "call", observers=3, seed=1)
    assert batch.to_polars()["status"].to_list() == ["done"]
    assert_written(ecogaze.read_gaze("call/a.csv").table(), "command/a.csv")


def test_calibrate(run, data):
    run("calibrate", data, "-o", "own.json")
    found = ecogaze.calibration.calibrate(data)
    assert_frame_equal(pl.DataFrame(found.table()), pl.read_csv("own.scores.csv"))


def test_demo(run, monkeypatch):
    monkeypatch.setattr(ecogaze.demo, "DURATION_S", 1)
    run("demo", "--observers", 2, "-o", "command")
    assert_written(
        ecogaze.read_gaze(ecogaze.demo.run_demo("call", 2)[1]).table(), "command/gaze.csv"
    )


def test_info(run):
    assert dict(line.split(": ", 1) for line in run("info").splitlines()) == ecogaze.runtime.info()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,0,5,5\n1,0.2,5,5\n2,0,5,5\n2,0.2,5,5", "overlap in time"),
        ("1,900,5,5\n1,900.1,5,5", "starts at 900 s"),
        ("1,3.9,5,5\n1,4.1,5,5\n1,4.3,5,5", "only 33% of it falls"),
    ],
)
def test_both_refuse_the_same_gaze(cli, given, tmp_path, rows, cause):
    (path := tmp_path / "g.csv").write_text(f"trial,time_s,x,y\n{rows}\n")
    gaze, video, output = ecogaze.read_gaze(path), given[2], tmp_path / "out.mp4"
    clock = ecogaze.open_video(video).clock()
    for arguments, call in [
        (["score", "itti-koch"], lambda: scoring.score_video("itti-koch", gaze, video)),
        (["density", "-o", output], lambda: density.frame_maps(gaze, clock, size=SIZE)),
        (["render", "-o", output], lambda: rendering.overlay(video, gaze, output)),
        (
            ["compare", path, "-o", tmp_path / "r.html"],
            lambda: comparison.compare(gaze, gaze, video),
        ),
    ]:
        assert cause in cli(*arguments, path, "--video", video).err
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("command", ["convert", "events", "fit", "render", "density", "compare"])
def test_all_refuse_a_simulation_at_another_rate(run, cli, given, command):
    run("simulate", given[2], "--fps", 2 * FPS, "--observers", 3, "-o", "fast.csv")
    suffix = {"fit": "json", "render": "mp4", "density": "npy", "compare": "html"}.get(
        command, "csv"
    )
    rest = [*given[command != "compare" :], "-o", f"out.{suffix}"]
    assert "at 20 frames a second, but this one has 10" in cli(command, "fast.csv", *rest).err
    assert "at 20 frames a second, but this one has 10" in cli("score", "fast.csv", *given).err


def test_a_rate_is_obeyed_in_a_dataset_as_for_one_video(run, cli, data, given):
    run("score", "spectral-residual", data, "--fps", 8, "-o", "all.csv")
    run("score", "spectral-residual", *given, "--fps", 8, "-o", "one.csv")
    one = pl.read_csv("one.csv")
    assert one["time_s"][1] == 1 / 8
    assert_frame_equal(pl.read_csv("all.csv").filter(video="a"), one)
    assert "--size is 8x8" in cli("score", "spectral-residual", data, "--size", "8x8").err


def test_an_option_that_would_do_nothing_is_refused(run, cli, data, given):
    for option, arguments in {
        "--eye": ["render", *given[1:], "--style", "order", "--eye", "left", "-o", "a.png"],
        "--sigma-px": ["density", *given, "--fixation-maps", "--sigma-px", 3, "-o", "a.npy"],
        "--frames": ["density", data, "--average", "--frames", "png", "-o", "maps"],
        "--figures": ["fit", *given, "--figures", "svg", "-o", "a.json"],
        "one file": ["batch", "score", "itti-koch", *given, "--workers", 1, "-o", "out"],
    }.items():
        outcome = cli(*arguments)
        assert (outcome.status, option in outcome.err) == (2, True)
