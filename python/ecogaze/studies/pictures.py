"""Small pictures of frames and maps, and sheets of them."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Size
from .._base.maps import Map, size_of
from ..dataset import Clip
from ..density import average_maps
from ..reports import Plot, new_figure
from ..reports.content import Part

Rgb = NDArray[np.uint8]

_LONGEST_SIDE = 320
_ROWS_PER_SHEET = 8
_MOST_SHEETS = 8
_LONGEST_TITLE = 22


class Tile(NamedTuple):
    """A map or an RGB picture, with any (x, y) points on it as shares of its sides."""

    title: str
    picture: Map | Rgb
    points: NDArray[np.float64] | None = None


def small(size: Size) -> Size:
    """Return the size at which a frame is kept for a report."""
    scale = min(_LONGEST_SIDE / max(size), 1)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def small_map(values: Map) -> Map:
    """Return a density map at its `small` size."""
    return average_maps([values], small(size_of(values)))


def small_frame(clip: Clip, index: int) -> Rgb:
    """Return a frame at its `small` size; plain grey if the clip has no video."""
    size, video = small(clip.size), clip.video()
    if video is None:
        return np.full((size[1], size[0], 3), 96, np.uint8)
    return next(itertools.islice(video, index, None)).shrunk_rgb(size).round().astype(np.uint8)


def sheets(caption: str, panels: Sequence[Tile], columns: int) -> list[Part]:
    """Return plots that show the panels row by row, up to a limit."""
    step = columns * _ROWS_PER_SHEET
    shown = panels[: step * _MOST_SHEETS]
    parts: list[Part] = [
        partial(_sheet, caption, shown[first : first + step], columns)
        for first in range(0, len(shown), step)
    ]
    if len(shown) < len(panels):
        parts.append(f"These are the first {len(shown)} of {len(panels):,} pictures.")
    return parts


def shortened(name: str) -> str:
    """Return a name that fits a figure."""
    half = _LONGEST_TITLE // 2
    return name if len(name) <= _LONGEST_TITLE else f"{name[: half - 1]}…{name[-half:]}"


def _sheet(caption: str, panels: Sequence[Tile], columns: int) -> Plot:
    shape = min(max(each.picture.shape[0] / each.picture.shape[1] for each in panels), 1)
    title_in = 0.16 * max(each.title.count("\n") + 1 for each in panels) + 0.1
    rows, height_in = math.ceil(len(panels) / columns), 9.2 / columns * shape + title_in
    figure, grid = new_figure(rows, columns, height_in=height_in)
    # A fixed layout, as solving one for so many panels takes seconds.
    figure.set_layout_engine(None)
    gap = title_in / (height_in - title_in)
    figure.subplots_adjust(0.005, 0.002, 0.995, 1 - title_in / (rows * height_in), 0.04, gap)
    for axes in grid:
        axes.set_axis_off()
    for axes, (title, picture, points) in zip(grid, panels, strict=False):
        width, height = size_of(picture)
        axes.imshow(picture, "inferno", vmin=0, extent=(0, width, height, 0))
        axes.set_title("\n".join(map(shortened, title.split("\n"))), fontsize=8, pad=3, y=1)
        if points is not None:
            style: dict[str, Any] = {"mfc": "#ffdd00", "mec": "black", "mew": 0.5, "ms": 4}
            axes.plot(*(points * (width, height)).T, "o", scalex=False, scaley=False, **style)
    return Plot(caption, figure)
