"""How well the sides' density maps agree in each frame."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from .._base.arrays import mean_of_scored, read_only
from .._base.progress import track
from .._base.tables import Columns, Row
from ..density.frames import coarse_maps
from ..metrics.prepared import Prepared
from .measures import TooLittleData
from .sides import Sides

# The endings of the columns for each of `Sides.pairs`.
PAIRS = ("crowd", "halves", "centre")
METRICS = ("cc", "sim")
# Maps are made on a grid with σ this wide: a finer one changes the means by under 0.005.
_SIGMA_CELLS = 4


def agreement_by_frame(sides: Sides, progress: bool) -> Columns:
    """Return each metric of each pair as a column, NaN where either side has no gaze."""
    pairs, frames = sides.pairs, len(sides.map_clock)
    maps = {
        side: coarse_maps(side.seen, sides.map_clock, None, _SIGMA_CELLS) for side in chain(*pairs)
    }
    if not (maps[sides.crowd].points.counts * maps[sides.people].points.counts).any():
        raise TooLittleData("there is no frame in which both sides have gaze")
    scores = np.empty((len(METRICS), len(pairs), frames))
    for frame in track(range(frames), progress, "comparing", frames):
        shown = {side: Prepared.of(each[frame]) for side, each in maps.items()}
        for place, (side, against) in enumerate(pairs):
            scores[:, place, frame] = shown[side].against(shown[against], with_kl=False)[:2]
    names = [f"{metric}_{pair}" for metric in METRICS for pair in PAIRS]
    columns = dict(zip(names, read_only(scores.reshape(-1, frames)), strict=True))
    return Columns(
        frame=read_only(sides.map_clock.frame_numbers), time_s=sides.map_clock.start_s, **columns
    )


def mean_agreement(sides: Sides, by_frame: Columns) -> Iterator[Row]:
    """Yield each pair's means over the frames that it has scores for."""
    for pair, (side, _) in zip(PAIRS, sides.pairs, strict=True):
        means = {metric: float(mean_of_scored(by_frame[f"{metric}_{pair}"])) for metric in METRICS}
        yield {"gaze": side.name, "frames": np.isfinite(by_frame[f"cc_{pair}"]).sum(), **means}
