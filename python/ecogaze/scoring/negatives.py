"""The points that shuffled AUC sets against a stimulus's own."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Doubles
from .._base.maps import NO_PIXELS, Pixels, locate_points
from .._data.trial import LeftOut
from ..dataset import Clip
from ..density import FramePoints, frame_points

MOST_NEGATIVES = 10_000


def shuffled_pixels(
    own: FramePoints, others: ArrayLike | None, is_static: bool
) -> tuple[Pixels, str]:
    """Return the negatives, and a sentence on them. `others` are shares of the frame's sides."""
    if others is not None:
        shares = np.asarray(others, np.float64)
        if shares.shape[1:] != (2,) or not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError("other_points must be rows of (x, y), as shares from 0 to 1")
        pixels, _ = locate_points(shares * own.size, own.size)
        return np.unique(pixels), "Shuffled AUC's negatives are the points of the other stimuli."
    if is_static:
        # Against its own points, any one map scores 0.5.
        return NO_PIXELS, LeftOut(
            "Shuffled AUC of one map needs other stimuli: score their folder."
        )
    note = "With no other stimulus, shuffled AUC's negatives are from all frames of this video."
    return np.unique(_spread_out(own.pixels, MOST_NEGATIVES)), note


def sample_points(clips: Sequence[Clip], condition: str | None, points: str) -> dict[Clip, Doubles]:
    """Return about equally many of each readable clip's points, as shares of its frame's sides."""
    found = {}
    for clip in clips if len(clips) > 1 else ():
        with suppress(ValueError, OSError):  # the clip's own scoring gives the reason
            own = frame_points(clip.trial(condition), points=points)
            pixels = _spread_out(own.pixels, max(MOST_NEGATIVES // (len(clips) - 1), 1))
            found[clip] = (np.column_stack(np.divmod(pixels, own.size[0])[::-1]) + 0.5) / own.size
    return found


def _spread_out(pixels: Pixels, most: int) -> Pixels:
    """Evenly spaced ones could all fall to one observer, so they are drawn."""
    return np.random.default_rng(0).choice(pixels, min(most, len(pixels)), replace=False)
