import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Doubles = NDArray[np.float64]
_Pair = tuple[float, float]
_Settings = tuple[float, float, float]
_Key = tuple[int, int, int]

def foveate(
    pictures: _Floats | NDArray[np.uint8], channels: int, gaze: _Pair, sigma: float, threads: int, /
) -> _Floats: ...
def self_resemblance(
    volume: _Floats, settings: _Settings, first: int, count: int, threads: int, /
) -> _Floats: ...
def static_self_resemblance(channels: _Floats, settings: _Settings, threads: int, /) -> _Floats: ...
def foveated_space_time(
    frames: _Floats, gaze: _Doubles, sigma: _Pair, settings: _Settings, threads: int, /
) -> tuple[_Floats, _Floats]: ...
def foveated_static(
    channels: _Floats, gaze: _Doubles, sigma: _Pair, settings: _Settings, threads: int, /
) -> tuple[_Floats, _Floats]: ...
def label(
    mask: NDArray[np.uint8], threads: int, /
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def fit_ellipse(points: _Doubles, /) -> tuple[float, float, float, float, float] | None: ...
def find_patches(
    maps: _Floats,
    size: _Pair,
    times_mean: float,
    percentile: float,
    most: int,
    labelled: bool,
    threads: int,
    /,
) -> tuple[_Doubles, NDArray[np.int64], NDArray[np.int32]]: ...
def sample_points(
    maps: _Floats,
    patches: _Doubles,
    size: _Pair,
    wanted: int,
    spread: float,
    observers: int,
    key: _Key,
    threads: int,
    /,
) -> tuple[_Doubles, _Floats, NDArray[np.int32]]: ...
def sample_stable(
    alpha: float, beta: float, gamma: float, delta: float, count: int, seed: int, threads: int, /
) -> _Doubles: ...
def draw_uniform(key: _Key, observers: int, count: int, /) -> _Doubles: ...
def draw_normal(key: _Key, observers: int, count: int, /) -> _Doubles: ...
def draw_gamma(key: _Key, shapes: _Doubles, /) -> _Doubles: ...
def draw_stable(key: _Key, alphas: _Doubles, count: int, /) -> _Doubles: ...
