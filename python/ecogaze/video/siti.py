"""Spatial and temporal information (ITU-T P.910): how detailed a video is, and how lively."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core, runtime
from .._base.arrays import read_only
from .._base.progress import track
from .._base.tables import Columns, Tabular
from . import Frame, open_video


@dataclass(frozen=True, eq=False, repr=False)
class SiTi(Tabular):
    """SI of each frame, and TI of each frame after the first, on the scale of 8-bit luma."""

    si_per_frame: NDArray[np.float64]
    ti_per_frame: NDArray[np.float64]
    _numbers: NDArray[np.int64] | None = None

    @property
    def si(self) -> float:
        """The video's SI: the largest of its frames'."""
        return float(self.si_per_frame.max())

    @property
    def ti(self) -> float:
        """The video's TI: the largest of its frames'; NaN if there is only one."""
        return float(self.ti_per_frame.max()) if len(self.ti_per_frame) else math.nan

    def table(self) -> Columns:
        """Return a row for each frame; the first has no TI."""
        si, ti = self.si_per_frame, np.append(np.nan, self.ti_per_frame)
        numbers = np.arange(len(si)) if self._numbers is None else self._numbers
        return Columns(frame=numbers, si=si, ti=ti)


def si_ti(frames: Any, *, threads: int | None = None, progress: bool = False) -> SiTi:
    """Return SI and TI of the stored luma, whose range is not expanded.

    SI is the standard deviation of the Sobel magnitude, less a border of one pixel, so it is NaN
    for frames under 3x3. TI is that of the difference from the frame before.

    Parameters
    ----------
    frames
        Anything that `open_video` takes; no frame rate is needed. RGB counts as its BT.601 grey.

    Returns
    -------
    SiTi
        Both for each frame and their largest, on the scale of 8-bit luma.

    Examples
    --------
    >>> frames = np.zeros((2, 8, 8), np.uint8)
    >>> frames[1, :, 4:] = 10
    >>> result = si_ti(frames)
    >>> round(result.si, 2), result.ti
    (18.86, 5.0)
    """
    video = open_video(frames, threads=threads, default_fps=1, default_duration_s=1)
    team = runtime.thread_count(threads)
    spatial, temporal = [], []
    previous = None
    for frame in track(video, progress, "SI and TI", video.expected_frames):
        luma, step = _stored_luma(frame), 2 ** (frame.bit_depth - 8)
        spatial.append(_core.video.spatial_information(luma, team) / step)
        if previous is not None:
            temporal.append(_core.video.temporal_information(luma, previous) / step)
        # An iterator, such as a camera's, may put its next frame in the same array.
        previous = luma.copy() if video.path is None and video.frame_count is None else luma
    numbers = video.clock().numbers
    return SiTi(read_only(spatial, np.float64), read_only(temporal, np.float64), numbers)


def _stored_luma(frame: Frame) -> NDArray[Any]:
    """Neither measure depends on rotation, so a plane of luma serves as it lies."""
    plane = frame.picture.planes[0]
    return plane if plane.ndim == 2 else frame.luma()
