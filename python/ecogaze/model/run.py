"""Simulation of a whole video."""

import itertools
import math
import os
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import saliency as sources
from .._base import checks
from .._base.arrays import Doubles, Floats
from .._base.outputs import PathLike
from .._base.progress import track
from .._base.version import __version__
from .._data.gaze import Gaze
from ..saliency.sources import were_made_with_centre_prior
from ..video import Frame, Video, open_maps, open_video
from .action import ACTIONS
from .forager import Parameters, Stages
from .parameters import choose_parameters, to_record, with_centre_weight
from .simulator import Simulator

MAX_ROWS = 200_000_000
_BYTES_PER_ROW = 48  # six columns


@dataclass(frozen=True, eq=False)
class Run:
    """A finished simulation.

    Attributes
    ----------
    gaze
        A row for each observer and frame, by observer, with ``frame`` and ``action`` columns.
    seed, parameters, version
        What repeats it; they are also in ``gaze.metadata``.
    """

    gaze: Gaze
    seed: int
    parameters: Parameters
    version: str = __version__


class Viewing:
    """One pass of observers over a video. Iterating yields each frame with its stages' results.

    It takes the arguments of `simulate`, less `rate_hz`.

    Examples
    --------
    >>> frames = np.random.default_rng(0).integers(0, 256, (3, 48, 64), np.uint8)
    >>> viewing = Viewing(frames, fps=30, observers=2, seed=1, model="paper")
    >>> [stages.saliency.shape for frame, stages in viewing]
    [(2, 64, 64), (2, 64, 64), (2, 64, 64)]
    """

    def __init__(
        self,
        source: Any,
        observers: int = 30,
        seed: int | None = None,
        model: str | None = None,
        threads: int | None = None,
        fps: float | None = None,
        *,
        duration_s: float | None = None,
        saliency: Any = None,
        parameters: Parameters | PathLike | None = None,
        px_per_degree: float | None = None,
        centre_weight: float | None = None,
        progress: bool = False,
    ) -> None:
        named = isinstance(saliency, sources.Source) or (
            isinstance(saliency, str) and saliency in sources.SOURCES
        )
        if isinstance(saliency, str | os.PathLike) and not named and not os.path.exists(saliency):  # noqa: PTH110 - "" is no folder
            names = ", ".join(sources.SOURCES)
            raise ValueError(
                f"saliency {os.fspath(saliency)!r} is neither a file nor one of {names}"
            )
        parameters = choose_parameters(model, parameters)
        if centre_weight is None and were_made_with_centre_prior(saliency):
            parameters = with_centre_weight(parameters, 0.0)
        self.video: Video = open_video(source, fps=fps, duration_s=duration_s, threads=threads)
        self.simulator = Simulator(
            self.video.size,
            self.video.fps,
            observers,
            seed,
            model,
            threads,
            saliency=saliency if named else None,
            pixel_aspect=float(self.video.pixel_aspect),
            parameters=parameters,
            px_per_degree=px_per_degree,
            centre_weight=centre_weight,
        )
        self._maps = None if named else saliency
        self._progress = progress
        self.last_map: Floats | None = None

    def __iter__(self) -> Iterator[tuple[Frame, Stages]]:
        frames = track(self.video, self._progress, "simulating", self.video.frame_count)
        for frame, given in _with_maps(frames, self._maps):
            self.simulator.step(frame, saliency=given)
            self.last_map = given
            assert self.simulator.stages is not None
            yield frame, self.simulator.stages


def _with_maps(frames: Iterable[Frame], source: Any) -> Iterator[tuple[Frame, Floats | None]]:
    """Pair each frame with the user's map for it, if any. A lone map serves every frame."""
    if source is None:
        yield from zip(frames, itertools.repeat(None))
        return
    stream = open_maps(source)
    first_two = list(itertools.islice(stream, 2))
    if len(first_two) == 1:
        yield from zip(frames, itertools.repeat(first_two[0]))
        return
    maps = itertools.chain(first_two, stream)
    for frame in frames:
        if (given := next(maps, None)) is None:
            raise ValueError(f"the video has more frames than its {frame.index} saliency maps")
        yield frame, given
    if next(maps, None) is not None:
        raise ValueError(f"there are more saliency maps than the video's {frame.index + 1} frames")


def simulate(
    source: Any,
    observers: int = 30,
    seed: int | None = None,
    model: str | None = None,
    threads: int | None = None,
    fps: float | None = None,
    *,
    duration_s: float | None = None,
    parameters: Parameters | PathLike | None = None,
    saliency: Any = None,
    rate_hz: float | None = None,
    px_per_degree: float | None = None,
    centre_weight: float | None = None,
    progress: bool = False,
) -> Run:
    """Let virtual observers watch a video, and return their gaze.

    Arguments that are not described here are those of `Simulator`, whose steps give the same rows.

    Parameters
    ----------
    source
        A video file, a still image, a folder of frames, a uint8 array or an iterable of frames.
    fps
        Needed where the source has no rate of its own.
    duration_s
        How long a still image is shown.
    saliency
        A `saliency.Source` or the name of one, or your own maps: a video, a folder of images or
        arrays, with one map for each frame or one for all.
    rate_hz
        Sample gaze at this rate, as a tracker would, and not once a frame.
    progress
        Show a bar on a terminal.

    Returns
    -------
    Run
        Its `gaze` is in stimulus pixels from the top left, and in seconds from the first frame.

    Examples
    --------
    >>> frames = np.random.default_rng(0).integers(0, 256, (10, 48, 64), np.uint8)
    >>> len(simulate(frames, observers=3, seed=1, fps=30).gaze)
    30
    """
    viewing = Viewing(
        source,
        observers,
        seed,
        model,
        threads,
        fps,
        duration_s=duration_s,
        saliency=saliency,
        progress=progress,
        parameters=parameters,
        px_per_degree=px_per_degree,
        centre_weight=centre_weight,
    )
    simulator, video = viewing.simulator, viewing.video
    per_frame = 1 if rate_hz is None else checks.positive("rate_hz", rate_hz, 10_000) / video.fps
    expected_rows = simulator.setting.observers * (video.frame_count or 0) * per_frame
    _check_rows(expected_rows)
    # Untouched memory costs nothing, and a result that cannot fit fails now, not at the end.
    np.empty((int(expected_rows), _BYTES_PER_ROW), np.uint8)
    rows = _Rows(simulator)
    if rate_hz is None:
        for frame, stages in viewing:
            rows.add(
                [frame.time_s], [frame.index], stages.position[:, None], stages.action[:, None]
            )
    else:
        _sample_between_frames(viewing, rate_hz, rows)
    return Run(rows.to_gaze(), simulator.seed, simulator.parameters)


def _sample_between_frames(viewing: Viewing, rate_hz: float, rows: "_Rows") -> None:
    """Each step tells where gaze was during the frame before, so the last is shown twice."""
    simulator = viewing.simulator

    def add_samples(frame: int, end_s: float) -> None:
        times_s = np.arange(rows.samples, math.ceil(end_s * rate_hz - 1e-6)) / rate_hz
        rows.add(times_s.tolist(), [frame] * len(times_s), *simulator.trace(times_s))

    for frame, _ in viewing:
        add_samples(frame.index - 1, frame.time_s)
    video = viewing.video
    # Only a file's rate can vary, and having been read it knows when its last frame ends.
    end_s = frame.time_s + 1 / video.fps if video.path is None else float(video.clock().edges_s[-1])
    simulator.step(frame.rgb(), end_s, viewing.last_map)
    add_samples(frame.index, end_s)


class _Rows:
    """Collects the output in growing arrays, so that a frame costs no more than its rows."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self.samples = simulator, 0
        self._times_s, self._frames = array("d"), array("q")
        self._positions, self._actions = array("d"), array("b")

    def add(
        self, times_s: list[float], frames: list[int], positions: Doubles, actions: NDArray[np.intp]
    ) -> None:
        """Take samples as (observers, samples, ...) arrays."""
        self.samples += len(times_s)
        _check_rows(self.samples * len(positions))
        self._times_s.extend(times_s)
        self._frames.extend(frames)
        self._positions.frombytes(positions.swapaxes(0, 1).tobytes())
        self._actions.frombytes(actions.T.astype(np.int8).tobytes())

    def to_gaze(self) -> Gaze:
        """Return the samples, one observer after another."""
        simulator = self._simulator
        setting, observers = simulator.setting, simulator.setting.observers
        x, y = np.asarray(self._positions).reshape(-1, observers, 2).T.reshape(2, -1)
        del self._positions
        actions = np.asarray(self._actions).reshape(-1, observers).T.ravel()
        return Gaze(
            np.tile(self._times_s, observers),
            x,
            y,
            np.repeat(np.arange(observers), self.samples),
            columns={
                "frame": np.tile(self._frames, observers),
                "action": np.array(ACTIONS, object)[actions],
            },
            **setting.stimulus.facts(),
            metadata={
                "seed": simulator.seed,
                "model": simulator.parameters.model,
                "saliency": setting.saliency
                if isinstance(setting.saliency, str | None)
                else "maps",
                **simulator.provenance,
                **(
                    {}
                    if setting.centre_weight is None
                    else {"centre_weight": setting.centre_weight}
                ),
                "parameters": to_record(simulator.parameters),
                "version": __version__,
            },
        )


def _check_rows(rows: float) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"{rows:,.0f} rows of gaze are above the limit of {MAX_ROWS:,}; use fewer observers"
        )
