from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Doubles: TypeAlias = NDArray[np.float64]

def bin_values(sorted_values: _Doubles, most: int, /) -> _Doubles: ...
def refine_mixture(
    bins: _Doubles, start: _Doubles, passes: int, tolerance: float, /
) -> tuple[float, _Doubles]: ...
