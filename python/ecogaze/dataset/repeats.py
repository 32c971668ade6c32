"""Copies of a recording that carry no record of their source, known by their names and gaze."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from ..eyes import Recording
from ..readers.values import some
from .places import stem_of


def without_repeats(recordings: Mapping[Path, Recording]) -> list[Recording]:
    """Leave out files that have another one's positions and add to its name, as "p1 (2)" does."""
    if len(recordings) == 1:
        return list(recordings.values())
    alike: dict[bytes, list[Path]] = defaultdict(list)
    for path in sorted(recordings, key=lambda path: (len(stem_of(path)), len(path.name))):
        samples = recordings[path].samples
        places = np.nan_to_num([some(samples.x), some(samples.y)]).round(3)
        earlier = alike[places.tobytes()]
        if not any(_is_named_after(path, other) for other in earlier):
            earlier.append(path)
    kept = {path for paths in alike.values() for path in paths}
    return [recording for path, recording in recordings.items() if path in kept]


def repeats_among(paths: Iterable[Path]) -> dict[Path, Path]:
    """Return, without reading gaze, the source of each file that is another's twin or plain copy.

    Twins differ only in their suffixes, as p1.asc and p1.edf do.
    """
    firsts: dict[object, Path] = {}
    by_size: dict[int, list[Path]] = defaultdict(list)
    sources = {}
    for path in sorted(paths, key=lambda path: (len(stem_of(path)), len(path.name), path.name)):
        twin = firsts.setdefault((path.parent, stem_of(path)), path)
        earlier = by_size[path.stat().st_size]
        copied = (e for e in earlier if _is_named_after(path, e) and filecmp.cmp(path, e, False))
        if source := twin if twin != path else next(copied, None):
            sources[path] = source
        earlier.append(path)
    return sources


def _is_named_after(path: Path, source: Path) -> bool:
    # Folders may be what tells observers apart, and p10 is no copy of p1.
    named = re.search(rf"(?<!\d){re.escape(stem_of(source))}(?!\d)", stem_of(path))
    return path.parent == source.parent and named is not None
