"""How often gaze that is drawn from a map would fall in each area."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .._base.arrays import Doubles
from .._base.maps import Map, centre_prior
from .._data.stimulus import Stimulus
from .looks import Rules
from .shapes import Area, Probes, margin_px

_PRIOR_CELLS = (96, 96)
# Draws over the whole showing, and at least in each step. Shares are good to about 0.001.
_DRAWS, _LEAST_DRAWS = 200_000, 2_000


def centre_maps(stimulus: Stimulus, times_s: Doubles) -> Iterable[Map]:
    """Return the centre prior for each time."""
    return [centre_prior(_PRIOR_CELLS)] * len(times_s)


def attention_maps(stimulus: Stimulus, times_s: Doubles) -> Iterator[Map]:
    """Yield the attention map of the frame on show at each time; none without the stimulus."""
    from .. import saliency

    if stimulus.video is None:
        return
    if stimulus.is_still:
        picture = stimulus.video.frame(0).rgb()
        yield from [saliency.image_map(picture, "attention", size=(256, 256))] * len(times_s)
        return
    clock = stimulus.video.clock()
    frames = np.searchsorted(clock.start_s, times_s, side="right") - 1
    maps = saliency.video_maps(stimulus.video, "attention")
    for uses, each in zip(np.bincount(frames), maps, strict=False):
        yield from [each] * uses


def chances(
    maps: Iterable[Map], steps: int, stimulus: Stimulus, areas: Sequence[Area], rules: Rules
) -> Doubles:
    """Return [area, step] the share of each step's map in each area; NaN where there is no map."""
    shares, random = np.full((len(areas), steps), np.nan), np.random.default_rng(0)
    count, (width, height) = max(_DRAWS // steps, _LEAST_DRAWS), stimulus.known_size
    margin, clock = margin_px(rules.margin_deg, stimulus), stimulus.clock()
    for step, density in enumerate(maps):
        # One draw from each equal part of the map's mass, which is steadier than free draws.
        mass, (part, across, down, moment) = density.cumsum(dtype=float), random.random((4, count))
        cells = np.searchsorted(mass, (np.arange(count) + part) * (mass[-1] / count))
        (row, column), (rows, columns) = np.divmod(cells, density.shape[1]), density.shape
        x, y = (column + across) * (width / columns), (row + down) * (height / rows)
        probes = Probes((step + moment) * rules.step_s, x, y, margin, clock)
        shares[:, step] = [area.holds(probes).mean() for area in areas]
    return shares
