"""How alike the maps of two choices of eye are, on one clip."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import geometry
from .._base.arrays import mean_of_scored
from .._base.maps import Pixels
from .._base.tables import Row
from .._data.trial import LeftOut
from ..dataset import Clip
from ..density import FrameMaps, FramePoints, to_bytes
from ..eyes import SIDES, Recording
from ..metrics.prepared import Prepared, agreements
from ..scoring.mapping import Staged, map_frames
from ..scoring.settings import GroundTruth, NoGazeError, Settings
from .pictures import Tile, small_frame, small_map
from .study import chosen_conditions

SCORES = ("cc", "sim", "ig_first", "ig_second", "nss", "auc_judd", "auc_borji")
# As in the paper's Table 5.
ORDER = ("binocular", "dominant", "non-dominant", "left", "right", "both")

_OVERLAID = [("left", "right", "binocular"), ("dominant", "non-dominant", "both")]


# A row for each pair in one viewing of a clip, a frame's maps as an example, and notes.
Pairs = tuple[list[Row], list[Tile], Sequence[str]]


class _Share(NamedTuple):
    """The gaze of some observers in one stream, and the choices of eye that include it."""

    choices: tuple[str, ...]
    samples: FramePoints
    points: FramePoints


class _Choices:
    """The maps and points of each choice that has gaze. They are sums of a few parts."""

    def __init__(self, parts: list[_Share], maps: FrameMaps, offered: Sequence[str]) -> None:
        groups = {
            eye: [i for i, part in enumerate(parts) if eye in part.choices] for eye in offered
        }
        self.groups = {
            eye: own
            for eye, own in groups.items()
            if any(len(parts[i].samples.pixels) for i in own)
        }
        self.parts, self.like = parts, maps

    def maps(self, frame: int) -> list[Prepared]:
        pixels = [part.samples.pixels_of(frame) for part in self.parts]
        drawn = self.like.gaussian.group_densities(
            pixels, [*self.groups.values()], self.like.rounded
        )
        return [Prepared.of_tiles(each) for each in drawn]

    def points(self, frame: int) -> list[Pixels]:
        pixels = [part.points.pixels_of(frame) for part in self.parts]
        return [np.concatenate([pixels[i] for i in own]) for own in self.groups.values()]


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
    offered = [eye for eye in ORDER if eye in recording.eyes]
    if len(offered) < 2:
        return [], [], [LeftOut(f"Recordings in {condition} with one stream are left out.")]
    parts, found, method = [], None, tuple[str, ...]()
    for stream in (eye for eye in offered if eye in recording.positions):
        with suppress(NoGazeError):
            truth = settings.ground_truth(clip.place(recording.gaze(stream), condition))
            parts += _parts(truth, stream, recording.dominant_eye if "dominant" in offered else {})
            found, method = _Choices(parts, truth.maps, offered), method or truth.notes
            del truth
    choices = list(found.groups) if found else []
    notes = [
        LeftOut(f"Eye {eye!r} of {clip.name} in {condition}: {settings.no_gaze()}.")
        for eye in offered
        if eye not in choices
    ]
    # With one eye lost throughout, "both" is just the other.
    if found is None or len({*choices} - {"both"}) < 2:
        return [], [], notes
    clock = found.like.clock
    pairs = list(itertools.combinations(range(len(choices)), 2))
    first, second = np.transpose(pairs)
    distances_px = _distances_px(recording, [(choices[a], choices[b]) for a, b in pairs])
    px_per_degree = recording.samples.px_per_degree or np.nan
    del recording
    yield

    def score_frame(frame: int) -> NDArray[np.float64]:
        maps, points = found.maps(frame), found.points(frame)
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
    return rows, _example(clip, found) if example else [], (*notes, *method)


def _parts(truth: GroundTruth, stream: str, dominant_eye: Mapping[Any, str]) -> list[_Share]:
    """Events are found in each eye alone, so the mixed choices need not be worked out again."""
    samples, points = truth.maps.points, truth.points
    choices = (stream, "both") if stream in SIDES else (stream,)
    if stream not in SIDES or not dominant_eye:
        return [_Share(choices, samples, points)]
    is_dominant = np.array([dominant_eye.get(name) == stream for name in points.observers])
    return [
        _Share((*choices, name), samples.among(chosen), points.among(chosen))
        for name, chosen in (("dominant", is_dominant), ("non-dominant", ~is_dominant))
    ]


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


def _example(clip: Clip, choices: _Choices) -> list[Tile]:
    """Return the maps of the frame with gaze that is nearest the middle, as in Fig. 5."""
    size, first = choices.like.size, next(iter(choices.groups.values()))
    seen = np.flatnonzero(sum(choices.parts[i].samples.counts for i in first))
    frame = int(seen[np.abs(seen - len(choices.like) // 2).argmin()])
    drawn = zip(choices.groups, choices.maps(frame), strict=True)
    maps = {eye: small_map(each.values) for eye, each in drawn}
    panels = [Tile(f"{clip.name}\nframe {frame}", small_frame(clip, frame))]
    for eye, pixels in zip(maps, choices.points(frame), strict=True):
        places = np.column_stack(np.divmod(pixels, size[0])[::-1])
        panels.append(Tile(eye, maps[eye], (places + 0.5) / size))
    for eyes in (eyes for eyes in _OVERLAID if set(eyes) <= set(maps)):
        rgb = np.stack([to_bytes(maps[eye]) for eye in eyes], axis=-1)
        panels.append(Tile("red {}\ngreen {}\nblue {}".format(*eyes), rgb))
    return panels
