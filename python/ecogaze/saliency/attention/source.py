"""The landscape as a source of saliency."""

import numpy as np

from ..._base.arrays import Floats
from ..._data.stimulus import Stimulus
from ...video import Frame
from .cues import TICK_S, CueMeter, Look
from .dinov2 import DEFAULT_MODEL
from .landscape import Landscape
from .networks import Readings
from .weights import Weights


class Attention:
    """Where people are likely to look, centre prior included. It is renewed ten times a second.

    Attributes
    ----------
    shares
        Each [row, column] cell's share of gaze at the latest look.
    provenance
        The networks' names, and the SHA-256 of any weights that were downloaded.
    """

    has_centre_prior = True

    def __init__(
        self,
        stimulus: Stimulus,
        weights: Weights,
        centre_weight: float = 1.0,
        focus: float = 1.0,
        deep_model: str = DEFAULT_MODEL,
    ) -> None:
        readings = Readings(weights.networks, deep_model)
        self._meter = CueMeter(stimulus, readings)
        self._landscape = Landscape(weights, centre_weight, focus)
        self.provenance = readings.provenance
        self.shares: Floats
        self._shown: Floats | None = None
        self._shown_s = 0.0
        self._fading: tuple[Floats | None, float]

    def look(self, frame: Frame, saliency: Floats | None = None) -> Look | None:
        """Renew `shares` and return the frame's measures, unless this tick has had its look.

        A `saliency` map of any size takes the place of all but the centre prior.
        """
        if look := self._meter.step(frame):
            self.shares = self._landscape.step(look, saliency)
        return look

    def step(self, frame: Frame) -> Floats:
        """Return each [row, column] cell's share of gaze, fading evenly into each look's."""
        if look := self.look(frame):
            self._fading = (None if look.cut else self._shown), self._shown_s
        earlier, since_s = self._fading
        done = min((frame.time_s - since_s) / TICK_S, 1)
        shown = self.shares if earlier is None else earlier + done * (self.shares - earlier)
        self._shown, self._shown_s = shown, frame.time_s
        return np.asarray(shown / shown.sum())
