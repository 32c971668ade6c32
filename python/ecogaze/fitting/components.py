"""Gaze shifts split into components, with an α-stable law and K-S tests for each."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import mixture, stable
from .._base import checks
from .._base.arrays import Doubles, read_only
from .._base.progress import track
from .._base.standardise import MIN_VALUES
from .._base.tables import Columns, Tabular, encode
from ..events.labels import SACCADE
from ..events.tracks import Rows
from ..model.action import ACTIONS
from .distributions import KsTest, ks_distance, ks_test, p_against_law, p_over_observers
from .shifts import Shifts

MIN_SHIFTS = 20
# Without labels, a component is a range of lengths and not a kind of eye movement.
STEPS = ("short_step", "medium_step", "long_step")

_NO_LAW = stable.StableLaw(math.nan, math.nan, math.nan, math.nan)
# The size of the sample that a test compares with; more would only cost time.
_REFERENCE_VALUES = 5000
_FEWEST_REFERENCE_OBSERVERS = 40
_RUNS = 10
_NO_ROWS = np.empty(0, np.int64)
_NO_TEST = KsTest(math.nan, math.nan)
_STRAY_SHARE = 0.03


@dataclasses.dataclass(frozen=True, eq=False)
class Component:
    """One component of the shifts of one observer, or of all.

    Attributes
    ----------
    name, amplitude_px
        Which component it is, and its shifts.
    law
        The fitted α-stable law; NaN with fewer than MIN_SHIFTS shifts.
    against_law, against_others
        K-S tests against draws from that law, and against the other observers' same component.
        Their p-values allow for observers who differ, and for shifts that depend on the last.
    """

    name: str
    amplitude_px: Doubles = dataclasses.field(repr=False)
    law: stable.StableLaw
    against_law: KsTest
    against_others: KsTest
    _as_in_paper: Callable[[], tuple[float, ...]] = dataclasses.field(repr=False)

    @cached_property
    def as_in_paper(self) -> tuple[float, ...]:
        """The p-values of the two tests if all shifts were independent."""
        return self._as_in_paper()

    @property
    def median_px(self) -> float:
        """The median amplitude."""
        return float(np.median(self.amplitude_px)) if len(self.amplitude_px) else math.nan


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ShiftFit(Tabular):
    """The components of `shifts`, shortest first: `pooled`, and `by_observer` under each name."""

    shifts: Shifts
    pooled: tuple[Component, ...]
    by_observer: dict[Any, tuple[Component, ...]]

    def table(self, by_observer: bool = False) -> Columns:
        """Return the paper's Table I as columns by name, pooled or for each observer."""
        groups = self.by_observer if by_observer else {None: self.pooled}
        return Columns.of_rows(row for pair in groups.items() for row in _rows(*pair))


def split_components(
    amplitude_px: ArrayLike, components: int | None = 3, seed: int | None = 1
) -> NDArray[np.intp]:
    """Return each amplitude's component of a Student-t mixture, 0 being the shortest.

    Each component is one range of amplitudes, which ends where the next becomes more probable.
    With `components` None, the mixture finds their number. Fewer come back where the amplitudes
    are too few or too alike to split.

    Examples
    --------
    >>> amplitudes = np.random.default_rng(1).normal([[8], [60], [230]], 3, (3, 50)).ravel()
    >>> np.bincount(split_components(amplitudes)).tolist()
    [50, 50, 50]
    """
    return np.searchsorted(
        component_limits(amplitude_px, components, seed), np.asarray(amplitude_px)
    )


def component_limits(
    amplitude_px: ArrayLike, components: int | None, seed: int | None
) -> list[float]:
    """Return the amplitudes at which one of `split_components` ends and the next begins."""
    moves = _without_ties(amplitude_px)
    if len(moves) < MIN_VALUES or moves.min() == moves.max():
        return []
    found = mixture.fit_student_t(moves, components, seed=seed)
    # A handful of stray values must not use up a component.
    strays = (found.weights < min(MIN_SHIFTS / len(moves), _STRAY_SHARE))[found.assign(moves)]
    if strays.any() and np.ptp(moves[~strays]) > 0:
        found = mixture.fit_student_t(moves[~strays], components, seed=seed)
    limits = []
    for index, (low, high) in enumerate(itertools.pairwise(found.locations)):
        between = np.linspace(low, high, 2000)
        logs = found.log_densities(between)
        shorter = logs[:, : index + 1].max(axis=1) >= logs[:, index + 1 :].max(axis=1)
        limits.append(low + (high - low) * shorter.mean())
    return limits


def fit_shifts(
    shifts: Shifts,
    components: int | None = 3,
    *,
    seed: int | None = 1,
    by_observer: bool = True,
    progress: bool = False,
) -> ShiftFit:
    """Split shifts into components and fit an α-stable law to each, pooled and by observer.

    Labelled fixation and pursuit make the first component, and a mixture splits the saccades into
    the others. Unlabelled shifts are all split by the mixture, and a simulation's by their actions.
    All observers share one split.

    Parameters
    ----------
    shifts
        From `measure_shifts`.
    components
        How many in all; None lets the mixture find out. Actions always make three.
    by_observer
        False fits only the pooled shifts.

    Returns
    -------
    ShiftFit
        The components, shortest first; γ and δ are in pixels.

    Raises
    ------
    ValueError
        If a pooled component would have fewer than MIN_SHIFTS shifts. Where the mixture finds
        their number, such a component is kept, without a law.

    Examples
    --------
    >>> steps = np.random.default_rng(0).normal([[2], [20], [90]], 0.3, (3, 40)).ravel()
    >>> x = 200 + np.cumsum(np.repeat(steps, 2) * np.resize([1, -1], 240))
    >>> gaze = ecogaze.Gaze(np.arange(240) / 30, x, [99] * 240, size=(640, 480), fps=30)
    >>> shifts = ecogaze.fitting.measure_shifts(gaze)
    >>> fit_shifts(shifts).table()["median_px"].round().tolist()
    [2.0, 20.0, 90.0]
    """
    seed = checks.seed(seed)
    names, index = assign_components(shifts, components, seed)
    members = [np.flatnonzero(index == number) for number in range(len(names))]
    owner, observers = encode(shifts.observer)

    def fitted(name: str, rows: Rows, others: Rows = _NO_ROWS) -> Component:
        own, rest = shifts.amplitude_px[rows], shifts.amplitude_px[others]
        law = fit_law(own)
        to_law, draws = _against_law(own, owner[rows], law, seed)
        to_others, rest = _against_others(own, rest, owner[others])
        # They need SciPy. If there are many, holding their samples until asked would cost more.
        p_values = partial(_independent_p_values, own, draws, rest)
        later = partial(tuple, p_values()) if by_observer else p_values
        return Component(name, read_only(own), law, to_law, to_others, later)

    pooled = tuple(map(fitted, names, members))
    if not by_observer:
        return ShiftFit(shifts, pooled, {})

    own_rows = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])
    # Whole observers are kept, as a thinned one would differ from the rest by chance alone.
    references = [rows[owner[rows] < _reference_observers(owner[rows])] for rows in members]
    each = {}
    for code, own in enumerate(track(own_rows, progress, "fitting", len(observers), "observer")):
        each[observers[code]] = tuple(
            fitted(name, own[index[own] == number], reference[owner[reference] != code])
            for number, (name, reference) in enumerate(zip(names, references, strict=True))
        )
    return ShiftFit(shifts, pooled, each)


def assign_components(
    shifts: Shifts, components: int | None, seed: int
) -> tuple[tuple[str, ...], NDArray[np.intp]]:
    """Return the components' names, and the index of each shift's component."""
    checks.instance("shifts", shifts, Shifts)
    if components is not None:
        checks.whole_number("components", components, 1, mixture.MAX_COMPONENTS)
    _require("gaze shifts", len(shifts), MIN_SHIFTS * (components or 1))
    amplitudes, label = shifts.amplitude_px, shifts.label

    if label is None:
        index = split_components(amplitudes, components, seed)
        count = components or index.max() + 1
    elif np.isin(label, ACTIONS[1:]).any():
        if not (known := np.isin(label, ACTIONS)).all():
            raise ValueError(f"an action is one of {', '.join(ACTIONS)}; got '{label[~known][0]}'")
        index, count = np.select([label == name for name in ACTIONS], range(3)), 3
    else:
        leaps = label == SACCADE
        kinds = None if components is None else components - 1
        if kinds == 0:
            raise ValueError("labelled gaze has at least 2 components: fixation and saccade")
        if not leaps.any():
            raise ValueError("no shift is labelled a saccade; try --classify or --unlabelled")
        _require("labelled saccades", leaps.sum(), MIN_SHIFTS * (kinds or 1))
        index = np.zeros(len(shifts), np.intp)
        index[leaps] = 1 + split_components(amplitudes[leaps], kinds, seed)
        count = components or index.max() + 1

    three = STEPS if label is None else ACTIONS
    names = three if count == 3 else tuple(f"component_{n + 1}" for n in range(count))
    if components is not None:
        for name, size in zip(names, np.bincount(index, minlength=count), strict=True):
            _require(f"shifts in the component {name}", size, MIN_SHIFTS)
    return names, index


def fit_law(amplitudes: Doubles) -> stable.StableLaw:
    """Return the stable law of a component's shifts."""
    if len(amplitudes) < MIN_SHIFTS:
        return _NO_LAW
    # Files that repeat a fixation's position have steps that are mostly exactly 0.
    low, high = np.quantile(amplitudes, [0.25, 0.75])
    return stable.fit(amplitudes) if low < high else stable.StableLaw(2.0, 0.0, 0.0, float(low))


def law_columns(law: stable.StableLaw) -> dict[str, float]:
    """Return a law of amplitudes as a table's columns."""
    return {"alpha": law.alpha, "beta": law.beta, "gamma_px": law.gamma, "delta_px": law.delta}


def _without_ties(amplitude_px: ArrayLike) -> Doubles:
    """Leave out held positions and spread rounded ones, as equal values would make a component."""
    amplitudes = np.asarray(amplitude_px, np.float64)
    moves: Doubles = amplitudes[amplitudes != 0]
    values, counts = np.unique(moves, return_counts=True)
    if len(values) < 2 or not np.isfinite(values).all():
        return moves
    gaps = np.diff(values)
    widths = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    places = np.arange(len(moves)) + 0.5 - np.repeat(np.cumsum(counts) - counts / 2, counts)
    spread: Doubles = np.repeat(values, counts) + places * np.repeat(widths / counts, counts)
    return spread


def _require(what: str, count: int, needed: int) -> None:
    if count < needed:
        raise ValueError(
            f"too few {what} to fit: {count}, where at least {needed} are needed; "
            "pool more recordings"
        )


def _reference_observers(owner: Rows) -> int:
    enough = np.searchsorted(np.bincount(owner).cumsum(), _REFERENCE_VALUES) + 1
    return max(int(enough), _FEWEST_REFERENCE_OBSERVERS)


def _against_law(
    own: Doubles, owner: Rows, law: stable.StableLaw, seed: int
) -> tuple[KsTest, Doubles]:
    """Return the sound test, and the values that `own` is compared with."""
    if not law.gamma > 0:
        return _NO_TEST, np.empty(0)
    draws = draw(law, seed, max(_REFERENCE_VALUES, min(10 * len(own), 2_000_000)))
    reference = draws[:_REFERENCE_VALUES]
    # With few observers, runs of successive shifts stand in for them.
    runs = np.arange(len(own)) * _RUNS // len(own)
    group = owner if len(np.unique(owner)) >= _RUNS else runs
    return KsTest(ks_distance(own, reference), p_against_law(own, group, draws)), reference


def _against_others(own: Doubles, rest: Doubles, owner: Rows) -> tuple[KsTest, Doubles]:
    """Return the sound test, and the values that `own` is compared with."""
    if min(len(own), len(rest)) < MIN_SHIFTS:
        return _NO_TEST, np.empty(0)
    p = p_over_observers(own, np.zeros(len(own), np.int64), rest, owner)
    return KsTest(ks_distance(own, rest), p), rest


def _independent_p_values(own: Doubles, *references: Doubles) -> tuple[float, ...]:
    return tuple(ks_test(own, each).p_value for each in references)


def draw(law: stable.StableLaw, seed: int = 1, size: int = _REFERENCE_VALUES) -> Doubles:
    """Return a sample that stands for `law` in tests and figures."""
    return stable.sample(law.alpha, law.beta, law.gamma, law.delta, size, seed, threads=1)


def _rows(observer: Any, components: tuple[Component, ...]) -> Iterator[dict[str, Any]]:
    total = sum(len(component.amplitude_px) for component in components)
    for component in components:
        row = {
            "component": component.name,
            "shifts": len(component.amplitude_px),
            "share": len(component.amplitude_px) / total,
            "median_px": component.median_px,
            **law_columns(component.law),
            "ks_law": component.against_law.distance,
            "p_law": component.against_law.p_value,
        }
        if observer is not None:
            distance, p_value = component.against_others
            row = {"observer": observer, **row, "ks_others": distance, "p_others": p_value}
        names = ["p_law_as_in_paper", "p_others_as_in_paper"][: 1 + (observer is not None)]
        yield row | dict(zip(names, component.as_in_paper, strict=False))
