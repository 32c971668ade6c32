from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options, truth
from ..recording import dataset_options


@click.group("study")
def command() -> None:
    """Run a study of the EyeTrackUAV2 paper on a folder of videos and recordings."""


def _study(name: str, description: str, *own_options: Callable[[Any], Any]) -> None:
    def run(
        folder: Path, output: Path, threads: int | None, reading: dict[str, Any], **given: Any
    ) -> None:
        from ... import studies
        from ...reports import check_report_path, write_report
        from ...scoring.settings import LEFT_OUT

        clips, inputs = truth.load_clips(folder, None, {**reading, "unwatched": name == "stimuli"})
        if given.get("attributes"):
            inputs.append(given["attributes"])
        check_report_path(output, studies.TABLES[name], inputs)
        with ecogaze.runtime.use_threads(threads):
            study = getattr(studies, name.replace("-", "_"))(
                clips, **given, executor=options.batch_executor(), progress=True
            )
        _, *tables = write_report(study.report(), output, inputs)
        click.echo(f"{output}, with {len(tables)} tables as CSV beside it")
        reasons = [f"{each.title}: {each.reason}" for each in study.sections if each.reason]
        left_out = [note for note in study.notes if note.startswith(LEFT_OUT)]
        truth.finish(reasons + left_out, study.failures)

    decorated = dataset_options(run)
    for option in reversed([options.output("The HTML report."), *own_options, options.threads]):
        decorated = option(decorated)
    command.command(name, help=description)(click.argument("folder", type=options.INPUT)(decorated))


_AS_IN_THE_PAPER = truth.points("fixations"), truth.map_options(rounded=True)

_study("eyes", "Does the choice of eye change the maps?", *_AS_IN_THE_PAPER, truth.condition)
_study(
    "center-bias",
    "How close is gaze to a centre prior?",
    *_AS_IN_THE_PAPER,
    truth.centre_sigma,
    truth.condition,
)
_study(
    "conditions",
    "How do two viewings differ?",
    click.option(
        "--between", nargs=2, metavar="A B", help="The two conditions.  [default: the first two]"
    ),
    click.option(
        "--frame",
        type=int,
        help="The frame to show, from 0.  [default: 100, or a shorter video's middle]",
    ),
    truth.points("fixations"),
    truth.map_options(),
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
