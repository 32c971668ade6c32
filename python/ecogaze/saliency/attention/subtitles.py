"""Subtitles, which people read whatever else is in view."""

import math

import numpy as np

from ..._base.arrays import Floats
from ..._base.grids import cell_centres, grid_of

_FAINTEST, _CLEAREST = 1.0, 4.0  # on the network's map of subtitles
_FEWEST_CELLS = 8.0  # less writing than this counts for less
_OFF_CENTRE = 0.25  # of half the width


def find_subtitle(marked: Floats) -> Floats | None:
    """Return each cell's share of the subtitle, times how sure it is that this is one.

    Logos, counters and tickers are marked too, but they are off centre or reach the sides.
    """
    writing = np.clip((marked - _FAINTEST) / (_CLEAREST - _FAINTEST), 0, 1)
    if not (cells := float(writing.sum())):
        return None
    columns, x = writing.max(axis=0), cell_centres(grid_of(marked))[0, 0]
    centred = math.exp(-min((float(columns @ x / columns.sum()) / _OFF_CENTRE) ** 4, 20))
    clear = max(1 - 2 * float(max(columns[0], columns[-1])), 0)
    subtitle: Floats = writing * (centred * clear / max(cells, _FEWEST_CELLS))
    return subtitle if subtitle.any() else None


def with_subtitle(shares: Floats, subtitle: Floats, least_share: float) -> Floats:
    """Return the shares of gaze, with at least `least_share` on a subtitle that is sure."""
    sure = float(subtitle.sum())
    held = float(np.vdot(shares, subtitle / subtitle.max()))
    lacking = max(least_share * sure - held, 0) / max(1 - held, 1e-6)
    raised: Floats = np.add((1 - lacking) * shares, lacking / sure * subtitle, dtype=np.float32)
    return raised
