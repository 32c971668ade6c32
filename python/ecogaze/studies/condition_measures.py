"""What the conditions study measures in the two viewings of one clip."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import events
from .._base.arrays import Doubles, mean_of_scored
from .._base.tables import Row, recode
from .._data.gaze import EYE_OF, Gaze
from .._data.trial import LeftOut, Trial, during
from ..dataset import Clip
from ..density import FramePoints, frame_points
from ..events.fixations import usual_fixations
from ..scoring.ceiling import leave_one_out
from ..scoring.mapping import Staged, map_frames
from ..scoring.settings import GroundTruth, NoGazeError, Settings, density_of
from . import spread
from .inference import Estimate
from .pictures import Tile, small_frame, small_map

# The paper's choice, as the pull to the centre at the start has faded by then.
DEFAULT_FRAME = 100


class Contrast(NamedTuple):
    """One clip's results: each viewing's row and measures, a row between them, and the presses."""

    rows: list[Row]
    estimates: list[dict[str, Estimate]]
    between: Row
    presses: list[Row]
    panels: list[Tile]
    notes: tuple[str, ...]


class _Condition(NamedTuple):
    truth: GroundTruth
    fixations: FramePoints
    row: Row
    estimates: dict[str, Estimate]
    presses: list[Row]


def measure(
    clip: Clip, settings: Settings, between: tuple[str, str], frame: int | None
) -> Staged[Contrast | LeftOut]:
    """Return one clip's part of the study, or why it has none."""
    if not all(map(clip.has, between)):
        return LeftOut(f"{clip.name} lacks one of the two conditions.")
    try:
        read = [_read(clip, settings, condition) for condition in between]
    except NoGazeError as error:
        return LeftOut(f"{clip.name}: in one condition, {error}.")
    yield
    # A larger group spreads wider and predicts better, so both are measured at the smaller's size.
    panel_size = min(int(spread.lookers(truth.maps.points).sum()) for truth, _ in read)
    one, other = viewings = [
        _measure({"video": clip.name, "condition": name}, *each, panel_size)
        for name, each in zip(between, read, strict=True)
    ]
    # Without a video, the two may cover different numbers of frames.
    frames = min(len(each.truth.maps) for each in viewings)

    def score_frame(index: int) -> tuple[float, ...]:
        first, second = (density_of(each.truth.maps, index) for each in viewings)
        at_other = first.at([other.truth.points.pixels_of(index)], ["auc_judd"])
        at_one = second.at([one.truth.points.pixels_of(index)], ["auc_judd"])
        return *first.against(second, with_kl=False)[:2], *((at_other + at_one) / 2)[0, :2]

    means = mean_of_scored(map_frames(score_frame, range(frames), frames))
    scores = dict(zip(("cc", "sim", "nss", "auc_judd"), means, strict=True))
    if frame is None:
        frame = DEFAULT_FRAME if frames > DEFAULT_FRAME else frames // 2
    return Contrast(
        [each.row for each in viewings],
        [each.estimates for each in viewings],
        {"video": clip.name, **scores},
        one.presses + other.presses,
        _panels(clip, viewings, frame) if frame < frames else [],
        (*one.truth.notes, *other.truth.notes),
    )


def _read(clip: Clip, settings: Settings, condition: str) -> tuple[GroundTruth, Gaze]:
    """Return a viewing's ground truth and its button presses."""
    recording = clip.recording(condition)
    trial = clip.place(recording.gaze(clip.options.get("eye")), condition)
    return settings.ground_truth(trial), during(recording.button_presses(), trial.clock)


def _measure(key: Row, truth: GroundTruth, pressed: Gaze, panel_size: int) -> _Condition:
    trial, points, clock = truth.trial, truth.maps.points, truth.maps.clock
    fixations = usual_fixations(trial.seen)
    presses = [
        key | {"observer": str(name), "time_s": time_s, "share_of_video": time_s / clock.duration_s}
        for name, time_s in zip(pressed.observer, pressed.time_s, strict=True)
    ]
    counts = Counter(row["observer"] for row in presses)
    estimates = {
        "dispersion": spread.dispersion(points, panel_size),
        "centre_distance": spread.centre_distance(points),
        "coverage": spread.coverage(truth.maps, panel_size),
        **_fixation_measures(fixations, trial, points.observers),
        **_agreement(truth, panel_size),
        "presses_per_observer": Estimate.of(
            points.observers, np.array([counts[str(name)] for name in points.observers], float)
        ),
    }
    row = key | {"observers": len(points.observers)} | {k: v.value for k, v in estimates.items()}
    return _Condition(truth, frame_points(fixations, clock), row, estimates, presses)


def _agreement(truth: GroundTruth, panel_size: int) -> dict[str, Estimate]:
    people, frames = truth.points.observers, len(truth.maps)
    chosen = spread.panels(truth.maps.points, panel_size, frames).reshape(-1, len(people))

    def left_out(number: int) -> NDArray[np.float64]:
        return leave_one_out(
            truth, number * frames // len(chosen), ["auc_judd"], among=chosen[number]
        )[:, :2]

    # [panel, observer, score]
    scores = map_frames(left_out, range(len(chosen)), len(chosen))
    values = mean_of_scored(mean_of_scored(scores.swapaxes(0, 1)))
    # Each person is scored, and is also in the map that scores the rest.
    own = 2 * mean_of_scored(scores)
    return {
        name: Estimate.of(people, own[:, column], float(values[column]))
        for column, name in enumerate(("nss", "auc_judd"))
    }


def _fixation_measures(
    fixations: events.Fixations, trial: Trial, people: Sequence[Any]
) -> dict[str, Estimate]:
    gaze, place = trial.seen, {name: number for number, name in enumerate(people)}

    def sums(rows: Any, weights: Any = None) -> Doubles:
        codes = recode(rows.columns.get(EYE_OF, rows.observer), place.get, np.intp)
        return np.bincount(codes, weights, len(people)).astype(np.float64)

    def ratio(above: Doubles, below: Doubles) -> Estimate:
        return Estimate.of(people, above / np.where(below > 0, below, np.nan))

    # Each looks at a picture for as long as they like.
    watched_s, is_still = np.zeros(len(people)), trial.stimulus.is_still
    for _, own in gaze.by_observer():
        watched_s[place[own.person[0]]] += (
            np.ptp(own.time_s) if is_still else trial.clock.duration_s
        )
    moves = events.moves(fixations)
    moves = moves.take(~moves.across_gap)
    travel_px = sums(moves, moves.amplitude_px)
    return {
        "fixations_per_s": ratio(sums(fixations), watched_s),
        "duration_s": ratio(sums(fixations, fixations.duration_s), sums(fixations)),
        "move_amplitude": ratio(travel_px / math.hypot(*gaze.known_size), sums(moves)),
        "move_amplitude_deg": ratio(travel_px / (gaze.px_per_degree or math.nan), sums(moves)),
    }


def _panels(clip: Clip, viewings: list[_Condition], frame: int) -> list[Tile]:
    picture = small_frame(clip, frame)
    panels = [Tile(f"{clip.name}\nframe {frame}", picture)]
    for each in viewings:
        name, points = each.row["condition"], (each.fixations[frame] + 0.5) / each.fixations.size
        panels.append(Tile(f"{name}\nfixations", picture, points))
        panels.append(Tile(f"{name}\ndensity", small_map(each.truth.maps[frame])))
    return panels
