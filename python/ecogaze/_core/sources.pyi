from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]

def summed_distances(a: _Floats, b: _Floats, threads: int, /) -> NDArray[np.float64]: ...
