"""Work that other threads do in advance, and that arrives in order, its errors too."""

import contextvars
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")

_MAX_READERS = 8
_END: Any = object()


def ahead(items: Iterable[Item], depth: int) -> Generator[Item]:
    """Yield `items`, of which one other thread makes up to `depth` in advance; none if that is 0.

    Each item must stay valid while later ones are made, and none may take for ever.
    """
    if not depth:
        yield from items
        return
    remaining = iter(items)
    made = _in_order(lambda _: next(remaining, _END), iter(int, 1), 1, depth)
    try:
        while (item := next(made)) is not _END:
            yield item
    finally:
        made.close()
        if isinstance(remaining, Generator):
            remaining.close()


def read_ahead(read: Callable[[Key], Item], keys: Iterable[Key], threads: int) -> Generator[Item]:
    """Yield `read(key)` for each key in order, with a few read in advance by other threads."""
    if threads == 1:
        yield from map(read, keys)
        return
    readers = min(threads, _MAX_READERS)
    yield from _in_order(read, keys, readers, readers)


def _in_order(
    make: Callable[[Key], Item], keys: Iterable[Key], threads: int, depth: int
) -> Generator[Item]:
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Item]] = deque()
    try:
        for key in keys:
            # The context holds the caller's limit on threads.
            pending.append(pool.submit(contextvars.copy_context().run, make, key))
            if len(pending) > depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
