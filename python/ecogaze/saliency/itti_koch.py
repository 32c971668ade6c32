"""Centre-surround saliency (Itti, Koch & Niebur 1998), with flicker and motion channels."""

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.checks import Size
from ..video import Frame
from .features import CHANNEL_OF_FEATURE, CHANNELS, FeaturePyramids, feature_maps

# Each direction competes on its own before the directions are added.
_DIRECTED = np.isin(CHANNEL_OF_FEATURE, [CHANNELS.index("orientation"), CHANNELS.index("motion")])
_MEMBERSHIP = np.eye(len(CHANNELS), dtype=np.float32)[:, CHANNEL_OF_FEATURE]
# A sum of normalised maps that peaks lower than this is noise, and is not stretched.
_FLOOR = 0.1


class IttiKoch:
    """The mean of five conspicuity maps: intensity, colour, orientation, flicker and motion."""

    def __init__(self, size: Size, fps: float) -> None:
        self._pyramids = FeaturePyramids(size, fps)

    def step(self, frame: Frame) -> Floats:
        """Return the next frame's map, from 0 to 1."""
        features = np.sum(list(feature_maps(self._pyramids.step(frame), normalised=True)), axis=0)
        features[_DIRECTED] = _normalised(features[_DIRECTED])
        conspicuities = np.einsum("cf,fyx->cyx", _MEMBERSHIP, features)
        saliency: Floats = _normalised(conspicuities).mean(axis=0)
        return saliency


def _normalised(maps: Floats) -> Floats:
    """Apply the operator N, which promotes a map with one peak over a map with many."""
    return maps * _core.saliency.peak_weights(maps, _FLOOR)
