"""Options that several commands share, so that each is spelt one way."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

INPUT = click.Path(exists=True, path_type=Path)


class _Size(click.ParamType):  # type: ignore[type-arg]
    name = "WxH"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        match = re.fullmatch(r"\s*(\d+)\s*[x×,]\s*(\d+)\s*", str(value), re.IGNORECASE)
        if not match:
            self.fail(f"expected a width and height such as 1280x720, got {value!r}", param, ctx)
        return int(match[1]), int(match[2])


SIZE = _Size()


def output(description: str, required: bool = True) -> Callable[[Any], Any]:
    """Return the -o option."""
    path = click.Path(path_type=Path)
    return click.option("-o", "--output", type=path, required=required, help=description)


def batch_executor() -> Any:
    """Return the executor on which `ecogaze batch` runs this command; None if it runs alone."""
    return click.get_current_context().obj


video = click.option("--video", type=INPUT, help="The video that was watched.")
size = click.option("--size", type=SIZE, help="Frame size in pixels, where no file gives it.")
fps = click.option("--fps", type=float, help="Frame rate, where no file gives it.")
px_per_degree = click.option("--px-per-degree", type=float, help="Stimulus pixels per degree.")
eye = click.option("--eye", help="left, right, binocular, dominant, non-dominant or both.")
seed = click.option("--seed", type=int, help="Makes the result repeatable.")
threads = click.option("--threads", type=int, help="Threads to use.  [default: all cores]")
