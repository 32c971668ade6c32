from functools import partial
from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs, side_files
from .. import options
from ..limits import limit_options
from ..notes import tell
from ..recording import dataset_options

_GROUP_TABLES = {
    "shares": "Also write the share who looked at each area, beside chance.",
    "transitions": "Also write the transitions between areas.",
    "time_course": "Also write the share looking at each area over time.",
}


@click.command("measure")
@click.argument("source", metavar="FOLDER|RECORDING", type=options.INPUT)
@options.output("The table of trials to write: .csv or .parquet.")
@options.areas
@click.option("--margin-deg", default=0.0, help="Gaze this close to an area is inside it.")
@click.option("--min-stay-s", default=0.08, show_default=True, help="The shortest visit.")
@options.several(
    *(
        click.option(f"--{name.replace('_', '-')}", type=options.PATH, help=text)
        for name, text in _GROUP_TABLES.items()
    )
)
@click.option("--step-s", default=0.1, show_default=True, help="The step of --time-course.")
@limit_options
@click.option("--condition", help="In a folder, the viewing to use, such as simulated.")
@options.video
@dataset_options
@options.threads
def command(
    source: Path, output: Path, areas: tuple[Path, ...], limits: Any, reading: Any, **rest: Any
) -> None:
    """Write a row for each observer, trial and area of interest."""
    from ..._base.tables import check_table_path

    wanted = {name: path for name in _GROUP_TABLES if (path := rest.pop(name))}
    if wanted and not areas:
        raise click.UsageError(f"--{next(iter(wanted)).replace('_', '-')} needs --areas")
    video, condition = rest.pop("video"), rest.pop("condition")
    experiment = ecogaze.dataset.open_experiment(source, video, condition=condition, **reading)
    inputs = [*experiment.files, *(file for path in areas for file in ecogaze.areas.files_of(path))]
    for path in (output, *wanted.values()):
        check_table_path(path)
    check_outputs([output, *wanted.values()], inputs)

    drawn, bounds = ecogaze.areas.read_areas(*areas), ecogaze.quality.Limits(**limits)
    found = ecogaze.areas.measure(experiment, drawn, limits=bounds, **rest, progress=True)
    tell(found.notes)
    makers = {"shares": partial(found.shares, progress=True)}
    tables = {path: makers.get(name, getattr(found, name))() for name, path in wanted.items()}
    for path, table in {output: found.table(), **tables}.items():
        table.write(path)
        rows = len(next(iter(table.values()), ()))
        click.echo(f"{path}: {rows:,} row{'s' * (rows != 1)}")
    with side_files(output, inputs) as free_name:
        if limits:
            found.excluded.write(path := free_name(output.with_stem(f"{output.stem}.excluded")))
            click.echo(f"{path}: {len(found.excluded['reason']):,} trials are excluded")
    for row in zip(*found.excluded.values(), strict=True):
        click.echo("excluded observer {}, trial {} ({}): {}".format(*row), err=True)
