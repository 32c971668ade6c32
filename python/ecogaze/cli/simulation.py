"""The options that `simulate` and `batch` share. Each is named as the argument of `simulate`."""

from pathlib import Path

import click

from . import options

SOURCE_NAMES = (
    "attention, deep, self-resemblance, spectral-residual, itti-koch, graph-based or surprise"
)

centre_weight = click.option(
    "--centre-weight", type=float, help="The centre prior: 1 as fitted, 0 for none."
)
simulation_options = options.several(
    click.option("--observers", type=int, default=30, show_default=True, help="How many."),
    options.seed,
    click.option("--model", help="calibrated, paper or argmax.  [default: calibrated]"),
    click.option("--parameters", type=options.INPUT, help="A file from `fit` or `calibrate`."),
    click.option(
        "--saliency",
        metavar="NAME|PATH",
        help=f"{SOURCE_NAMES}; or your own maps, as a video, a folder of images or a .npy file.",
    ),
    centre_weight,
    click.option("--rate-hz", type=float, help="Sample gaze at this rate, not once a frame."),
    click.option("--duration-s", type=float, help="How long a still image is shown."),
    options.span,
    options.skip_damaged,
    options.fps,
    options.px_per_degree,
    options.threads,
)


def is_simulation(path: Path) -> bool:
    """Tell whether a file is simulated gaze as it was written, or the JSON beside that."""
    from .._data import gaze_file

    return gaze_file.is_simulation(path)
