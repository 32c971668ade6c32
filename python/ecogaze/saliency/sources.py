"""The sources of saliency by name."""

import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from .._base import checks
from .._base.arrays import Floats
from .._base.grids import grid_of, resizing
from .._base.outputs import PathLike
from .._base.progress import track
from .._data.stimulus import Stimulus
from ..video import Frame, open_video
from ..video.arrivals import AnyFrame, Arrivals, picture_of
from .attention.source import Attention
from .attention.weights import FITTED_SOURCES, MOST_CENTRE_WEIGHT, shipped_weights
from .graph_based import GraphBased
from .itti_koch import IttiKoch
from .resemblance import SelfResemblance
from .spectral_residual import SpectralResidual
from .surprise import Surprise


@runtime_checkable
class Source(Protocol):
    """Saliency for the frames of one video, in order. The named ones pickle between steps.

    If its attribute `has_centre_prior` is true, observers add no centre prior of their own.
    """

    def step(self, frame: Frame) -> Floats:
        """Return a small, non-negative [row, column] map that covers the whole frame."""


def has_centre_prior(source: object) -> bool:
    """Return whether a source says that its maps hold a centre prior."""
    return bool(getattr(source, "has_centre_prior", False))


def record_path(maps: PathLike) -> Path:
    """Return where `predict` says how it made the maps of this file or folder."""
    return Path(f"{Path(maps)}.json")


def record_of(maps: object) -> dict[str, Any]:
    """Return what `predict` said of its maps, if `maps` is the path of such."""
    try:
        is_path = isinstance(maps, str | os.PathLike)
        return dict(json.loads(record_path(maps).read_bytes())) if is_path else {}  # type: ignore[arg-type]
    except (OSError, TypeError, ValueError):
        return {}


class NamedSource:
    """One of SOURCES, for frames of any kind and size; `open_source` makes one."""

    def __init__(self, source: Source, arrivals: Arrivals) -> None:
        self._source, self._arrivals = source, arrivals
        self.has_centre_prior = has_centre_prior(source)
        self.provenance = getattr(source, "provenance", {})

    def step(self, frame: AnyFrame, time_s: float | None = None) -> Floats:
        """Return the map of a frame, with arguments as for `Simulator.step`; arrays are RGB."""
        return self._source.step(self._arrivals.take(frame, time_s))


_CLASSIC: dict[str, Callable[[checks.Size, float], Source]] = {
    "self-resemblance": lambda size, fps: SelfResemblance(),
    "spectral-residual": lambda size, fps: SpectralResidual(),
    "itti-koch": IttiKoch,
    "graph-based": GraphBased,
    "surprise": Surprise,
}
SOURCES = (*FITTED_SOURCES, *_CLASSIC)


def open_source(
    name: str, size: checks.Size, fps: float, *, centre_weight: float | None = None
) -> NamedSource:
    """Return a source of saliency for one video, to be shown its frames in order.

    Parameters
    ----------
    name
        One of SOURCES.
    size, fps
        The frames' (width, height) in pixels, and how many there are in a second.
    centre_weight
        Scales the centre prior of "attention" and "deep": 1 as fitted, 0 for none.

    Returns
    -------
    NamedSource
        A `Source` whose `step` takes an array, a PyAV frame or a `video.Frame`, and returns a map.
        Frames without times come at `fps`. The map's grid stays the same if their size changes.

    Examples
    --------
    >>> import numpy as np
    >>> source = open_source("attention", (160, 120), fps=30)
    >>> source.step(np.zeros((120, 160, 3), np.uint8)).shape
    (30, 40)
    """
    stimulus = Stimulus(checks.frame_size(size), checks.positive("fps", fps))
    source = source_for(name, stimulus, centre_weight)
    return NamedSource(source, Arrivals(fps, may_restart=name in _CLASSIC))


def source_for(name: str, stimulus: Stimulus, centre_weight: float | None = None) -> Source:
    """Return the source of this name for a video or a picture."""
    if checks.one_of("saliency", name, SOURCES) in FITTED_SOURCES:
        weight = (
            1.0
            if centre_weight is None
            else checks.number("centre_weight", centre_weight, 0, MOST_CENTRE_WEIGHT)
        )
        return Attention(stimulus, shipped_weights(name), weight)
    if centre_weight is not None:
        raise ValueError(f"the source {name} has no centre prior to weigh")
    return _CLASSIC[name](stimulus.known_size, stimulus.fps or 1)


def video_maps(
    video: Any,
    name: str = "attention",
    *,
    size: checks.Size | None = None,
    fps: float | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    skip_damaged: bool = False,
    centre_weight: float | None = None,
    progress: bool = False,
) -> Iterator[Floats]:
    """Return an iterator over a video's saliency maps, which are made as they are asked for.

    Parameters
    ----------
    video
        Anything that `open_video` takes; to learn its times and gaps, pass the opened video.
    name, centre_weight
        As for `open_source`.
    size
        The maps' (width, height); by default the source's own small grid.
    fps
        Needed where the video has no rate of its own.
    from_s, to_s, skip_damaged
        As for `open_video`.
    progress
        Show a bar on a terminal or in a notebook.

    Returns
    -------
    Iterator
        A float32 [row, column] map for each frame. Those of "attention" and "deep" are shares of
        gaze, which sum to 1.

    Examples
    --------
    >>> import numpy as np
    >>> frames = np.zeros((5, 120, 160), np.uint8)
    >>> np.stack(list(video_maps(frames, "itti-koch", fps=30))).shape
    (5, 30, 40)
    """
    opened = open_video(video, fps, from_s=from_s, to_s=to_s, skip_damaged=skip_damaged)
    source = open_source(name, opened.size, opened.fps, centre_weight=centre_weight)
    target = None if size is None else checks.frame_size(size)
    frames = track(opened, progress, name, opened.expected_frames)
    return (resized(source.step(frame), target, name) for frame in frames)


def image_map(
    image: Any,
    name: str = "attention",
    *,
    size: checks.Size | None = None,
    centre_weight: float | None = None,
) -> Floats:
    """Return the saliency map of a picture.

    Parameters
    ----------
    image
        An image file, a uint8 RGB or grey array, or a PyAV frame.
    name, centre_weight
        As for `open_source`.
    size
        The map's (width, height); by default the picture's.

    Returns
    -------
    ndarray
        float32 [row, column]. For "attention" and "deep", each pixel's share of the fixations in
        a few seconds of free viewing.

    Examples
    --------
    >>> import numpy as np
    >>> image = np.full((120, 160, 3), 90, np.uint8)
    >>> image[20:30, 110:120] = 255, 0, 0
    >>> found = image_map(image, "attention")
    >>> found.shape, bool(found[20:30, 110:120].max() == found.max())
    ((120, 160), True)
    """
    if isinstance(image, str | os.PathLike):
        frame, *others = islice(open_video(image, default_fps=1, default_duration_s=1), 2)
        if others:
            raise ValueError(f"{image} has more than one frame; use video_maps")
    else:
        frame = Frame(picture_of(image))
    target = frame.size if size is None else checks.frame_size(size)
    source = source_for(name, Stimulus(frame.size, is_still=True), centre_weight)
    return resized(source.step(frame), target, name)


def resized(saliency: Floats, size: checks.Size | None, name: str) -> Floats:
    """Return a map of the source `name` at another (width, height). Shares still sum to 1."""
    if size is None:
        return saliency
    stretched: Floats = resizing(grid_of(saliency), size)(saliency[None])[0]
    if name in FITTED_SOURCES:
        stretched /= stretched.sum()
    return stretched
