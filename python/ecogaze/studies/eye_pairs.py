"""How alike the maps of two choices of eye are, on one clip."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import geometry
from .._base.arrays import mean_of_scored
from .._base.tables import Row
from .._data.clock import FrameClock
from .._data.trial import LeftOut
from ..dataset import Clip
from ..density import FrameMaps, FramePoints, to_bytes
from ..eyes import SIDES, Recording
from ..metrics.prepared import agreements
from ..scoring.mapping import Staged, map_frames
from ..scoring.settings import NoGazeError, Settings, density_of
from .pictures import Tile, small_frame, small_map
from .study import chosen_conditions

SCORES = ("cc", "sim", "ig_first", "ig_second", "nss", "auc_judd", "auc_borji")
# As in the paper's Table 5.
ORDER = ("binocular", "dominant", "non-dominant", "left", "right", "both")

_OVERLAID = [("left", "right", "binocular"), ("dominant", "non-dominant", "both")]


# A row for each pair in one viewing of a clip, a frame's maps as an example, and notes.
Pairs = tuple[list[Row], list[Tile], Sequence[str]]


class _Choice(NamedTuple):
    maps: FrameMaps
    points: FramePoints


def measure(
    clip: Clip, settings: Settings, condition: str | None, example: bool
) -> Staged[list[Pairs]]:
    """Return one clip's part of the study."""
    found = []
    for name in chosen_conditions(clip, condition):
        found.append((yield from _measure(clip, settings, name, example)))
    return found


def _measure(clip: Clip, settings: Settings, condition: str, example: bool) -> Staged[Pairs]:
    recording = clip.recording(condition)
    found, notes, method = {}, [], tuple[str, ...]()
    offered = [eye for eye in ORDER if eye in recording.eyes]
    if len(offered) < 2:
        return [], [], [LeftOut(f"Recordings in {condition} with one stream are left out.")]
    for eye in offered:
        try:
            truth = settings.ground_truth(clip.place(recording.gaze(eye), condition))
        except NoGazeError as error:
            notes.append(LeftOut(f"Eye {eye!r} of {clip.name} in {condition}: {error}."))
            continue
        method = method or truth.notes
        # Without the trial, whose samples take ten times the memory.
        found[eye] = _Choice(truth.maps, truth.points)
    # With one eye lost throughout, "both" is just the other.
    if len(found.keys() - {"both"}) < 2:
        return [], [], notes
    choices, truths = list(found), list(found.values())
    clock = truths[0].maps.clock
    pairs = list(itertools.combinations(range(len(choices)), 2))
    first, second = np.transpose(pairs)
    distances_px = _distances_px(recording, [(choices[a], choices[b]) for a, b in pairs])
    px_per_degree = recording.samples.px_per_degree or np.nan
    del recording
    yield

    def score_frame(frame: int) -> NDArray[np.float64]:
        maps = [density_of(truth.maps, frame) for truth in truths]
        points = [truth.points.pixels_of(frame) for truth in truths]
        # [map, points, score]
        at = np.array([each.at(points, SCORES) for each in maps])
        bits = at[..., -1]
        return np.column_stack(
            [
                agreements(maps),
                bits[first, first] - bits[second, first],
                bits[second, second] - bits[first, second],
                (at[first, second, :3] + at[second, first, :3]) / 2,
            ]
        )

    scores = map_frames(score_frame, range(len(clock)), len(clock))
    means, scored = mean_of_scored(scores), np.isfinite(scores[..., 0]).sum(axis=0)
    rows = [
        {
            "video": clip.name,
            "condition": condition,
            "first": choices[a],
            "second": choices[b],
            **dict(zip(SCORES, means[row], strict=True)),
            "distance_px": distances_px[row],
            "distance_deg": distances_px[row] / px_per_degree,
            "frames": len(clock),
            "scored_frames": scored[row],
        }
        for row, (a, b) in enumerate(pairs)
    ]
    return rows, _example(clip, found, clock) if example else [], (*notes, *method)


def _distances_px(recording: Recording, pairs: list[tuple[str, str]]) -> list[float]:
    """Return each pair's mean distance at the same moment, as seen; "both" is either eye."""
    positions = {}
    for eye in set(recording.eyes) - {"both"}:
        on_frame = geometry.drop_outside(recording.gaze(eye)).replace(px_per_degree=1)
        positions[eye] = geometry.to_degrees(on_frame).astype(np.float32).view(np.complex64)

    def distance(one: str, other: str) -> float:
        others = SIDES if other == "both" else [other]
        gaps = np.concatenate([np.abs(positions[one] - positions[each]) for each in others])
        seen = gaps[~np.isnan(gaps)]
        return float(seen.mean(dtype=np.float64)) if len(seen) else np.nan

    return [distance(*pair) for pair in pairs]


def _example(clip: Clip, truths: dict[str, _Choice], clock: FrameClock) -> list[Tile]:
    """Return the maps of the frame with gaze that is nearest the middle, as in Fig. 5."""
    seen = np.flatnonzero(next(iter(truths.values())).maps.points.counts)
    frame = int(seen[np.abs(seen - len(clock) // 2).argmin()])
    maps = {eye: small_map(truth.maps[frame]) for eye, truth in truths.items()}
    panels = [Tile(f"{clip.name}\nframe {frame}", small_frame(clip, frame))]
    for eye, truth in truths.items():
        panels.append(Tile(eye, maps[eye], (truth.points[frame] + 0.5) / truth.maps.size))
    for eyes in (eyes for eyes in _OVERLAID if set(eyes) <= set(maps)):
        rgb = np.stack([to_bytes(maps[eye]) for eye in eyes], axis=-1)
        panels.append(Tile("red {}\ngreen {}\nblue {}".format(*eyes), rgb))
    return panels
