"""Progress bars, drawn only on request and only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def track(
    items: Iterable[Item], shown: bool, label: str, total: int | None = None, unit: str = "frame"
) -> Iterable[Item]:
    """Return `items`, with a bar on standard error once they have taken half a second."""
    if not (shown and sys.stderr is not None and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, unit=unit, delay=0.5, leave=False)
