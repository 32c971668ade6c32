import hashlib
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import ecogaze
from ecogaze.saliency import image_map
from ecogaze.saliency.attention import inference
from ecogaze.saliency.attention.dinov2 import DEFAULT_MODEL, find_checkpoint
from ecogaze.saliency.attention.motion import warp
from ecogaze.saliency.attention.networks import DATA, NETWORKS
from ecogaze.video import Frame
from scenes import busy_scene

REFERENCES = Path(__file__).parents[1] / "data/networks"
PICTURE = busy_scene(1)[0]


@pytest.mark.parametrize(
    ("name", "shape", "scale"), [("mobilenet", (64, 96, 3), 255), ("dinov2-head", (5, 7, 1152), 1)]
)
def test_a_trained_network_gives_what_pytorch_gave(name, shape, scale):
    noise = scale * np.random.default_rng(0).random(shape, np.float32)
    (maps,) = inference.run(NETWORKS[name].file, noise)
    np.testing.assert_allclose(maps, np.load(REFERENCES / f"{name}.npy"), atol=0.03)


def test_the_network_of_format_1_gives_what_its_release_gave():
    maps = NETWORKS["distilled-resnet"].read(Frame.from_array(PICTURE), (8, 6))
    np.testing.assert_allclose(maps, np.load(REFERENCES / "distilled-resnet.npy"), atol=2e-3)


def test_the_shipped_weights_are_under_10_mb():
    assert sum(file.stat().st_size for file in DATA.iterdir()) < 10e6


def test_threads_are_obeyed_and_change_nothing():
    maps = []
    for threads in (1, 2):
        inference._sessions.clear()
        with ecogaze.runtime.use_threads(threads):
            maps.append(image_map(PICTURE))
        (session,) = inference._sessions.values()
        assert session.get_session_options().intra_op_num_threads == min(
            threads, inference._MOST_THREADS
        )
    np.testing.assert_array_equal(*maps)


def map_on_two_threads():
    with ecogaze.runtime.use_threads(2):
        return image_map(PICTURE)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_predicts_too():
    wanted, context = map_on_two_threads(), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(map_on_two_threads()), daemon=True)
    child.start()
    assert ours.poll(30)
    np.testing.assert_array_equal(ours.recv(), wanted)


def test_the_runtime_is_loaded_with_its_telemetry_off():
    code = """
import os, sys, numpy, ecogaze
seen = []
def hook(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
        if seen != ["1"]:
            os._exit(3)
sys.addaudithook(hook)
ecogaze.saliency.image_map(numpy.zeros((8, 8), "u1"))
print(seen)
"""
    plain = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=plain, text=True) == "['1']\n"


@pytest.mark.parametrize("shape", [(2, 9, 37), (1, 1, 5), (3, 4, 1)])
def test_warping_is_bilinear(vector_path, shape):
    draw = np.random.default_rng(0).standard_normal
    maps, offsets = draw(shape, np.float32), 3 * draw((2, *shape[1:]), np.float32)
    places = np.indices(shape[1:]) + offsets[::-1]
    plain = [map_coordinates(each, places, order=1, mode="nearest") for each in maps]
    np.testing.assert_allclose(warp(maps, offsets), plain, atol=1e-4)


@given(st.floats(width=32))
def test_warping_stays_inside_the_map(offset):
    moved = warp(np.full((1, 3, 20), 7, np.float32), np.full((2, 3, 20), offset, np.float32))
    assert (moved == 7).all()


def reference_tokens(model, picture):
    torch = pytest.importorskip("torch")
    standard = (picture / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        pixels = torch.tensor(standard).float().permute(2, 0, 1)[None]
        states = model.eval()(pixels, output_hidden_states=True).hidden_states
    depth = len(states) - 1
    read = [states[n][0, 1:] for n in (depth // 2, 3 * depth // 4, depth)]
    return torch.cat([torch.layer_norm(each, each.shape[1:], eps=1e-6) for each in read], 1).numpy()


@pytest.mark.filterwarnings("ignore")
def test_the_deep_model_is_the_reference_implementation(tmp_path):
    transformers = pytest.importorskip("transformers")
    checkpoint, picture = find_checkpoint(DEFAULT_MODEL), np.float32(busy_scene(1, (210, 126))[0])
    wanted = reference_tokens(transformers.Dinov2Model.from_pretrained(checkpoint.folder), picture)
    (tmp_path / "exact.onnx").write_bytes(checkpoint.graph(quantised=False))
    exact, quick = (
        inference.run(each, picture)[0] for each in (tmp_path / "exact.onnx", checkpoint)
    )
    np.testing.assert_allclose(exact.reshape(wanted.shape), wanted, atol=2e-3)
    assert np.corrcoef(quick.ravel(), wanted.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("model", ecogaze.model.MODELS)
def test_deep_saliency_from_a_folder_pickles(shallow_model, model):
    shallow_model()
    simulator = ecogaze.Simulator((160, 120), 10, 3, 1, model, saliency="deep")
    simulator.step(PICTURE)
    twin = pickle.loads(pickle.dumps(simulator))
    np.testing.assert_array_equal(twin.step(PICTURE), simulator.step(PICTURE))
    assert simulator.stages.saliency.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("model", ["calibrated", "paper"])
def test_outputs_name_the_deep_weights_that_made_them(shallow_model, tmp_path, model):
    folder = shallow_model()
    sha256 = hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    ecogaze.video.write_video(clip := tmp_path / "clip.mp4", [PICTURE] * 2, fps=10)
    gaze = ecogaze.simulate(clip, 2, model=model, saliency="deep").gaze
    ecogaze.predict(clip, tmp_path / "maps.npy", "deep")
    for record in (gaze.metadata, json.loads((tmp_path / "maps.npy.json").read_text())):
        assert (record["dinov2"], record["dinov2_sha256"]) == (str(folder), sha256)
    assert sha256 in " ".join(ecogaze.scoring.score_video("deep", gaze, clip).notes)


def test_deep_weights_of_format_1_still_run(shallow_model):
    shallow_model()
    released = REFERENCES.parent / "released/84d1101/own_calibration.json"
    simulator = ecogaze.Simulator((160, 120), 10, 3, saliency="deep", parameters=released)
    simulator.step(PICTURE)
    assert simulator.stages.look.features.shape[0] == 384 + 64


def test_a_deep_model_that_does_not_suit_is_refused(shallow_model):
    folder = shallow_model(width=8)
    with pytest.raises(ValueError, match="another size of DINOv2"):
        image_map(PICTURE, "deep")
    (shallow_model() / "model.safetensors").write_bytes(b"nothing")
    with pytest.raises(ValueError, match=f"{folder.name} cannot be loaded as a DINOv2"):
        image_map(PICTURE, "deep")


def test_deep_saliency_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.setenv("ECOGAZE_DEEP_MODEL", "never/loaded")
    with pytest.raises(ValueError, match=r"\.\[deep\]"):
        ecogaze.saliency.open_source("deep", (64, 48), 10)
