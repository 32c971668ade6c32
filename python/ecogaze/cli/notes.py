"""What the commands say on standard error about the data."""

from collections.abc import Iterable, Mapping

import click

_MOST_NOTES = 6


def tell(notes: Iterable[str], failures: Mapping[str, str] | None = None) -> None:
    """Print the first new notes and all on what was left out; then fail if any video did."""
    from .._data.trial import LeftOut

    told = click.get_current_context().meta.setdefault(__name__, set())
    for number, note in enumerate(n for n in dict.fromkeys(notes) if n not in told):
        told.add(note)
        if number < _MOST_NOTES or isinstance(note, LeftOut):
            click.echo(note, err=True)
    for name, reason in (failures or {}).items():
        click.echo(f"{name}: {reason}", err=True)
    if failures:
        raise click.ClickException(f"left out {len(failures)} of the videos; the rest is written")
