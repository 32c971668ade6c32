"""The sources of saliency by name."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Protocol, runtime_checkable

from .._base import checks
from .._base.arrays import Floats
from .._base.grids import grid_of, resizing
from .._base.progress import track
from ..video import Frame, open_video
from .attention.source import Attention, appearance_of
from .attention.weights import shipped_weights
from .graph_based import GraphBased
from .itti_koch import IttiKoch
from .resemblance import SelfResemblance
from .spectral_residual import SpectralResidual
from .surprise import Surprise


@runtime_checkable
class Source(Protocol):
    """Saliency for the frames of one video, in order. It can be pickled between steps."""

    def step(self, frame: Frame) -> Floats:
        """Return a small, non-negative [row, column] map that covers the whole frame."""


_OPENERS: dict[str, Callable[[checks.Size, float], Source]] = {
    "self-resemblance": lambda size, fps: SelfResemblance(),
    "spectral-residual": lambda size, fps: SpectralResidual(),
    "itti-koch": IttiKoch,
    "graph-based": GraphBased,
    "surprise": Surprise,
    "deep": lambda size, fps: Attention(size, appearance_of("deep"), shipped_weights("deep"), 0),
}
SOURCES = tuple(_OPENERS)


def open_source(name: str, size: checks.Size, fps: float) -> Source:
    """Return the source `name`, one of SOURCES, for frames of this (width, height) and rate."""
    opener = _OPENERS[checks.one_of("saliency", name, SOURCES)]
    return opener(checks.frame_size(size), checks.positive("fps", fps))


def video_maps(
    video: Any,
    name: str,
    *,
    size: checks.Size | None = None,
    fps: float | None = None,
    progress: bool = False,
) -> Iterator[Floats]:
    """Return an iterator over a video's saliency maps, which are made as they are asked for.

    Parameters
    ----------
    video
        A video file, a folder of frames, a uint8 array or an iterable of frames.
    name
        One of SOURCES.
    size
        The maps' (width, height); by default the source's own small grid.
    fps
        Needed where the video has no rate of its own.

    Examples
    --------
    >>> import numpy as np
    >>> frames = np.zeros((5, 120, 160), np.uint8)
    >>> np.stack(list(video_maps(frames, "itti-koch", fps=30))).shape
    (5, 30, 40)
    """
    opened = open_video(video, fps=fps)
    source = open_source(name, opened.size, opened.fps)
    target = None if size is None else checks.frame_size(size)
    frames = track(opened, progress, name, opened.frame_count)
    return (_resized(source.step(frame), target) for frame in frames)


def image_map(image: Any, name: str, *, size: checks.Size | None = None) -> Floats:
    """Return the saliency map of an image file, or of a uint8 RGB or grey array.

    `name` is one of SOURCES. The map has the image's size, unless `size` gives another.

    Examples
    --------
    >>> import numpy as np
    >>> image = np.full((120, 160, 3), 90, np.uint8)
    >>> image[20:30, 110:120] = 255, 0, 0
    >>> found = image_map(image, "itti-koch")
    >>> found.shape, bool(found[20:30, 110:120].max() == found.max())
    ((120, 160), True)
    """
    if isinstance(image, str | os.PathLike):
        frame, *others = islice(open_video(image, default_fps=1, default_duration_s=1), 2)
        if others:
            raise ValueError(f"{image} has more than one frame; use video_maps")
    else:
        frame = Frame.from_array(image)
    target = frame.size if size is None else checks.frame_size(size)
    return _resized(open_source(name, frame.size, fps=1).step(frame), target)


def _resized(saliency: Floats, size: checks.Size | None) -> Floats:
    return saliency if size is None else resizing(grid_of(saliency), size)(saliency[None])[0]
