import dataclasses
import json

import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze.calibration import calibrate
from ecogaze.calibration.measuring import measure_clip
from ecogaze.calibration.validation import assign_folds
from ecogaze.dataset import open_dataset
from ecogaze.model import load_parameters
from ecogaze.model.calibrated import default_parameters
from scenes import texture

SIZE, FPS, FRAMES = (128, 96), 10, 30


CORNERS = [(8, 8), (96, 60), (90, 10), (12, 64)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return red_square_study(tmp_path_factory.mktemp("study"), CORNERS)


def red_square_study(folder, places):
    """Slow observers who watch a red square wherever it is, not a blue one or the centre."""
    usual = default_parameters()
    slow = dataclasses.replace(usual, fixation=dataclasses.replace(usual.fixation, median_s=0.7))
    for seed, (x, y) in enumerate(places):
        picture = texture((SIZE[1], SIZE[0], 3), seed, (3, 3, 0)).astype(np.uint8)
        picture[y : y + 24, x : x + 24] = 255, 0, 0
        picture[72 - y : 96 - y, 104 - x : 128 - x] = 0, 0, 255
        ecogaze.video.write_video(folder / f"clip{seed}.mp4", [picture] * FRAMES, fps=FPS)
        wanted = np.float32(picture[..., 0] - picture[..., 1] == 255)
        run = ecogaze.simulate(
            folder / f"clip{seed}.mp4", 20, seed, parameters=slow, saliency=wanted,
            centre_weight=0, rate_hz=50,
        )  # fmt: skip
        ecogaze.write_gaze(run.gaze, folder / f"clip{seed}.gaze.csv")
    return folder


def test_it_learns_what_the_observers_do(cli, tmp_path):
    study = red_square_study(
        tmp_path / "study", np.repeat(CORNERS, 2, axis=0) + np.tile([(0, 0), (5, -6)], (4, 1))
    )
    outcome = cli("calibrate", study, "-o", tmp_path / "ours.json", "--folds", 2)
    assert outcome.status == 0, outcome.err
    rows = {row[0]: row[1:] for row in map(str.split, outcome.out.splitlines())}
    assert float(rows["calibrated"][0]) > max(float(rows["before"][0]) + 0.1, 0.5)
    assert len((tmp_path / "ours.scores.csv").read_text().splitlines()) == 1 + 2 * 8
    assert load_parameters(tmp_path / "ours.json").fixation.median_s > 0.5
    arguments = study / "clip0.mp4", "-o", tmp_path / "gaze.csv"
    assert cli("simulate", *arguments, "--parameters", tmp_path / "ours.json").status == 0


def test_a_clip_has_no_part_in_the_fit_that_scores_it(study, monkeypatch):
    def sign(clips, start):
        return dataclasses.replace(start, deep_model=" ".join(each.clip.name for each in clips))

    monkeypatch.setattr("ecogaze.calibration.validation.fit_eye_movements", sign)
    clips = open_dataset(study)[:3]
    without = calibrate(clips, folds=3, seconds=1).left_out["clip2"]
    assert without.deep_model == "clip0 clip1"
    assert without == calibrate(clips[:2], seconds=1).parameters


def test_a_replay_is_the_simulation(study):
    clip, usual = open_dataset(study)[0], default_parameters()
    watched, times_s = measure_clip(clip, usual), np.arange(FRAMES) / FPS
    replayed = watched.replay(usual, watched.prospects(usual, seed=3), times_s)
    gaze = ecogaze.simulate(clip.video(), 30, 3, "calibrated").gaze
    np.testing.assert_allclose(replayed[..., 0].ravel(), gaze.x)


def test_copies_of_a_video_share_a_fold(study):
    first, second, third = (
        measure_clip(clip, default_parameters(), seconds=1) for clip in open_dataset(study)[:3]
    )
    assert assign_folds([first, second, first, third], 2) == [0, 1, 0, 0]
    with pytest.raises(ValueError, match="same footage"):
        assign_folds([first, first], 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--folds", "1"], "folds"),
        (["--seconds", "nan"], "seconds"),
        (["--saliency", "surprise"], "deep"),
        (["--deep-model", "x"], "only used with"),
        (["--condition", "task"], "condition"),
        (["--seconds", "1", "--folds", "2"], "saccades"),
        (["-o", "ours.txt"], ".json"),
    ],
)
def test_bad_requests_get_one_line(study, cli, tmp_path, options, cause):
    outcome = cli("calibrate", study, "-o", tmp_path / "ours.json", *options)
    assert outcome.status != 0
    assert cause in outcome.err
    assert len(outcome.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_one_clip_is_too_few(study):
    with pytest.raises(ValueError, match="two clips"):
        calibrate(open_dataset(study)[:1])


def test_the_shipped_file_is_whole(tmp_path):
    usual = default_parameters()
    ecogaze.model.save_parameters(usual, tmp_path / "saved.json")
    assert load_parameters(tmp_path / "saved.json") == usual
    assert (len(usual.landscape.features), len(usual.deep_landscape.features)) == (33, 34)
    (tmp_path / "bad.json").write_text(json.dumps({"model": "calibrated", "focus": 0}))
    with pytest.raises(ecogaze.FormatError, match="focus"):
        load_parameters(tmp_path / "bad.json")


def simulated_study(folder, **options):
    """Six clips of drifting texture, and observers with these options."""
    for seed in range(6):
        ground = texture((SIZE[1], SIZE[0] + FRAMES), seed, 3).astype(np.uint8)
        frames = [ground[:, n // 3 : n // 3 + SIZE[0]] for n in range(FRAMES)]
        ecogaze.video.write_video(path := folder / f"clip{seed}.mp4", frames, fps=FPS)
        gaze = ecogaze.simulate(path, 30, 100 + seed, rate_hz=50, **options).gaze
        ecogaze.write_gaze(gaze, folder / f"clip{seed}.gaze.csv")
    return folder


def test_it_says_first_that_a_fit_is_no_better(cli, tmp_path):
    outcome = cli(
        "calibrate", simulated_study(tmp_path), "-o", tmp_path / "ours.json", "--folds", 2
    )
    assert outcome.out.startswith("The fit is no better")


def test_observers_like_the_shipped_ones_do_no_harm(tmp_path):
    summary = calibrate(simulated_study(tmp_path), folds=2).summary
    # Such gaze is near the centre cloud, so skill, a ratio to that, would be mostly noise.
    assert summary["calibrated"].energy < summary["before"].energy + 0.004


def test_it_learns_that_there_is_no_centre_prior(tmp_path):
    result = calibrate(simulated_study(tmp_path, centre_weight=0), folds=2)
    before, after = (result.summary[row].skill for row in ("before", "calibrated"))
    assert result.is_better
    assert after - before > 0.6 * (1 - before)


def test_it_takes_photographs(tmp_path):
    random, rows = np.random.default_rng(0), ["image,observer,order,x,y,duration_s"]
    for seed in range(6):
        cv2.imwrite(tmp_path / f"p{seed}.png", texture(SIZE[::-1], seed, 3).astype(np.uint8))
        for observer, order in np.ndindex(10, 8):
            x, y = random.uniform(0, 15) + 113 * random.integers(2), random.uniform(0, 96)
            rows.append(f"p{seed}.png,{observer},{order},{x},{y},0.3")
    (tmp_path / "fixations.csv").write_text("\n".join(rows))
    result = calibrate(tmp_path, folds=2)
    assert result.summary["calibrated"].skill > result.summary["before"].skill + 0.3


def test_another_size_of_deep_model_gets_weights(study, shallow_model):
    folder = shallow_model(width=8)
    fitted = calibrate(study, folds=2, saliency="deep", deep_model=folder).parameters
    assert fitted.deep_landscape.networks == ("mobilenet", "dinov2-layers")
    assert (
        len(ecogaze.simulate(study / "clip0.mp4", 1, saliency="deep", parameters=fitted).gaze)
        == FRAMES
    )


@pytest.mark.parametrize(
    ("given", "is_old"),
    [
        ({}, False),
        ({"format": 1, "saccade": {"alpha": 1.2}}, False),
        ({"landscape": {"cues": {"change": 2.0}}}, True),
        ({"format": 2, "landscape": {"cues": {"change": 2.0}}}, False),
    ],
)
def test_a_file_of_format_1_keeps_its_network_only_if_it_has_weights(tmp_path, given, is_old):
    (tmp_path / "own.json").write_text(json.dumps({"model": "calibrated", **given}))
    found = load_parameters(tmp_path / "own.json")
    wanted = (("distilled-resnet",), 5, 1.5) if is_old else (("mobilenet",), 0, 1)
    assert (found.landscape.networks, found.saccade.crowding, found.focus) == wanted
    assert found.deep_landscape == default_parameters().deep_landscape
