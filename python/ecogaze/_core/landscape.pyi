from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]

def convolve(
    values: _Floats,
    weights: _Floats,
    bias: _Floats,
    stride: int,
    rectified: bool,
    added: _Floats | None,
    /,
) -> _Floats: ...
def pool(values: _Floats, /) -> _Floats: ...
