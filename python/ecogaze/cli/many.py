"""Commands that take many recordings, and write one file for all or a folder with one for each."""

from collections.abc import Sequence
from pathlib import Path

import click

from . import options

recordings = click.argument(
    "recordings", metavar="RECORDING...", type=options.INPUT, nargs=-1, required=True
)


def observers(paths: Sequence[Path]) -> dict[Path, str]:
    """Return the name that each file gives to its observer: its own, or else its folder's too."""
    from ..dataset.places import stem_of

    for spell in (stem_of, lambda path: f"{path.absolute().parent.name}_{stem_of(path)}"):
        if len({spell(path).casefold() for path in paths}) == len(paths):
            return {path: spell(path) for path in paths}
    raise click.UsageError("two recordings have the same name, and so would their observers")


def targets(paths: Sequence[Path], output: Path) -> dict[Path, list[Path]]:
    """Return the files to write, each with the recordings that go into it."""
    if output.is_dir() or (len(paths) > 1 and not output.suffix):
        return {output / f"{name}.csv": [path] for path, name in observers(paths).items()}
    return {output: list(paths)}
