"""Where a batch runs, and with how many threads a job."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from .. import runtime
from .._base import checks
from .processes import Processes

_CONNECT_TIMEOUT_S = 10


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """Yield an executor on the Dask scheduler at `address`, such as "tcp://host:8786".

    Its workers need ecogaze, and must see the videos and the output folder at the same paths.
    """
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise ImportError('Dask is not installed: install ecogaze with its "dask" extra') from None
    try:
        get_address_host_port(address)
    except ValueError:
        raise ValueError(
            f"a scheduler's address is like tcp://host:8786, got {address!r}"
        ) from None
    with Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False) as client:
        # A job depends on files, so Dask must never answer it from an earlier result.
        yield client.get_executor(pure=False)


@contextmanager
def choose_executor(
    executor: Executor | None, workers: int | None, threads: int | None, jobs: int
) -> Iterator[tuple[Executor, int]]:
    """Yield the executor and each job's threads, which together fill the cores and no more."""
    least = 1 if threads is None else runtime.thread_count(threads)
    if executor is not None:
        if workers is not None:
            raise ValueError("workers is for local processes; an executor has its own")
        yield executor, least
        return
    cores = runtime.thread_count()
    wanted = cores // least if workers is None else checks.whole_number("workers", workers, 1)
    count = max(1, min(wanted, jobs))
    each = max(1, cores // count) if threads is None else least
    with Processes(count, each) as processes:
        yield processes, each
