"""Options that several commands share, so that each is spelt one way."""

import re
from collections.abc import Callable, Collection
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .._base.addresses import refuse_url
from .._base.outputs import Writer, writing_as


class _Local(click.Path):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if not self.allow_dash:
            refuse_dash(value)
        refuse_url(value)
        return super().convert(value, param, ctx)


def refuse_dash(name: object) -> None:
    """Refuse ``-`` where a file is needed."""
    if name == "-":
        raise click.UsageError(
            "this needs a file, not -; only the video of simulate and predict can be piped in"
        )


INPUT = _Local(exists=True, path_type=Path)
INPUT_OR_PIPE = _Local(exists=True, allow_dash=True, path_type=Path)
PATH = _Local(path_type=Path)

Decorator = Callable[[Any], Any]


class _Size(click.ParamType):  # type: ignore[type-arg]
    name = "WxH"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        match = re.fullmatch(r"\s*(\d+)\s*[x×,]\s*(\d+)\s*", str(value), re.IGNORECASE)
        if not match:
            self.fail(f"expected a width and height such as 1280x720, got {value!r}", param, ctx)
        return int(match[1]), int(match[2])


SIZE = _Size()


def output(
    description: str, required: bool = True, knows: Callable[[Path], bool] | None = None
) -> Decorator:
    """Return -o and --force, with which a command replaces only its own earlier outputs.

    `knows` is as for `outputs.Writer`.
    """

    def guarded(command: Callable[..., Any]) -> Any:
        @wraps(command)
        def run(force: bool, **arguments: Any) -> Any:
            name = command.__module__.rpartition(".")[2]
            with writing_as(Writer(name, force, knows, partial(click.echo, err=True))):
                return command(**arguments)

        return run

    return several(
        click.option("-o", "--output", type=PATH, required=required, help=description),
        click.option(
            "--force", is_flag=True, help="Replace files that this command did not write."
        ),
        guarded,
    )


def is_forced() -> bool:
    """Return whether the running command was given --force."""
    return bool(click.get_current_context().params["force"])


def several(*added: Decorator) -> Decorator:
    """Return one decorator that adds these options, in this order."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(added), command)


def given(values: dict[str, Any], allowed: Collection[str], chosen: str) -> dict[str, Any]:
    """Return the options that have a value, refusing any that does not go with a choice made."""
    found = {name: value for name, value in values.items() if value is not None}
    for name in found.keys() - allowed:
        raise click.UsageError(f"--{name.replace('_', '-')} does not apply to {chosen}")
    return found


def refuse_typed(names: Collection[str], chosen: str) -> None:
    """Refuse these options, which may have defaults, if the user gave them."""
    source = click.get_current_context().get_parameter_source
    given({name: True for name in names if source(name) != ParameterSource.DEFAULT}, (), chosen)


def batch_executor() -> Any:
    """Return the executor on which `ecogaze batch` runs this command; None if it runs alone."""
    return click.get_current_context().obj


video = click.option("--video", type=INPUT, help="The video or picture that was seen.")
size = click.option("--size", type=SIZE, help="Frame size in pixels, where no file gives it.")
fps = click.option("--fps", type=float, help="Frame rate, in place of any file's own.")
span = several(
    click.option("--from-s", type=float, help="Start at this time of the video."),
    click.option("--to-s", type=float, help="Stop before this time of the video."),
)
skip_damaged = click.option(
    "--skip-damaged",
    is_flag=True,
    help="Go on past lost packets, a cut-off end and a change of size, and report the gaps.",
)
px_per_degree = click.option("--px-per-degree", type=float, help="Stimulus pixels per degree.")
eye = click.option("--eye", help="left, right, binocular, dominant, non-dominant or both.")
seed = click.option("--seed", type=int, help="Makes the result repeatable.")
threads = click.option("--threads", type=int, help="Threads to use.  [default: all cores]")
figures = click.option(
    "--figures",
    type=click.Choice(["svg", "pdf"], case_sensitive=False),
    help="Also write each of the report's figures in this format.",
)
areas = click.option(
    "--areas",
    type=INPUT,
    multiple=True,
    help="areas.csv, a LabelMe file, a label mask, or a folder of either. May be repeated.",
)
