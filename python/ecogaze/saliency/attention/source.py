"""The landscape as a source of saliency."""

import math

import numpy as np

from ..._base.arrays import Floats
from ..._data.stimulus import Stimulus
from ...video import Frame
from .cues import TICK_S, CueMeter, Look
from .dinov2 import DEFAULT_MODEL
from .landscape import Landscape
from .motion import warp
from .networks import Readings
from .weights import Weights

_FADE_S = 0.06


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
        self._look: Look
        self._shown: tuple[float, Floats] | None = None

    def look(self, frame: Frame, saliency: Floats | None = None) -> Look | None:
        """Renew `shares` and return the frame's measures, unless this tick has had its look.

        A `saliency` map of any size takes the place of all but the centre prior.
        """
        if look := self._meter.step(frame):
            self._look, self.shares = look, self._landscape.step(look, saliency)
        return look

    def step(self, frame: Frame) -> Floats:
        """Return each [row, column] cell's share of gaze, which moves smoothly between looks."""
        fresh = self.look(frame)
        look, shares = self._look, self.shares
        if not fresh and look.elapsed_s:
            ahead = min(frame.time_s - look.time_s, TICK_S) / look.elapsed_s
            shares = warp(shares[None], -ahead * look.flow.transpose(2, 0, 1))[0]
        if self._shown is not None and not (fresh and look.cut):
            shown_s, shown = self._shown
            shares = shares + math.exp((shown_s - frame.time_s) / _FADE_S) * (shown - shares)
        self._shown = frame.time_s, shares
        return np.asarray(shares / shares.sum())
