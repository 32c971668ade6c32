"""From the screen's pixels and scale to those of the stimulus."""

from typing import Any

import numpy as np

from .. import geometry
from .._base import checks, tables
from .._data.gaze import Gaze
from ..eyes import SIDES, Area, Recording
from . import values
from .options import Options

PLACE_OPTIONS = ("display", "placement")


def on_stimulus(recording: Recording, options: Options, pixel_aspect: float | None) -> Recording:
    """Return a recording in the stimulus's pixels, with its facts."""
    samples, size = recording.samples, options.size
    display = options.display or samples.size
    scale = samples.px_per_degree
    if options.screen_mm is not None and options.distance_mm is not None:
        screen = checks.known(display or size, "the screen's size in pixels", "display (--display)")
        scale = geometry.px_per_degree(screen, options.screen_mm, options.distance_mm)
    placement = options.placement
    if placement is None and size is not None:
        placement = _stated_area(recording, size, display)
    # Some trackers state the last pixel in place of the size.
    if placement is None and size and display and max(np.abs(np.subtract(size, display))) > 1:
        raise ValueError(
            "the gaze is on {}x{} pixels, but the stimulus is {}x{}; say how that was shown "
            "with --placement centred, fit, stretch or LEFT,TOP,W,H".format(*display, *size)
        )
    facts: dict[str, Any] = {"fps": options.fps or samples.fps}
    if placement is None:
        facts |= {"size": size or display, "pixel_aspect": pixel_aspect or samples.pixel_aspect}
    else:
        recording = _moved(
            recording.with_samples(size=display, px_per_degree=scale), placement, options
        )
        scale = recording.samples.px_per_degree
        facts["metadata"] = {**samples.metadata, "placement": placement}
    return recording.with_samples(px_per_degree=options.px_per_degree or scale, **facts)


def _stated_area(
    recording: Recording, size: checks.Size, display: checks.Size | None
) -> geometry.Placement | None:
    """Return where the file says that the stimulus was, if that is one place for all rows."""
    if not recording.areas:
        return None
    trials = recording.samples.columns.get("trial")
    shown = [None] if trials is None else tables.encode(trials)[1]
    areas: set[Area | None] = {recording.areas.get(trial) for trial in shown}
    if len(areas) != 1 or (area := areas.pop()) is None:
        return None
    left, top, width, height = area
    if width and height:
        return [left, top, width, height]
    # With only the corner known, the screen's own size can hardly be meant as the stimulus's.
    return None if size == display else [left, top, *size]


def _moved(recording: Recording, placement: geometry.Placement, options: Options) -> Recording:
    """Return a recording in stimulus pixels, with ``off_stimulus`` for what that loses."""
    screen, size = recording.samples.size, options.known_size

    def move(gaze: Gaze) -> Gaze:
        moved = geometry.to_stimulus(gaze, size, placement, options.pixel_aspect)
        is_off = np.isnan(moved.x) & ~np.isnan(gaze.x)
        return moved.replace(columns=moved.columns | {"off_stimulus": is_off})

    moved = recording.transform(move).replace(areas={})
    if moved.is_averaged:
        moved = _without_means_of_one_eye_off(moved, recording)
    if (events := recording.events) is None:
        return moved
    left, top, width, height = geometry.shown_area(screen, size, placement, options.pixel_aspect)
    across, down = size[0] / width, size[1] / height
    ends = {
        "end_x": (events.columns["end_x"] - left) * across,
        "end_y": (events.columns["end_y"] - top) * down,
    }
    x, y = (events.x - left) * across, (events.y - top) * down
    return moved.replace(events=events.replace(x=x, y=y, columns=events.columns | ends))


def _without_means_of_one_eye_off(moved: Recording, before: Recording) -> Recording:
    """An eye that is off the stimulus is lost before the mean is taken (EyeTrackUAV2, 3.4.1)."""
    left, right = (moved.eye_columns[side]["off_stimulus"] for side in SIDES)
    is_off = (left | right) & (before.samples.x == before.positions["binocular"][0])
    if not is_off.any():
        return moved
    samples, mean = moved.samples, values.unless(is_off, *moved.positions["binocular"])
    x, y = values.unless(is_off, samples.x, samples.y)
    columns = samples.columns | {"off_stimulus": is_off | samples.columns["off_stimulus"]}
    moved = moved.replace(positions={**moved.positions, "binocular": mean})
    return moved.with_samples(x=x, y=y, columns=columns)
