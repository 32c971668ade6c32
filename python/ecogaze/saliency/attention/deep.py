"""The deep extra: features of a pretrained vision transformer, with a fitted read-out."""

import os

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import grid_for, resizing
from ...video import Frame
from .dinov2 import load_dinov2
from .network import network_features

MODEL_VARIABLE = "ECOGAZE_DEEP_MODEL"

_DIAGONAL_PATCHES = 32
# The middle layers, as shares of the depth, say more about gaze than the last, and cost less.
_DEPTHS = (0.5, 0.75)


class DeepFeatures:
    """A DINOv2 model's features, then the built-in network's. It pickles as the model's name.

    `model` is a name on Hugging Face or a folder; the variable ECOGAZE_DEEP_MODEL overrides it.
    """

    def __init__(self, model: str) -> None:
        self._model = os.environ.get(MODEL_VARIABLE) or model
        load_dinov2(self._model)

    def __call__(self, frame: Frame, grid: Size) -> Floats:
        """Return [feature, row, column] values on a (columns, rows) grid over the frame."""
        model = load_dinov2(self._model)
        columns, rows = patches = grid_for(frame.size, _DIAGONAL_PATCHES)
        picture = frame.shrunk_rgb((columns * model.patch_px, rows * model.patch_px))
        maps = model.features(picture, [max(1, round(share * model.depth)) for share in _DEPTHS])
        return np.concatenate([resizing(patches, grid)(maps), network_features(frame, grid)])
