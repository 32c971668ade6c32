from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ecogaze

from .. import options, truth
from ..recording import dataset_options, recording_files

if TYPE_CHECKING:
    from ...scoring import DatasetScores


def _metrics(text: str) -> list[str]:
    names = text.lower().replace("-", "_").replace(",", " ").split()
    return list(ecogaze.scoring.METRICS) if names == ["all"] else names


@click.command("score")
@click.argument("prediction")
@click.argument("recording", type=options.INPUT)
@options.output("The scores of each frame, as .csv; NAME.videos.csv gets the means.", False)
@options.video
@click.option(
    "--metrics",
    type=_metrics,
    default="cc,sim,kl,nss,auc_judd",
    show_default=True,
    metavar="NAMES",
    help="Also auc_borji, auc_shuffled, info_gain, emd; or all.",
)
@click.option(
    "--ceiling/--no-ceiling", default=True, help="Also score the observers on each other."
)
@truth.points("samples")
@truth.map_options()
@truth.centre_sigma
@truth.condition
@options.threads
@dataset_options
def command(
    prediction: str,
    recording: Path,
    output: Path | None,
    video: Path | None,
    condition: str | None,
    threads: int | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Score a saliency model against gaze, beside a centre prior and the human ceiling.

    PREDICTION is maps (a video, a folder of images, a .npy file or one image), a gaze file, or a
    source's name such as itti-koch. If RECORDING is a folder of videos and recordings, it is a
    source's name or a folder with an entry named as each video.
    """
    from ... import scoring
    from ..._base.outputs import check_outputs

    outputs = [] if output is None else [output, scoring.videos_path(output)]
    predicted = Path(prediction)
    inputs = [predicted, video, *(predicted.rglob("*") if predicted.is_dir() else ())]
    with ecogaze.runtime.use_threads(threads):
        if recording.is_dir():
            clips, files = truth.load_clips(recording, video, reading)
            check_outputs(outputs, [*inputs, *files])
            found = scoring.score_clips(
                clips,
                prediction,
                condition=condition,
                executor=options.batch_executor(),
                progress=True,
                **settings,
            )
        else:
            if condition is not None:
                raise click.UsageError("--condition is for a folder of recordings")
            check_outputs(outputs, [*inputs, *recording_files(recording)])
            is_still = truth.is_image(predicted)
            gaze, watched, clock = truth.load_viewing(recording, video, reading, is_still=is_still)
            name = (video or recording).stem
            scores = scoring.score_video(
                prediction, gaze, watched, clock=clock, name=name, progress=True, **settings
            )
            found = scoring.DatasetScores((scores,))
    if output is not None:
        scoring.write_scores(found, output)
    _print(found)
    notes = [note for each in found.videos for note in each.notes]
    truth.finish(notes, found.failures)


def _print(found: "DatasetScores") -> None:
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
