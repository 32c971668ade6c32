"""DINOv2 (Oquab et al. 2023) as an ONNX graph, built from a checkpoint on Hugging Face."""

import functools
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..._base.arrays import Floats

DEFAULT_MODEL = "facebook/dinov2-small"
MODEL_VARIABLE = "ECOGAZE_DEEP_MODEL"
# The shipped head was trained on the weights of this revision.
_REVISIONS = {DEFAULT_MODEL: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}
DEFAULT_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_FILES = ("config.json", "model.safetensors")
_DEPTHS = (0.5, 0.75, 1.0)  # the layers that are read, as shares of all
_MEAN, _SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)
# With a seventh bit, the sums of two products would overflow on processors without VNNI.
_LARGEST_WEIGHT = 63


@dataclass(frozen=True)
class Checkpoint:
    """A DINOv2 model on disk, with the SHA-256 of its weights."""

    name: str
    folder: Path
    sha256: str
    patch_px: int
    width: int

    def graph(self, quantised: bool = True) -> bytes:
        """Return the model, with 8-bit matrix products if `quantised`, which halves its time.

        Its input is an RGB [row, column, 3] picture on 0-255, of whole patches. Its output is the
        standardised tokens of the middle, three-quarter and last layers as [row, column, feature].
        """
        with _loading(self.name):
            from safetensors.numpy import load_file

            config, weights = (self.folder / name for name in _FILES)
            arrays = {name: np.asarray(v, np.float32) for name, v in load_file(weights).items()}
            return _Transformer(json.loads(config.read_bytes()), arrays, quantised).serialise()


def find_checkpoint(model: str) -> Checkpoint:
    """Return the model in this folder, or else the one of this name on Hugging Face.

    The variable ECOGAZE_DEEP_MODEL overrides `model`.
    """
    chosen = os.environ.get(MODEL_VARIABLE) or model
    weights = Path(chosen).expanduser() / _FILES[1]
    return _find_checkpoint(chosen, weights.is_file() and weights.stat().st_mtime_ns)


@functools.lru_cache(maxsize=4)
def _find_checkpoint(model: str, _changed: int) -> Checkpoint:
    with _loading(model):
        import onnx  # noqa: F401 - its absence is to be told before a download

        if not (folder := Path(model).expanduser()).is_dir():
            from huggingface_hub import hf_hub_download

            for name in _FILES:
                folder = Path(hf_hub_download(model, name, revision=_REVISIONS.get(model))).parent
        settings = json.loads((folder / _FILES[0]).read_bytes())
        if settings.get("model_type") != "dinov2" or settings.get("use_swiglu_ffn"):
            raise ValueError("only the small, base and large models without registers are known")
        with (folder / _FILES[1]).open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        if model == DEFAULT_MODEL and sha256 != DEFAULT_SHA256:
            raise ValueError(f"its weights have the SHA-256 {sha256}, not {DEFAULT_SHA256}")
        return Checkpoint(
            model, folder.resolve(), sha256, settings["patch_size"], settings["hidden_size"]
        )


@contextmanager
def _loading(model: object) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise ValueError(
            "deep saliency needs an extra: pip install '.[deep]' in the project's folder"
        ) from None
    except Exception as error:  # the hub, its HTTP client and safetensors each have their own
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"{model} cannot be loaded as a DINOv2 model, by name or as a folder with "
            f"{' and '.join(_FILES)}: {cause}"
        ) from None


class _Transformer:
    """Writes the forward pass down as nodes. Each method returns the name of its result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats], quantised: bool) -> None:
        self._config, self._weights, self._quantised = config, weights, quantised
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialise(self) -> bytes:
        from onnx import TensorProto, helper

        tokens, grid = self._embed()
        depth, layers = self._config["num_hidden_layers"], []
        for index in range(depth):
            tokens = self._layer(f"encoder.layer.{index}", tokens)
            layers.append(tokens)
        read = (self._standardised(layers[max(1, round(share * depth)) - 1]) for share in _DEPTHS)
        patches = self._op("Slice", self._op("Concat", *read, axis=2), [1], [2**31], [1])
        result = self._op("Reshape", patches, self._op("Concat", grid, [-1], axis=0))
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)]
            for name in ("input", result)
        )
        graph = helper.make_graph(self._nodes, "dinov2", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=9
        ).SerializeToString()
        return model

    def _embed(self) -> tuple[str, str]:
        """Return the first tokens, and the (rows, columns) of the patches."""
        op, patch_px = self._op, self._config["patch_size"]
        planes = op("Unsqueeze", op("Transpose", "input", perm=[2, 0, 1]), [0])
        pixels = op("Div", op("Sub", planes, _MEAN[:, None, None]), _SPREAD[:, None, None])
        projection = self._pair("embeddings.patch_embeddings.projection")
        patches = op("Conv", pixels, *projection, strides=[patch_px] * 2)
        places = self._weights["embeddings.position_embeddings"]
        width, side = places.shape[2], round((places.shape[1] - 1) ** 0.5)
        learnt = places[0, 1:].T.reshape(1, width, side, side)
        placed = op(
            "Add", patches, op("Resize", learnt, "", "", op("Shape", patches), mode="cubic")
        )
        listed = op("Transpose", op("Reshape", placed, [1, width, -1]), perm=[0, 2, 1])
        first = self._weights["embeddings.cls_token"] + places[:, :1]
        return op("Concat", first, listed, axis=1), op("Shape", patches, start=2)

    def _layer(self, name: str, tokens: str) -> str:
        op, heads = self._op, self._config["num_attention_heads"]
        normal = self._standardised(tokens, *self._pair(f"{name}.norm1"))
        parts = (
            self._linear(f"{name}.attention.attention.{part}", normal)
            for part in ("query", "key", "value")
        )
        mixed = op("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        scale1, scale2 = (self._weights[f"{name}.layer_scale{n}.lambda1"] for n in (1, 2))
        tokens = op("Add", tokens, self._linear(f"{name}.attention.output.dense", mixed, scale1))
        normal = self._standardised(tokens, *self._pair(f"{name}.norm2"))
        wide = op("Gelu", self._linear(f"{name}.mlp.fc1", normal))
        return op("Add", tokens, self._linear(f"{name}.mlp.fc2", wide, scale2))

    def _linear(self, name: str, values: str, scale: Floats | float = 1.0) -> str:
        weight, bias = self._pair(name)
        weight, bias = weight.T * scale, bias * scale
        if not self._quantised:
            return self._op("Add", self._op("MatMul", values, weight), bias)
        step = np.abs(weight).max(axis=0).clip(min=1e-12) / _LARGEST_WEIGHT
        whole = np.round(weight / step).astype(np.int8)
        return self._op(
            "DynamicQuantizeMatMul", values, whole, step, "", bias, domain="com.microsoft"
        )

    def _standardised(self, values: str, *affine: Floats) -> str:
        affine = affine or (np.ones(self._config["hidden_size"], np.float32),)
        return self._op("LayerNormalization", values, *affine, epsilon=1e-6)

    def _pair(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input is a result's name, or values that become a constant."""
        from onnx import helper, numpy_helper

        names = []
        for given in inputs:
            if not isinstance(given, str):
                name = f"constant{len(self._constants)}"
                self._constants.append(numpy_helper.from_array(np.asarray(given), name))
            names.append(given if isinstance(given, str) else name)
        result = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result
