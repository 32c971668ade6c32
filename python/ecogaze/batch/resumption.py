"""An executor that remembers its results, for scoring and studies over a dataset."""

import dataclasses
import functools
import os
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from .. import runtime
from .._base.outputs import PathLike, whole_file
from .executors import choose_executor
from .fingerprints import RECORDS, job_fingerprint
from .outcomes import Batch, Outcome, failure

Result = TypeVar("Result")

FORMAT = 1
_NUMPY_BUILDERS = {"dtype", "ndarray", "scalar", "_frombuffer", "_reconstruct"}


class Resuming(Executor):
    """Runs jobs on another executor, unless their results are on record; `resuming` makes one."""

    def __init__(self, executor: Executor, folder: Path, threads: int) -> None:
        self._executor, self._records, self._threads = executor, folder / RECORDS, threads
        self._jobs: list[tuple[str, Future[tuple[Any, bool]]]] = []

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        """Run ``fn(*args, **kwargs)``. A job is named after its first argument, the clip."""
        # Bound here, as older Dask takes a tuple that starts with a function for a task of its own.
        run = functools.partial(_run_once, (fn, args, kwargs), self._records, self._threads)
        job = self._executor.submit(run)
        clip = args[0] if args else fn
        self._jobs.append((str(getattr(clip, "name", clip)), job))
        plain: Future[Result] = Future()
        plain.set_running_or_notify_cancel()

        def pass_on(finished: Future[tuple[Any, bool]]) -> None:
            try:
                plain.set_result(finished.result()[0])
            except BaseException as error:
                plain.set_exception(error)

        job.add_done_callback(pass_on)
        return plain

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Withdraw the jobs that have not started, if asked to; the other executor stays open."""
        for _, job in self._jobs if cancel_futures else ():
            job.cancel()

    def batch(self) -> Batch:
        """Wait for the jobs so far, and return what became of each."""
        return Batch(
            tuple(
                failure(name, error)
                if (error := job.exception())
                else Outcome(name, "done" if job.result()[1] else "kept")
                for name, job in self._jobs
            )
        )


@contextmanager
def resuming(
    folder: PathLike,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
) -> Iterator[Resuming]:
    """Yield the `executor` argument for `scoring.score_clips` and the `studies`.

    Parameters
    ----------
    folder
        Each clip's result is kept here, and used again for as long as the clip's files, the
        settings and the version are the same.
    workers, executor, threads
        As for `simulate`.

    Returns
    -------
    Resuming
        By a ``with`` statement. Its `batch` tells which results were kept.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> clips = ecogaze.dataset.open_dataset("clips")
    >>> for _ in range(2):
    ...     with resuming("work", workers=1) as executor:
    ...         study = ecogaze.studies.center_bias(clips, executor=executor)
    ...         print(executor.batch().outcomes[0].status)
    done
    kept
    """
    with choose_executor(executor, workers, threads, runtime.MAX_THREADS) as (pool, each):
        remembering = Resuming(pool, Path(folder).absolute(), each)
        try:
            yield remembering
        finally:
            remembering.shutdown(cancel_futures=True)


def _run_once(job: tuple[Any, Any, Any], records: Path, threads: int) -> tuple[Any, bool]:
    """Return a job's result, and whether it had to be computed."""
    function, args, kwargs = job
    named_files = [Path(text) for text in args if isinstance(text, str) and os.path.isfile(text)]  # noqa: PTH113
    record = records / f"{job_fingerprint((FORMAT, job, named_files), args)}.pickle"
    with suppress(Exception), record.open("rb") as file:  # a record that fails is made anew
        return _ResultUnpickler(file).load(), False
    with runtime.use_threads(threads):
        result = function(*args, **kwargs)
    with whole_file(record) as draft:
        draft.write_bytes(pickle.dumps(result))
    return result, True


class _ResultUnpickler(pickle.Unpickler):
    """Builds arrays and our own result types alone, as a folder may have come from anyone."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if package == "numpy" and name in _NUMPY_BUILDERS:
            return super().find_class(module, name)
        if package == "ecogaze" and "." not in name:
            kind = super().find_class(module, name)
            if dataclasses.is_dataclass(kind) or issubclass(kind, tuple | str):
                return kind
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a result")
