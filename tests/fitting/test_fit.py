import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import ecogaze
from ecogaze import Gaze, events, fitting
from ecogaze._data.gaze_file import sidecar_path
from ecogaze.model import ACTIONS, PaperParameters
from ecogaze.model.shift import Noise, ShiftParameters
from eye_movements import viewing
from scenes import busy_scene, lone_object


def three_kinds(observers=4, steps=600):
    """Steps of about 5, 60 and 250 px to and fro, with no labels."""
    random = np.random.default_rng(0)
    lengths = random.choice([5, 60, 250], (observers, steps), p=[0.6, 0.25, 0.15])
    lengths = lengths * random.normal(1, 0.1, lengths.shape)
    x = np.zeros_like(lengths)
    for n in range(1, steps):
        x[:, n] = x[:, n - 1] + np.where(x[:, n - 1] < 320, 1, -1) * lengths[:, n]
    names = np.repeat([f"<b>{n}" for n in range(observers)], steps)
    time_s = np.tile(np.arange(steps) / 30, observers)
    return Gaze(time_s, x.ravel(), np.full(x.size, 240), names, size=(640, 480), fps=30)


def medians_by_action(gaze):
    steps = np.hypot(np.diff(gaze.x), np.diff(gaze.y))
    action = np.where(np.diff(gaze.time_s) > 0, gaze.columns["action"][1:], "")
    return [np.median(steps[action == name]) for name in ACTIONS]


@pytest.mark.parametrize(
    ("rate_hz", "step_s"), [(15, 1 / 15), (30, 1 / 30), (240, 1 / 30), (1000, 1 / 30)]
)
def test_steps_are_a_frame_long_unless_the_tracker_is_slower(rate_hz, step_s):
    time_s = np.arange(0, 4, 1 / rate_hz)
    x = np.where((time_s > 1) & (time_s < 2), np.nan, 90 * time_s)
    shifts = fitting.measure_shifts(Gaze(time_s, x, 0 * x, size=(270, 9)), fps=30)
    assert shifts.step_s == pytest.approx(step_s, rel=0.01)
    assert_allclose(shifts.amplitude_px, 90 * step_s, rtol=0.03)
    assert len(shifts) == pytest.approx(2 / step_s, abs=1)


def test_labelled_saccades_are_measured_end_to_end():
    gaze, centres = viewing(240, noise_px=0)
    labelled = events.classify(gaze.replace(fps=30))
    shifts = fitting.measure_shifts(labelled)
    leaps = shifts.label == "saccade"
    assert_allclose(shifts.amplitude_px[leaps], np.hypot(*np.diff(centres, axis=0).T))
    assert_allclose(shifts.amplitude_px[~leaps], 0, atol=1e-9)
    assert fitting.measure_shifts(labelled, labelled=False).label is None


@pytest.mark.parametrize("components", [3, None])
def test_components_pooled_and_by_observer(components):
    fit = fitting.fit_shifts(fitting.measure_shifts(three_kinds()), components)
    assert_allclose(fit.table()["delta_px"], [5, 60, 250], rtol=0.02)
    assert_allclose(fit.table()["gamma_px"], np.array([5, 60, 250]) * 0.1 / 2**0.5, rtol=0.1)
    each = fit.table(by_observer=True)
    assert_allclose(each["median_px"], [5, 60, 250] * 4, rtol=0.05)
    assert min(each["p_law"] + each["p_others"]) > 0.001


def test_only_labelled_components_are_named_as_eye_movements():
    names = fitting.fit_shifts(fitting.measure_shifts(three_kinds())).table()["component"]
    assert names.tolist() == ["short_step", "medium_step", "long_step"]
    fast = viewing(250, fixations=120)[0].replace(fps=30)
    assert (fitting.measure_shifts(fast).label == "saccade").sum() == 119
    assert fitting.measure_shifts(fast, labelled=False).label is None


def test_the_tests_single_out_an_observer_who_differs():
    gaze = three_kinds(observers=12)
    odd = gaze.replace(x=np.where(gaze.observer == "<b>0", 0.85 * gaze.x, gaze.x))
    fit = fitting.fit_shifts(fitting.measure_shifts(odd))
    distances = [parts[0].against_others.distance for parts in fit.by_observer.values()]
    assert distances[0] > 0.4 > 0.15 > max(distances[1:])


def test_steps_of_whole_pixels_do_not_take_a_component():
    random = np.random.default_rng(0)
    small = np.hypot(*random.normal(0, 0.8, (2, 2000)).round())
    amplitudes = np.concatenate([small, random.normal(60, 9, 300), random.normal(250, 30, 200)])
    assert np.bincount(fitting.split_components(amplitudes)).tolist() == [2000, 300, 200]


def test_a_few_strays_do_not_take_a_component():
    bulk = np.random.default_rng(0).normal([[40], [70]], 10, (2, 200)).ravel()
    assert np.bincount(fitting.split_components([*bulk, 900, 901, 903], 2)).min() > 150


def test_positions_held_over_a_fixation_give_still_observers():
    gaze = three_kinds()
    held = gaze.replace(x=gaze.x[np.arange(len(gaze)) // 8 * 8])
    shifts = fitting.measure_shifts(held)
    assert fitting.fit_shifts(shifts).pooled[0].law.gamma == 0
    motor = fitting.fit_motor(shifts)
    assert motor.expected_px[0] == pytest.approx(0, abs=1e-6)
    assert "pull at 0 a second" in motor.notes[-1]


@pytest.mark.parametrize(
    ("shift", "fps", "video_given"),
    [
        (ShiftParameters(), 30, False),
        (ShiftParameters(Noise(1.8, 16), Noise(1.6, 100), Noise(1.3, 400)), 60, False),
        (ShiftParameters(Noise(2, 3), Noise(2, 30), Noise(1.5, 120)), 15, True),
    ],
)
def test_the_loop_closes(shift, fps, video_given):
    frames = lone_object(100, (160, 90))[0] if video_given else busy_scene(100, (96, 72))
    video = ecogaze.open_video(frames, fps=fps)
    first = ecogaze.simulate(video, 60, 1, parameters=PaperParameters(shift=shift)).gaze
    motor = fitting.fit_motor(fitting.measure_shifts(first), video if video_given else None)
    again = ecogaze.simulate(video, 60, 2, parameters=motor.parameters).gaze
    assert_allclose(motor.measured_px, medians_by_action(first))
    assert_allclose(medians_by_action(again), medians_by_action(first), rtol=0.15)


@pytest.fixture
def recording(tmp_path):
    ecogaze.write_gaze(three_kinds(observers=2), tmp_path / "gaze.csv")
    return tmp_path / "gaze.csv"


def test_command_writes_a_report_and_parameters_that_simulate_takes(cli, recording, tmp_path):
    assert cli("fit", recording, "-o", tmp_path / "fit.html").status == 0
    page = (tmp_path / "fit.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2
    assert "<b>0" not in page
    assert_allclose(pl.read_csv(tmp_path / "fit.pooled.csv")["median_px"], [5, 60, 250], rtol=0.03)
    run = ecogaze.simulate(
        busy_scene(60, (80, 60)), 60, 1, fps=30, parameters=tmp_path / "fit.parameters.json"
    )
    assert_allclose(8 * np.array(medians_by_action(run.gaze)), [5, 60, 250], rtol=0.15)


def test_too_few_shifts_are_an_error(cli, tmp_path):
    ecogaze.write_gaze(three_kinds(1, 70), tmp_path / "gaze.csv")
    outcome = cli("fit", tmp_path / "gaze.csv", "-o", tmp_path / "fit.json")
    assert outcome.status == 1
    assert "too few shifts in the component" in outcome.err
    assert not (tmp_path / "fit.json").exists()


def test_the_recordings_description_is_never_replaced(cli, recording):
    description = sidecar_path(recording)
    before = description.read_bytes()
    assert cli("fit", recording, "-o", description).status == 1
    assert description.read_bytes() == before


def test_files_that_name_nobody_are_different_people(cli, tmp_path):
    paths = [tmp_path / "ann.csv", tmp_path / "bo.csv"]
    for path, (_, gaze) in zip(paths, three_kinds(2).by_observer(), strict=True):
        ecogaze.write_gaze(gaze.replace(observer=None), path)
    assert "1,198 shifts" in cli("fit", *paths, paths[0], "-o", tmp_path / "fit.html").out
    assert set(pl.read_csv(tmp_path / "fit.observers.csv")["observer"]) == {"ann", "bo"}


def test_files_at_different_frame_rates_need_one_rate(cli, tmp_path):
    for fps in (30, 60):
        ecogaze.write_gaze(three_kinds().replace(fps=fps), tmp_path / f"{fps}.csv")
    assert "--fps 30" in cli("fit", *tmp_path.glob("*.csv"), "-o", tmp_path / "fit.json").err


@pytest.mark.parametrize("seconds", [(10, 1), (1, 10)])
def test_each_tracker_is_stepped_at_the_frame_rate(seconds):
    times = [np.arange(rate * span) / rate for rate, span in zip((30, 60), seconds, strict=True)]
    time_s = np.concatenate(times)
    gaze = Gaze(time_s, 30 * time_s, 0 * time_s, np.repeat([0, 1], [len(each) for each in times]))
    assert_allclose(fitting.measure_shifts(gaze, 30).amplitude_px, np.ones(30 * 11 - 2))


def test_a_table_of_fixations_gives_the_jumps_between_them(tmp_path):
    rows = ["a,0,0.3,10,10", "a,0.36,0.3,40,50", "a,2,0.3,90,50", "b,0,0.3,70,70"]
    (tmp_path / "a.csv").write_text("\n".join(["observer,start_s,duration_s,x,y", *rows]))
    shifts = fitting.measure_shifts(ecogaze.read_gaze(tmp_path / "a.csv"), 30)
    assert shifts.amplitude_px[shifts.label == "saccade"].tolist() == [50]
    assert not shifts.amplitude_px[shifts.label == "fixation"].any()


def test_a_still_tracker_with_samples_along_its_saccades_is_not_held():
    x = np.cumsum(np.arange(3000) % 300 < 12)
    assert fitting.measure_shifts(Gaze(np.arange(3000) / 600, x, x), 30).label is None


@pytest.mark.parametrize("label", ["cat", 1])
def test_labels_that_are_not_eye_movements_are_ignored(label):
    gaze = three_kinds(1, 50)
    shifts = fitting.measure_shifts(gaze.replace(columns={"label": [label] * 50}))
    assert (len(shifts), shifts.label) == (49, None)
