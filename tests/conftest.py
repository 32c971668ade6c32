import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import ecogaze
from ecogaze.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)


@pytest.fixture(scope="session")
def shared():
    """The folder of real clips, recordings and reference values beside the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(params=ecogaze.runtime.vector_paths())
def vector_path(request):
    """Runs the test once on each vector path of this machine."""
    before = ecogaze.runtime.vector_path()
    ecogaze.runtime.set_vector_path(request.param)
    yield request.param
    ecogaze.runtime.set_vector_path(before)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def shallow_model(tmp_path, monkeypatch):
    """Returns a function that makes an untrained DINOv2 of one layer the deep model."""
    save_file = pytest.importorskip("safetensors.numpy").save_file
    pytest.importorskip("onnx")

    def make(width=384, seed=0):
        shapes = {
            "embeddings.cls_token": (1, 1, width),
            "embeddings.position_embeddings": (1, 5, width),
        }
        layer = "encoder.layer.0"
        attention = [f"attention.attention.{part}" for part in ("query", "key", "value")]
        parts = dict.fromkeys(
            [*attention, "attention.output.dense", "mlp.fc1", "mlp.fc2"], (width, width)
        )
        parts = {
            f"{layer}.{k}": v for k, v in (parts | {"norm1": (width,), "norm2": (width,)}).items()
        }
        parts["embeddings.patch_embeddings.projection"] = width, 3, 4, 4
        for name, shape in parts.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": (width,)}
        shapes |= {f"{layer}.layer_scale{n}.lambda1": (width,) for n in (1, 2)}
        draw, folder = np.random.default_rng(seed).standard_normal, tmp_path / "dinov2"
        folder.mkdir(exist_ok=True)
        weights = {name: draw(shape, np.float32) / 20 for name, shape in shapes.items()}
        save_file(weights, folder / "model.safetensors")
        config = {"model_type": "dinov2", "patch_size": 4, "num_hidden_layers": 1}
        config |= {"num_attention_heads": 2, "hidden_size": width}
        (folder / "config.json").write_text(json.dumps(config))
        monkeypatch.setenv("ECOGAZE_DEEP_MODEL", str(folder))
        return folder

    return make
