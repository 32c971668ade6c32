"""The paper's landscape (Eq. 5): saliency of the frames as each observer's fovea sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Doubles, Floats
from ..saliency import resemblance
from ..saliency.resemblance import Steering
from ..video import Frame


@dataclass(frozen=True)
class LandscapeParameters:
    """Foveation and saliency.

    Attributes
    ----------
    grid
        (width, height) in cells, to which frames are shrunk.
    fovea_share
        The fovea's σ as a share of the frame's shorter side.
    space_time, static
        The two self-resemblance measures.
    motionless_range
        A space-time map with a smaller range gives way to the static measure.
    """

    grid: tuple[int, int] = (64, 64)
    fovea_share: float = 0.125
    space_time: Steering = resemblance.SPACE_TIME
    static: Steering = resemblance.STATIC
    motionless_range: float = resemblance.MOTIONLESS_RANGE

    def __post_init__(self) -> None:
        for side in self.grid:
            checks.whole_number("a side of the grid", side, 8, 256)
        checks.number("fovea_share", self.fovea_share, 0.01, 100)
        checks.number("motionless_range", self.motionless_range, 1e-7, 1)


class FoveatedLandscape:
    """Turns frames into one saliency map per observer."""

    def __init__(self, parameters: LandscapeParameters, size: checks.Size) -> None:
        self._parameters = parameters
        self._window = resemblance.FrameWindow(parameters.grid)
        self._cells_per_px = np.divide(parameters.grid, size)
        sigma_x, sigma_y = parameters.fovea_share * min(size) * self._cells_per_px
        self._sigma = (float(sigma_x), float(sigma_y))

    def step(self, frame: Frame, gaze: Doubles) -> tuple[Floats, NDArray[np.bool_]]:
        """Return the [observer, row, column] maps, and for whom nothing moved."""
        volume, cells = self._window.add(frame), gaze * self._cells_per_px
        if resemblance.is_frozen(volume):
            return self._static(frame, cells), np.ones(len(gaze), bool)
        maps, ranges = _core.model.foveated_space_time(
            volume, cells, self._sigma, self._parameters.space_time.values, runtime.thread_count()
        )
        still = ranges < self._parameters.motionless_range
        if still.any():
            maps[still] = self._static(frame, cells[still])
        return maps, still

    def _static(self, frame: Frame, cells: Doubles) -> Floats:
        lab = resemblance.lab_channels(frame.shrunk_rgb(self._parameters.grid))
        return _core.model.foveated_static(
            lab, cells, self._sigma, self._parameters.static.values, runtime.thread_count()
        )[0]
