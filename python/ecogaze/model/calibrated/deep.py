"""The deep extra: features of a pretrained vision transformer, with a fitted read-out."""

import os

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import grid_for, resizing
from ...video import Frame
from .cues import Lookout
from .dinov2 import load_dinov2
from .landscape import Landscape
from .network import network_features
from .parameters import default_parameters

DEEP = "deep"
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


class DeepSource:
    """The deep landscape without its centre prior, as a source of saliency for any model."""

    def __init__(self, size: Size) -> None:
        parameters = default_parameters()
        self._lookout = Lookout(size, DeepFeatures(parameters.deep_model))
        self._landscape = Landscape(parameters.deep_landscape, centre_weight=0)
        self._map: Floats

    def step(self, frame: Frame) -> Floats:
        """Return each [row, column] cell's share of gaze."""
        if look := self._lookout.step(frame):
            self._map = self._landscape.step(look)
        return self._map.copy()
