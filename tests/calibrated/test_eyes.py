import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp, levy_stable

import ecogaze
from ecogaze import events
from ecogaze.model.calibrated import default_parameters
from ecogaze.model.calibrated.parameters import SaccadeParameters
from ecogaze.model.calibrated.saccades import ShiftLaws, draw_cells
from scenes import busy_scene, lone_object, texture

BLANK = np.zeros((1, 60, 80), np.uint8)


def changed(stage, start=None, **values):
    start = start or default_parameters()
    return dataclasses.replace(
        start, **{stage: dataclasses.replace(getattr(start, stage), **values)}
    )


def paths(frames, observers=30, fps=30, seed=1, **options):
    gaze = ecogaze.simulate(frames, observers, seed, "calibrated", fps=fps, **options).gaze
    return (gaze.x + 1j * gaze.y).reshape(observers, -1)


def two_places():
    saliency = np.zeros((30, 40), np.float32)
    saliency[10:20, 4:12], saliency[10:20, 28:36] = 3, 1
    return {"saliency": saliency, "centre_weight": 0, "fps": 10}


def test_shift_weights_are_the_stable_density():
    laws = ShiftLaws(SaccadeParameters(1.4, 3.0, 6.0, 0.5), (30, 20), (1.0, 1.0))
    density = levy_stable(1.4, 0, scale=3).pdf(np.arange(20))
    np.testing.assert_allclose(laws.across[0, 0, :20], density / density[0], atol=1e-3)
    np.testing.assert_allclose(laws.down[1, 0], density / density[0], atol=1e-3)


def test_the_walk_leaves_the_landscape_as_it_is():
    landscape = np.exp(texture((12, 16)) / 40).astype(np.float32)
    landscape /= landscape.sum()
    laws = ShiftLaws(SaccadeParameters(), (16, 12), (1.0, 1.0))
    row, column = np.indices(landscape.shape).reshape(2, -1)
    for kind, attraction in enumerate(laws.attraction(landscape)):
        steps = laws.from_cells(np.full_like(row, kind), column, row) * attraction
        after = np.tensordot(landscape.ravel() / steps.sum(axis=(1, 2)), steps, 1)
        assert np.abs(after - landscape).sum() < 0.02


def test_cells_are_drawn_by_weight():
    weights = np.tile(np.float32([[0, 1, 0], [2, 0, 1]]), (3, 1, 1))
    column, row = draw_cells(weights, np.array([[0.9, 0.2], [0.6, 0.3], [0.7, 0.9]]))
    assert (column.tolist(), row.tolist()) == ([1, 0, 2], [0, 1, 1])


def test_a_crowd_divides_as_the_landscape_does_and_more_evenly_than_chance():
    spreads = []
    for crowding in (default_parameters().saccade.crowding, 5.0):
        chosen = changed("saccade", crowding=crowding)
        left = paths(BLANK.repeat(150, 0), 128, parameters=chosen, **two_places()).real[:, 50:] < 40
        assert left.mean() == pytest.approx(0.75, abs=0.06)
        spreads.append(left.reshape(4, 32, -1).mean(axis=1).std())
    assert spreads[1] < 0.8 * spreads[0]


def test_a_path_depends_on_its_seed_alone():
    frames = busy_scene(30)
    many = paths(frames, 700, threads=2)
    for observers in (1, 7, 45):
        np.testing.assert_array_equal(paths(frames, observers, threads=1), many[:observers])
    assert not np.array_equal(paths(frames, 7, seed=2), many[:7])


def test_streaming_and_pickling_continue_identically():
    frames, simulator = busy_scene(25), ecogaze.Simulator((160, 120), 30, 9, 1, "calibrated")
    rows = []
    for frame in frames:
        simulator = pickle.loads(pickle.dumps(simulator))
        rows.append(simulator.step(frame) @ [1, 1j])
    np.testing.assert_array_equal(np.transpose(rows), paths(frames, 9))


def test_a_still_gives_the_same_gaze_at_any_rate_and_size():
    picture = busy_scene(1)
    usual = paths(picture.repeat(90, 0))
    for fps in (15, 60):
        other = paths(picture.repeat(3 * fps, 0), fps=fps)
        np.testing.assert_allclose(other[:, :: fps // 15], usual[:, ::2], atol=1e-6)
    larger = paths(picture.repeat(2, 1).repeat(2, 2).repeat(90, 0)) / 2
    steps = (np.abs(np.diff(path[:, ::6])).ravel() for path in (usual, larger))
    assert ks_2samp(*steps).statistic < 0.08


def test_moving_footage_gives_the_same_moves_at_any_rate():
    frames = lone_object(240, (160, 120))[0]
    steps = [
        np.abs(np.diff(paths(frames[:: 60 // fps], 100, fps)[:, :: fps // 5])).ravel()
        for fps in (15, 30, 60)
    ]
    assert max(ks_2samp(steps[1], other).statistic for other in steps) < 0.06


def test_samples_at_a_trackers_rate_hold_fixations_and_saccades():
    gaze = ecogaze.simulate(
        busy_scene(1, (320, 240))[0], 20, 1, "calibrated", fps=25, duration_s=8, rate_hz=500,
        px_per_degree=15,
    ).gaze  # fmt: skip
    found = events.from_labels(gaze, "action")
    still = found.label == "fixation"
    assert 0.2 < np.median(found.duration_s[still]) < 0.4
    assert np.nanmedian(found.amplitude_px[still]) < 0.3 * 15
    amplitude_deg, duration_s = found.amplitude_px[~still] / 15, found.duration_s[~still]
    assert np.nanmedian(np.abs(duration_s - 0.021 - 0.0022 * amplitude_deg)) < 0.002
    assert np.abs(np.diff(gaze.x.reshape(20, -1))).max() * 500 / 15 < 900
    moves = events.saccades(events.eyemmv(gaze))
    assert np.abs(moves.end_x - moves.start_x).mean() > np.abs(moves.end_y - moves.start_y).mean()


def test_frames_and_samples_agree():
    frames = busy_scene(20)
    np.testing.assert_allclose(paths(frames, rate_hz=300)[:, ::10], paths(frames), atol=1e-6)


def test_gaze_pursues_what_moves():
    ground = texture((120, 300), grain=3).astype(np.uint8)
    frames = np.array([ground[:, index : index + 160] for index in range(40)])
    for odds, wanted_px in [(1e6, -default_parameters().fixation.pursuit_gain), (0.0, 0)]:
        path = paths(frames, parameters=changed("fixation", pursuit_odds=odds))
        assert np.median(np.diff(path[:, 20:]).real) == pytest.approx(wanted_px, abs=0.1)


def test_gaze_finds_and_follows_a_lone_object():
    frames, centres = lone_object(90)
    path, wanted = paths(frames)[:, 30:], (centres @ [1, 1j])[30:]
    on_it = np.abs(path - wanted) < 25
    assert on_it.mean() > 0.6
    assert np.median((np.diff(path) / np.diff(wanted)).real[on_it[:, 1:]]) > 0.5


def pursuit_share(source, **options):
    gaze = ecogaze.simulate(source, 30, 1, rate_hz=500, **options).gaze
    return events.classify(gaze).columns["label"] == "pursuit"


def test_nobody_pursues_on_a_still_picture():
    picture = lone_object(1)[0][0]
    assert pursuit_share(picture, fps=25, duration_s=5, px_per_degree=15).mean() < 0.02


def test_observers_pursue_about_as_much_as_people(shared):
    ours, people = [], []
    for video in (shared / "clips/lund2013").glob("*.avi"):
        recorded = ecogaze.read_gaze(video.with_suffix(".gaze.csv"))
        people.append(events.classify(recorded).columns["label"] == "pursuit")
        ours.append(pursuit_share(video, px_per_degree=recorded.px_per_degree))
    assert np.concatenate(ours).mean() == pytest.approx(np.concatenate(people).mean(), abs=0.15)


def test_a_crowd_catches_up_with_a_landscape_that_changes():
    maps = np.zeros((40, 30, 40), np.float32)
    maps[:30, 10:20, 4:12], maps[30:, 10:20, 28:36] = 1, 1
    arrived = [
        (
            paths(BLANK.repeat(40, 0), 300, 10, saliency=maps, parameters=chosen).real[:, 33] > 40
        ).mean()
        for chosen in (default_parameters(), changed("saccade", catching_up=0.0))
    ]
    assert arrived[0] > max(0.8, arrived[1] + 0.1)


def test_a_cut_ends_long_fixations():
    picture = texture((120, 160), grain=5).astype(np.uint8)
    frames = np.array([picture] * 10 + [picture[::-1, ::-1]] * 10)
    staring = changed("fixation", median_s=100.0, drift_deg=0.0, impatience=0.0)
    path = paths(frames, fps=10, parameters=staring)
    assert (path[:, 0] == path[:, 10]).all()
    assert (path[:, 10] != path[:, -1]).all()


def test_returns_go_back():
    always = changed("saccade", changed("fixation", drift_deg=0.0), returns=1.0)
    gaze = ecogaze.simulate(BLANK.repeat(50, 0), 3, 1, fps=10, parameters=always, rate_hz=100).gaze
    for _, rows in gaze.by_observer():
        assert len(np.unique(rows.x[rows.columns["action"] == "fixation"].round(6))) == 2


def test_saccades_are_in_degrees():
    def typical_step(px_per_degree):
        steps = np.abs(np.diff(paths(BLANK.repeat(20, 0), fps=3, px_per_degree=px_per_degree)))
        return np.median(steps)

    assert typical_step(4) > 1.5 * typical_step(1)


@pytest.mark.parametrize(
    "source", [name for name in ecogaze.saliency.SOURCES if name not in ("attention", "deep")]
)
def test_any_source_drives_it(source):
    frames = lone_object(12)[0]
    assert not np.array_equal(paths(frames, saliency=source), paths(frames))


@settings(max_examples=20)
@given(
    st.sampled_from([(1, 1), (2, 300), (500, 3), (33, 17)]),
    st.lists(st.sampled_from([0, 1e-9, 0.03, 0.1, 0.7]), max_size=6),
    st.sampled_from([None, 1e-3, 1e6]),
)
def test_gaze_stays_on_any_frame(size, waits_s, px_per_degree):
    simulator = ecogaze.Simulator(size, 30, 5, 1, "calibrated", px_per_degree=px_per_degree)
    random = np.random.default_rng(0)
    for time_s in np.cumsum([5, *waits_s]):
        gaze = simulator.step(random.integers(0, 256, size[::-1], np.uint8), time_s)
        assert ((gaze >= 0) & (gaze < size)).all()


def test_a_very_long_wait_is_not_played_out():
    simulator = ecogaze.Simulator((80, 60), 30, 2, 1, "calibrated")
    assert np.isfinite([simulator.step(BLANK[0], time_s) for time_s in (0, 1e10)]).all()
