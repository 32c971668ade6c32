from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_folder, check_outputs, check_suffix
from ..._base.suffixes import is_picture
from .. import map_options, options
from ..notes import tell
from ..recording import dataset_options


@click.command("density")
@click.argument("recording", type=options.INPUT)
@options.output("A new folder for images, a .npy or a video file; a .png file gets the average.")
@options.video
@click.option("--average", is_flag=True, help="Write one map, the mean of all frames.")
@click.option("--fixation-maps", is_flag=True, help="Mark the points' pixels, without blurring.")
@click.option("--overlay", type=options.PATH, help="Also draw the maps over the video or picture.")
@click.option(
    "--frames",
    type=click.Choice(["png", "npy", "mp4"]),
    help="For a dataset, also write each frame's map in this form.",
)
@map_options.maps()
@map_options.condition
@options.threads
@dataset_options
def command(recording: Path, threads: int | None, reading: dict[str, Any], **given: Any) -> None:
    """Make the gaze density maps of a recording, or of a folder of videos and recordings."""
    is_dataset = recording.is_dir()
    unused = ("overlay", "video") if is_dataset else ("frames", "condition")
    map_options.refuse_for(recording, {name: given.pop(name) for name in unused}, reading)
    if given["fixation_maps"] and not is_dataset and given["overlay"] is None:
        options.refuse_typed(("sigma_px", "sigma_deg", "rounded"), "--fixation-maps")
    if given["average"] and is_dataset:
        options.refuse_typed(["frames"], "--average")
    with ecogaze.runtime.use_threads(threads):
        if is_dataset:
            clips = ecogaze.dataset.open_dataset(recording, condition=given["condition"], **reading)
            _of_dataset(clips, **given)
        else:
            _of_recording(recording, reading, **given)


def _of_dataset(clips: Any, output: Path, average: bool, **given: Any) -> None:
    if given["fixation_maps"] and given["frames"] not in ("png", "npy"):
        raise click.UsageError("--fixation-maps of a dataset need --frames png or npy")
    check_folder(output, (file for clip in clips for file in clip.files))
    notes, failures = ecogaze.scoring.write_ground_truth(clips, output, **given, progress=True)
    click.echo(f"{output}: the maps of {len(clips) - len(failures):,} videos")
    tell(notes, failures)


def _of_recording(
    recording: Path,
    reading: dict[str, Any],
    output: Path,
    video: Path | None,
    average: bool,
    fixation_maps: bool,
    overlay: Path | None,
    **settings: Any,
) -> None:
    density, is_one_map = ecogaze.density, average or is_picture(output)
    (density.check_map_path if is_one_map else density.check_maps_path)(output)
    inputs = [*ecogaze.readers.files_of(recording), video]
    is_folder = not is_one_map and (output.is_dir() or not output.suffix)
    check_outputs([None if is_folder else output, overlay], inputs)
    if is_folder:
        check_folder(output, [*inputs, overlay])
    if overlay is not None and video is None:
        raise click.UsageError("--overlay needs --video")
    trial = ecogaze.open_trial(recording, video, **reading)
    if overlay is not None:
        suffixes = [".png"] if trial.stimulus.is_still else ecogaze.video.VIDEO_SUFFIXES
        check_suffix(overlay, "this overlay", suffixes)
    tell(trial.notes)
    maps = ecogaze.scoring.Settings(**settings).maps(
        trial.still_if_untimed() if is_one_map else trial
    )
    if is_one_map:
        density.write_map(maps.all_fixated() if fixation_maps else maps.average(), output)
    else:
        aspect = trial.gaze.pixel_aspect
        density.write_maps(
            maps, output, fixation_maps=fixation_maps, pixel_aspect=aspect, progress=True
        )
    if overlay is not None:
        ecogaze.rendering.heat_map(trial.stimulus, maps, overlay, progress=True)
    what = "one map over" if is_one_map else "a map for each of"
    empty = (maps.points.counts == 0).sum()
    click.echo(f"{output}: {what} {len(maps):,} frames, of which {empty:,} have no gaze")
    tell([trial.whose, maps.note])
