from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from .. import many, options
from ..notes import tell
from ..recording import recording_options


@click.command("convert")
@many.recordings
@options.output("The gaze file to write: .csv or .parquet. For many, also a folder.")
@options.video
@click.option("--observer", help="A name for the file's one observer.")
@recording_options
def command(
    recordings: tuple[Path, ...],
    output: Path,
    video: Path | None,
    observer: str | None,
    reading: Any,
) -> None:
    """Turn eye trackers' files, or any tables of gaze, into gaze files.

    Of many files, each gives its name to its observer.
    """
    import numpy as np

    from ..._data.gaze_file import sidecar_path
    from ...dataset.opening import named_after
    from ...dataset.people import joined_copies

    names, targets = many.observers(recordings), many.targets(recordings, output)
    if recordings[1:]:
        options.given({"observer": observer}, (), "many recordings")
    read = [file for path in recordings for file in ecogaze.readers.files_of(path)]
    check_outputs([*targets, *map(sidecar_path, targets)], [*read, video])
    stimulus = ecogaze.open_stimulus(video, reading.get("fps"))
    for target, paths in targets.items():
        parts = [_read(path, stimulus, reading | {"observer": observer}) for path in paths]
        if recordings[1:]:
            parts = list(map(named_after, parts, (names[path] for path in paths)))
        gaze = joined_copies(parts)
        ecogaze.write_gaze(gaze, target)
        observers = len(gaze.observers)
        click.echo(
            f"{target}: {len(gaze):,} samples, {np.isnan(gaze.x).sum():,} of them lost, of "
            f"{observers:,} observer{'s' * (observers != 1)} over "
            f"{np.ptp(gaze.time_s) if len(gaze) else 0:.6g} s"
        )


def _read(path: Path, stimulus: "ecogaze.Stimulus", reading: Any) -> "ecogaze.Gaze":
    from ...dataset.opening import read_on
    from ...dataset.people import as_copy

    gaze = read_on(stimulus, path, reading)
    ecogaze.Trial(gaze, stimulus, path, apart=True)  # refuses what does not fit the video
    tell(f"{path}: {note}" for note in gaze.metadata.get("notes", ()))
    if rows := gaze.metadata.get("rows"):
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in rows.items())
        tell([f"{path}: its rows by kind are {kinds}."])
    # The notes have been shown, and are no longer true of the new file.
    metadata = {key: value for key, value in gaze.metadata.items() if key not in ("notes", "rows")}
    return as_copy(gaze.replace(metadata=metadata), path, reading.get("trial"))
