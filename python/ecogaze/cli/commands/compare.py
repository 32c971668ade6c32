import math
from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..notes import tell
from ..recording import recording_options


@click.command("compare")
@click.argument("gaze_a", type=options.INPUT)
@click.argument("gaze_b", type=options.INPUT)
@options.output("The report, as HTML. Its tables are written beside it as CSV.")
@options.figures
@options.video
@click.option(
    "--reference",
    type=click.Choice(["a", "b"], case_sensitive=False),
    help="Which stands for people.  [default: b, unless only b is simulated]",
)
@recording_options
@options.threads
def command(
    gaze_a: Path,
    gaze_b: Path,
    output: Path,
    figures: str | None,
    video: Path | None,
    reference: str | None,
    reading: dict[str, Any],
    threads: int | None,
) -> None:
    """Compare two sets of gaze on one video, simulated or recorded."""
    inputs = [*ecogaze.readers.files_of(gaze_a), *ecogaze.readers.files_of(gaze_b), video]
    ecogaze.reports.check_report_path(output, ecogaze.comparison.TABLES, inputs)
    with ecogaze.runtime.use_threads(threads):
        stimulus = ecogaze.open_stimulus(video, reading.get("fps"))
        a, b = (ecogaze.open_trial(path, stimulus, **reading) for path in (gaze_a, gaze_b))
        tell([*a.notes, *b.notes])
        result = ecogaze.comparison.compare(
            a, b, names=_names(gaze_a, gaze_b), reference=reference, progress=True
        )
    report = ecogaze.comparison.comparison_report(result)
    ecogaze.reports.write_report(report, output, inputs, figures=figures)
    if scores := result.tables.get("likeness"):
        for row, name in enumerate(scores["gaze"]):
            values = [(key, scores[key][row]) for key in ("skill", "cc", "moves_ks")]
            known = [f"{key} {value:.3f}" for key, value in values if not math.isnan(value)]
            click.echo(f"{name}: {', '.join(known) or 'too few observers'}")
    for name, reason in result.reasons.items():
        click.echo(f"no {name} table: {reason}", err=True)
    click.echo(f"wrote {output}")


def _names(a: Path, b: Path) -> tuple[str, str]:
    return (a.name, b.name) if a.name != b.name else (f"{a.name} (a)", f"{b.name} (b)")
