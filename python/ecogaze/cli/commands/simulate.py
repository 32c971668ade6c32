from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..simulation import is_simulation, simulation_options


@click.command("simulate")
@click.argument("video", type=options.INPUT)
@options.output("The gaze file to write: .csv or .parquet.", knows=is_simulation)
@simulation_options
@click.option("--overlay", type=click.Path(path_type=Path), help="Also draw the gaze as a video.")
def command(video: Path, output: Path, overlay: Path | None, **settings: Any) -> None:
    """Let virtual observers watch a video, an image or a folder of frames."""
    from ..._base.outputs import check_outputs
    from ..._data.gaze_file import sidecar_path

    inputs = [video, settings["parameters"], settings["saliency"]]
    check_outputs([output, sidecar_path(output), overlay], inputs)
    if overlay is not None:
        ecogaze.video.check_video_path(overlay)
    timing = {name: settings.pop(name) for name in ("fps", "duration_s")}
    threads = settings["threads"]
    source = ecogaze.open_video(video, **timing, threads=threads)
    run = ecogaze.simulate(source, **settings, progress=True)
    ecogaze.write_gaze(run.gaze, output)
    if overlay is not None:
        ecogaze.rendering.overlay(source, run.gaze, overlay, threads=threads, progress=True)
    click.echo(f"{output}: {len(run.gaze):,} rows, {run.parameters.model} model, seed {run.seed}")
