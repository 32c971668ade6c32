from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..simulation import simulation_options


@click.command("batch")
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True)
@options.output("The folder for the results: one <video name>.csv for each video.")
@simulation_options
@click.option("--workers", type=int, help="Local processes.  [default: as many as fill the cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler instead.")
def command(videos: tuple[str, ...], output: Path, scheduler: str | None, **settings: Any) -> int:
    """Simulate many videos in parallel. Run it again to finish what is missing."""
    with ecogaze.batch.dask_executor(scheduler) if scheduler else nullcontext() as executor:
        batch = ecogaze.batch.simulate(videos, output, executor=executor, progress=True, **settings)
    for outcome in batch.failed:
        click.echo(f"ecogaze: {outcome.name}: {outcome.error}", err=True)
    counts = Counter(outcome.status for outcome in batch.outcomes)
    click.echo(
        f"{output}: {counts['done']:,} done, {counts['kept']:,} kept, {counts['failed']:,} failed"
    )
    return 1 if batch.failed else 0
