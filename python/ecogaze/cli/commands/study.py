from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import map_options, options
from ..limits import limit_options
from ..notes import tell
from ..recording import dataset_options


@click.group("study")
def command() -> None:
    """Check the data of a folder of recordings, or run a study of the EyeTrackUAV2 paper on it."""


def _study(name: str, description: str, *own_options: options.Decorator) -> None:
    def run(
        folder: Path, output: Path, threads: int | None, reading: dict[str, Any], **given: Any
    ) -> None:
        from ..._data.trial import LeftOut, Whose, merged

        figures = given.pop("figures")
        reading["condition"] = given.get("condition")
        clips = ecogaze.dataset.open_dataset(folder, unwatched=name == "stimuli", **reading)
        inputs = [given.get("attributes"), *(file for clip in clips for file in clip.files)]
        ecogaze.reports.check_report_path(output, ecogaze.studies.TABLES[name], inputs)
        with ecogaze.runtime.use_threads(threads):
            study = getattr(ecogaze.studies, name.replace("-", "_"))(
                clips, **given, executor=options.batch_executor(), progress=True
            )
        ecogaze.reports.write_report(study.report(), output, inputs, figures=figures)
        click.echo(f"{output}, with {len(study.tables)} tables as CSV beside it")
        reasons = [f"{each.title}: {each.reason}" for each in study.sections if each.reason]
        left_out = [note for note in study.notes if isinstance(note, LeftOut)]
        whose = merged(note for note in study.notes if isinstance(note, Whose))
        tell(whose + reasons + left_out, study.failures)

    first = click.argument("folder", type=options.INPUT), options.output("The HTML report.")
    decorate = options.several(
        *first, options.figures, *own_options, options.threads, dataset_options
    )
    command.command(name, help=description)(decorate(run))


_AS_IN_THE_PAPER = map_options.points("fixations"), map_options.maps(rounded=True)

_study("eyes", "Does the choice of eye change the maps?", *_AS_IN_THE_PAPER, map_options.condition)
_study(
    "center-bias",
    "How far does gaze keep to the middle?",
    *_AS_IN_THE_PAPER,
    map_options.centre_sigma,
    map_options.condition,
)
_study(
    "conditions",
    "How do two viewings differ?",
    click.option(
        "--between", nargs=2, metavar="A B", help="The two conditions.  [default: the first two]"
    ),
    click.option(
        "--design",
        type=click.Choice(["within", "between"], case_sensitive=False),
        help="Whether the same name in both conditions is one person, or two.  "
        "[default: within; in EyeTrackUAV2 between]",
    ),
    click.option(
        "--frame",
        type=int,
        help="The frame to show, from 0.  [default: 100, or a shorter video's middle]",
    ),
    map_options.points("fixations"),
    map_options.maps(),
)
_study(
    "stimuli",
    "Describe the videos and their observers.",
    click.option(
        "--attributes",
        type=options.INPUT,
        help="A table with a row for each observer, such as age.",
    ),
)


@command.command("quality")
@click.argument("source", metavar="FOLDER|RECORDING", type=options.INPUT)
@options.output("The HTML report.", required=False)
@options.figures
@limit_options
@map_options.condition
@options.video
@options.threads
@dataset_options
def quality(
    source: Path,
    output: Path | None,
    figures: str | None,
    limits: Any,
    threads: int | None,
    reading: Any,
    **rest: Any,
) -> None:
    """How good are the data, and who should be excluded?"""
    experiment = ecogaze.dataset.open_experiment(source, **rest, **reading)
    if output is None:
        options.given({"figures": figures}, (), "a study without -o")
    else:
        ecogaze.reports.check_report_path(output, ecogaze.studies.QUALITY_TABLES, experiment.files)
    bounds = ecogaze.quality.Limits(**limits) if limits else None
    study = ecogaze.studies.quality(experiment, bounds, threads=threads, progress=True)
    tell(study.notes)
    click.echo(study.summary)
    if output is not None:
        ecogaze.reports.write_report(study.report(), output, experiment.files, figures=figures)
        click.echo(f"{output}, with {len(study.tables)} tables as CSV beside it")
