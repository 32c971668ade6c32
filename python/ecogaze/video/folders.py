"""Folders of numbered images."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ..errors import FormatError

Key = TypeVar("Key")
Item = TypeVar("Item")

_MAX_READERS = 8


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """Return a sorting key under which frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


def list_frames(folder: Path, suffixes: set[str]) -> list[Path]:
    """Return a folder's images in natural order, without hidden files."""
    paths = [
        path
        for path in folder.absolute().iterdir()
        if path.suffix.lower() in suffixes and not path.name.startswith(".")
    ]
    if not paths:
        raise FormatError(folder, "holds no images")
    return sorted(paths, key=natural_order)


def read_ahead(read: Callable[[Key], Item], keys: Iterable[Key], threads: int) -> Iterator[Item]:
    """Yield `read(key)` for each key in order, with a few read in advance by other threads."""
    if threads == 1:
        yield from map(read, keys)
        return
    readers = min(threads, _MAX_READERS)
    with ThreadPoolExecutor(readers) as pool:
        pending: deque[Future[Item]] = deque()
        for key in keys:
            pending.append(pool.submit(read, key))
            if len(pending) > readers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
