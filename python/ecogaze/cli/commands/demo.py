from pathlib import Path

import click

from .. import options


@click.command("demo")
@options.output("The folder to write into.")
@click.option(
    "--observers", type=click.IntRange(1), default=12, show_default=True, help="How many."
)
@click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="Another gives other gaze."
)
@click.option("--model", help="As for simulate.")
@click.option("--experiment", is_flag=True, help="Make up a study's raw files instead, to analyse.")
def command(output: Path, observers: int, seed: int, model: str | None, experiment: bool) -> None:
    """Generate a moving scene, then simulate gaze on it and draw the result."""
    from ...demo import run_demo, write_experiment

    if experiment:
        options.refuse_typed(["observers", "seed", "model"], "--experiment")
        paths = write_experiment(output)
    else:
        paths = run_demo(output, observers, seed, model, progress=True, force=options.is_forced())
    for path in paths:
        click.echo(path)
