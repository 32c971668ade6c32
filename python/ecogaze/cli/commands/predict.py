from pathlib import Path
from typing import Any

import click

import ecogaze

from .. import options
from ..live import source_of, tell_gaps
from ..simulation import SOURCE_NAMES, centre_weight


@click.command("predict")
@click.argument("source", metavar="INPUT|-", type=options.INPUT_OR_PIPE)
@options.output("The maps: a .npy file, a video, a .png file or a folder.")
@click.option("--overlay", type=options.PATH, help="Also draw a heat map: a video, .png or folder.")
@click.option("--saliency", metavar="NAME", default="attention", help=f"{SOURCE_NAMES}.")
@click.option(
    "--size", type=options.SIZE, help="Of the maps.  [default: small for .npy, else the input's]"
)
@click.option(
    "--fps", type=float, help="Take a folder as frames at this rate, or replace a video's."
)
@options.span
@options.skip_damaged
@click.option("--arrays", is_flag=True, help="Fill a folder with .npy files, not .png.")
@centre_weight
@click.option("--parameters", type=options.INPUT, help="A file from `calibrate`.")
@options.threads
def command(source: Path, output: Path, **settings: Any) -> None:
    """Predict where people will look in a video, a picture or a folder of pictures.

    - reads a video from standard input as it comes. Ctrl-C then ends it, and keeps the maps so far.
    """
    with source_of(source) as given:
        count = ecogaze.predict(given, output, **settings, progress=True)
        tell_gaps(source, count.gaps)
        click.echo(f"{output}: {count:,} {settings['saliency']} map{'s' * (count > 1)}")
