"""The deep extra: features of a pretrained vision transformer, with a fitted read-out."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from ...checks import Size
from ...saliency.filters import Floats, grid_for, resizing
from ...video import Frame
from .cues import Lookout
from .landscape import Landscape
from .network import network_features
from .parameters import default_parameters

DEEP = "deep"
MODEL_VARIABLE = "ECOGAZE_DEEP_MODEL"

_DIAGONAL_PATCHES = 32
# The middle layers, as shares of the depth, say more about gaze than the last, and cost less.
_DEPTHS = (0.5, 0.75)
_MEAN, _SPREAD = np.array([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]], np.float32)


class DeepFeatures:
    """A DINOv2 model's features, then the built-in network's. It pickles as the model's name.

    `model` is a name on Hugging Face or a folder; the variable ECOGAZE_DEEP_MODEL overrides it.
    """

    def __init__(self, model: str) -> None:
        self._model = os.environ.get(MODEL_VARIABLE) or model
        _load(self._model)

    def __call__(self, frame: Frame, grid: Size) -> Floats:
        """Return [feature, row, column] values on a (columns, rows) grid over the frame."""
        import torch

        model = _load(self._model)
        columns, rows = patches = grid_for(frame.size, _DIAGONAL_PATCHES)
        side = model.config.patch_size
        picture = (frame.shrunk_rgb((columns * side, rows * side)) - _MEAN) / _SPREAD
        taps = [max(1, round(depth * len(model.encoder.layer))) for depth in _DEPTHS]
        with torch.inference_mode():
            states = [model.embeddings(torch.from_numpy(picture).permute(2, 0, 1)[None])]
            for layer in model.encoder.layer[: max(taps)]:
                result = layer(states[-1])
                states.append(result[0] if isinstance(result, tuple) else result)
            tokens = [states[tap][0, -rows * columns :] for tap in taps]
            mixed = sum(torch.nn.functional.layer_norm(part, part.shape[1:]) for part in tokens)
        maps = np.ascontiguousarray(np.asarray(mixed).T / len(taps)).reshape(-1, rows, columns)
        return np.concatenate([resizing(patches, grid)(maps), network_features(frame, grid)])


class DeepSource:
    """The deep landscape without its centre prior, as a source of saliency for any model."""

    def __init__(self, size: Size, fps: float) -> None:
        parameters = default_parameters()
        self._lookout = Lookout(size, DeepFeatures(parameters.deep_model))
        self._landscape = Landscape(parameters.deep_landscape, centre_weight=0)
        self._map: Floats

    def step(self, frame: Frame) -> Floats:
        """Return each [row, column] cell's share of gaze."""
        if look := self._lookout.step(frame):
            self._map = self._landscape.step(look)
        return self._map.copy()


@functools.lru_cache(maxsize=1)
def _load(model: str) -> Any:
    try:
        import torch
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file
        from transformers import Dinov2Config, Dinov2Model
    except ImportError:
        raise ValueError("deep saliency needs an extra: pip install 'ecogaze[deep]'") from None

    def path_of(name: str) -> str:
        folder = Path(model).expanduser()
        return str(folder / name if folder.is_dir() else hf_hub_download(model, name))

    # `from_pretrained` would print, and would fill in missing weights at random.
    try:
        with torch.device("meta"):
            network = Dinov2Model(Dinov2Config.from_json_file(path_of("config.json")))
        network.load_state_dict(load_file(path_of("model.safetensors")), assign=True)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"{model} cannot be loaded as a DINOv2 model, by name or as a folder with config.json "
            f"and model.safetensors: {cause}"
        ) from None
    return network.float().eval()
