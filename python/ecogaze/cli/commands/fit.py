from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs, check_suffix
from .. import options
from ..notes import tell
from ..recording import recording_options


def _count_or_auto(context: click.Context, option: click.Parameter, text: Any) -> int | None:
    return None if text.lower() == "auto" else click.IntRange(1).convert(text, option, context)


@click.command("fit")
@click.argument("recordings", type=options.INPUT, nargs=-1, required=True)
@options.output(
    "The parameter file to write, NAME.json; or a report, NAME.html, "
    "with NAME.parameters.json beside it."
)
@click.option("--report", type=options.PATH, help="Also write an HTML report.")
@options.figures
@click.option(
    "--components",
    default="3",
    callback=_count_or_auto,
    metavar="N|auto",
    show_default=True,
    help="How many components the tables and figures have.",
)
@click.option("--classify", is_flag=True, help="Label the samples first, even below 100 Hz.")
@click.option("--unlabelled", is_flag=True, help="Use no labels, actions or classifier.")
@options.video
@recording_options
@options.seed
@options.threads
def command(
    recordings: tuple[Path, ...],
    output: Path,
    report: Path | None,
    figures: str | None,
    components: int | None,
    classify: bool,
    unlabelled: bool,
    video: Path | None,
    reading: dict[str, Any],
    seed: int | None,
    threads: int | None,
) -> None:
    """Fit α-stable laws to gaze shifts, and write parameters for simulate."""
    fitting, reports = ecogaze.fitting, ecogaze.reports
    if classify and unlabelled:
        raise click.UsageError("give --classify or --unlabelled, not both")
    if report is None and output.suffix.lower() == ".html":
        output, report = output.with_suffix(".parameters.json"), output
    if report is None:
        options.refuse_typed(["figures"], "a fit without a report")
    inputs = [video, *(file for path in recordings for file in ecogaze.readers.files_of(path))]
    check_suffix(output, "a parameter file", [".json"])
    check_outputs([output], inputs)
    if report is not None:
        reports.check_report_path(report, fitting.TABLES, inputs)

    stimulus = ecogaze.open_stimulus(video, reading.get("fps"))
    files = {path.resolve(): path for path in recordings}.values()
    trials = [ecogaze.open_trial(path, stimulus, apart=True, **reading) for path in files]
    for trial in trials:
        tell(trial.notes)
    gaze = ecogaze.dataset.pool(trials)
    if classify:
        gaze = ecogaze.events.classify(ecogaze.Trial(gaze, stimulus, apart=True), threads=threads)
    shifts = fitting.measure_shifts(gaze, labelled=not unlabelled)
    seed = 1 if seed is None else seed
    motor = fitting.fit_motor(shifts, stimulus, seed=seed, threads=threads)
    fit = fitting.fit_shifts(shifts, components, seed=seed, by_observer=bool(report), progress=True)
    if report is not None:
        title = f"Gaze shifts in {recordings[0].name}" + " and others" * (len(recordings) > 1)
        page = fitting.shift_report(fit, motor, title)
        reports.write_report(page, report, inputs, figures=figures)
    ecogaze.model.save_parameters(motor.parameters, output)

    click.echo(f"{len(shifts):,} shifts: {shifts.method}")
    click.echo(f"{'component':<14}{'shifts':>10}{'median px':>10}{'α':>7}{'β':>7}{'γ':>8}{'δ':>9}")
    for part in fit.pooled:
        law = part.law
        click.echo(
            f"{part.name:<14}{len(part.amplitude_px):>10,}{part.median_px:>10.2f}"
            f"{law.alpha:>7.2f}{law.beta:>7.2f} {law.gamma:>7.2f} {law.delta:>8.2f}"
        )
    for note in motor.notes:
        click.echo(note)
    click.echo(f"{output}: parameters for ecogaze simulate --parameters")
    if report is not None:
        click.echo(f"{report}: the report, with its tables beside it")
