"""Progress bars, drawn only on request and only on a terminal or in a notebook."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def track(
    items: Iterable[Item], shown: bool, label: str, total: int | None = None, unit: str = "frame"
) -> Iterable[Item]:
    """Return `items`, with a bar on standard error once they have taken half a second."""
    if not (shown and _is_watched()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, unit=unit, delay=0.5, leave=False)


def _is_watched() -> bool:
    """A notebook's stream is no terminal, but redraws a line as one does, and needs no widgets."""
    is_notebook = isinstance(
        sys.stderr, getattr(sys.modules.get("ipykernel.iostream"), "OutStream", ())
    )
    return sys.stderr is not None and (is_notebook or sys.stderr.isatty())
