"""Where observers are likely to be, as against where the landscape now wants them.

Fixations last, so a walk that only follows the landscape trails behind its changes. The estimate
here comes from the landscape alone: no observer's path depends on another's.
"""

import numpy as np

from ..._base.arrays import Floats
from ..._base.grids import blurring, grid_of
from ...saliency.attention.motion import warp

_BLUR_CELLS = 2.0
_TURNOVER = 0.1  # the share of observers who go to a new neighbourhood in a tick


class Lag:
    """Follows one video's landscapes. `catching_up` is as in `SaccadeParameters`."""

    def __init__(self, catching_up: float) -> None:
        self._strength = catching_up
        self._likely: Floats | None = None

    def step(
        self, landscape: Floats, glide: Floats, pursuing: Floats, held: Floats
    ) -> tuple[Floats, Floats]:
        """Return the landscape for choosing targets, and how much faster each cell is left.

        At each [row, column], `glide` has the (x, y) cells that pursuit goes in a tick, `pursuing`
        the share who pursue, and `held` the share of the tick that does not count for them.
        """
        likely = landscape if self._likely is None else self._likely
        carried = warp(likely[None], -glide.transpose(2, 0, 1))[0]
        likely = likely + pursuing * (carried - likely)
        wanted, found = blurring(grid_of(landscape), _BLUR_CELLS)(
            np.stack([landscape, likely / likely.sum()])
        )
        lack = self._strength * np.log(wanted / found)
        targets = landscape * np.exp(np.maximum(lack - lack.max(), -16))
        targets /= targets.sum()
        haste = np.maximum(-lack, 0)
        leaving = likely * np.clip(_TURNOVER * (1 - pursuing * held + haste), 0, 0.9)
        self._likely = likely - leaving + leaving.sum() * targets
        self._likely /= self._likely.sum()
        return targets, haste
