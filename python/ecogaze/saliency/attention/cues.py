"""What the landscape is made of, measured ten times a second whatever the frame rate."""

import math
from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import blurring, cell_centres, grid_for, resizing
from ..._data.stimulus import Stimulus
from ...video import Frame
from .motion import Motion, measure_motion
from .networks import Readings
from .subtitles import find_subtitle
from .video_cues import VIDEO_CUES, VideoCues

TICK_S = 0.1
ROUNDING_S = 1e-3
CENTRE_CUES = (
    "off_centre_x", "off_centre_y", "off_centre_at_onset", "off_centre_early",
    "off_centre_distance", "off_centre_when_still",
)  # fmt: skip
CUES = (*CENTRE_CUES, "change", "own_motion", *VIDEO_CUES)

_GRID_DIAGONAL, _FLOW_DIAGONAL, _LEAST_FLOW_SIDE = 50, 110, 8
_ONSET_S, _EARLY_S, _LASTING_S, _STILL_S = 0.6, 1.5, 0.6, 0.5
_CUT_MISMATCH = 0.55
_STILL_GREY = 0.5  # a picture that changes by no more than this anywhere is standing still
_BLUR_CELLS = 1.0
# Mean levels of change and own motion that noise alone reaches; a cue must stand out from these.
_NOISE = np.array([0.3, 0.02], np.float32)[:, None, None]


def landscape_grid(size: Size) -> Size:
    """Return the landscape's (columns, rows) for frames of this size."""
    return grid_for(size, _GRID_DIAGONAL)


@dataclass(frozen=True, eq=False)
class Look:
    """The measures of one frame, on the landscape's grid.

    Attributes
    ----------
    cues
        [cue, row, column] in the order of CUES.
    features
        The networks' [feature, row, column] values; None while the last ones still serve.
    flow
        The [row, column, (x, y)] cells that things have moved in the `elapsed_s` since the last.
    cut
        Whether a new shot starts here.
    still
        0 in video, rising to 1 while the picture stands still.
    subtitle
        As from `find_subtitle`.
    """

    time_s: float
    elapsed_s: float
    cues: Floats
    features: Floats | None
    flow: Floats
    cut: bool
    still: float
    subtitle: Floats | None


class CueMeter:
    """Measures the first frame of each tick."""

    def __init__(self, stimulus: Stimulus, readings: Readings) -> None:
        self._size = size = stimulus.known_size
        self.grid, self._is_still = landscape_grid(size), stimulus.is_still
        self._readings, self._video_cues = readings, VideoCues(size)
        columns, rows = grid_for(size, _FLOW_DIAGONAL)
        self._flow_grid = max(columns, _LEAST_FLOW_SIDE), max(rows, _LEAST_FLOW_SIDE)
        self._grey: Floats | None = None
        self._lasting = np.zeros(self.grid[::-1], np.float32)
        self._start_s = self._last_s = self._mismatch = 0.0
        self._tick = self._shot_tick = self._moved_tick = 0

    def step(self, frame: Frame) -> Look | None:
        """Return the frame's measures, or None if this tick has had its look."""
        first = self._grey is None
        if first:
            self._start_s = self._last_s = frame.time_s
        tick = math.floor((frame.time_s - self._start_s + ROUNDING_S) / TICK_S)
        if tick == self._tick and not first:
            return None
        elapsed_s = frame.time_s - self._last_s
        self._tick, self._last_s = tick, frame.time_s

        motion, cut = self._motion(frame)
        if cut:
            self._shot_tick, self._video_cues = tick, VideoCues(self._size)
        change, own, lost, back = self._on_grid(motion)
        kept = 0.0 if cut else math.exp(-elapsed_s / _LASTING_S)
        self._lasting = kept * self._lasting + (1 - kept) * change
        moving = blurring(self.grid, _BLUR_CELLS)(np.stack([self._lasting, own]))
        moving = np.log1p(moving / (moving.mean(axis=(1, 2), keepdims=True) + _NOISE))

        moved = None if motion is None else (back, lost)
        features = self._readings.step(frame, self.grid, tick, first or cut, moved)
        in_video = 0.0 if self._is_still else _faded((tick - self._moved_tick) * TICK_S, _STILL_S)
        shot_s = math.inf if self._is_still else (tick - self._shot_tick) * TICK_S
        fading = _faded(shot_s, _ONSET_S), _faded(shot_s, _EARLY_S)

        cues = np.zeros((len(CUES), *own.shape), np.float32)
        cues[: -len(VIDEO_CUES)] = *_centre_cues(self.grid, fading, in_video), *moving
        gaze = self._readings.gaze
        subtitle = gaze and find_subtitle(*gaze)
        if gaze and in_video:
            video = self._video_cues.step(frame, gaze[0], motion, own, elapsed_s, fading)
            back = self._video_cues.lone_mover.amend(back)
            cues[-len(VIDEO_CUES) :] = in_video * video
        flow = -back.transpose(1, 2, 0)
        return Look(frame.time_s, elapsed_s, cues, features, flow, cut, 1 - in_video, subtitle)

    def _motion(self, frame: Frame) -> tuple[Motion | None, bool]:
        """Return the motion within the shot, if there was any, and whether there was a cut."""
        before, self._grey = self._grey, frame.shrunk_grey(self._flow_grid)
        earlier, self._mismatch = self._mismatch, 0.0
        if before is None or not (difference := np.abs(before - self._grey).max()):
            return None, False
        if difference > _STILL_GREY:
            self._moved_tick = self._tick
        motion = measure_motion(before, self._grey)
        self._mismatch = motion.mismatch
        # A whip pan or a flicker mismatches too, but goes on doing so.
        cut = motion.mismatch > max(_CUT_MISMATCH, 2 * earlier)
        return None if cut else motion, cut

    def _on_grid(self, motion: Motion | None) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the change, the own motion, what the flow lost, and the (x, y) cells back."""
        maps = np.zeros((5, *self._lasting.shape), np.float32)
        if motion is not None:
            maps = resizing(self._flow_grid, self.grid)(
                np.stack([motion.change, motion.own, motion.lost, *motion.back])
            )
            maps[3:] *= np.divide(self.grid, self._flow_grid, dtype=np.float32)[:, None, None]
        return maps[0], maps[1], maps[2], maps[3:]


def _centre_cues(grid: Size, fading: tuple[float, float], in_video: float) -> tuple[Floats, ...]:
    across, down = cell_centres(grid) ** 2
    square, (onset, early) = across + down, fading
    return (
        across,
        down,
        onset * square,
        early * square,
        in_video * np.sqrt(square),
        (1 - in_video) * square,
    )


def _faded(since_s: float, fading_s: float) -> float:
    return math.exp(-min(since_s / fading_s, 20))
