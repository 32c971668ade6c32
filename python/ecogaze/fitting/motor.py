"""The published model's noise, set so that its observers' steps are as long as measured ones.

A step is more than its noise: drift lengthens a fixation's, and reflection at the borders shortens
a long saccade. Short simulations show where gaze goes and how it drifts, and each action's noise is
then scaled until the whole step has the measured median.
"""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import Doubles
from .._base.tables import Columns, Tabular
from .._data.stimulus import Stimulus
from ..model import ACTIONS, PaperParameters, PaperStages, Simulator
from ..model.action import FIXATION
from ..model.shift import REFERENCE_DIAGONAL_PX, Noise, ShiftParameters, noise, reflect
from ..model.streams import Streams
from ..video import open_stimulus
from .components import assign_components, fit_law
from .shifts import Shifts, persistence

# Lengths scale with the frame and saliency has its own small grid, so small frames act as large.
_DIAGONAL_PX = 160
_STAND_IN_FRAMES, _MOST_FRAMES = 40, 300
_STEPS_A_ROUND = 1200
_FEWEST_ROUNDS, _MOST_ROUNDS = 2, 6
_DRAWS = 10_000
# Where drift alone is nearly as long as the measured step, its pull has to be weakened.
_MOST_DRIFT_SHARE, _WEAKENED_DRIFT_SHARE = 0.85, 0.6
# How much less or more than the stand-in a real video can make gaze drift.
_CONTENT_FACTORS = 0.6, 1.7
# Beyond this, reflection has made every place equally likely and steps get no longer.
_LONGEST_NOISE_PX = 2 * REFERENCE_DIAGONAL_PX


@dataclasses.dataclass(frozen=True, repr=False)
class MotorFit(Tabular):
    """Parameters for `simulate`, and for each action the median step in the gaze's own pixels.

    `expected_px` is what simulated observers will show. It equals `measured_px` unless the model
    cannot make such steps.
    """

    parameters: PaperParameters
    measured_px: tuple[float, ...]
    expected_px: tuple[float, ...]

    @property
    def notes(self) -> list[str]:
        """Sentences on where the published model did not suit the shifts."""
        medians = zip(ACTIONS, self.measured_px, self.expected_px, strict=True)
        notes = [
            f"The model's {action} steps will be {expected:.3g} px, not {measured:.3g} px."
            for action, measured, expected in medians
            if not math.isclose(measured, expected, rel_tol=0.05)
        ]
        pull, published = self.parameters.shift.pull_per_s, ShiftParameters().pull_per_s
        if pull < published:
            notes.append(
                f"Attractors pull at {pull:.2g} a second, not {published:g}: "
                "drift alone would have been about as long as a fixation's steps, or longer."
            )
        return notes

    def table(self) -> Columns:
        """Return a row for each action, as columns by name."""
        noises = self.parameters.shift.noises
        return Columns(
            action=np.array(ACTIONS),
            measured_median_px=np.array(self.measured_px),
            expected_median_px=np.array(self.expected_px),
            noise_alpha=np.array([law.alpha for law in noises]),
            noise_median_step_px=np.array([law.median_step_px for law in noises]),
        )


class _Rehearsal(NamedTuple):
    """Arrays of [frame, observer]."""

    position: Doubles
    drift: Doubles
    step: Doubles
    action: NDArray[np.intp]

    def fixation_px(self, vectors: Doubles) -> float:
        return float(np.median(np.hypot(*vectors[self.action == FIXATION].T)))


def fit_motor(
    shifts: Shifts, video: Any = None, *, seed: int | None = 1, threads: int | None = None
) -> MotorFit:
    """Return the published model's parameters, with its three actions fitted to `shifts`.

    The shifts are split in three as by `fit_shifts`. Each action gets its component's α, kept
    from 1 to 2, and the noise that gives its median amplitude. Lengths in the parameters are
    for 640x480 at 30 frames a second, whatever the gaze's size and rate.

    Parameters
    ----------
    shifts
        From `measure_shifts`.
    video
        What was watched, as anything that `open_video` takes. The drift is then that of its first
        300 frames, and not that of a generated moving texture.

    Returns
    -------
    MotorFit
        Its `parameters` are for `simulate` and `model.save_parameters`.

    Examples
    --------
    >>> steps = np.random.default_rng(0).normal([[2], [20], [90]], 0.3, (3, 40)).ravel()
    >>> x = 200 + np.cumsum(np.repeat(steps, 2) * np.resize([1, -1], 240))
    >>> gaze = ecogaze.Gaze(np.arange(240) / 30, x, [99] * 240, size=(640, 480), fps=30)
    >>> shifts = ecogaze.fitting.measure_shifts(gaze)
    >>> [round(px) for px in fit_motor(shifts).measured_px]
    [2, 20, 90]
    """
    seed = checks.seed(seed)
    _, index = assign_components(shifts, len(ACTIONS), seed)
    groups = [shifts.amplitude_px[index == action] for action in range(len(ACTIONS))]
    measured = tuple(float(np.median(group)) for group in groups)
    alphas = [round(min(max(fit_law(group).alpha, 1.0), 2.0), 3) for group in groups]

    frames, zoom = _small_frames(shifts, video, seed)
    size = frames[0].shape[1], frames[0].shape[0]
    wanted = [median / zoom for median in measured]
    unit = _with_noise(ShiftParameters(), alphas, [1.0] * len(ACTIONS))
    jolts = [
        noise(np.full(_DRAWS, action), size, shifts.step_s, unit, Streams(seed, _DRAWS, 0))
        for action in range(len(ACTIONS))
    ]

    shift, content = ShiftParameters(), 1.0
    for rounds in range(1, _MOST_ROUNDS + 1):
        rehearsal = _rehearse(frames, 1 / shifts.step_s, shift, seed, threads)
        if video is None and shifts.persistence is not None and rounds <= _FEWEST_ROUNDS:
            content = _content_factor(rehearsal, shifts.persistence, wanted[FIXATION])
        drift_px = content * rehearsal.fixation_px(rehearsal.drift)
        weaken = drift_px > _MOST_DRIFT_SHARE * wanted[FIXATION] and rounds >= _FEWEST_ROUNDS
        share = _WEAKENED_DRIFT_SHARE * wanted[FIXATION] / drift_px if weaken else 1.0
        rehearsal = rehearsal._replace(drift=share * content * rehearsal.drift)
        medians, expected = zip(
            *(_solve(rehearsal, k, jolts[k], size, wanted[k]) for k in range(len(ACTIONS))),
            strict=True,
        )
        shift = dataclasses.replace(shift, pull_per_s=round(share * shift.pull_per_s, 4))
        shift = _with_noise(shift, alphas, medians)
        if rounds >= _FEWEST_ROUNDS and not weaken:
            break
    return MotorFit(PaperParameters(shift=shift), measured, tuple(zoom * px for px in expected))


def _with_noise(
    shift: ShiftParameters, alphas: Sequence[float], medians_px: Sequence[float]
) -> ShiftParameters:
    noises: dict[str, Any] = dict(zip(ACTIONS, map(Noise, alphas, medians_px), strict=True))
    return dataclasses.replace(shift, **noises)


def _small_frames(shifts: Shifts, video: Any, seed: int) -> tuple[list[NDArray[np.uint8]], float]:
    """Return the frames to rehearse on, and how many of the gaze's pixels one of theirs is."""
    shown = open_stimulus(video, default_fps=1 / shifts.step_s)
    size = Stimulus(checks.same_size({"the gaze": shifts.size, "the video": shown.size})).known_size
    watched = shown.video
    scale = _DIAGONAL_PX / math.hypot(*size)
    small = max(round(size[0] * scale), 8), max(round(size[1] * scale), 8)
    if watched is None:
        pictures = _moving_texture(small, seed)
    else:
        pictures = [frame.shrunk_rgb(small) for frame in itertools.islice(watched, _MOST_FRAMES)]
        pictures *= math.ceil(_STAND_IN_FRAMES / len(pictures))
    frames = [picture.round().clip(0, 255).astype(np.uint8) for picture in pictures]
    return frames, math.hypot(*size) / math.hypot(*small)


def _moving_texture(size: checks.Size, seed: int) -> list[NDArray[Any]]:
    """Return a slow pan, which stops, over random relief with a natural scene's spectrum."""
    across, down = np.fft.rfftfreq(size[0]), np.fft.fftfreq(size[1])[:, None]
    random = np.random.default_rng(seed)
    spectrum = np.fft.rfft2(random.normal(size=size[::-1])) / (np.hypot(across, down) + 0.01) ** 1.5
    # Saliency is measured in another way where nothing moves, and videos have both.
    moments = np.minimum(np.arange(_STAND_IN_FRAMES), _STAND_IN_FRAMES * 5 // 8)
    pan = np.exp(2j * np.pi * (0.5 * across + 0.2 * down))
    reliefs = [np.fft.irfft2(spectrum * pan**n, size[::-1]) for n in moments]
    return [128 + 40 * (relief - relief.mean()) / relief.std() for relief in reliefs]


def _rehearse(
    frames: list[NDArray[np.uint8]],
    fps: float,
    shift: ShiftParameters,
    seed: int,
    threads: int | None,
) -> _Rehearsal:
    height, width = frames[0].shape[:2]
    observers = max(_STEPS_A_ROUND // len(frames), 10)
    parameters = PaperParameters(shift=shift)
    simulator = Simulator(
        (width, height), fps, observers, seed, None, threads, parameters=parameters
    )
    steps = []
    for frame in frames:
        simulator.step(frame)
        stages = simulator.stages
        assert isinstance(stages, PaperStages)
        steps.append(
            (stages.previous, stages.drift, stages.position - stages.previous, stages.action)
        )
    # All start at the centre, so the first steps are not typical.
    return _Rehearsal(*map(np.array, zip(*steps[_STAND_IN_FRAMES // 4 :], strict=True)))


def _content_factor(rehearsal: _Rehearsal, measured_persistence: float, step_px: float) -> float:
    """Return how many times the stand-in's drift the unknown video caused.

    Drift keeps its direction and noise does not, so the persistence of steps rises with the drift's
    share of their square: along a line through the rehearsal's steps and its drift alone.
    """
    fixating = rehearsal.action == FIXATION
    drift_px = rehearsal.fixation_px(rehearsal.drift)
    of_steps, of_drift = (persistence(v, fixating) for v in (rehearsal.step, rehearsal.drift))
    if drift_px == 0 or of_drift <= of_steps:
        return 1.0
    noise_share = 1 - (drift_px / rehearsal.fixation_px(rehearsal.step)) ** 2
    noise_share *= (of_drift - measured_persistence) / (of_drift - of_steps)
    factor = math.sqrt(min(max(1 - noise_share, 0), 1)) * step_px / drift_px
    return float(np.clip(factor, *_CONTENT_FACTORS))


def _solve(
    rehearsal: _Rehearsal, action: int, jolts: Doubles, size: checks.Size, wanted_px: float
) -> tuple[float, float]:
    """Return the multiple of `jolts` that gives steps of the wanted median, and their median."""
    start = np.resize(rehearsal.position, jolts.shape)
    pulled = start + np.resize(rehearsal.drift[rehearsal.action == action], jolts.shape)

    def median_px(multiple: float) -> float:
        across, down = (reflect(pulled + multiple * jolts, size) - start).T
        return math.sqrt(np.median(across * across + down * down))

    low, high = 0.0, _LONGEST_NOISE_PX
    while high - low > 0.002 * high + 0.001:
        middle = (low + high) / 2
        low, high = (middle, high) if median_px(middle) < wanted_px else (low, middle)
    return round(low, 3), median_px(low)
