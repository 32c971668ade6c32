"""The options of the commands that make density maps."""

from pathlib import Path
from typing import Any

import click

from .options import Decorator, given, several

_POINTS = "Where NSS, the AUCs and information gain are taken."

condition = click.option("--condition", help="In a dataset, the viewing to use, such as TASK.")
centre_sigma = click.option(
    "--centre-sigma",
    "--center-sigma",
    "centre_sigma",
    type=float,
    metavar="SHARE",
    help="A Gaussian centre prior with this share of each side as σ.  [default: MIT's paraboloid]",
)


def maps(rounded: bool = False) -> Decorator:
    """Return the options that say how density maps are made."""
    return several(
        click.option("--sigma-px", type=float, help="The Gaussian's σ in pixels."),
        click.option(
            "--sigma-deg",
            type=float,
            help="σ in degrees.  [default: 0.5, or without geometry 0.022 of the diagonal]",
        ),
        points("samples", "--maps-from", "What density maps are made of."),
        click.option(
            "--rounded/--unrounded",
            default=rounded,
            show_default=True,
            help="Round each map to 0-255, as EyeTrackUAV2 does.",
        ),
    )


def refuse_for(recording: Path, unused: dict[str, Any], reading: dict[str, Any]) -> None:
    """Refuse options that are for a folder if `recording` is a file, and the reverse."""
    if recording.is_dir():
        given(unused, (), "a folder of recordings, whose videos are in it or in --videos")
    else:
        given(
            unused | {name: reading.get(name) for name in ("videos", "trial_table")},
            (),
            "one recording",
        )


def points(default: str, flag: str = "--points", text: str = _POINTS) -> Decorator:
    """Return an option that chooses samples or fixations."""
    choice = click.Choice(["samples", "fixations"])
    return click.option(flag, type=choice, default=default, show_default=True, help=text)
