from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from .. import options
from ..notes import tell
from ..recording import recording_options

_OF_DETECTORS = ("min_duration_s", "saccades")
_OPTIONS = {
    "eyemmv": (*_OF_DETECTORS, "radius_deg", "radius_px", "trim_px"),
    "idt": (*_OF_DETECTORS, "dispersion_deg", "dispersion_px"),
    "ivt": (*_OF_DETECTORS, "speed_deg_per_s", "speed_px_per_s", "window_s"),
    "classify": ("saccade_deg_per_s", "pursuit_deg_per_s", "pursuit_deg", "samples"),
    "labels": (),
}


@click.command("events")
@click.argument("recording", type=options.INPUT)
@options.output("The table of events to write: .csv or .parquet.")
@click.option(
    "--method",
    type=click.Choice(list(_OPTIONS), case_sensitive=False),
    default="eyemmv",
    show_default=True,
    help="A fixation detector; classify, which also finds pursuit; or the file's own labels.",
)
@click.option(
    "--saccades", type=options.PATH, help="Also write the saccades between the fixations."
)
@click.option("--samples", type=options.PATH, help="classify: also write the gaze with its labels.")
@click.option("--min-duration-s", type=float, help="The shortest fixation.  [default: 0.08]")
@click.option("--max-gap-s", default=0.1, show_default=True, help="The longest gap in an event.")
@click.option("--radius-deg", type=float, help="eyemmv: a cluster's radius.  [default: 0.7]")
@click.option("--radius-px", type=float, help="The same in pixels.")
@click.option("--trim-px", type=float, help="eyemmv: the second step's radius, if another.")
@click.option("--dispersion-deg", type=float, help="idt: width plus height.  [default: 1.4]")
@click.option("--dispersion-px", type=float, help="The same in pixels.")
@click.option("--speed-deg-per-s", type=float, help="ivt: the speed limit.  [default: 30]")
@click.option("--speed-px-per-s", type=float, help="The same in pixels.")
@click.option("--window-s", type=float, help="ivt: the span of a speed.  [default: 0.02]")
@click.option("--saccade-deg-per-s", type=float, help="classify: least peak.  [default: 50]")
@click.option("--pursuit-deg-per-s", type=float, help="classify: least speed.  [default: 0.4]")
@click.option("--pursuit-deg", type=float, help="classify: least reach.  [default: 1]")
@click.option("--keep-outside", is_flag=True, help="Do not count samples off the frame as lost.")
@options.video
@recording_options
@options.threads
def command(
    recording: Path, output: Path, method: str, reading: dict[str, Any], **rest: Any
) -> None:
    """Find fixations, saccades and smooth pursuit in a recording."""
    from ..._base.tables import check_table_path
    from ..._data.gaze_file import sidecar_path

    video, threads, events = rest.pop("video"), rest.pop("threads"), ecogaze.events
    shared = {name: rest.pop(name) for name in ("max_gap_s", "keep_outside")}
    given = options.given(rest, _OPTIONS[method], f"--method {method}")
    saccades, samples = given.pop("saccades", None), given.pop("samples", None)
    for table in filter(None, (output, saccades)):
        check_table_path(table)
    outputs = [output, saccades, samples, samples and sidecar_path(samples)]
    check_outputs(outputs, [*ecogaze.readers.files_of(recording), video])

    trial = ecogaze.open_trial(recording, video, apart=True, **reading)
    tell(trial.notes)
    gaze = trial.gaze
    if method == "classify":
        gaze = events.classify(trial, **given, **shared, threads=threads)
    if method in ("classify", "labels"):
        found = events.from_labels(gaze, **shared)
    else:
        found = getattr(events, method)(trial, **given, **shared, threads=threads)
    if not len(found) and (gaze.interval_s or 0) > shared["max_gap_s"]:
        raise ValueError(
            f"{recording}: samples are {gaze.interval_s:.3g} s apart, and no event spans a gap of "
            f"over {shared['max_gap_s']:g} s; check that times are in seconds, or raise --max-gap-s"
        )

    found.write(output)
    click.echo(f"{output}: {len(found):,} {type(found).__name__.lower()}. {found.method}")
    if isinstance(found, events.Fixations) and saccades is not None:
        events.saccades(found).write(saccades)
    if samples is not None:
        ecogaze.write_gaze(gaze, samples)
