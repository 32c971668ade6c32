"""Work on each frame of a clip, and on each clip of a dataset."""

import itertools
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import runtime
from .._base.ahead import read_ahead
from .._base.progress import track
from ..dataset import Clip

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work on one clip, which yields once it has read the gaze. That much is done for the next clips
# while this one's frames keep the threads busy.
Staged = Generator[None, None, Result]

FRAMES_AT_ONCE = 8

# More would only take memory, as reading holds the interpreter for much of its time.
_CLIPS_AHEAD = 2
_FAILURES = (ValueError, OSError, MemoryError, RuntimeError)


def map_frames(
    work: Callable[[Item], ArrayLike],
    items: Iterable[Item],
    frames: int,
    threads: int | None = None,
    progress: bool = False,
    at_once: int = FRAMES_AT_ONCE,
) -> NDArray[np.float64]:
    """Return the stacked results of `work`, which threads do for up to `at_once` items a time."""
    count, remaining = min(runtime.thread_count(threads), max(frames, 1)), iter(items)
    step = max(1, min(at_once, frames // (4 * count)))
    parts = iter(lambda: list(itertools.islice(remaining, step)), [])
    done = read_ahead(lambda part: [work(item) for item in part], parts, count)
    results = itertools.chain.from_iterable(done)
    return np.array(list(track(results, progress, "frames", frames)), np.float64)


def map_clips(
    work: Callable[..., Staged[Result]],
    clips: Sequence[Clip],
    arguments: Callable[[Clip], tuple[Any, ...]],
    executor: Executor | None,
    progress: bool,
) -> tuple[list[Result], dict[str, str]]:
    """Return the results of ``work(clip, *arguments(clip))``, and why the other clips failed.

    If all fail, the first one's error is raised.
    """
    if not clips or not all(isinstance(clip, Clip) for clip in clips):
        raise ValueError("clips must be one or more of those that open_dataset returns")
    if executor is None:
        endings = _begun_here(work, clips, arguments)
    else:
        endings = _submitted(partial(run_whole, work), clips, arguments, executor)
    errors, results = {}, []
    with closing(endings):
        for clip in track(clips, progress, "videos", len(clips), "video"):
            try:
                results.append(next(endings)())
            except _FAILURES as error:
                # Its traceback would keep the clip's gaze in memory.
                errors[clip.name] = error.with_traceback(None)
    if not results:
        raise next(iter(errors.values()))
    return results, {name: str(error) or type(error).__name__ for name, error in errors.items()}


def run_whole(work: Callable[..., Staged[Result]], *arguments: Any) -> Result:
    """Return the result of all stages."""
    return _finish(work(*arguments))


def _finish(stages: Staged[Result]) -> Result:
    try:
        while True:
            next(stages)
    except StopIteration as end:
        result: Result = end.value
        return result


def _raise(error: Exception) -> Any:
    raise error


def _begun_here(
    work: Callable[..., Staged[Result]],
    clips: Sequence[Clip],
    arguments: Callable[[Clip], tuple[Any, ...]],
) -> Generator[Callable[[], Result]]:
    """Yield for each clip a function that does the rest of its work."""
    # A picture is one frame, so the threads share out the clips.
    are_pictures = all(clip.stated.is_still for clip in clips)

    def begin(clip: Clip) -> Callable[[], Result]:
        try:
            # A copy, as a clip keeps its picture once that is opened.
            stages = work(replace(clip) if are_pictures else clip, *arguments(clip))
            if are_pictures:
                with runtime.use_threads(1):
                    result = _finish(stages)
                return lambda: result
            next(stages)
        except StopIteration as end:
            early: Result = end.value
            return lambda: early
        except _FAILURES as error:
            return partial(_raise, error)
        return partial(_finish, stages)

    threads = min(runtime.thread_count(), len(clips))
    return read_ahead(begin, clips, threads if are_pictures else min(threads, _CLIPS_AHEAD))


def _submitted(
    work: Callable[..., Result],
    clips: Sequence[Clip],
    arguments: Callable[[Clip], tuple[Any, ...]],
    executor: Executor,
) -> Generator[Callable[[], Result]]:
    """Yield for each clip a function that waits for its result."""
    futures = {}
    try:
        for clip in clips:
            with suppress(ValueError):  # it is raised again below
                futures[clip] = executor.submit(work, clip, *arguments(clip))
        for clip in clips:
            job = futures.get(clip)
            yield job.result if job else partial(lambda own: work(own, *arguments(own)), clip)
    finally:
        for future in futures.values():
            future.cancel()
