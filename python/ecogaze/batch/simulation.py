"""Simulation of many videos."""

import inspect
import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypedDict, Unpack

from .. import model, runtime, saliency
from .._base import checks
from .._base.addresses import refuse_url
from .._base.outputs import PathLike, check_outputs, put_in_place
from .._base.progress import track
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.gaze_file import find_sidecar, sidecar_path, write_gaze
from ..saliency.attention.dinov2 import DEFAULT_MODEL
from ..video import Gap
from ..video.folders import list_files
from ..video.span import WHOLE
from .executors import choose_executor
from .fingerprints import RECORDS, job_fingerprint
from .outcomes import Batch, Outcome, failure
from .receipts import claim, is_done, output_names, write_receipt


class SimulationKeywords(TypedDict, total=False):
    """The arguments of `ecogaze.simulate` that all videos share."""

    observers: int
    seed: int | None
    model: str | None
    fps: float | None
    duration_s: float | None
    from_s: float | None
    to_s: float | None
    skip_damaged: bool
    parameters: Any
    saliency: Any
    rate_hz: float | None
    px_per_degree: float | None
    centre_weight: float | None


def simulate(
    videos: Iterable[PathLike],
    folder: PathLike,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool = False,
    force: bool = False,
    **settings: Unpack[SimulationKeywords],
) -> Batch:
    """Simulate gaze on each video, and write it as ``folder/<video name>.csv``.

    A video that fails is reported in the result, and the others finish. A file from an earlier run
    is kept only if it is whole and came from the same video content, settings and version.

    Parameters
    ----------
    videos
        Files, folders of videos or folders of frames. Where names are equal, folders or suffixes
        are added to them.
    folder
        Where the gaze files and the batch's records go.
    workers
        How many local processes; by default as many as fill the cores.
    executor
        Any other place to run the videos, such as `dask_executor`. It is left open.
    threads
        For each video. By default the cores over the workers, or 1 on another executor.
    force
        Take the name of a table that no batch wrote, which is renamed to ``.csv.old``.
    **settings
        The arguments of `ecogaze.simulate`, which gives the same gaze for the same `seed`.

    Returns
    -------
    Batch
        What became of each video.

    Examples
    --------
    >>> ecogaze.video.write_video("bus.mp4", np.zeros((2, 48, 64), np.uint8), fps=10)
    >>> [each.status for each in simulate(["bus.mp4"], "gaze", observers=2, seed=1).outcomes]
    ['done']
    """
    if isinstance(videos, str | os.PathLike):
        raise TypeError("videos must be a list of paths, not one path")
    listed = (video for given in videos for video in _videos_in(given))
    names = {Path(os.path.abspath(video)): os.fspath(video) for video in listed}  # noqa: PTH100
    if not names:
        raise ValueError("there are no videos")
    full, root = _settled(settings), Path(folder).absolute()
    outputs = [root / f"{name}.csv" for name in output_names(list(names), root, force)]

    with choose_executor(executor, workers, threads, len(names)) as (pool, each):
        (root / RECORDS).mkdir(parents=True, exist_ok=True)
        jobs = [
            (names[video], output, pool.submit(_simulate_one, video, output, full, each))
            for video, output in zip(names, outputs, strict=True)
        ]
        outcomes = []
        try:
            for name, output, future in track(jobs, progress, "simulating", len(jobs), "video"):
                try:
                    is_new, gaps = future.result()
                    outcomes.append(Outcome(name, "done" if is_new else "kept", output, gaps=gaps))
                except Exception as error:
                    outcomes.append(failure(name, error))
        finally:
            for _, _, future in jobs:
                future.cancel()
    return Batch(tuple(outcomes))


def _videos_in(given: PathLike) -> Sequence[PathLike]:
    """Return a folder's video files, unless it has more images and so is itself a video."""
    refuse_url(given)
    if not Path(given).is_dir():
        return [given]
    footage = list_files(Path(given), FOOTAGE_SUFFIXES)
    images = list_files(Path(given), IMAGE_SUFFIXES)
    return footage if footage and len(footage) >= len(images) else [given]


def _settled(settings: SimulationKeywords) -> dict[str, Any]:
    """Return the settings in full, having refused those with which every video would fail."""
    arguments = inspect.signature(model.simulate).bind(None, **settings)
    arguments.apply_defaults()
    full = dict(arguments.arguments)
    del full["source"], full["threads"], full["progress"]
    for name in ("fps", "duration_s", "rate_hz", "px_per_degree"):
        full[name] = None if full[name] is None else checks.positive(name, full[name])
    WHOLE.narrowed(full["from_s"], full["to_s"])
    refuse_url(source := full["saliency"])
    if not isinstance(source, str | os.PathLike):
        source = None
    elif source not in saliency.SOURCES and os.path.exists(source):  # noqa: PTH110
        full["saliency"], source = Path(source).absolute(), None
    shared = ("observers", "seed", "model", "parameters", "centre_weight")
    probe = model.Simulator(
        (64, 64),
        30,
        saliency=source and os.fspath(source),
        **{name: full[name] for name in shared},
    )
    return {**full, "model": None, "parameters": probe.parameters}


def _simulate_one(
    video: Path, output: Path, settings: dict[str, Any], threads: int
) -> tuple[bool, tuple[Gap, ...]]:
    """Make sure of one gaze file; return whether that took a simulation, and its gaps."""
    deep_model = getattr(settings["parameters"], "deep_model", DEFAULT_MODEL)
    job = job_fingerprint((video, settings), [settings["saliency"]], deep_model)
    if is_done(output, job):
        write_receipt(output, video, job)  # the video may have moved
        _, record = find_sidecar(output) or (None, {})
        return False, tuple(Gap(**gap) for gap in record.get("gaps", ()))
    sidecar = sidecar_path(output)
    check_outputs([output, sidecar], [video])
    with runtime.use_threads(threads):
        run = model.simulate(video, **settings)
    # What a killed run leaves half written lies out of sight, and is cleared here.
    drafts = output.parent / RECORDS / f"{output.stem}.drafts"
    shutil.rmtree(drafts, ignore_errors=True)
    write_gaze(run.gaze, drafts / output.name)
    claim(output, video)
    put_in_place(sidecar_path(drafts / output.name), sidecar)
    put_in_place(drafts / output.name, output)
    drafts.rmdir()
    write_receipt(output, video, job)
    return True, run.gaps
