from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..notes import tell
from ..recording import dataset_options


@click.command("calibrate")
@click.argument("folders", type=options.INPUT, nargs=-1, required=True)
@options.output("The parameter file to write, NAME.json. NAME.scores.csv has each clip's figures.")
@click.option("--folds", default=5, show_default=True, help="Sets of clips to leave out in turn.")
@click.option("--seconds", default=12.0, show_default=True, help="How much of each clip to fit.")
@click.option("--condition", help="Which viewing of the dataset.  [default: the first]")
@click.option("--saliency", metavar="deep", help="Also fit the weights of the deep source.")
@click.option("--deep-model", metavar="NAME|FOLDER", help="The DINOv2 model for --saliency deep.")
@click.option("--parameters", type=options.INPUT, help="Start from this file, not the shipped one.")
@dataset_options
@options.seed
@options.threads
def command(
    folders: tuple[Path, ...],
    output: Path,
    reading: dict[str, Any],
    seed: int | None,
    **settings: Any,
) -> None:
    """Fit the calibrated model to folders of videos or photographs, and recordings."""
    from ..._base.outputs import check_outputs, check_suffix, side_files

    check_suffix(output, "a parameter file", [".json"])
    clips = [
        clip
        for folder in folders
        for clip in ecogaze.dataset.open_dataset(folder, condition=settings["condition"], **reading)
    ]
    table = output.with_suffix(".scores.csv")
    inputs = [settings["parameters"], *(file for clip in clips for file in clip.files)]
    check_outputs([output], inputs, [table])

    seed = 1 if seed is None else seed
    result = ecogaze.calibration.calibrate(clips, **settings, seed=seed, progress=True)
    ecogaze.model.save_parameters(result.parameters, output)
    with side_files(output, inputs) as free_name:
        result.write(table := free_name(table))

    if not result.is_better:
        click.echo("The fit is no better than the parameters that it started from: keep those.")
    click.echo(f"{len(clips)} clips; each new figure is from a fit that left its clip out.")
    click.echo(f"{'parameters':<12}{'skill':>8}{'cc':>8}{'moves_ks':>10}")
    for row, score in result.summary.items():
        click.echo(f"{row:<12}{score.skill:>8.3f}{score.cc:>8.3f}{score.moves_ks:>10.3f}")
    click.echo(f"{output}: parameters for ecogaze simulate --parameters")
    click.echo(f"{table}: each clip's figures")
    tell(result.notes)
