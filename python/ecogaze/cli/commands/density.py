from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options, truth
from ..recording import dataset_options, recording_files


@click.command("density")
@click.argument("recording", type=options.INPUT)
@options.output("A new folder for images, a .npy or a video file; a .png file gets the average.")
@options.video
@click.option("--average", is_flag=True, help="Write one map, the mean of all frames.")
@click.option("--fixation-maps", is_flag=True, help="Mark the points' pixels, without blurring.")
@click.option(
    "--overlay", type=click.Path(path_type=Path), help="Also draw the maps over the video."
)
@click.option(
    "--frames",
    type=click.Choice(["png", "npy", "mp4"]),
    help="For a dataset, also write each frame's map in this form.",
)
@truth.map_options()
@truth.condition
@options.threads
@dataset_options
def command(recording: Path, output: Path, threads: int | None, **given: Any) -> None:
    """Make the gaze density maps of a recording, or of a folder of videos and recordings."""
    is_dataset = recording.is_dir()
    for name in ("overlay",) if is_dataset else ("frames", "condition"):
        if given.pop(name) is not None:
            needed = "one recording" if is_dataset else "a folder of recordings"
            raise click.UsageError(f"--{name} is for {needed}")
    with ecogaze.runtime.use_threads(threads):
        (_of_dataset if is_dataset else _of_recording)(recording, output, **given)


def _of_dataset(
    folder: Path, output: Path, video: Path | None, reading: dict[str, Any], **given: Any
) -> None:
    from ...scoring import write_ground_truth

    del given["average"]
    if given["fixation_maps"] and given["frames"] not in ("png", "npy"):
        raise click.UsageError("--fixation-maps of a dataset need --frames png or npy")
    clips, _ = truth.load_clips(folder, video, reading)
    notes, failures = write_ground_truth(clips, output, **given, progress=True)
    click.echo(f"{output}: the maps of {len(clips) - len(failures):,} videos")
    truth.finish(notes, failures)


def _of_recording(
    recording: Path,
    output: Path,
    video: Path | None,
    reading: dict[str, Any],
    average: bool,
    fixation_maps: bool,
    overlay: Path | None,
    **settings: Any,
) -> None:
    from ... import density
    from ..._base.outputs import check_outputs
    from ...scoring import Settings
    from ...scoring.settings import unused_gaze

    is_one_map = average or truth.is_image(output)
    (density.check_map_path if is_one_map else density.check_maps_path)(output)
    as_folder = output.is_dir() and not is_one_map
    inputs = [*recording_files(recording), video, *_stimuli_beside(recording)]
    check_outputs([None if as_folder else output, overlay], inputs)
    if overlay is not None:
        ecogaze.video.check_video_path(overlay)
        if video is None:
            raise click.UsageError("--overlay needs --video")
    gaze, watched, clock = truth.load_viewing(recording, video, reading, is_still=is_one_map)
    maps = Settings(**settings).maps(gaze, clock)
    if is_one_map:
        density.write_map(maps.all_fixated() if fixation_maps else maps.average(), output)
    else:
        density.write_maps(
            maps, output, fixation_maps=fixation_maps, pixel_aspect=gaze.pixel_aspect, progress=True
        )
    if overlay is not None:
        ecogaze.rendering.heat_map(watched, maps, overlay, progress=True)
    what = "one map over" if is_one_map else "a map for each of"
    empty = (maps.points.counts == 0).sum()
    click.echo(f"{output}: {what} {len(maps):,} frames, of which {empty:,} have no gaze")
    truth.finish([maps.note, *unused_gaze(recording.name, gaze, clock)], {})


def _stimuli_beside(recording: Path) -> list[Path]:
    """In a dataset, bus.mp4 is the video of bus.gaze.csv, with or without --video."""
    stem = recording.with_suffix("")
    return [stem.with_suffix(each) for each in ecogaze.video.VIDEO_SUFFIXES if stem.suffix]
