"""Work on each frame of a clip, and on each clip of a dataset."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import runtime
from .._base.ahead import read_ahead
from .._base.progress import track
from ..dataset import Clip

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_frames(
    work: Callable[[Item], ArrayLike],
    items: Iterable[Item],
    frames: int,
    threads: int | None = None,
    progress: bool = False,
) -> NDArray[np.float64]:
    """Return the stacked results of `work`, which runs on threads."""
    results = read_ahead(work, items, runtime.thread_count(threads))
    return np.array(list(track(results, progress, "frames", frames)), np.float64)


def map_clips(
    work: Callable[..., Result],
    clips: Sequence[Clip],
    arguments: Callable[[Clip], tuple[Any, ...]],
    executor: Executor | None,
    progress: bool,
) -> tuple[list[Result], dict[str, str]]:
    """Return ``work(clip, *arguments(clip))`` of the good clips, and why the others failed.

    If all fail, the first one's error is raised.
    """
    if not clips or not all(isinstance(clip, Clip) for clip in clips):
        raise ValueError("clips must be one or more of those that open_dataset returns")
    futures = {}
    for clip in clips:
        with suppress(ValueError):  # it is raised again below
            if executor is not None:
                futures[clip] = executor.submit(work, clip, *arguments(clip))
    errors, results = {}, []
    try:
        for clip in track(clips, progress, "videos", len(clips), "video"):
            try:
                job = futures.get(clip)
                results.append(job.result() if job else work(clip, *arguments(clip)))
            except (ValueError, OSError, MemoryError, RuntimeError) as error:
                # Its traceback would keep the clip's gaze in memory.
                errors[clip.name] = error.with_traceback(None)
    finally:
        for future in futures.values():
            future.cancel()
    if not results:
        raise next(iter(errors.values()))
    return results, {name: str(error) or type(error).__name__ for name, error in errors.items()}
