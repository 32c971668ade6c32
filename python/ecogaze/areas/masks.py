"""Label masks: a picture or a video in which each area has a grey level or colour of its own."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import FormatError
from ..video import Frame, open_stimulus
from .shapes import Mask

Numbers = NDArray[np.int64]

MAX_LABELS = 1000
MAX_RUNS = 30_000_000
# In a mask that was compressed or smoothed, colours this close are one label.
_TOLERANCE = 16
_LEAST_EXPLAINED = 0.9
_LEAST_SOLID_PIXELS = 16
_REACH = 2  # a pixel is solid if its colour goes on this far in all four directions
_COLOUR = 1 << 24  # set in a packed colour, and in no grey level


def read_masks(path: Path) -> dict[str, Mask]:
    """Return each label's mask, named by its grey level or as #rrggbb. Black is no area."""
    stimulus = open_stimulus(path, default_fps=1)
    size, pixels = stimulus.known_size, stimulus.known_size[0] * stimulus.known_size[1]
    runs, count = [], 0
    for frame in stimulus.video:
        runs.append(_runs(frame))
        if (count := count + len(runs[-1][0])) > MAX_RUNS:
            raise FormatError(path, f"has over {MAX_RUNS:,} runs of one colour; save it losslessly")
    lengths, values, is_solid = (np.concatenate(each) for each in zip(*runs, strict=True))
    colours, codes = np.unique(values, return_inverse=True)
    labels = _labels(colours, np.bincount(codes, lengths), np.bincount(codes, lengths * is_solid))
    if labels is None:
        raise FormatError(path, "is no label mask: it is not a few flat colours on black")
    ends, label_of_run = np.cumsum(lengths, dtype=np.int64), labels[codes]
    changes = np.flatnonzero(np.diff(label_of_run, append=-1))
    ends, label_of_run = ends[changes], label_of_run[changes]
    edges = np.column_stack([np.append(0, ends[:-1]), ends])
    clock = stimulus.clock() if ends[-1] > pixels else None
    found = {
        _name(label): Mask(edges[label_of_run == label].ravel(), size, clock)
        for label in np.unique(labels[labels > 0]).tolist()
    }
    if not found:
        raise FormatError(path, "is all black, and so has no areas")
    return found


def _runs(frame: Frame) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.bool_]]:
    """Return the length and value of each run along the rows, and whether its middle is solid."""
    import cv2

    is_grey, width = frame.picture.coding.channels == "grey", frame.size[0]
    if is_grey:
        values = frame.luma().ravel()
    else:
        values = cv2.cvtColor(frame.rgb(), cv2.COLOR_RGB2BGRA).view("<u4").ravel()
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    is_start[::width] = True
    starts = np.flatnonzero(is_start)
    lengths, own = np.diff(starts, append=len(values)), values[starts]
    is_solid = lengths > 2 * _REACH
    for rows in (-_REACH, -1, 1, _REACH):
        is_solid &= values.take(starts + lengths // 2 + rows * width, mode="clip") == own
    if not is_grey:
        level = own & 0xFF
        own = np.where(own % _COLOUR == level * 0x010101, level, own % _COLOUR + _COLOUR)
    return lengths.astype(np.int32), own.astype(np.int32), is_solid


def _labels(colours: Numbers, pixels: NDArray[Any], solid: NDArray[Any]) -> Numbers | None:
    """Return the label that each colour stands for; None if they are no mask's colours."""
    is_flat = solid > 0.25 * pixels
    if len(colours) <= _TOLERANCE or is_flat.mean() > 0.75:
        return colours if len(colours) <= MAX_LABELS + 1 else None
    is_colour = (colours >= _COLOUR)[:, None]
    channels = np.where(is_colour, colours[:, None] >> [16, 8, 0] & 0xFF, colours[:, None])
    labels, distance = np.zeros_like(colours), channels.max(axis=1)
    candidates = np.flatnonzero(is_flat & (solid >= _LEAST_SOLID_PIXELS))
    for index in candidates[np.argsort(-solid[candidates], kind="stable")][:MAX_LABELS]:
        if distance[index] > _TOLERANCE:
            away = np.abs(channels - channels[index]).max(axis=1)
            labels[away < distance] = colours[index]
            distance = np.minimum(distance, away)
    is_explained = pixels[distance <= _TOLERANCE].sum() >= _LEAST_EXPLAINED * pixels.sum()
    return labels if is_explained and solid.sum() > 0.5 * pixels.sum() else None


def _name(label: int) -> str:
    return f"#{label - _COLOUR:06x}" if label >= _COLOUR else str(label)
