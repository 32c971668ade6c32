import copy
import importlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..live import tell_gaps
from ..simulation import simulation_options

# The commands that a batch can run over a dataset, and what they write if -o names a folder.
_DEFAULT_OUTPUTS = {"score": "scores.csv", "study": "report.html"}
_PLACES = [
    click.Option(["--workers"], type=int, help="Local processes.  [default: to fill the cores]"),
    click.Option(["--scheduler"], metavar="ADDRESS", help="Run on this Dask scheduler instead."),
]


class _BatchCommand(click.Command):
    """Simulates, unless its first word is another command's name."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any
    ) -> click.Context:
        if not args or args[0] not in _DEFAULT_OUTPUTS:
            return super().make_context(info_name, args, parent, **extra)
        name, *rest = args
        plain = importlib.import_module(f"{__package__}.{name}").command
        batched = _batched(plain, _DEFAULT_OUTPUTS[name])
        return batched.make_context(f"{info_name} {name}", rest, parent, **extra)


@click.command("batch", cls=_BatchCommand, params=list(_PLACES))
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True)
@options.output("The folder for the results: one <video name>.csv for each video.")
@simulation_options
def command(videos: Sequence[str], output: Path, scheduler: str | None, **settings: Any) -> int:
    """Simulate, score or study many videos in parallel; a rerun finishes what is missing.

    \b
    ecogaze batch VIDEO... -o DIR         simulate, with the options below
    ecogaze batch score ... -o DIR        with the arguments of `ecogaze score` on a dataset
    ecogaze batch study ... -o DIR        with the arguments of `ecogaze study`
    """
    for video in videos:
        options.refuse_dash(video)
    settings["force"] = options.is_forced()
    with _executor_at(scheduler) as executor:
        batch = ecogaze.batch.simulate(videos, output, executor=executor, progress=True, **settings)
    for outcome in batch.outcomes:
        tell_gaps(outcome.name, outcome.gaps)
    for outcome in batch.failed:
        click.echo(f"ecogaze: {outcome.name}: {outcome.error}", err=True)
    _summarise(output, batch)
    return 1 if batch.failed else 0


def _batched(plain: click.Command, default_output: str) -> click.Command:
    """Return a copy of a command that finds a resuming executor as its context's object."""
    batched = copy.copy(plain)
    if isinstance(batched, click.Group):
        batched.commands = {n: _batched(c, default_output) for n, c in batched.commands.items()}
        return batched
    run: Callable[..., Any] = plain.callback  # type: ignore[assignment]

    def callback(
        output: Path | None, workers: int | None, scheduler: str | None, **rest: Any
    ) -> Any:
        if output is None:
            raise click.UsageError("a batch needs -o, beside which it keeps its records")
        if rest.get("recording") and not rest["recording"].is_dir():
            raise click.UsageError("a batch takes a folder of videos and recordings, not one file")
        if output.is_dir() or not output.suffix:
            output /= default_output
        # Dask's workers have working folders of their own.
        rest |= {n: value.absolute() for n, value in rest.items() if isinstance(value, Path)}
        with (
            _executor_at(scheduler) as executor,
            ecogaze.batch.resuming(
                output.parent, workers=workers, executor=executor, threads=rest.get("threads")
            ) as resuming,
        ):
            click.get_current_context().obj = resuming
            status = run(output=output, **rest)
            _summarise(output.parent, resuming.batch())
        return status

    batched.params, batched.callback = [*plain.params, *_PLACES], callback
    return batched


def _executor_at(scheduler: str | None) -> AbstractContextManager[Any]:
    return nullcontext() if scheduler is None else ecogaze.batch.dask_executor(scheduler)


def _summarise(folder: Path, batch: "ecogaze.batch.Batch") -> None:
    counts = Counter(outcome.status for outcome in batch.outcomes)
    click.echo(f"{folder}: " + ", ".join(f"{counts[s]:,} {s}" for s in ("done", "kept", "failed")))
