from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .saliency import SeparableFilter

_Pixels = NDArray[np.int32]
_Owned = tuple[_Pixels, NDArray[np.int32]]
_Doubles = NDArray[np.float64]

max_transport_cells: int

class Gaussian:
    def __init__(self, columns: int, rows: int, sigma: float, /) -> None: ...
    def density(
        self, pixels: _Pixels, weights: _Doubles | None, rounded: bool, /
    ) -> NDArray[np.float32]: ...
    def tiled_density(self, pixels: _Pixels, rounded: bool, /) -> TiledMap: ...
    def group_densities(
        self, parts: Sequence[_Pixels], groups: Sequence[Sequence[int]], rounded: bool, /
    ) -> list[TiledMap]: ...
    def masses(self, pixels: _Pixels, /) -> _Doubles: ...
    def leave_one_out(
        self, observers: _Pixels, samples: _Owned, points: _Owned, judd: bool, borji: bool, /
    ) -> _Doubles: ...
    def ceiling(
        self,
        observers: _Pixels,
        samples: _Owned,
        points: _Owned,
        judd: bool,
        borji: bool,
        negatives: _Pixels,
        baseline: TiledMap | None,
        rounded: bool,
        with_kl: bool,
        /,
    ) -> tuple[tuple[TiledMap, ...], _Doubles, tuple[float, ...]]: ...

class Summary:
    def __init__(self, values: NDArray[Any], /) -> None: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def mean(self) -> float: ...

class TiledMap:
    def __init__(self, values: NDArray[np.float32], filter: SeparableFilter = ..., /) -> None: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def summary(self) -> Summary: ...
    def set_sorted(self, values: NDArray[np.float32], /) -> None: ...
    def to_array(self) -> NDArray[np.float32]: ...

def agreement(
    prediction: NDArray[Any] | TiledMap,
    of_prediction: Summary,
    truth: NDArray[Any] | TiledMap,
    of_truth: Summary,
    with_kl: bool,
    /,
) -> tuple[float, float, float]: ...
def agreements(maps: Sequence[TiledMap], /) -> _Doubles: ...
def point_scores(
    values: NDArray[Any] | TiledMap,
    summary: Summary,
    sets: Sequence[_Pixels],
    judd: bool,
    borji: bool,
    negatives: _Pixels,
    /,
) -> _Doubles: ...
def transport_cost(surplus: _Doubles, /) -> float: ...
def locate(
    x: NDArray[Any], y: NDArray[Any], columns: int, rows: int, /
) -> tuple[NDArray[np.int32], int]: ...
def scale_to_bytes(map: NDArray[np.float32], scale: float, /) -> NDArray[np.uint8]: ...
def add_scaled(map: NDArray[np.float32], scale: float, total: NDArray[np.float64], /) -> None: ...
