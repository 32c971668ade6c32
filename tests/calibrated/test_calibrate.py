import dataclasses
import json
import pickle
import sys

import numpy as np
import pytest

import ecogaze
from ecogaze.calibration import calibrate
from ecogaze.calibration.measuring import measure_clip
from ecogaze.calibration.validation import assign_folds
from ecogaze.dataset import open_dataset
from ecogaze.model import load_parameters
from ecogaze.model.calibrated import default_parameters
from ecogaze.saliency.attention.network import network_features
from scenes import texture

SIZE, FPS, FRAMES = (128, 96), 10, 30


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Slow observers who watch a red square wherever it is, and care nothing for the centre."""
    folder, usual = tmp_path_factory.mktemp("study"), default_parameters()
    slow = dataclasses.replace(usual, fixation=dataclasses.replace(usual.fixation, median_s=0.7))
    for seed, (x, y) in enumerate([(8, 8), (96, 60), (90, 10), (12, 64)]):
        picture = texture((SIZE[1], SIZE[0], 3), seed, (3, 3, 0)).astype(np.uint8)
        picture[y : y + 24, x : x + 24] = 255, 0, 0
        ecogaze.video.write_video(folder / f"clip{seed}.mp4", [picture] * FRAMES, fps=FPS)
        wanted = np.float32(picture[..., 0] - picture[..., 1] == 255)
        run = ecogaze.simulate(
            folder / f"clip{seed}.mp4", 20, seed, parameters=slow, saliency=wanted,
            centre_weight=0, rate_hz=50,
        )  # fmt: skip
        ecogaze.write_gaze(run.gaze, folder / f"clip{seed}.gaze.csv")
    return folder


def test_it_learns_what_the_observers_do(study, cli, tmp_path):
    outcome = cli("calibrate", study, "-o", tmp_path / "ours.json", "--folds", 2)
    assert outcome.status == 0, outcome.err
    rows = {row[0]: row[1:] for row in map(str.split, outcome.out.splitlines())}
    assert float(rows["calibrated"][0]) > max(float(rows["before"][0]) + 0.1, 0.5)
    assert len((tmp_path / "ours.scores.csv").read_text().splitlines()) == 1 + 2 * 4
    assert load_parameters(tmp_path / "ours.json").fixation.median_s > 0.5
    arguments = study / "clip0.mp4", "-o", tmp_path / "gaze.csv"
    assert cli("simulate", *arguments, "--parameters", tmp_path / "ours.json").status == 0


def test_a_clip_has_no_part_in_the_fit_that_scores_it(study, monkeypatch):
    def sign(clips, start):
        return dataclasses.replace(start, deep_model=" ".join(clip.name for clip in clips))

    monkeypatch.setattr("ecogaze.calibration.validation.fit_eye_movements", sign)
    clips = open_dataset(study)[:3]
    without = calibrate(clips, folds=3, seconds=1).left_out["clip2"]
    assert without.deep_model == "clip0 clip1"
    assert without == calibrate(clips[:2], seconds=1).parameters


def test_a_replay_is_the_simulation(study):
    clip, usual = open_dataset(study)[0], default_parameters()
    watched, times_s = measure_clip(clip, network_features, 12), np.arange(FRAMES) / FPS
    replayed = watched.replay(usual, watched.landscapes(usual, usual.landscape), times_s, seed=3)
    gaze = ecogaze.simulate(clip.video(), 30, 3, "calibrated").gaze
    np.testing.assert_allclose(replayed[..., 0].ravel(), gaze.x)


def test_copies_of_a_video_share_a_fold(study):
    first, second, third = (
        measure_clip(clip, network_features, 1) for clip in open_dataset(study)[:3]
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
    assert (len(usual.landscape.features), len(usual.deep_landscape.features)) == (64, 448)
    (tmp_path / "bad.json").write_text(json.dumps({"model": "calibrated", "focus": 0}))
    with pytest.raises(ecogaze.FormatError, match="focus"):
        load_parameters(tmp_path / "bad.json")


@pytest.fixture
def shallow_model(tmp_path, monkeypatch):
    """A folder with a DINOv2 of one untrained layer, so that nothing is downloaded."""
    save_file = pytest.importorskip("safetensors.numpy").save_file
    shapes = {"embeddings.cls_token": (1, 1, 384), "embeddings.position_embeddings": (1, 5, 384)}
    layer = "encoder.layer.0"
    attention = [f"attention.attention.{part}" for part in ("query", "key", "value")]
    parts = dict.fromkeys([*attention, "attention.output.dense", "mlp.fc1", "mlp.fc2"], (384, 384))
    parts = {f"{layer}.{k}": v for k, v in (parts | {"norm1": (384,), "norm2": (384,)}).items()}
    for name, shape in (parts | {"embeddings.patch_embeddings.projection": (384, 3, 4, 4)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": (384,)}
    shapes |= {f"{layer}.layer_scale{n}.lambda1": (384,) for n in (1, 2)}
    draw = np.random.default_rng(0).standard_normal
    weights = {name: draw(shape, np.float32) / 20 for name, shape in shapes.items()}
    save_file(weights, tmp_path / "model.safetensors")
    config = {"model_type": "dinov2", "patch_size": 4, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_attention_heads": 2}))
    monkeypatch.setenv("ECOGAZE_DEEP_MODEL", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("model", ["calibrated", "paper"])
def test_deep_saliency_from_a_folder(shallow_model, model):
    frame = texture((48, 64, 3)).astype(np.uint8)
    simulator = ecogaze.Simulator((64, 48), 10, 3, 1, model, saliency="deep")
    simulator.step(frame)
    twin = pickle.loads(pickle.dumps(simulator))
    np.testing.assert_array_equal(twin.step(frame), simulator.step(frame))
    assert simulator.stages.saliency.sum() == pytest.approx(1, abs=1e-4)


def test_a_result_names_the_deep_model_that_it_used(shallow_model):
    run = ecogaze.simulate(np.zeros((2, 48, 64), np.uint8), 2, fps=10, saliency="deep")
    assert run.gaze.metadata["parameters"]["deep_model"] == str(shallow_model)


def test_a_folder_without_a_model_is_refused(shallow_model):
    (shallow_model / "model.safetensors").write_bytes(b"nothing")
    with pytest.raises(ValueError, match="cannot be loaded as a DINOv2"):
        ecogaze.saliency.open_source("deep", (64, 48), 10)


def test_deep_saliency_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.setenv("ECOGAZE_DEEP_MODEL", "never/loaded")
    with pytest.raises(ValueError, match=r"\.\[deep\]"):
        ecogaze.saliency.open_source("deep", (64, 48), 10)
