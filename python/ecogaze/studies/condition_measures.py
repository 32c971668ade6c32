"""What the conditions study measures in the two viewings of one clip."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import events
from .._base.arrays import mean_of_scored
from .._base.tables import Row
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import LeftOut, during
from ..dataset import Clip
from ..density import FramePoints, frame_points
from ..metrics.prepared import Prepared
from ..scoring.ceiling import leave_one_out
from ..scoring.mapping import map_frames
from ..scoring.settings import GroundTruth, NoGazeError, Settings
from .pictures import Tile, small_frame, small_map

# The paper's choice, as the pull to the centre at the start has faded by then.
DEFAULT_FRAME = 100


class Contrast(NamedTuple):
    """One clip's results: a row for each viewing, one between them, and one for each press."""

    rows: list[Row]
    between: Row
    presses: list[Row]
    panels: list[Tile]
    notes: tuple[str, ...]


class _Condition(NamedTuple):
    truth: GroundTruth
    fixations: FramePoints
    row: Row
    presses: list[Row]


def measure(
    clip: Clip, settings: Settings, between: tuple[str, str], frame: int | None
) -> Contrast | LeftOut:
    """Return one clip's part of the study, or why it has none."""
    if not set(between) <= set(clip.conditions):
        return LeftOut(f"{clip.name} lacks one of the two conditions.")
    try:
        one, other = viewings = [_measure(clip, settings, condition) for condition in between]
    except NoGazeError as error:
        return LeftOut(f"{clip.name}: in one condition, {error}.")
    # Without a video, the two may cover different numbers of frames.
    frames = min(len(each.truth.maps) for each in viewings)

    def score_frame(index: int) -> tuple[float, ...]:
        first, second = (Prepared.of(each.truth.maps[index]) for each in viewings)
        at_other = first.at([other.truth.points.pixels_of(index)], ["auc_judd"])
        at_one = second.at([one.truth.points.pixels_of(index)], ["auc_judd"])
        return *first.against(second, with_kl=False)[:2], *((at_other + at_one) / 2)[0, :2]

    means = mean_of_scored(map_frames(score_frame, range(frames), frames))
    scores = dict(zip(("cc", "sim", "nss", "auc_judd"), means, strict=True))
    if frame is None:
        frame = DEFAULT_FRAME if frames > DEFAULT_FRAME else frames // 2
    return Contrast(
        [each.row for each in viewings],
        {"video": clip.name, **scores},
        one.presses + other.presses,
        _panels(clip, viewings, frame) if frame < frames else [],
        (*one.truth.notes, *other.truth.notes),
    )


def _measure(clip: Clip, settings: Settings, condition: str) -> _Condition:
    recording = clip.recording(condition)
    trial = clip.place(recording.gaze(clip.options.get("eye")), condition)
    truth, clock, fixations = settings.ground_truth(trial), trial.clock, events.eyemmv(trial.seen)
    observers = len(truth.points.observers)

    def agreement(frame: int) -> NDArray[np.float64]:
        return mean_of_scored(leave_one_out(truth, frame, ["auc_judd"])[:, :2])

    nss, auc = mean_of_scored(map_frames(agreement, range(len(clock)), len(clock)))
    pressed = during(recording.button_presses(), clock)
    key = {"video": clip.name, "condition": condition}
    presses = [
        key | {"observer": str(name), "time_s": time_s, "share_of_video": time_s / clock.duration_s}
        for name, time_s in zip(pressed.observer, pressed.time_s, strict=True)
    ]
    row = {
        **key,
        "observers": observers,
        **_spread(truth),
        **_fixation_measures(fixations, trial.gaze, clock),
        "nss": nss,
        "auc_judd": auc,
        "presses_per_observer": len(presses) / observers,
    }
    return _Condition(truth, frame_points(fixations, clock), row, presses)


def _spread(truth: GroundTruth) -> Row:
    """Distances are shares of the frame's diagonal, so that videos of any size compare."""
    points, size = truth.maps.points, truth.maps.size
    y, x = np.divmod(points.pixels, size[0])
    offsets = (x + (1 - size[0]) / 2 + 1j * (y + (1 - size[1]) / 2)) / math.hypot(*size)
    seen = points.counts > 0
    starts, counts = points.starts[:-1][seen], points.counts[seen]
    centroids = np.add.reduceat(offsets, starts) / counts
    squares = np.add.reduceat(np.abs(offsets - centroids.repeat(counts)) ** 2, starts)
    average = truth.maps.average().astype(np.float64)
    shares = average[average > 0] / average.sum()
    return {
        "dispersion": np.sqrt(squares / counts).mean(),
        "centre_distance": np.abs(offsets).mean(),
        "coverage": math.exp(-(shares * np.log(shares)).sum()) / average.size,
    }


def _fixation_measures(fixations: events.Fixations, gaze: Gaze, clock: FrameClock) -> Row:
    saccades = events.moves(fixations)
    amplitude_px = mean_of_scored(saccades.amplitude_px[~saccades.across_gap])
    return {
        "fixations_per_s": len(fixations) / len(gaze.observers) / clock.duration_s,
        "duration_s": mean_of_scored(fixations.duration_s),
        "saccade_amplitude": amplitude_px / math.hypot(*gaze.known_size),
        "saccade_amplitude_deg": amplitude_px / (gaze.px_per_degree or math.nan),
    }


def _panels(clip: Clip, viewings: list[_Condition], frame: int) -> list[Tile]:
    picture = small_frame(clip, frame)
    panels = [Tile(f"{clip.name}\nframe {frame}", picture)]
    for each in viewings:
        name, points = each.row["condition"], (each.fixations[frame] + 0.5) / each.fixations.size
        panels.append(Tile(f"{name}\nfixations", picture, points))
        panels.append(Tile(f"{name}\ndensity", small_map(each.truth.maps[frame])))
    return panels
