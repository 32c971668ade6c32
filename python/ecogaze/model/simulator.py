"""The engine: any model, one frame at a time."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import runtime
from .._base import checks
from .._base.arrays import Doubles, Floats
from .._base.outputs import PathLike
from .._data.stimulus import Stimulus
from ..saliency.attention.weights import FITTED_SOURCES
from ..saliency.sources import SOURCES, Source, has_centre_prior
from ..video import Frame, as_map
from ..video.arrivals import AnyFrame, Arrivals, picture_of
from .forager import ContinuousForager, Moment, Parameters, Setting, Stages
from .parameters import choose_parameters, new_forager, with_centre_weight
from .streams import Streams

# A longer wait between two frames counts as this long: nothing that a model remembers outlasts it.
_LONGEST_STEP_S = 3600.0


class Simulator:
    """Virtual observers who are shown one frame at a time.

    A simulator can be pickled between steps, and several can run side by side in threads.

    Parameters
    ----------
    size, fps
        The first frame's (width, height), and the usual rate.
    observers
        How many. An observer's path does not depend on how many others there are.
    seed
        Without one, a seed is drawn and kept in the `seed` attribute.
    model
        One of `ecogaze.model.MODELS`; by default that of `parameters`, or else `DEFAULT_MODEL`.
    threads
        Does not change the result. By default, all cores.
    parameters
        The model's constants, or the path of a parameter file.
    saliency
        One of `ecogaze.saliency.SOURCES`, or any `saliency.Source`, in place of the model's own.
    channels
        "rgb" or "bgr": the order of colours in frames that are arrays.
    px_per_degree, pixel_aspect
        The viewing geometry, for a model that moves in degrees.
    centre_weight
        For a model or a named source with a centre prior, its strength: 1 as fitted, 0 for none.

    Attributes
    ----------
    stages
        The results of each of the model's stages for the last frame; None before the first.

    Examples
    --------
    >>> simulator = Simulator(size=(64, 48), fps=30, observers=2, seed=1, model="paper")
    >>> simulator.step(np.zeros((48, 64, 3), np.uint8)).tolist()
    [[32.0, 24.0], [32.0, 24.0]]
    """

    def __init__(
        self,
        size: checks.Size,
        fps: float,
        observers: int = 30,
        seed: int | None = None,
        model: str | None = None,
        threads: int | None = None,
        *,
        parameters: Parameters | PathLike | None = None,
        saliency: Source | str | None = None,
        channels: str = "rgb",
        px_per_degree: float | None = None,
        pixel_aspect: float = 1.0,
        centre_weight: float | None = None,
    ) -> None:
        self.parameters = with_centre_weight(choose_parameters(model, parameters), centre_weight)
        if centre_weight is not None and has_centre_prior(saliency):
            raise ValueError("this source has its own centre prior; weigh it in open_source")
        if hasattr(self.parameters, "centre_weight"):
            centre_weight = None
        elif centre_weight is not None and saliency not in FITTED_SOURCES:
            raise ValueError(f"the {self.parameters.model} model has no centre prior to weigh")
        rate = checks.number("fps", fps, 0.001, 100_000)
        self.setting = Setting(
            Stimulus(
                checks.frame_size(size),
                rate,
                px_per_degree,
                checks.positive("pixel_aspect", pixel_aspect),
            ),
            checks.whole_number("observers", observers, 1, checks.MAX_OBSERVERS),
            _checked(saliency),
            centre_weight,
        )
        self.seed = checks.seed(seed)
        self.stages: Stages | None = None
        self.frames_seen = 0
        self._threads = None if threads is None else runtime.thread_count(threads)
        self._arrivals = Arrivals(rate, checks.one_of("channels", channels, ("rgb", "bgr")))
        self._scale = np.ones(2)
        self._forager = new_forager(self.parameters, self.setting)
        self._time_s = 0.0
        self._given: _GivenMaps | None = None

    @property
    def provenance(self) -> dict[str, object]:
        """The networks that make the maps, and the SHA-256 of any weights that were downloaded."""
        return dict(getattr(self._forager.source, "provenance", {}))

    def step(
        self,
        frame: AnyFrame,
        time_s: float | None = None,
        saliency: ArrayLike | None = None,
    ) -> Doubles:
        """Show the next frame, and return each observer's gaze on it as (observers, 2) x, y.

        Parameters
        ----------
        frame
            A uint8 array, [row, column] or [row, column, channel], a PyAV frame, or a video's
            `Frame`. Its size may differ from the first one's: it is then taken as the same view,
            and the result is in its own pixels, while `stages` stay in those of `size`.
        time_s
            When it is shown, in seconds. By default a `Frame` has its own time, a PyAV frame its
            stamp counted from the first, and any other comes at the regular rate.
        saliency
            Your own [row, column] map for this frame, of any size; with every frame or with none.
        """
        if not self.frames_seen:
            self._check_first_size(frame)
        self._take_map(None if saliency is None else as_map(saliency))
        shown = self._arrivals.take(frame, time_s)
        elapsed_s = shown.time_s - self._time_s if self.frames_seen else 0.0
        streams = Streams(self.seed, self.setting.observers, self.frames_seen)
        self.stages = None  # a large crowd's maps should not be held twice
        with runtime.use_threads(self._threads):
            moment = Moment(shown, min(elapsed_s, _LONGEST_STEP_S), streams)
            self.stages = self._forager.step(moment)
        self.frames_seen += 1
        self._time_s, self._scale = shown.time_s, np.divide(shown.size, self.setting.size)
        return self.stages.position * self._scale

    def trace(self, times_s: ArrayLike) -> tuple[Doubles, NDArray[np.intp]]:
        """Return gaze between the last two frames, for a model that moves in continuous time.

        Returns positions (observers, times, 2) and indices into ACTIONS (observers, times).
        """
        if not isinstance(self._forager, ContinuousForager):
            raise ValueError(
                f"the {self.parameters.model} model moves once a frame, so it has no samples "
                "between frames; use the calibrated model"
            )
        positions, actions = self._forager.trace(np.atleast_1d(np.asarray(times_s, np.float64)))
        return positions * self._scale, actions

    def _check_first_size(self, frame: AnyFrame) -> None:
        if (size := picture_of(frame).size) != self.setting.size:
            got, needed = ("x".join(map(str, each)) for each in (size, self.setting.size))
            raise ValueError(f"frame 0 is {got}, but the size is {needed}")

    def _take_map(self, saliency: Floats | None) -> None:
        if (saliency is None) != (self._given is None):
            if self.frames_seen:
                raise ValueError("give a saliency map with every frame or with none")
            if self.setting.saliency is not None:
                raise ValueError("give either saliency maps or a source of them, not both")
            self._given = _GivenMaps()
            self.setting = dataclasses.replace(self.setting, saliency=self._given)
            self._forager = new_forager(self.parameters, self.setting)
        if self._given is not None and saliency is not None:
            self._given.latest = saliency


class _GivenMaps:
    """The maps that come with each step, as a source."""

    latest: Floats

    def step(self, frame: Frame) -> Floats:
        return self.latest


class _OwnSource:
    """A user's source, whose maps are checked."""

    def __init__(self, source: Source) -> None:
        self.source, self.has_centre_prior = source, has_centre_prior(source)
        self.provenance = getattr(source, "provenance", {})

    def step(self, frame: Frame) -> Floats:
        return as_map(self.source.step(frame))


def _checked(saliency: Source | str | None) -> Source | str | None:
    if isinstance(saliency, Source):
        return _OwnSource(saliency)
    return None if saliency is None else checks.one_of("saliency", saliency, SOURCES)
