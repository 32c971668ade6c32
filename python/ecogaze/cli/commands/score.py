from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.addresses import refuse_url
from ..._base.outputs import check_outputs
from .. import map_options, options
from ..notes import tell
from ..recording import dataset_options


@click.command("score")
@click.argument("prediction")
@click.argument("recording", type=options.INPUT)
@options.output("The scores of each frame, as .csv; NAME.videos.csv gets the means.", False)
@options.video
@click.option(
    "--metrics",
    type=lambda text: text.lower().replace("-", "_").replace(",", " ").split(),
    default="cc,sim,kl,nss,auc_judd",
    show_default=True,
    metavar="NAMES",
    help="Also auc_borji, auc_shuffled, info_gain, emd; or all.",
)
@click.option(
    "--ceiling/--no-ceiling", default=True, help="Also score the observers on each other."
)
@map_options.points("samples")
@map_options.maps()
@map_options.centre_sigma
@map_options.condition
@options.threads
@dataset_options
def command(
    prediction: str, recording: Path, output: Path | None, reading: dict[str, Any], **settings: Any
) -> None:
    """Score a saliency model against gaze, beside a centre prior and the human ceiling.

    PREDICTION is maps (a video, a folder of images, a .npy file or one image), a gaze file, or a
    source's name such as itti-koch. If RECORDING is a folder of videos and recordings, it is a
    source's name or a folder with an entry named as each video.
    """
    from ..._data.trial import merged

    options.refuse_dash(prediction)
    refuse_url(prediction)
    scoring = ecogaze.scoring
    video, condition, threads = (settings.pop(name) for name in ("video", "condition", "threads"))
    unused = {"video": video} if recording.is_dir() else {"condition": condition}
    map_options.refuse_for(recording, unused, reading)
    sides = [] if output is None else [scoring.videos_path(output)]
    inputs = [prediction, video, *Path(prediction).rglob("*")]
    with ecogaze.runtime.use_threads(threads):
        if recording.is_dir():
            clips = ecogaze.dataset.open_dataset(recording, condition=condition, **reading)
            check_outputs([output], [*inputs, *(f for clip in clips for f in clip.files)], sides)
            settings |= {"condition": condition, "executor": options.batch_executor()}
            found = scoring.score_clips(clips, prediction, progress=True, **settings)
        else:
            check_outputs([output], [*inputs, *ecogaze.readers.files_of(recording)], sides)
            trial, name = ecogaze.open_trial(recording, video, **reading), (video or recording).stem
            tell(trial.notes)
            scores = scoring.score_video(prediction, trial, name=name, progress=True, **settings)
            found = scoring.DatasetScores((scores,))
    if output is not None:
        scoring.write_scores(found, output)
    _print(found)
    whose, *notes = merged(note for each in found.videos for note in each.notes)
    click.echo(whose)
    tell(notes, found.failures)


def _print(found: "ecogaze.scoring.DatasetScores") -> None:
    means = found.means
    click.echo(" " * 10 + "".join(f"{metric:>13}" for metric in means["prediction"]))
    for predictor, values in means.items():
        click.echo(f"{predictor:10}" + "".join(f"{value:13.4f}" for value in values.values()))
    frames = sum(len(video.clock) for video in found.videos)
    empty = sum(video.is_empty.sum() for video in found.videos)
    constant = sum(video.is_constant.sum() for video in found.videos)
    click.echo(
        f"videos: {len(found.videos):,}; frames: {frames:,}; without gaze: {empty:,}; "
        f"with a constant prediction: {constant:,}"
    )
