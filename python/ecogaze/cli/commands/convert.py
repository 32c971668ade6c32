from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..recording import open_watched, read_with_notes, recording_files, recording_options


@click.command("convert")
@click.argument("recording", type=options.INPUT)
@options.output("The gaze file to write: .csv or .parquet.")
@options.video
@click.option("--observer", help="A name for the file's one observer.")
@recording_options
def command(
    recording: Path, output: Path, video: Path | None, observer: str | None, reading: dict[str, Any]
) -> None:
    """Turn an eye tracker's file, or any table of gaze, into a gaze file."""
    import numpy as np

    from ..._base.outputs import check_outputs
    from ..._data.gaze_file import sidecar_path

    check_outputs([output, sidecar_path(output)], [*recording_files(recording), video])
    watched = open_watched(video, reading)
    gaze = read_with_notes(recording, {**reading, "observer": observer}, watched)
    # The notes have been shown, and are no longer true of the new file.
    metadata = {key: value for key, value in gaze.metadata.items() if key != "notes"}
    ecogaze.write_gaze(gaze.replace(metadata=metadata), output)
    observers = len(gaze.observers)
    click.echo(
        f"{output}: {len(gaze):,} samples, {np.isnan(gaze.x).sum():,} of them lost, of "
        f"{observers:,} observer{'s' * (observers != 1)} over "
        f"{np.ptp(gaze.time_s) if len(gaze) else 0:.6g} s"
    )
