"""A map that has been checked and summarised once, to be scored any number of times."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks
from .._base.maps import NO_PIXELS, Pixels, bicubic, resize, size_of

# The core's columns. Information gain is the difference of two log-likelihoods.
MAP_SCORES = ("cc", "sim", "kl")
POINT_SCORES = ("nss", "auc_judd", "auc_borji", "auc_shuffled", "log_likelihood")
EMD_DOWNSIZE = 32

# Negative values up to this share of the peak come from rounding, and count as zeros.
_ROUNDING = 1e-6
# Maps that peak outside 2 ** ±this are rescaled, so that float32 holds all that the core derives.
_WIDEST_EXPONENT = 40


class Prepared(NamedTuple):
    """Contiguous float32 or float64 values, or tiles, and their summary.

    `is_mass` says that the map as given was not negative, whatever resizing has made of it.
    """

    held: NDArray[Any] | _core.maps.TiledMap
    summary: _core.maps.Summary
    is_mass: bool

    @classmethod
    def of(cls, values: ArrayLike, name: str = "a map") -> "Prepared":
        """Check a map, whose `name` goes into any complaint."""
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} must hold real numbers, got {array.dtype}")
        if array is not values and np.ma.is_masked(values):
            raise ValueError(f"{name} has masked pixels; fill them, as every pixel is scored")
        array = _one_plane(array)
        if array.ndim != 2:
            raise ValueError(f"{name} must be [row, column], got shape {array.shape}")
        checks.frame_size(size_of(array), name)
        if not (array.dtype == np.float32 and array.flags.c_contiguous and array.flags.aligned):
            fits_float32 = np.can_cast(array.dtype, np.float32)
            array = np.require(array, np.float32 if fits_float32 else np.float64, ["C", "A"])
        summary = _core.maps.Summary(array)
        _, exponent = math.frexp(max(-summary.low, summary.high))
        if abs(exponent) > _WIDEST_EXPONENT:
            return cls.of(np.ldexp(array, -exponent), name)
        if not math.isfinite(summary.mean):
            raise ValueError(f"{name} must be finite, but holds NaN or infinity")
        return cls(array, summary, summary.low >= -_ROUNDING * summary.high)

    @classmethod
    def of_tiles(cls, density: _core.maps.TiledMap) -> "Prepared":
        """Take a density map from the core, of which scores skip the parts that are zero."""
        return cls(density, density.summary, True)

    def tiled(self, size: checks.Size) -> "Prepared":
        """Return the map `resized`, in the form that is quickest to score. It becomes float32."""
        cells = self.values.astype(np.float32, copy=False)
        if size == self.size:
            return self.of(cells)._replace(held=_core.maps.TiledMap(cells), is_mass=self.is_mass)
        # Rounding would give a constant map a pattern, which `resized` prevents.
        if np.float32(self.summary.low) == np.float32(self.summary.high):
            return self.resized(size)
        tiles = _core.maps.TiledMap(cells, bicubic(self.size, size))
        return Prepared(tiles, tiles.summary, self.is_mass)

    def sort_values(self) -> None:
        """Make the AUCs of tiles cost next to nothing, at the price of about a hundred of them."""
        if not isinstance(self.held, np.ndarray):
            self.held.set_sorted(np.sort(self.values, axis=None))

    @property
    def values(self) -> NDArray[Any]:
        """The map as [row, column]."""
        return self.held if isinstance(self.held, np.ndarray) else self.held.to_array()

    @property
    def size(self) -> checks.Size:
        """The (width, height)."""
        return self.held.shape[1], self.held.shape[0]

    def resized(self, size: checks.Size) -> "Prepared":
        """Return the map at that (width, height)."""
        if size == self.size:
            return self
        return self.of(resize(self.values, size))._replace(is_mass=self.is_mass)

    def against(self, truth: "Prepared", with_kl: bool = True) -> tuple[float, float, float]:
        """Return `MAP_SCORES`; KL is NaN if it is not wanted or either map is negative."""
        own, with_kl = self.resized(truth.size), with_kl and self.is_mass and truth.is_mass
        return _core.maps.agreement(own.held, own.summary, truth.held, truth.summary, with_kl)

    def at(
        self, sets: Sequence[Pixels], wanted: Collection[str] = (), negatives: Pixels = NO_PIXELS
    ) -> NDArray[np.float64]:
        """Return a row of `POINT_SCORES` for each set of pixels.

        AUC-Judd and AUC-Borji are NaN unless `wanted`; shuffled AUC needs distinct `negatives`.
        """
        aucs = "auc_judd" in wanted, "auc_borji" in wanted
        return _core.maps.point_scores(self.held, self.summary, sets, *aucs, negatives)

    def emd(self, truth: "Prepared", downsize: float = EMD_DOWNSIZE) -> float:
        """Return the earth mover's distance; NaN if either map is negative or all zeros."""
        columns, rows = (math.ceil(side / downsize) for side in truth.size)
        if columns * rows > _core.maps.max_transport_cells:
            raise ValueError(
                f"EMD takes up to {_core.maps.max_transport_cells:,} cells, but the shrunken maps "
                f"are {columns}x{rows}; raise downsize"
            )
        if not all(each.is_mass and each.summary.mean > 0 for each in (self, truth)):
            return math.nan
        one, other = (resize(each.values, (columns, rows)).astype(float) for each in (self, truth))
        return _core.maps.transport_cost(one / one.sum() - other / other.sum())


def agreements(densities: Sequence[Prepared]) -> NDArray[np.float64]:
    """Return CC and SIM of each two from `Prepared.of_tiles`, in the order of ``combinations``."""
    tiles: list[Any] = [each.held for each in densities]
    return _core.maps.agreements(tiles)[:, :2]


def _one_plane(array: NDArray[Any]) -> NDArray[Any]:
    """Return the map in a network's batch of one, or in a grey image read as colour."""
    while array.ndim > 2 and len(array) == 1:
        array = array[0]
    if array.ndim == 3 and array.shape[2] in (1, 3) and (array[..., 1:] == array[..., :1]).all():
        return array[..., 0]
    return array
