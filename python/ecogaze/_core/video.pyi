from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def shrink(
    planes: Sequence[NDArray[Any]], mix: NDArray[np.float32], columns: int, rows: int, /
) -> NDArray[np.float32]: ...
def spatial_information(luma: NDArray[Any], threads: int, /) -> float: ...
def temporal_information(luma: NDArray[Any], previous: NDArray[Any], /) -> float: ...
def foveal_blur(
    planes: Sequence[NDArray[Any]],
    points: NDArray[np.float64],
    radius: float,
    growth: float,
    pixel_aspect: float,
    threads: int,
    /,
) -> None: ...
def draw_strokes(
    planes: Sequence[NDArray[np.uint8]], strokes: NDArray[np.float32], pixel_aspect: float, /
) -> None: ...
def draw_heat(
    planes: Sequence[NDArray[np.uint8]],
    values: NDArray[np.float32],
    low: float,
    scale: float,
    opacity: float,
    opaque_from: float,
    colours: Sequence[Sequence[float]],
    /,
) -> None: ...
