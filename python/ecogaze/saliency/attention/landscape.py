"""The landscape: where people are likely to look, as one map for all observers."""

import numpy as np

from ..._base.arrays import Floats
from ..._base.grids import blurring, grid_of, resizing
from .cues import CENTRE_CUES, CUES, Look
from .motion import warp
from .subtitles import with_subtitle
from .weights import Weights

# Floors keep every cell within reach, and products clear of slow denormals.
_LEAST_LEVEL, _LEAST_SHARE = -16.0, 1e-10
_FOCUS_SIGMA_CELLS = 4.0
_LEAST_CONTRAST = 0.2  # a blank picture's noise is not to be raised
_SALIENCY_FLOOR = 0.01  # of the map's mean


class Landscape:
    """Weighs the measures of one video's looks, in order."""

    def __init__(self, weights: Weights, centre_weight: float = 1.0, focus: float = 1.0) -> None:
        self._focus, self._contrast = focus, weights.contrast
        self._subtitle_share = weights.subtitle_share
        still = weights.features if weights.still_features is None else weights.still_features
        self._features = np.array([weights.features, still], np.float32)
        self._cues = np.array([weights.cues.get(name, 0) for name in CUES], np.float32)
        self._cues[: len(CENTRE_CUES)] *= centre_weight
        self._appearance: Floats | None = None  # [(in video, when still), row, column]

    def step(self, look: Look, saliency: Floats | None = None) -> Floats:
        """Return each [row, column] cell's share of gaze.

        A `saliency` map of any size takes the place of all but the centre prior.
        """
        if saliency is None:
            level = _weighted(self._cues, look.cues) + self._follow_appearance(look)
            shares = _focused(_below_peak(level), self._focus)
        else:
            centre = slice(len(CENTRE_CUES))
            level = _weighted(self._cues[centre], look.cues[centre]) + _level_of(saliency, look)
            shares = np.exp(_below_peak(level))
        shares /= shares.sum()
        if look.subtitle is not None:
            shares = with_subtitle(shares, look.subtitle, self._subtitle_share)
        return np.maximum(shares, _LEAST_SHARE, out=shares)

    def _follow_appearance(self, look: Look) -> Floats:
        """Between the network's readings, its map moves with the picture."""
        if look.features is not None:
            if len(look.features) != self._features.shape[1]:
                raise ValueError(
                    f"the parameters weigh {self._features.shape[1]} features, but the networks "
                    f"give {len(look.features)}; `ecogaze calibrate` fits weights for them"
                )
            self._appearance = _weighted(self._features, look.features)
            if self._contrast is not None:
                spread = self._appearance.std(axis=(1, 2), keepdims=True)
                self._appearance *= np.sqrt(self._contrast / np.maximum(spread, _LEAST_CONTRAST))
        elif self._appearance is None:
            return np.zeros(look.cues.shape[1:], np.float32)
        else:
            self._appearance = warp(self._appearance, -look.flow.transpose(2, 0, 1))
        return _weighted(np.array([1 - look.still, look.still], np.float32), self._appearance)


def _below_peak(level: Floats) -> Floats:
    lowered: Floats = np.maximum(level - level.max(), _LEAST_LEVEL)
    return lowered


def _focused(level: Floats, focus: float) -> Floats:
    """Return exp(level), with each neighbourhood's sum shared out again by exp(focus · level)."""
    broad: Floats = np.exp(level)
    if focus == 1:
        return broad
    sharp = np.exp(focus * level, dtype=np.float32)
    blur = blurring(grid_of(level), _FOCUS_SIGMA_CELLS)
    shares: Floats = sharp * blur(np.divide(broad, blur(sharp[None])))[0]
    return shares


def _weighted(weights: Floats, maps: Floats) -> Floats:
    total: Floats = np.einsum("...m,mrc->...rc", weights, maps)
    return total


def _level_of(saliency: Floats, look: Look) -> Floats:
    """Return the logarithm of the map above its minimum; 0 throughout if it is flat."""
    raised = saliency.astype(np.float64) - saliency.min()
    scaled = np.ascontiguousarray(raised / (raised.mean() or 1), np.float32)
    resized = resizing(grid_of(scaled), grid_of(look.cues))(scaled[None])
    level: Floats = np.log(resized[0] + _SALIENCY_FLOOR)
    return level
