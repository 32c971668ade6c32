"""Folders of numbered images."""

import itertools
import re
import statistics
from collections import defaultdict
from pathlib import Path

from .._base.errors import FormatError

_LONGEST_STEP = 1.75  # of the usual one


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """Return a sorting key under which frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def list_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """Return a folder's files with those endings in natural order, without hidden ones."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted((path for path in paths if not path.name.startswith(".")), key=natural_order)


def list_frames(folder: Path, suffixes: set[str]) -> list[Path]:
    """Return a folder's images in natural order, if there is one for each frame."""
    paths = list_files(folder.absolute(), suffixes)
    if not paths:
        raise FormatError(folder, "holds no images")
    for one, other in itertools.pairwise(paths):
        if one.stem == other.stem:
            raise FormatError(folder, f"holds one frame twice, as {one.name} and {other.name}")
    _refuse_gap(folder, paths)
    return paths


def _refuse_gap(folder: Path, paths: list[Path]) -> None:
    """Numbers may go in any even step, or be time stamps, but a gap would shift later frames."""
    series = defaultdict(list)
    for path in paths:
        parts, _ = natural_order(path)
        series[tuple(parts[::2])].append((path.name, parts[1::2]))
    names, numbers = zip(*max(series.values(), key=len), strict=True)
    counters = [field for field in zip(*numbers, strict=True) if len(set(field)) > 1]
    if len(counters) != 1:
        return
    if len(paths) - len(names) <= len(paths) / 10:
        _refuse_stray(folder, paths, names)
    steps = [after - before for before, after in itertools.pairwise(counters[0])]
    usual = statistics.median_low(steps)
    for place, step in enumerate(steps):
        if step > _LONGEST_STEP * usual:
            raise FormatError(
                folder,
                f"lacks the frames between {names[place]} and {names[place + 1]}; restore them, "
                "or number the rest anew",
            )


def _refuse_stray(folder: Path, paths: list[Path], names: tuple[str, ...]) -> None:
    """A cover or a copy before the last frame would shift frames too; "a.png" may lead "a1.png"."""
    first = int(paths[0].name != names[0] and names[0].startswith(paths[0].stem))
    for path, name in zip(paths[first:], names, strict=False):
        if path.name != name:
            raise FormatError(
                folder, f"holds {path.name}, which is not named as its frames are; move it away"
            )
