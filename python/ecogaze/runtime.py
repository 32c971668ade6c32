"""How the compiled core runs on this machine: threads and vector path."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core
from ._base import checks
from ._base.version import __version__

MAX_THREADS = 1024

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, checked; for None, the `use_threads` value or else OpenMP's default."""
    if threads is not None:
        return checks.whole_number("threads", threads, 1, MAX_THREADS)
    return _thread_limit.get() or _core.base.default_threads()


@contextmanager
def use_threads(threads: int | None) -> Iterator[None]:
    """Make `threads` the default of the calls that this Python thread makes inside the block."""
    token = _thread_limit.set(thread_count(threads))
    try:
        yield
    finally:
        _thread_limit.reset(token)


def vector_path() -> str:
    """Return the instruction set in use: "baseline", "avx2" or "avx512"."""
    return _core.base.vector_path()


def vector_paths() -> list[str]:
    """Return the instruction sets that this build can use on this processor, narrowest first."""
    return _core.base.vector_paths()


def set_vector_path(name: str) -> None:
    """Make the whole process use one of `vector_paths()`, as ECOGAZE_VECTOR_PATH does."""
    _core.base.set_vector_path(name)


def info() -> dict[str, str]:
    """Return the version, build and run-time settings, as `ecogaze info` prints them."""
    return {
        "version": __version__,
        "vector path": vector_path(),
        "available paths": ", ".join(vector_paths()),
        "threads": str(thread_count()),
        "OpenMP": "yes" if _core.base.has_openmp else "no",
        "compiler": _core.base.compiler,
    }
