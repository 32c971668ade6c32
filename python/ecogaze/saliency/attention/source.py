"""The landscape as a source of saliency."""

from ..._base.arrays import Floats
from ..._base.checks import Size
from ...video import Frame
from .cues import Appearance, CueMeter, Look
from .deep import DeepFeatures
from .dinov2 import DEFAULT_MODEL
from .landscape import Landscape
from .network import network_features
from .weights import Weights


def appearance_of(source: str, deep_model: str = DEFAULT_MODEL) -> Appearance:
    """Return the network of the source "attention" or "deep"."""
    return DeepFeatures(deep_model) if source == "deep" else network_features


class Attention:
    """Where people are likely to look, renewed ten times a second."""

    def __init__(
        self,
        size: Size,
        appearance: Appearance | None,
        weights: Weights,
        centre_weight: float = 1.0,
        focus: float = 1.0,
    ) -> None:
        self._meter = CueMeter(size, appearance)
        self._landscape = Landscape(weights, centre_weight, focus)
        self.shares: Floats

    def look(self, frame: Frame, saliency: Floats | None = None) -> Look | None:
        """Renew `shares` and return the frame's measures, unless this tick has had its look."""
        if look := self._meter.step(frame):
            self.shares = self._landscape.step(look, saliency)
        return look

    def step(self, frame: Frame) -> Floats:
        """Return each [row, column] cell's share of gaze."""
        self.look(frame)
        return self.shares.copy()
