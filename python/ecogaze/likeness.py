"""How human a crowd's gaze is: where it looks (skill, cc) and how it moves (moves_ks).

Gaze is read every 0.1 s over a clip's first 12 s, and lengths are shares of the frame diagonal.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, runtime
from ._base import checks, tables
from ._base.arrays import Doubles, mean_of_scored, read_only
from ._data.gaze import Gaze
from ._data.stimulus import Stimulus
from ._data.trial import Trial

TICK_S = 0.1
LONGEST_S = 12.0
LAGS_IN_TICKS = (2, 10)
FEWEST_PEOPLE = 4
MOST_OBSERVERS = 2000  # the energy distance takes time in their square

_CENTRE_SIGMA = 0.17  # of the width and of the height
_CENTRE_POINTS = 200
_CELL = 0.01
_BLUR = 0.03
_STILL = 0.02  # trackers' noise differs, so shorter moves all count as this long


@dataclass(frozen=True)
class Likeness:
    """The likeness of a crowd to people, on one clip or averaged over several.

    Attributes
    ----------
    energy, centre_energy
        Mean energy distance to the people from the crowd, and from a fixed cloud at the centre.
    cc
        Mean correlation of the crowd's and the people's density maps.
    moves_ks
        Kolmogorov-Smirnov distance between their displacements, averaged over 0.2 s and 1 s.
        Lower is better. A span that the clip is too short for is left out; NaN if both are.
    """

    energy: float
    centre_energy: float
    cc: float
    moves_ks: float

    @property
    def skill(self) -> float:
        """0 for the centre cloud, and 1 for a crowd that is spread as the people are."""
        return 1 - self.energy / self.centre_energy


def average(clips: Iterable[Likeness]) -> Likeness:
    """Return the likeness over several clips; its skill is a ratio of means, not a mean skill."""
    rows = [(clip.energy, clip.centre_energy, clip.cc, clip.moves_ks) for clip in clips]
    if not rows:
        raise ValueError("there are no clips to average")
    return Likeness(*mean_of_scored(rows).tolist())


def centre_cloud(size: checks.Size, observers: int, times: int) -> Doubles:
    """Return (observers, times, 2) pixels, always the same draws from a Gaussian at the centre."""
    shares = np.random.default_rng(0).normal(0.5, _CENTRE_SIGMA, (observers, times, 2)).clip(0, 1)
    return np.asarray(shares * size, np.float64)


class Panel:
    """People's gaze on one clip, prepared once so that many crowds can be scored against it.

    Parameters
    ----------
    people
        At least four people. Of more than 2,000, here or in a crowd, the first 2,000 count.
    size
        The frame's (width, height); by default that of `people`.
    duration_s
        The clip's length.

    Attributes
    ----------
    ticks_s
        The times at which gaze is read.
    paths
        The people's positions then, as `paths_of` gives them.

    Examples
    --------
    >>> def crowd(x, seed):
    ...     noise = np.random.default_rng(seed).normal(0, 10, (2, 600))
    ...     time_s, observer = np.tile(np.arange(30) / 10 + 0.05, 20), np.repeat(range(20), 30)
    ...     return Gaze(time_s, x + noise[0], 100 + noise[1], observer)
    >>> panel = Panel(crowd(100, seed=1), size=(640, 480), duration_s=3)
    >>> round(panel.score(crowd(100, seed=2)).skill, 1), panel.score(crowd(600, seed=2)).skill < 0
    (1.0, True)
    """

    def __init__(
        self, people: Gaze | Trial, *, size: checks.Size | None = None, duration_s: float
    ) -> None:
        self.size = _placed(people, size).known_size
        end_s = min(checks.positive("duration_s", duration_s) - TICK_S / 2, LONGEST_S)
        self.ticks_s: Doubles = read_only(np.arange(TICK_S / 2, end_s, TICK_S))
        self.paths: Doubles = read_only(self.paths_of(people))
        self._people = _Clouds(self.paths, self.size)
        self._watched = self._people.counts >= FEWEST_PEOPLE
        if not self._watched.any():
            raise ValueError(
                f"likeness needs a moment in the first {LONGEST_S:g} s with {FEWEST_PEOPLE} people "
                f"looking at the frame; the most is {self._people.counts.max(initial=0)}"
            )
        self._centre_energy = self._people.energy_to(_Clouds(self.centre_cloud(), self.size))
        self._maps = self._people.unit_maps()
        self._moves = [self._people.moves(lag) for lag in LAGS_IN_TICKS]

    def paths_of(self, gaze: Gaze | Trial) -> Doubles:
        """Return (observers, ticks, 2) pixels: the nearest samples, NaN if over 0.05 s away.

        A person whose two eyes are observers has one path, their mean.
        """
        gaze = _placed(gaze, self.size)
        codes, names = tables.encode(gaze.observer)
        # Complex numbers sort by their real part first, so this is by observer and then time.
        keys, rows = np.unique(codes + 1j * gaze.time_s, return_index=True)
        observers = np.arange(min(len(names), MOST_OBSERVERS))[:, None]
        first, end = (keys.real.searchsorted(observers, side) for side in ("left", "right"))
        after = np.minimum(keys.searchsorted(observers + 1j * self.ticks_s), end - 1)
        before = np.maximum(after - 1, first)
        gap_before, gap_after = (np.abs(keys.imag[at] - self.ticks_s) for at in (before, after))
        nearest = rows[np.where(gap_before <= gap_after, before, after)]
        paths = np.stack([gaze.x[nearest], gaze.y[nearest]], axis=-1)
        paths[np.minimum(gap_before, gap_after) > TICK_S / 2] = np.nan
        return _by_person(paths, gaze.person[rows[first[:, 0]]])

    def centre_cloud(self) -> Doubles:
        """Return the paths of the baseline, whose skill is 0."""
        return centre_cloud(self.size, _CENTRE_POINTS, len(self.ticks_s))

    def score(self, crowd: Gaze | Trial) -> Likeness:
        """Return the likeness of `crowd` to the people."""
        return self.score_paths(self.paths_of(crowd))

    def score_paths(self, paths: ArrayLike) -> Likeness:
        """Return the likeness of (observers, ticks, 2) pixel positions at `ticks_s`.

        A tick counts if four people and two of the crowd are looking at the frame.
        """
        positions = np.asarray(paths, np.float64)
        if positions.shape[1:] != (len(self.ticks_s), 2):
            needed = f"(observers, {len(self.ticks_s)}, 2)"
            raise ValueError(f"paths must have shape {needed}, got {positions.shape}")
        crowd = _Clouds(positions[:MOST_OBSERVERS], self.size)
        scored = self._watched & (crowd.counts >= 2)
        if not scored.any():
            raise ValueError("likeness needs two observers on the frame while the people watch")
        distances = list(map(_ks_distance, map(crowd.moves, LAGS_IN_TICKS), self._moves))
        return Likeness(
            energy=float(self._people.energy_to(crowd)[scored].mean()),
            centre_energy=float(self._centre_energy[scored].mean()),
            cc=float(np.vecdot(crowd.unit_maps(), self._maps)[scored].mean()),
            moves_ks=float(mean_of_scored(distances)),
        )


def _placed(gaze: Gaze | Trial, size: checks.Size | None) -> Gaze:
    return Trial(gaze.gaze if isinstance(gaze, Trial) else gaze, Stimulus(size)).gaze


def _by_person(paths: Doubles, persons: NDArray[Any]) -> Doubles:
    codes, names = tables.encode(persons)
    if len(names) == len(paths):
        return paths
    return np.array([mean_of_scored(paths[codes == code]) for code in range(len(names))])


class _Clouds:
    """Positions at the ticks in diagonals, NaN where lost or off the frame."""

    def __init__(self, paths: Doubles, size: checks.Size) -> None:
        x, y = paths[..., 0], paths[..., 1]
        seen = (x >= 0) & (x <= size[0]) & (y >= 0) & (y <= size[1])
        self.extent = np.array(size) / np.hypot(*size)
        self.paths = np.where(seen[..., None], paths, np.nan) / np.hypot(*size)
        self.clouds = np.ascontiguousarray(self.paths.transpose(1, 2, 0), np.float32)
        self.counts = seen.sum(axis=0)
        self.spread = self._summed_to(self) / np.maximum(self.counts * (self.counts - 1), 1)

    def _summed_to(self, other: "_Clouds") -> Doubles:
        return _core.saliency.summed_distances(self.clouds, other.clouds, runtime.thread_count())

    def energy_to(self, other: "_Clouds") -> Doubles:
        """Return each tick's unbiased energy distance, 0 on average for equal distributions."""
        between = self._summed_to(other) / np.maximum(self.counts * other.counts, 1)
        energy: Doubles = 2 * between - self.spread - other.spread
        return energy

    def unit_maps(self) -> NDArray[np.float32]:
        """Return each tick's density map as a row with mean 0 and length 1."""
        across, down = self._blurred(axis=0), self._blurred(axis=1)
        maps: NDArray[np.float32] = (down.transpose(0, 2, 1) @ across).reshape(len(down), -1)
        maps -= maps.mean(axis=1, keepdims=True)
        maps /= np.sqrt(np.vecdot(maps, maps)).clip(min=1e-20)[:, None]
        return maps

    def _blurred(self, axis: int) -> NDArray[np.float32]:
        cells = np.arange(_CELL / 2, max(self.extent[axis], _CELL), _CELL).astype(np.float32)
        exponent: NDArray[np.float32] = cells - self.clouds[:, axis, :, None]
        exponent *= exponent
        exponent *= -0.5 / _BLUR**2
        # The floor takes the place of NaN too, and keeps products clear of slow denormals.
        np.fmax(exponent, -40, out=exponent)
        np.exp(exponent, out=exponent)
        return exponent

    def moves(self, lag: int) -> Doubles:
        """Return the sorted lengths of the displacements over `lag` ticks."""
        steps = self.paths[:, lag:] - self.paths[:, :-lag]
        lengths = np.sqrt(steps[..., 0] ** 2 + steps[..., 1] ** 2)
        return np.sort(lengths[~np.isnan(lengths)].clip(min=_STILL))


def distribution_gaps(a: Doubles, b: Doubles) -> Doubles:
    """Return one sorted sample's distribution function less another's, at each of their values."""
    both = np.concatenate([a, b])
    return a.searchsorted(both, "right") / len(a) - b.searchsorted(both, "right") / len(b)


def _ks_distance(a: Doubles, b: Doubles) -> float:
    return float(np.abs(distribution_gaps(a, b)).max()) if len(a) and len(b) else np.nan
