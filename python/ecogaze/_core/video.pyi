from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def shrink(
    planes: Sequence[NDArray[Any]], mix: NDArray[np.float32], columns: int, rows: int, /
) -> NDArray[np.float32]: ...
