from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from .. import many, options
from ..notes import tell
from ..recording import recording_options

_PEAK = "saccade_deg_per_s"
_OF_DETECTORS = ("min_duration_s", "moves", _PEAK)
_OPTIONS = {
    "eyemmv": (*_OF_DETECTORS, "radius_deg", "radius_px", "trim_px"),
    "idt": (*_OF_DETECTORS, "dispersion_deg", "dispersion_px"),
    "ivt": (*_OF_DETECTORS, "speed_deg_per_s", "speed_px_per_s", "window_s"),
    "classify": ("min_duration_s", _PEAK, "pursuit_deg_per_s", "pursuit_deg", "pursuit", "samples"),
    "labels": (),
}


@click.command("events")
@many.recordings
@options.output("The table of events to write: .csv or .parquet. For many, also a folder.")
@click.option(
    "--method",
    type=click.Choice(list(_OPTIONS), case_sensitive=False),
    help="A fixation detector; classify, which also finds pursuit; or the file's own labels.  "
    "[default: eyemmv; a table's fixations as they are]",
)
@click.option("--saccades", type=options.PATH, help="Also write the saccades.")
@click.option("--moves", type=options.PATH, help="Also write the moves between the fixations.")
@click.option("--samples", type=options.PATH, help="classify: also write the gaze with its labels.")
@click.option(
    "--min-duration-s", type=float, help="The shortest fixation.  [default: 0.08; classify: 0.04]"
)
@click.option("--max-gap-s", default=0.1, show_default=True, help="The longest gap in an event.")
@click.option("--radius-deg", type=float, help="eyemmv: a cluster's radius.  [default: 0.7]")
@click.option("--radius-px", type=float, help="The same in pixels.")
@click.option("--trim-px", type=float, help="eyemmv: the second step's radius, if another.")
@click.option("--dispersion-deg", type=float, help="idt: width plus height.  [default: 1.4]")
@click.option("--dispersion-px", type=float, help="The same in pixels.")
@click.option("--speed-deg-per-s", type=float, help="ivt: the speed limit.  [default: 30]")
@click.option("--speed-px-per-s", type=float, help="The same in pixels.")
@click.option("--window-s", type=float, help="ivt: the span of a speed.  [default: 0.02]")
@click.option("--saccade-deg-per-s", type=float, help="A saccade's least peak.  [default: 40]")
@click.option("--pursuit-deg-per-s", type=float, help="classify: least speed.  [default: 0.4]")
@click.option("--pursuit-deg", type=float, help="classify: least reach.  [default: 1]")
@click.option("--pursuit/--no-pursuit", default=None, help="classify: whether anything moved.")
@click.option("--keep-outside", is_flag=True, help="Do not count samples off the frame as lost.")
@options.video
@recording_options
@options.threads
def command(
    recordings: tuple[Path, ...],
    output: Path,
    method: str | None,
    reading: dict[str, Any],
    **rest: Any,
) -> None:
    """Find fixations, saccades and smooth pursuit in recordings.

    Of many files, each gives its name to its observer.
    """
    from ..._base.tables import Columns, check_table_path
    from ..._data.gaze_file import sidecar_path
    from ...dataset.opening import named_after
    from ...dataset.people import as_copy, joined_copies
    from ...events.tracks import lists_fixations

    video, threads, saccades = (rest.pop(name) for name in ("video", "threads", "saccades"))
    shared = {name: rest.pop(name) for name in ("max_gap_s", "keep_outside")}
    given = options.given(rest, _OPTIONS[method or "eyemmv"], f"--method {method or 'eyemmv'}")
    moves, samples = given.pop("moves", None), given.pop("samples", None)
    peak = {} if method == "classify" else {n: given.pop(n) for n in {*given} & {_PEAK}}
    if peak and saccades is None:
        raise click.UsageError("--saccade-deg-per-s needs --saccades or --method classify")
    asked = {"events": output, "saccades": saccades, "moves": moves, "samples": samples}
    targets = [
        (kind, target, paths)
        for kind, name in asked.items()
        for target, paths in (many.targets(recordings, name) if name else {}).items()
    ]
    for _, target, _ in targets:
        check_table_path(target)
    sidecars = [sidecar_path(target) for kind, target, _ in targets if kind == "samples"]
    read = [file for path in recordings for file in ecogaze.readers.files_of(path)]
    check_outputs([*(target for _, target, _ in targets), *sidecars], [*read, video])

    def found_in(path: Path, name: str) -> dict[str, Any]:
        trial, events = ecogaze.open_trial(path, video, apart=True, **reading), ecogaze.events
        tell(trial.notes)
        if recordings[1:]:
            trial = ecogaze.Trial(named_after(trial.gaze, name), trial.stimulus, path, apart=True)
        gaze, found = trial.gaze, dict[str, Any]()
        if method == "classify":
            gaze = events.classify(trial, **given, **shared, threads=threads)
        column = "label" if method in ("classify", "labels") else None
        if column:
            found["events"] = events.from_labels(gaze, column, **shared)
        elif not (method or given) and lists_fixations(gaze):
            found["events"] = events.listed(trial, **shared)
        else:
            detect = getattr(events, method or "eyemmv")
            found["events"] = detect(trial, **given, **shared, threads=threads)
        if saccades is not None:
            found["saccades"] = events.saccades(gaze, column, **peak, **shared, threads=threads)
        if moves is not None:
            found["moves"] = events.moves(found["events"])
        if samples is not None:
            found["samples"] = as_copy(gaze, path, reading.get("trial"))
        return found

    by_file = {path: found_in(path, name) for path, name in many.observers(recordings).items()}
    for kind, target, paths in targets:
        own = [by_file[path][kind] for path in paths]
        if kind == "samples":
            ecogaze.write_gaze(joined_copies(own), target)
            continue
        lengths = list(map(len, own))
        Columns.joined([each.table() for each in own], lengths).write(target)
        word = "moves" if kind == "moves" else type(own[0]).__name__.lower()
        click.echo(f"{target}: {sum(lengths):,} {word}. {own[0].method}")
