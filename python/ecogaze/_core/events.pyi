from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Doubles: TypeAlias = NDArray[np.float64]
_Rows: TypeAlias = NDArray[np.int64]
_Stretches: TypeAlias = tuple[_Doubles, _Doubles, _Doubles, _Rows]
_Found: TypeAlias = tuple[_Rows, _Rows, _Rows, _Doubles, _Doubles]

def eyemmv(
    stretches: _Stretches, radius: float, trim: float | None, min_duration: float, threads: int, /
) -> _Found: ...
def idt(
    stretches: _Stretches, dispersion: float, min_duration: float, threads: int, /
) -> _Found: ...
def ivt(
    stretches: _Stretches,
    speed: float,
    window: float,
    tolerance: float,
    min_duration: float,
    threads: int,
    /,
) -> _Found: ...
def speeds(stretches: _Stretches, window: float, tolerance: float, threads: int, /) -> _Doubles: ...
def velocities(
    stretches: _Stretches, window: float, tolerance: float, threads: int, /
) -> NDArray[np.complex128]: ...
def uneven_steps(times: _Doubles, longest: float, /) -> _Rows: ...
def spans_holding(edges: _Doubles, times: _Doubles, /) -> _Rows: ...
def rows_around(times: _Doubles, half: float, groups: _Rows, /) -> tuple[_Rows, _Rows]: ...
def running_medians(values: _Doubles, edges: _Rows, /) -> _Doubles: ...
def alignment_cost(a: _Doubles, b: _Doubles, largest: bool, /) -> float: ...
def multimatch(
    a: _Doubles, b: _Doubles, grouping: tuple[float, float, float] | None, /
) -> list[float]: ...
