"""Telling real jumps in a damaged stream's stamps from stamps that are wrong."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

_WITNESSES = 4
_FASTER_STEP = 0.6  # frames
_LONGEST_LAST_STEP = 16  # frames; a longer jump needs a later frame to bear it out


class Lookahead(Generic[Item]):
    """An iterator that reads on only when asked what is coming, so a live stream is not held up."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items, self._waiting = iter(items), deque[Item]()

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        return self._waiting.popleft() if self._waiting else next(self._items)

    def peek(self, count: int) -> list[Item]:
        """Return the next items, and leave them to come."""
        self._waiting.extend(itertools.islice(self._items, max(count - len(self._waiting), 0)))
        return list(itertools.islice(self._waiting, count))


def is_stray(
    stamp: int | None,
    last: float,
    period: float,
    coming: Lookahead[tuple[Item, int | None]],
    near_damage: bool,
) -> bool:
    """Tell whether a frame is out of place after that of `last`, by the stamps that follow it.

    Taken at its word, it would move all later times. `period` is a frame's usual ticks. Unless
    damage is near, only a lone stamp that is beyond its two neighbours counts.
    """
    step = None if stamp is None else (stamp - last) / period
    if (step is None and not near_damage) or (step is not None and 0.5 <= step <= 1.5):
        return False
    steps = [None if own is None else (own - last) / period for _, own in coming.peek(_WITNESSES)]
    later = [each for each in steps if each is not None]
    if step is None:
        # Without a stamp, its place is known only if the next stamp leaves it just that one.
        return bool(later) and abs(later[0] - steps.index(later[0]) - 2) > 0.5
    if not near_damage:
        return bool(later) and abs(later[0] - 2) < 0.1 and not 0 <= step <= later[0]
    if not later:
        return not 0.5 <= step <= _LONGEST_LAST_STEP
    if step > 1:
        return any(0 < each < step for each in later)
    if 0 < step < later[0] < step + _FASTER_STEP:
        return False  # the rate has risen
    # If the others stay behind too, the clock has started again.
    return sum(each > 0 for each in later) >= len(later) / 2
