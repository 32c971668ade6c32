from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from .. import options
from ..notes import tell
from ..recording import recording_options


@click.command("convert")
@click.argument("recording", type=options.INPUT)
@options.output("The gaze file to write: .csv or .parquet.")
@options.video
@click.option("--observer", help="A name for the file's one observer.")
@recording_options
def command(
    recording: Path, output: Path, video: Path | None, observer: str | None, reading: Any
) -> None:
    """Turn an eye tracker's file, or any table of gaze, into a gaze file."""
    import numpy as np

    from ..._data.gaze_file import sidecar_path
    from ...dataset.opening import read_on
    from ...dataset.people import as_copy

    check_outputs([output, sidecar_path(output)], [*ecogaze.readers.files_of(recording), video])
    stimulus = ecogaze.open_stimulus(video, reading.get("fps"))
    gaze = read_on(stimulus, recording, reading | {"observer": observer})
    ecogaze.Trial(gaze, stimulus, recording, apart=True)  # refuses what does not fit the video
    tell(f"{recording}: {note}" for note in gaze.metadata.get("notes", ()))
    if rows := gaze.metadata.get("rows"):
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in rows.items())
        tell([f"{recording}: its rows by kind are {kinds}."])
    # The notes have been shown, and are no longer true of the new file.
    metadata = {key: value for key, value in gaze.metadata.items() if key not in ("notes", "rows")}
    ecogaze.write_gaze(
        as_copy(gaze.replace(metadata=metadata), recording, reading.get("trial")), output
    )
    observers = len(gaze.observers)
    click.echo(
        f"{output}: {len(gaze):,} samples, {np.isnan(gaze.x).sum():,} of them lost, of "
        f"{observers:,} observer{'s' * (observers != 1)} over "
        f"{np.ptp(gaze.time_s) if len(gaze) else 0:.6g} s"
    )
