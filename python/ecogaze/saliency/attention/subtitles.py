"""Subtitles, which people read whatever else is in view."""

import math

import numpy as np

from ..._base.arrays import Floats
from ..._base.grids import cell_centres, grid_of

_FAINTEST, _CLEAREST = 1.5, 4.5  # on the network's map of subtitles
_FEWEST_CELLS = 8.0  # less writing than this counts for less
_READ_SHARE = 0.2  # the network gives a subtitle at least this share of a picture's gaze
_OFF_CENTRE = 0.25  # of half the width


def find_subtitle(level: Floats, marked: Floats) -> Floats | None:
    """Return each cell's share of the subtitle, times how sure it is that this is one.

    Logos, counters and tickers are marked too, but they are off centre, reach the sides, or get
    little gaze by `level`, the logarithm of its density.
    """
    writing = np.clip((marked - _FAINTEST) / (_CLEAREST - _FAINTEST), 0, 1)
    if not (cells := float(writing.sum())):
        return None
    columns, x = writing.max(axis=0), cell_centres(grid_of(marked))[0, 0]
    centred = math.exp(-min((float(columns @ x / columns.sum()) / _OFF_CENTRE) ** 4, 20))
    clear = max(1 - 2 * float(max(columns[0], columns[-1])), 0)
    density = np.exp(level - level.max())
    read = min(float(density[writing > 0].sum() / density.sum()) / _READ_SHARE, 1) ** 3
    subtitle: Floats = writing * (centred * clear * read / max(cells, _FEWEST_CELLS))
    return subtitle if subtitle.any() else None


def with_subtitle(shares: Floats, subtitle: Floats, least_share: float) -> Floats:
    """Return the shares of gaze, with at least `least_share` on a subtitle that is sure."""
    sure = float(subtitle.sum())
    held = float(np.vdot(shares, subtitle / subtitle.max()))
    lacking = max(least_share * sure - held, 0) / max(1 - held, 1e-6)
    raised: Floats = np.add((1 - lacking) * shares, lacking / sure * subtitle, dtype=np.float32)
    return raised
