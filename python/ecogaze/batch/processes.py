"""Local worker processes.

The standard library's pool fails every waiting job when one worker dies, outlives a killed parent,
runs the user's script again in each worker and cannot limit the workers' threads.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, NoReturn, TypeVar

from .. import runtime
from .._base import checks

Result = TypeVar("Result")

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "POLARS_MAX_THREADS",
)


class Processes(Executor):
    """An executor of `workers` processes, in each of which every library uses `threads` threads.

    A worker that dies fails its own job alone, and is replaced. Leaving a ``with`` block by an
    exception stops the workers at once. Functions must be importable: not those of ``__main__``.

    Examples
    --------
    >>> with Processes(workers=1) as processes:
    ...     processes.submit(pow, 2, 5).result()
    32
    """

    def __init__(self, workers: int, threads: int = 1) -> None:
        # Each thread passes jobs to one worker, and waits for its replies.
        self._threads = ThreadPoolExecutor(checks.whole_number("workers", workers, 1, 1024))
        self._environment = {
            **os.environ,
            **dict.fromkeys(_THREAD_SETTINGS, str(runtime.thread_count(threads))),
            "ECOGAZE_VECTOR_PATH": runtime.vector_path(),
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        self._worker_of_thread: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        """Run ``fn(*args, **kwargs)`` in a worker."""
        return self._threads.submit(self._run, (fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the workers: after their jobs, or at once if `wait` is false."""
        self._threads.shutdown(wait, cancel_futures=cancel_futures or not wait)
        with self._lock:
            self._stopped = True
            for worker in self._worker_of_thread.values():
                worker.kill()
        self._threads.shutdown()
        while self._worker_of_thread:
            _release(self._worker_of_thread.popitem()[1])

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.shutdown(wait=kind is None)

    def _run(self, job: object) -> Any:
        request, worker = pickle.dumps(job), self._own_worker()
        assert worker.stdin is not None
        assert worker.stdout is not None
        try:
            _send(worker.stdin, request)
            reply = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = _release(worker)
            raise RuntimeError(f"the worker process died, with status {status}") from None
        succeeded, value = pickle.loads(reply)
        if not succeeded:
            raise value
        return value

    def _own_worker(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._stopped:
                raise RuntimeError("the workers have been stopped")
            worker = self._worker_of_thread.get(threading.get_ident())
            if worker is None or worker.returncode is not None:
                # In a session of its own, a worker leaves Ctrl-C to its parent.
                worker = self._worker_of_thread[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=self._environment,
                    start_new_session=True,
                )
            return worker


def serve() -> NoReturn:
    """Be a worker: answer the jobs that arrive on standard input, until that closes."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a job prints must not get among the replies
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the parent has gone, maybe killed in the middle of a job

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            function, args, kwargs = pickle.loads(requests.get())
            reply = pickle.dumps((True, function(*args, **kwargs)))
        except Exception as error:
            reply = pickle.dumps((False, error))
        with suppress(BrokenPipeError):  # the parent has gone, and `listen` is about to end this
            _send(replies, reply)


def _send(pipe: IO[bytes], message: bytes) -> None:
    """Wrap a message again, so that one which cannot be unpickled leaves the pipe in order."""
    pickle.dump(message, pipe)
    pipe.flush()


def _release(worker: "subprocess.Popen[bytes]") -> int:
    for pipe in (worker.stdin, worker.stdout):
        with suppress(OSError):
            assert pipe is not None
            pipe.close()
    return worker.wait()
