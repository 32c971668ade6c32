from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..live import source_of, tell_gaps
from ..simulation import is_simulation, simulation_options


@click.command("simulate")
@click.argument("video", metavar="VIDEO|-", type=options.INPUT_OR_PIPE)
@options.output("The gaze file to write: .csv or .parquet.", knows=is_simulation)
@simulation_options
@click.option("--overlay", type=options.PATH, help="Also draw the gaze as a video.")
def command(video: Path, output: Path, overlay: Path | None, **settings: Any) -> None:
    """Let virtual observers watch a video, an image or a folder of frames.

    - reads a video from standard input as it comes. Ctrl-C then ends it, and keeps the gaze so far.
    """
    from ..._base.outputs import check_outputs
    from ..._data.gaze_file import sidecar_path

    inputs = [video, settings["parameters"], settings["saliency"]]
    check_outputs([output, sidecar_path(output), overlay], inputs)
    if overlay is not None:
        ecogaze.video.check_video_path(overlay)
    names = ("fps", "duration_s", "from_s", "to_s", "skip_damaged")
    reading, threads = {name: settings.pop(name) for name in names}, settings["threads"]
    with source_of(video) as source:
        copy_in = None if overlay is None else overlay.parent
        opened = ecogaze.open_video(source, **reading, threads=threads, copy_in=copy_in)
        try:
            run, limit = ecogaze.simulate(opened, **settings, progress=True), None
        except ecogaze.model.RowLimitError as error:
            if error.run is None:
                raise
            run, limit = error.run, error
        ecogaze.write_gaze(run.gaze, output)
        tell_gaps(video, run.gaps)
        if overlay is not None:
            ecogaze.rendering.overlay(opened, run.gaze, overlay, threads=threads, progress=True)
        rows = f"{len(run.gaze):,} rows"
        click.echo(f"{output}: {rows}, {run.parameters.model} model, seed {run.seed}")
        if limit is not None:
            raise ValueError(f"the stream was ended, and its gaze so far kept: {limit}")
