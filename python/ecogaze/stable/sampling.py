"""Random values from α-stable laws."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core, runtime
from .._base import checks

MAX_DRAWS = 2_000_000_000


def sample(
    alpha: float,
    beta: float = 0.0,
    gamma: float = 1.0,
    delta: float = 0.0,
    size: int | Sequence[int] = 1,
    seed: int | None = None,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """Draw from an α-stable law by the method of Chambers, Mallows and Stuck.

    Parameters
    ----------
    alpha, beta, gamma, delta
        Tail index in (0, 2], skew in [-1, 1], scale above 0 and location, as in
        ``scipy.stats.levy_stable(alpha, beta, loc=delta, scale=gamma)``.
    size
        The number of values, or their shape. More values from one seed start with the same ones.

    Examples
    --------
    >>> round(float(sample(2, 0, 1, 5, size=100_000, seed=1).mean()), 1)
    5.0
    """
    shape = [checks.whole_number("size", side, 0) for side in np.atleast_1d(size).tolist()]
    return _core.model.sample_stable(
        checks.positive("alpha", alpha, 2),
        checks.number("beta", beta, -1, 1),
        checks.positive("gamma", gamma),
        checks.number("delta", delta),
        checks.whole_number("size", math.prod(shape), 0, MAX_DRAWS),
        checks.seed(seed),
        runtime.thread_count(threads),
    ).reshape(shape)
