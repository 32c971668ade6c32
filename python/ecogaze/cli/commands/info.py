import click

import ecogaze


@click.command("info")
def command() -> None:
    """Show the version, vector path and threads in use."""
    for name, value in ecogaze.runtime.info().items():
        click.echo(f"{name}: {value}")
