from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ecogaze

from .. import options
from ..recording import load_gaze, open_watched, recording_files, recording_options

if TYPE_CHECKING:
    from ..._data.gaze import Gaze

_PATH = click.Path(path_type=Path)
# Each threshold in degrees, and the detector's argument in pixels that it stands for.
_IN_PIXELS = {
    "radius_deg": "radius_px",
    "dispersion_deg": "dispersion_px",
    "speed_deg_per_s": "speed_px_per_s",
}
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
@click.option("--saccades", type=_PATH, help="Also write the saccades between the fixations.")
@click.option("--samples", type=_PATH, help="classify: also write the gaze with its labels.")
@click.option("--min-duration-s", type=float, help="The shortest fixation.  [default: 0.08]")
@click.option("--max-gap-s", type=float, help="The longest gap in an event.  [default: 0.1]")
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
    recording: Path,
    output: Path,
    method: str,
    keep_outside: bool,
    video: Path | None,
    reading: dict[str, Any],
    threads: int | None,
    **thresholds: Any,
) -> None:
    """Find fixations, saccades and smooth pursuit in a recording."""
    from ..._base.outputs import check_outputs
    from ..._base.tables import check_table_path, write_table
    from ..._data.gaze_file import sidecar_path
    from ...events.tracks import MAX_GAP_S

    given = {name: value for name, value in thresholds.items() if value is not None}
    for name in given.keys() - {"max_gap_s", *_OPTIONS[method]}:
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with --method {method}")
    saccades, samples = given.pop("saccades", None), given.pop("samples", None)
    for table in filter(None, (output, saccades)):
        check_table_path(table)
    outputs = [output, saccades, samples, samples and sidecar_path(samples)]
    check_outputs(outputs, [*recording_files(recording), video])

    gaze = load_gaze(recording, reading, open_watched(video, reading))
    if gaze.size is not None and not keep_outside:
        gaze = ecogaze.geometry.drop_outside(gaze)
    for degrees, pixels in _IN_PIXELS.items():
        if degrees in given:
            wanted = {"px": given.get(pixels), "deg": given.pop(degrees)}
            name = degrees.partition("_")[0]
            length = ecogaze.geometry.length(gaze, name, **wanted, default_deg=1, default_share=0)
            given[pixels] = length.px

    if method == "classify":
        gaze = ecogaze.events.classify(gaze, **given, threads=threads)
    if method in ("classify", "labels"):
        gap = {name: given[name] for name in given.keys() & {"max_gap_s"}}
        found, kind = ecogaze.events.from_labels(gaze, **gap), "events"
    else:
        found, kind = getattr(ecogaze.events, method)(gaze, **given, threads=threads), "fixations"

    if not len(found):
        _check_rate(recording, gaze, given.get("max_gap_s", MAX_GAP_S))
    write_table(output, found.table())
    click.echo(f"{output}: {len(found):,} {kind}. {found.method}")
    if isinstance(found, ecogaze.events.Fixations) and saccades is not None:
        write_table(saccades, ecogaze.events.saccades(found).table())
    if samples is not None:
        ecogaze.write_gaze(gaze, samples)


def _check_rate(recording: Path, gaze: "Gaze", max_gap_s: float) -> None:
    """Refuse gaze in which no event could have been found."""
    from ...readers.values import typical_step

    if (step_s := typical_step(gaze.time_s)) and step_s > max_gap_s:
        raise ValueError(
            f"{recording}: samples are {step_s:.3g} s apart, and no event spans a gap of over "
            f"{max_gap_s:g} s; check that times are in seconds, or raise --max-gap-s"
        )
