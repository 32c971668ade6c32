import itertools
import threading

import pytest

from ecogaze import runtime
from ecogaze._base.ahead import ahead, read_ahead


@pytest.mark.parametrize("depth", [0, 1, 5])
def test_items_come_in_order_and_an_error_in_its_place(depth):
    def items():
        yield from [3, None, 1]
        raise OSError("the fourth")

    made = ahead(items(), depth)
    assert list(itertools.islice(made, 3)) == [3, None, 1]
    with pytest.raises(OSError, match="the fourth"):
        next(made)
    assert list(ahead([], depth)) == []


def test_stopping_early_closes_the_source_and_leaves_no_thread():
    log, before = [], threading.active_count()

    def items():
        try:
            for item in itertools.count():
                log.append(item)
                yield item
        finally:
            log.append("closed")

    source = items()
    made = ahead(source, 4)
    assert next(made) == 0
    made.close()
    assert log[-1] == "closed"
    assert len(log) <= 1 + 4 + 1
    assert threading.active_count() == before


def test_other_threads_keep_the_callers_limit():
    with runtime.use_threads(7):
        assert list(ahead((runtime.thread_count() for _ in range(3)), 2)) == [7] * 3
        assert list(read_ahead(lambda _: runtime.thread_count(), range(3), 2)) == [7] * 3
