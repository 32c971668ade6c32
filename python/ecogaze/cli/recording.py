"""The options for reading recordings."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from . import options

Command = Callable[..., Any]


def _numbers(text: str, count: int, example: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.lower().replace("x", ",").split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise click.BadParameter(f"expected {example}, got {text!r}")
    return numbers


def _placement(text: str) -> str | list[float]:
    word = text.lower().replace("centered", "centred")
    return word if word.isalpha() else _numbers(text, 4, "a word or LEFT,TOP,W,H")


def _columns(_context: Any, _option: Any, pairs: Sequence[str]) -> dict[str, str] | None:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"expected ROLE=NAME, got {bad[0]!r}")
    return dict(pair.split("=", 1) for pair in pairs) or None


# Each is named as the attribute of `readers.Options`.
_OPTIONS: dict[str, options.Decorator] = {
    "eye": options.eye,
    "size": options.size,
    "fps": options.fps,
    "px_per_degree": options.px_per_degree,
    "format": click.option(
        "--format",
        metavar="NAME",
        help="eyelink, tobii, smi, pupil-labs, gazepoint, bids, gazecom, crcns, eyetrackuav1, "
        "eyetrackuav2 or table.  [default: from the content]",
    ),
    "display": click.option("--display", type=options.SIZE, help="The screen's size in pixels."),
    "placement": click.option(
        "--placement",
        type=_placement,
        metavar="HOW",
        help="Where the stimulus was on the screen: centred, fit, stretch or LEFT,TOP,W,H.",
    ),
    "screen_mm": click.option(
        "--screen-mm",
        type=lambda text: _numbers(text, 2, "a width and height such as 527x296"),
        metavar="WxH",
        help="The screen's size, which with --distance-mm gives degrees.",
    ),
    "distance_mm": click.option("--distance-mm", type=float, help="From the eyes to the screen."),
    "dominant_eye": click.option("--dominant-eye", metavar="SIDE", help="left or right."),
    "trial": click.option("--trial", help="Keep only this block, trial or stimulus."),
    "start_message": click.option("--start-message", help="Start a trial at each such message."),
    "end_message": click.option("--end-message", help="End it at the next such message."),
    "start_s": click.option("--start-s", type=float, help="When the stimulus began."),
    "from_first_sample": click.option(
        "--from-first-sample", flag_value=True, default=None, help="It began at the first sample."
    ),
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_columns,
        metavar="ROLE=NAME",
        help="A table's column for time, x, y, observer, trial, start, duration and so on, by "
        "name or by place from 1. With no name, the role is left out.",
    ),
    "time_unit": click.option("--time-unit", metavar="UNIT", help="s, ms, us or ns, in a table."),
    "position_unit": click.option("--position-unit", metavar="UNIT", help="px or fraction."),
    "origin": click.option(
        "--origin",
        metavar="WHERE",
        help="Of a table's positions: top-left, bottom-left, centre (y up) or centre-y-down.",
    ),
    "lost_value": click.option("--lost-value", type=float, help="A table's mark for lost gaze."),
    "min_confidence": click.option(
        "--min-confidence", type=float, help="Samples below it are lost.  [default: 0.6]"
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="A workbook's, if several hold gaze."),
    "allow": click.option(
        "--allow",
        multiple=True,
        callback=lambda _context, _option, doubts: doubts or None,
        metavar="WHAT",
        help="Go on despite the loss of nearly all samples (loss), gaze that is off-frame, or "
        "fixations that look like saccades.",
    ),
}
_OF_DATASETS: dict[str, options.Decorator] = {
    "videos": click.option("--videos", type=options.INPUT, help="The videos' folder, if another."),
    "trial_table": click.option(
        "--trial-table", type=options.INPUT, help="Each trial's stimulus, if the files name none."
    ),
}


def gathered(key: str, added: dict[str, options.Decorator], command: Command) -> Any:
    """Add options to a command, which gets those that were given as one dict named `key`."""

    @functools.wraps(command)
    def with_dict(**arguments: Any) -> Any:
        given = {name: arguments.pop(name) for name in added}
        return command(**{key: {k: v for k, v in given.items() if v is not None}}, **arguments)

    return options.several(*added.values())(with_dict)


# These add the options to a command, which gets those that were given as `reading`.
recording_options = functools.partial(gathered, "reading", _OPTIONS)
dataset_options = functools.partial(gathered, "reading", _OF_DATASETS | _OPTIONS)
