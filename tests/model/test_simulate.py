"""What holds for every model, and then for the paper's."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecogaze
from ecogaze import Simulator, simulate
from ecogaze.model import ACTIONS, MODELS, Viewing
from scenes import busy_scene, lone_object

every_model = pytest.mark.parametrize("model", MODELS)
VIDEO = busy_scene(30)
SIZE = (160, 120)


def paths(source=VIDEO, observers=4, **options):
    gaze = simulate(source, observers, **{"seed": 1, "fps": 30} | options).gaze
    return gaze.points.reshape(observers, -1, 2)


def stream(simulator, frames):
    return np.stack([simulator.step(frame) for frame in frames], axis=1)


@every_model
def test_streaming_gives_simulates_rows_from_a_reused_bgr_buffer(model):
    simulator, buffer = Simulator(SIZE, 30, 4, 1, model, channels="bgr"), np.empty_like(VIDEO[0])
    reused = (np.copyto(buffer, frame[..., ::-1]) or buffer for frame in VIDEO)
    np.testing.assert_allclose(stream(simulator, reused), paths(model=model), atol=1e-2)


@every_model
def test_a_path_depends_on_neither_threads_nor_other_observers(model):
    crowd = paths(observers=19, model=model, threads=2)
    np.testing.assert_array_equal(paths(observers=3, model=model, threads=1), crowd[:3])
    assert ((crowd >= 0) & (crowd < SIZE)).all()


@every_model
def test_a_pickled_simulator_continues_identically(model):
    simulator = Simulator(SIZE, 30, 4, 1, model)
    stream(simulator, VIDEO[:11])
    copy = pickle.loads(pickle.dumps(simulator))
    np.testing.assert_array_equal(stream(copy, VIDEO[11:]), stream(simulator, VIDEO[11:]))


@every_model
def test_simulators_run_side_by_side_in_threads(model):
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda seed: paths(model=model, seed=seed), range(3)))
    np.testing.assert_array_equal(together, [paths(model=model, seed=seed) for seed in range(3)])


@every_model
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 3, 200), (12, 48, 64)])
@pytest.mark.parametrize("value", [0, 255])
def test_tiny_and_blank_videos(model, shape, value):
    found = paths(np.full((*shape, 3), value, np.uint8), model=model)
    assert found.shape[1] == shape[0]
    assert ((found >= 0) & (found < shape[:0:-1])).all()


@every_model
def test_the_users_maps_drive_the_sampler(model):
    y, x = np.mgrid[:30, :40]
    maps = np.repeat(np.exp(-((x - 32) ** 2 + (y - 6) ** 2) / 8)[None], 90, axis=0)
    found = paths(np.zeros((90, 120, 160), np.uint8), 10, model=model, saliency=maps)
    np.testing.assert_allclose(np.median(found[:, 45:], axis=(0, 1)), (130, 26), atol=12)


@pytest.mark.parametrize(("count", "cause"), [(29, "its 29 saliency"), (31, "more saliency maps")])
def test_maps_must_match_the_frames(count, cause):
    with pytest.raises(ValueError, match=cause):
        paths(saliency=np.ones((count, 8, 8), np.float32))


def test_a_drawn_seed_is_recorded_and_repeats_the_run():
    run = simulate(VIDEO, 2, fps=30)
    assert run.gaze.metadata["seed"] == run.seed != simulate(VIDEO[:1], 2, fps=30).seed
    np.testing.assert_array_equal(simulate(VIDEO, 2, run.seed, fps=30).gaze.x, run.gaze.x)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"observers": 0}, "observers"),
        ({"observers": 10**7}, "observers"),
        ({"seed": -1}, "seed"),
        ({"fps": None}, "fps"),
        ({"model": "papre"}, "one of paper"),
        ({"saliency": "ittikoch"}, "itti-koch"),
        ({"model": "paper", "rate_hz": 500}, "once a frame"),
        ({"model": "paper", "centre_weight": 0}, "no centre prior"),
        ({"model": "argmax", "parameters": ecogaze.model.PaperParameters()}, "for the paper"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        paths(**options)


def test_a_refused_frame_leaves_the_simulator_as_it_was():
    simulator = Simulator(SIZE, 30, 4, 1)
    stream(simulator, VIDEO[:5])
    with pytest.raises(ValueError, match="a frame must be"):
        simulator.step(VIDEO[5:7])
    with pytest.raises(ValueError, match="must not fall"):
        simulator.step(VIDEO[5], time_s=0)
    with pytest.raises(ValueError, match="every frame or with none"):
        simulator.step(VIDEO[5], saliency=np.ones((4, 4)))
    np.testing.assert_array_equal(stream(simulator, VIDEO[5:]), paths()[:, 5:])


def test_the_papers_observers_follow_a_lone_object():
    video, path = lone_object()
    found = paths(video, 20, model="paper")
    assert (found[:, 0] == (160, 120)).all()
    near = np.linalg.norm(found - path, axis=-1) < 30
    near_where_it_is_not = np.linalg.norm(found - np.roll(path, 63, axis=0), axis=-1) < 30
    assert near.mean() > 2 * max(near_where_it_is_not.mean(), np.pi * 30**2 / (320 * 240))


def test_the_papers_statistics_over_minutes_of_real_video(shared):
    viewing = Viewing(shared / "clips/ascmn/video11.wmv", 6, seed=1, model="paper")
    action, noise = map(np.array, zip(*[(s.action, s.noise) for _, s in viewing], strict=True))
    zoom = np.hypot(640, 512) / 800
    for index, (alpha, median) in enumerate([(2, 8.11), (2, 63.84), (1.72, 230.41)]):
        steps = noise[action == index] / (zoom * 2 ** (1 / alpha))
        assert np.median(np.hypot(*steps.T)) == pytest.approx(median, rel=0.1)
    for stretch in np.array_split(action, 5):
        assert (stretch[1:] != stretch[:-1]).mean() > 0.15
        assert len(np.unique(stretch)) == 3


def test_the_command_writes_gaze_settings_and_overlay(cli, tmp_path):
    ecogaze.video.write_video(tmp_path / "é.mp4", VIDEO, fps=25)
    outputs = ["-o", tmp_path / "gaze.csv", "--overlay", tmp_path / "gaze.mp4"]
    result = cli("simulate", tmp_path / "é.mp4", *outputs, "--observers", 3, "--model", "paper")
    assert result.status == 0, result.err
    gaze = ecogaze.read_gaze(tmp_path / "gaze.csv")
    assert (len(gaze), gaze.size, gaze.fps) == (90, SIZE, 25)
    assert set(gaze.columns["action"]) <= set(ACTIONS)
    seed = json.loads((tmp_path / "gaze.json").read_text())["seed"]
    again = simulate(tmp_path / "é.mp4", 3, seed, "paper").gaze
    np.testing.assert_allclose(gaze.points, again.points, atol=0.01)
    assert len(ecogaze.open_video(tmp_path / "gaze.mp4").clock()) == 30


def test_the_command_never_overwrites_its_video(cli, tmp_path):
    ecogaze.video.write_video(video := tmp_path / "a.mp4", VIDEO, fps=25)
    before = video.read_bytes()
    result = cli("simulate", video, "-o", tmp_path / "gaze.csv", "--overlay", video)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert list(tmp_path.iterdir()) == [video]
    assert video.read_bytes() == before


class CornerSource:
    def step(self, frame):
        values = np.zeros((12, 16))
        values[1:4, 12:15] = 1
        return values


@pytest.mark.parametrize("model", ecogaze.model.MODELS)
def test_every_model_follows_a_users_own_source(model):
    frames = np.zeros((60, 120, 160), np.uint8)
    own = ecogaze.simulate(frames, 8, 1, model, fps=10, saliency=CornerSource()).gaze
    given = ecogaze.simulate(frames, 8, 1, model, fps=10, saliency=CornerSource().step(None)).gaze
    np.testing.assert_array_equal(own.points, given.points)
    assert np.median(own.x) > 90
    assert np.median(own.y) < 50
