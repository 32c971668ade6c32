"""DINOv2's forward pass (Oquab et al. 2023) in NumPy, from a checkpoint on Hugging Face.

Its time goes into matrix products, which a deep-learning framework would do no faster on a CPU.
"""

import functools
import json
from pathlib import Path

import numpy as np

from ..._base.arrays import Floats
from ..._base.grids import resizing

DEFAULT_MODEL = "facebook/dinov2-small"
_MEAN, _SPREAD = np.array([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]], np.float32)


class Dinov2:
    """A vision transformer that describes each square of `patch_px` pixels."""

    def __init__(self, config: Path, checkpoint: Path) -> None:
        from safetensors.numpy import load_file

        settings = json.loads(config.read_bytes())
        if settings.get("model_type") != "dinov2" or settings.get("use_swiglu_ffn"):
            raise ValueError("only the small, base and large models without registers are known")
        self.patch_px: int = settings["patch_size"]
        self.depth: int = settings["num_hidden_layers"]
        self._heads: int = settings["num_attention_heads"]
        self._weights = {k: np.asarray(v, np.float32) for k, v in load_file(checkpoint).items()}
        # A checkpoint that lacks a part is to fail here, not in the middle of a video.
        self.features(np.zeros((self.patch_px, self.patch_px, 3), np.float32), [self.depth])

    def features(self, picture: Floats, layers: list[int]) -> Floats:
        """Return the mean of these layers' standardised outputs, as [feature, row, column].

        `picture` is RGB on 0-255, and a whole number of patches high and wide.
        """
        rows, columns = (side // self.patch_px for side in picture.shape[:2])
        tokens = self._embed(picture, rows, columns)
        total = np.zeros_like(tokens)
        for index in range(max(layers)):
            tokens = self._layer(f"encoder.layer.{index}", tokens)
            total += layers.count(index + 1) / len(layers) * _standardised(tokens)
        return np.ascontiguousarray(total[1:].T).reshape(-1, rows, columns)

    def _embed(self, picture: Floats, rows: int, columns: int) -> Floats:
        squares = ((picture - _MEAN) / _SPREAD).reshape(rows, self.patch_px, columns, -1, 3)
        flat = squares.transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
        places = self._weights["embeddings.position_embeddings"][0]
        side = round((len(places) - 1) ** 0.5)
        learnt = np.ascontiguousarray(places[1:].T).reshape(-1, side, side)
        fitted = resizing((side, side), (columns, rows))(learnt).reshape(len(learnt), -1).T
        patches = self._linear("embeddings.patch_embeddings.projection", flat) + fitted
        return np.concatenate([self._weights["embeddings.cls_token"][0] + places[:1], patches])

    def _layer(self, name: str, tokens: Floats) -> Floats:
        attended = self._attend(f"{name}.attention", self._norm(f"{name}.norm1", tokens))
        tokens = tokens + attended * self._weights[f"{name}.layer_scale1.lambda1"]
        wide = self._linear(f"{name}.mlp.fc1", self._norm(f"{name}.norm2", tokens))
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        tokens += (
            self._linear(f"{name}.mlp.fc2", wide) * self._weights[f"{name}.layer_scale2.lambda1"]
        )
        return tokens

    def _attend(self, name: str, tokens: Floats) -> Floats:
        query, key, value = (
            self._linear(f"{name}.attention.{part}", tokens)
            .reshape(len(tokens), self._heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = (query * query.shape[-1] ** -0.5) @ key.mT
        shares -= shares.max(axis=-1, keepdims=True)
        np.exp(np.maximum(shares, -50, out=shares), out=shares)
        mixed = shares @ value / shares.sum(axis=-1, keepdims=True)
        return self._linear(f"{name}.output.dense", mixed.swapaxes(0, 1).reshape(tokens.shape))

    def _linear(self, name: str, values: Floats) -> Floats:
        weights = self._weights[f"{name}.weight"]
        return values @ weights.reshape(len(weights), -1).T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, values: Floats) -> Floats:
        return (
            _standardised(values) * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        )


def _standardised(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.vecdot(centred, centred) / values.shape[1] + 1e-6)[:, None]
    return centred


@functools.lru_cache(maxsize=1)
def load_dinov2(model: str) -> Dinov2:
    """Return the model in this folder, or else the one of this name on Hugging Face."""
    names, folder = ("config.json", "model.safetensors"), Path(model).expanduser()
    try:
        if folder.is_dir():
            return Dinov2(*(folder / name for name in names))
        from huggingface_hub import hf_hub_download

        return Dinov2(*(Path(hf_hub_download(model, name)) for name in names))
    except ImportError:
        raise ValueError(
            "deep saliency needs an extra: pip install '.[deep]' in the project's folder"
        ) from None
    except Exception as error:  # the hub, its HTTP client and safetensors each have their own
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"{model} cannot be loaded as a DINOv2 model, by name or as a folder with "
            f"{' and '.join(names)}: {cause}"
        ) from None
