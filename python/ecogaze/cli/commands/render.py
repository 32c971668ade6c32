from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from ..._base.suffixes import is_picture
from .. import options
from ..live import tell_gaps
from ..notes import tell
from ..recording import recording_options

# The options that each style takes, besides --observer.
_OPTIONS_OF = {
    "trails": ("trail_s", "crf"),
    "heat": ("sigma_px", "crf"),
    "foveated": ("radius_px", "growth", "crf"),
    "scanpaths": ("frame",),
    "stages": ("frame", "seed", "parameters"),
    "order": ("seed", "parameters"),
}


@click.command("render")
@click.argument("gaze_file", metavar="[GAZE]", type=options.INPUT, required=False)
@click.option(
    "--video", type=options.INPUT, required=True, help="The video or picture that was seen."
)
@options.output("A video (.mp4, .mov, .mkv) or, for the last three styles, a .png, .pdf or .svg.")
@click.option(
    "--style",
    type=click.Choice(list(_OPTIONS_OF)),
    help="[default: trails; for a figure of a picture, scanpaths]",
)
@click.option(
    "--observer", help="Only this one.  [default: all; foveated, stages, order: the first]"
)
@click.option("--trail-s", type=float, help="How long a trail lasts.  [default: 0.3]")
@click.option("--sigma-px", type=float, help="The heat map's σ.  [default: 0.5°]")
@click.option("--radius-px", type=float, help="The sharp part of the foveated view.")
@click.option("--growth", type=float, help="Blur σ per pixel beyond the radius.  [default: 0.03]")
@click.option("--crf", type=int, help="Video quality, from 0 (best) to 51.  [default: 23]")
@click.option("--frame", type=int, help="The frame to show.  [default: 0; stages: 10]")
@click.option("--parameters", type=options.INPUT, help="A parameter file of the paper model.")
@click.option("--duration-s", type=float, help="How long a still image is shown.")
@options.span
@options.skip_damaged
@options.seed
@options.threads
@recording_options
def command(
    gaze_file: Path | None,
    video: Path,
    output: Path,
    style: str | None,
    observer: str | None,
    duration_s: float | None,
    from_s: float | None,
    to_s: float | None,
    skip_damaged: bool,
    threads: int | None,
    reading: dict[str, Any],
    **styling: Any,
) -> None:
    """Draw gaze over its video, or draw the paper's figures.

    \b
    trails, heat  every observer's path, or their density map, as video
    foveated      the video blurred away from one observer's gaze
    scanpaths     a plot of the paths; on a picture, numbered fixations
    stages, order the paper's Figs. 2 and 3; they simulate, so take no GAZE
    """

    rendering = ecogaze.rendering
    is_figure = output.suffix.lower() in rendering.figures.FIGURE_SUFFIXES
    style = style or ("scanpaths" if is_figure and is_picture(video) else "trails")
    given = options.given(styling, _OPTIONS_OF[style], f"--style {style}")
    simulates = style in ("stages", "order")
    if simulates != (gaze_file is None):
        raise click.UsageError(
            f"--style {style} {'takes no' if simulates else 'needs a'} GAZE file"
        )
    recordings = [] if gaze_file is None else ecogaze.readers.files_of(gaze_file)
    check_outputs([output], [video, given.get("parameters"), *recordings])
    timing: Any = {"fps": reading.get("fps"), "duration_s": duration_s, "threads": threads}

    seen: Any = video
    with suppress(ecogaze.video.NoTimingError):  # the gaze or --duration-s tells that
        seen = ecogaze.open_video(video, timing["fps"], threads=threads, skip_damaged=skip_damaged)

    if gaze_file is None:
        options.refuse_typed(("from_s", "to_s"), f"--style {style}")
        rendering.check_figure_path(output)
        given |= options.given(reading, ("fps", "px_per_degree"), f"--style {style}")
        draw = rendering.stage_panel if style == "stages" else rendering.order_plot
        number = click.INT(observer or "0")
        rendering.save_figure(draw(seen, observer=number, **timing | given, progress=True), output)
        click.echo(output)
        return

    trial = ecogaze.open_trial(gaze_file, seen, **reading)
    tell(trial.notes)
    gaze, shown = trial.gaze, video if trial.stimulus.is_still else trial.stimulus.video
    if from_s is not None or to_s is not None:
        gaze = _during(gaze, from_s, to_s)
    if observer is not None or style == "foveated":
        gaze = _one_observer(gaze, observer)
    if style == "scanpaths":
        if trial.stimulus.is_still:
            source: Any = trial.stimulus
            gaze = gaze if duration_s is None else gaze.take(gaze.time_s < duration_s)
        else:
            source = rendering.open_watched(shown, gaze, **timing)
        rendering.save_figure(rendering.scanpath_plot(gaze, source, **given), output)
    else:
        whole = rendering.open_watched(shown, gaze, **timing)
        source = ecogaze.open_video(whole, from_s=from_s, to_s=to_s)
        given |= {"threads": threads, "progress": True}
        if style == "foveated":
            rendering.foveated_view(source, gaze, output, **given)
        else:
            rendering.overlay(source, gaze, output, style, **given)
    tell_gaps(video, getattr(source, "gaps", ()))
    names = gaze.observers
    click.echo(
        f"{output}: " + (f"{len(names):,} observers" if names[1:] else f"observer {names[0]}")
    )


def _during(gaze: "ecogaze.Gaze", from_s: float | None, to_s: float | None) -> "ecogaze.Gaze":
    from ...video.span import WHOLE

    span, time_s = WHOLE.narrowed(from_s, to_s), gaze.time_s
    if not (rows := span.holds(time_s)).any():
        limits = f"{time_s.min():g} to {time_s.max():g} s"
        raise ValueError(f"the gaze is from {limits}, with none between --from-s and --to-s")
    return gaze.take(rows)


def _one_observer(gaze: "ecogaze.Gaze", wanted: str | None) -> "ecogaze.Gaze":
    for name, rows in gaze.by_observer():
        if wanted in (None, str(name)):
            return rows
    known = ", ".join(map(str, gaze.observers[:10]))
    raise ValueError(f"there is no observer {wanted!r}; the first are {known}")
