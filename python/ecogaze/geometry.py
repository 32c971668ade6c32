"""Viewing geometry: display and stimulus pixels, and degrees of visual angle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._base import checks
from ._data.gaze import Gaze
from ._data.stimulus import Stimulus, StimulusFacts
from ._data.trial import drop_outside, is_off_frame

__all__ = ["Length", "Stimulus", "drop_outside", "length", "px_per_degree", "shown_area"]
__all__ += ["to_degrees", "to_stimulus"]

PLACEMENTS = ("centred", "fit", "stretch")
Placement = str | Sequence[float]
# Where no geometry is given, this angle is taken to be this share of the frame's diagonal.
FIXATION_RADIUS_DEG, FIXATION_RADIUS_SHARE = 0.7, 0.03


class Length(NamedTuple):
    """A length in pixels, and a sentence that says where it came from."""

    px: float
    note: str


def length(
    stimulus: StimulusFacts,
    name: str,
    *,
    px: float | None = None,
    deg: float | None = None,
    default_deg: float,
    default_share: float,
) -> Length:
    """Return a method's length, such as a radius, in pixels.

    `stimulus` is a `Stimulus` or a `Gaze`. The length is `px` or `deg` if one is given; else
    `default_deg` if the stimulus has a scale; else `default_share` of the frame's diagonal.

    Examples
    --------
    >>> gaze = Gaze([], [], [], size=(800, 600))
    >>> length(gaze, "σ", default_deg=0.5, default_share=0.022).note
    'σ is 22 px: 0.022 of the frame diagonal, as no viewing geometry is given.'
    """
    if px is not None and deg is not None:
        raise ValueError(f"give {name} in pixels or in degrees, not both")
    if px is not None:
        pixels, source = checks.positive(name, px), ", as given"
    elif stimulus.px_per_degree is not None:
        degrees = checks.positive(name, default_deg if deg is None else deg)
        pixels = degrees * stimulus.px_per_degree
        unit = "degree" if degrees == 1 else "degrees"
        source = f": {degrees:g} {unit} at {stimulus.px_per_degree:.4g} px per degree"
    elif deg is not None:
        raise ValueError(f"{name} in degrees needs px_per_degree (--px-per-degree)")
    elif stimulus.size is not None:
        pixels = default_share * math.hypot(*stimulus.size)
        source = f": {default_share:g} of the frame diagonal, as no viewing geometry is given"
    else:
        raise ValueError(
            f"{name} needs a value in pixels, px_per_degree (--px-per-degree) "
            "or the frame size (--size or --video)"
        )
    return Length(pixels, f"{name} is {pixels:.4g} px{source}.")


def px_per_degree(display: checks.Size, screen_mm: Sequence[float], distance_mm: float) -> float:
    """Return the display pixels in one degree at the centre of a screen.

    `screen_mm` is the picture's (width, height). Where the two axes differ, the result is their
    geometric mean.

    Examples
    --------
    >>> round(px_per_degree((1920, 1080), (527, 296), 1000), 1)
    63.6
    """
    width_mm, height_mm = (checks.positive("screen_mm", side) for side in screen_mm)
    px_per_mm = math.sqrt(math.prod(checks.frame_size(display, "display")) / (width_mm * height_mm))
    return px_per_mm * 2 * checks.positive("distance_mm", distance_mm) * math.tan(math.radians(0.5))


def to_degrees(gaze: Gaze) -> NDArray[np.float64]:
    """Return the positions as (samples, 2) degrees from the top left, allowing for pixel aspect."""
    scale = checks.known(gaze.px_per_degree, "the scale", "px_per_degree (--px-per-degree)")
    widening = math.sqrt(gaze.pixel_aspect)
    degrees = np.empty((len(gaze), 2))
    np.divide(gaze.x, scale / widening, out=degrees[:, 0])
    np.divide(gaze.y, scale * widening, out=degrees[:, 1])
    return degrees


def shown_area(
    display: checks.Size | None, size: checks.Size, placement: Placement, pixel_aspect: float = 1.0
) -> tuple[float, float, float, float]:
    """Return the (left, top, width, height) that a stimulus took up, in display pixels."""
    if not isinstance(placement, str):
        if len(placement) != 4:
            raise ValueError(f"placement must be (left, top, width, height), got {placement!r}")
        left, top = (checks.number("placement's corner", side) for side in placement[:2])
        width, height = (checks.positive("placement's size", side) for side in placement[2:])
        return left, top, width, height
    checks.one_of("placement", placement, PLACEMENTS)
    display = checks.known(display, "the screen's size in pixels", "display (--display)")
    width, height = display if placement == "stretch" else size
    if placement == "fit":
        scale = min(display[0] / (width * pixel_aspect), display[1] / height)
        width, height = width * pixel_aspect * scale, height * scale
    return (display[0] - width) / 2, (display[1] - height) / 2, width, height


def to_stimulus(
    gaze: Gaze, size: checks.Size, placement: Placement = "centred", pixel_aspect: float = 1.0
) -> Gaze:
    """Return gaze on a display as gaze on the stimulus that it showed; samples off it are lost.

    Parameters
    ----------
    gaze
        In display pixels, with the display's `size` and `px_per_degree`.
    size, pixel_aspect
        Those of the stimulus.
    placement
        "centred": pixel for pixel in the middle (Eq. 1 of EyeTrackUAV2); "fit": as large as fits,
        with bars; "stretch": over the whole display; or (left, top, width, height) on it.

    Examples
    --------
    >>> on_display = Gaze([0, 1], [960, 100], [540, 100], size=(1920, 1080))
    >>> to_stimulus(on_display, (1280, 720)).points.tolist()
    [[640.0, 360.0], [nan, nan]]
    """
    size = checks.frame_size(size)
    left, top, width, height = shown_area(gaze.size, size, placement, pixel_aspect)
    across, down = size[0] / width, size[1] / height
    x, y = gaze.x - left, gaze.y - top
    x *= across
    y *= down
    off = is_off_frame(x, y, size)
    x[off] = y[off] = np.nan
    return gaze.replace(
        x=x,
        y=y,
        size=size,
        px_per_degree=gaze.px_per_degree and gaze.px_per_degree * math.sqrt(across * down),
        pixel_aspect=gaze.pixel_aspect * down / across,
    )
