"""The array types that recur."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def read_only(values: ArrayLike, dtype: Any = None) -> NDArray[Any]:
    """Return a contiguous view of `values` that cannot be written; theirs stays writable."""
    view = np.asarray(values, dtype=dtype, order="C").view()
    view.flags.writeable = False
    return view


def mean_of_scored(values: ArrayLike) -> Doubles:
    """Return the mean along the first axis of what is not NaN; NaN where nothing is."""
    scored = ~np.isnan(values)
    counts = scored.sum(axis=0)
    return np.asarray(np.where(scored, values, 0).sum(axis=0) / np.where(counts, counts, np.nan))
