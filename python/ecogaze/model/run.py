"""Simulation of a whole video."""

import itertools
import math
import os
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import saliency as sources
from .._base import checks
from .._base.addresses import refuse_url
from .._base.arrays import Doubles, Floats
from .._base.outputs import PathLike
from .._base.progress import track
from .._base.version import __version__
from .._data.gaze import Gaze
from ..saliency.sources import record_of
from ..video import Frame, Gap, Video, open_maps, open_video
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
    gaps
        What `skip_damaged` passed over; they are in ``gaze.metadata`` too.
    """

    gaze: Gaze
    seed: int
    parameters: Parameters = field(repr=False)
    version: str = __version__
    gaps: tuple[Gap, ...] = ()


class RowLimitError(ValueError):
    """The gaze has too many rows. If that has ended a stream, `run` holds all so far."""

    run: Run | None = None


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
        from_s: float | None = None,
        to_s: float | None = None,
        skip_damaged: bool = False,
        saliency: Any = None,
        parameters: Parameters | PathLike | None = None,
        px_per_degree: float | None = None,
        centre_weight: float | None = None,
        progress: bool = False,
    ) -> None:
        refuse_url(saliency)
        named = isinstance(saliency, sources.Source) or (
            isinstance(saliency, str) and saliency in sources.SOURCES
        )
        if isinstance(saliency, str | os.PathLike) and not named and not os.path.exists(saliency):  # noqa: PTH110 - "" is no folder
            names = ", ".join(sources.SOURCES)
            raise ValueError(
                f"saliency {os.fspath(saliency)!r} is neither a file nor one of {names}"
            )
        parameters = choose_parameters(model, parameters)
        if centre_weight is None and record_of(saliency).get("has_centre_prior") is True:
            parameters = with_centre_weight(parameters, 0.0)
        self.video: Video = open_video(
            source, fps, duration_s, threads, from_s=from_s, to_s=to_s, skip_damaged=skip_damaged
        )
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
        frames = track(self.video, self._progress, "simulating", self.video.expected_frames)
        for frame, given in _with_maps(frames, self._maps, self.video):
            self.simulator.step(frame, saliency=given)
            self.last_map = given
            assert self.simulator.stages is not None
            yield frame, self.simulator.stages


def _with_maps(
    frames: Iterable[Frame], source: Any, video: Video
) -> Iterator[tuple[Frame, Floats | None]]:
    """Pair each frame with the user's map of its number, if any. A lone map serves every frame."""
    if source is None:
        yield from zip(frames, itertools.repeat(None))
        return
    stream = open_maps(source)
    first_two = list(itertools.islice(stream, 2))
    if len(first_two) == 1:
        yield from zip(frames, itertools.repeat(first_two[0]))
        return
    first = checks.whole_number("first_frame", record_of(source).get("first_frame", 0), 0)
    maps, count = enumerate(itertools.chain(first_two, stream), 1), 0
    for frame in frames:
        if frame.index < first:
            raise ValueError(f"the saliency maps start at frame {first:,}; give their --from-s")
        for count, given in maps:
            if first + count > frame.index:
                yield frame, given
                break
        else:
            counted = f", which count from frame {first:,}" * bool(video.span.from_s)
            raise ValueError(f"the video has more frames than its {count} saliency maps{counted}")
    saw_last_frame = video.record().keys() <= {"from_s"}  # no to_s, gaps or stop
    if saw_last_frame and next(maps, None) is not None:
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
    from_s: float | None = None,
    to_s: float | None = None,
    skip_damaged: bool = False,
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
        A video file, a binary file object such as a pipe, a still image, a folder of frames, a
        uint8 array or an iterable of frames.
    fps
        Needed where the source has no rate of its own.
    duration_s
        How long a still image is shown.
    from_s, to_s
        Watch only this span. ``time_s`` and ``frame`` still count from the video's first frame.
    skip_damaged
        Go on past lost packets, a cut-off end and a change of size. Lost frames get no rows.
    saliency
        A `saliency.Source` or the name of one, or your own maps: a video, a folder of images or
        arrays, with one map for each frame of the whole video or one for all.
    rate_hz
        Sample gaze at this rate, as a tracker would, and not once a frame.
    progress
        Show a bar on a terminal or in a notebook.

    Returns
    -------
    Run
        Its `gaze` is in the first frame's pixels from the top left, and in seconds from that frame.

    Raises
    ------
    model.RowLimitError
        Past 200 million rows. A pipe or an iterator ends there, and the error's `run` has its gaze.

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
        from_s=from_s,
        to_s=to_s,
        skip_damaged=skip_damaged,
        saliency=saliency,
        progress=progress,
        parameters=parameters,
        px_per_degree=px_per_degree,
        centre_weight=centre_weight,
    )
    simulator, video = viewing.simulator, viewing.video
    per_frame = 1 if rate_hz is None else checks.positive("rate_hz", rate_hz, 10_000) / video.fps
    expected_rows = simulator.setting.observers * (video.expected_frames or 0) * per_frame
    _check_rows(expected_rows)
    # Untouched memory costs nothing, and a result that cannot fit fails now, not at the end.
    np.empty((int(expected_rows), _BYTES_PER_ROW), np.uint8)
    rows = _Rows(simulator)

    def finished(record: dict[str, Any]) -> Run:
        return Run(rows.to_gaze(record), simulator.seed, simulator.parameters, gaps=video.gaps)

    try:
        if rate_hz is None:
            _sample_frames(viewing, rows)
        else:
            _sample_between_frames(viewing, rate_hz, rows)
    except RowLimitError as error:
        if video.path is None and rows.samples:  # unlike a file, it cannot be watched again
            video.stop()
            error.run = finished(video.record() | {"stopped": True})
        raise
    return finished(video.record())


def _sample_frames(viewing: Viewing, rows: "_Rows") -> None:
    for frame, stages in viewing:
        rows.add([frame.time_s], [frame.index], stages.position[:, None], stages.action[:, None])


def _sample_between_frames(viewing: Viewing, rate_hz: float, rows: "_Rows") -> None:
    """Each step tells where gaze was during the frame before, so the last is shown twice."""
    simulator, video = viewing.simulator, viewing.video

    def add_samples(shown: Frame, end_s: float) -> None:
        limits_s = shown.time_s, min(end_s, video.span.to_s)
        times_s = np.arange(*(math.ceil(each * rate_hz - 1e-6) for each in limits_s)) / rate_hz
        rows.add(times_s.tolist(), [shown.index] * len(times_s), *simulator.trace(times_s))

    last = None
    for frame, _ in viewing:
        if last is None:
            add_samples(frame, frame.time_s)  # none, but a model that has no samples says so now
        else:
            # Nobody saw the frames that were lost.
            is_next = frame.index == last.index + 1
            add_samples(last, frame.time_s if is_next else last.time_s + 1 / video.fps)
        last = frame
    end_s = video.clock().duration_s
    simulator.step(frame.rgb(), end_s, viewing.last_map)
    add_samples(frame, end_s)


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
        _check_rows((self.samples + len(times_s)) * len(positions))
        self.samples += len(times_s)
        self._times_s.extend(times_s)
        self._frames.extend(frames)
        self._positions.frombytes(positions.swapaxes(0, 1).tobytes())
        self._actions.frombytes(actions.T.astype(np.int8).tobytes())

    def to_gaze(self, reading: dict[str, Any]) -> Gaze:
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
                **reading,
                "parameters": to_record(simulator.parameters),
                "version": __version__,
            },
        )


def _check_rows(rows: float) -> None:
    if rows > MAX_ROWS:
        raise RowLimitError(
            f"{rows:,.0f} rows of gaze are above the limit of {MAX_ROWS:,}; use fewer observers"
        )
