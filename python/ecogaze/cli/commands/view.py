from pathlib import Path
from typing import Any

import click

import ecogaze

from ..._base.outputs import check_outputs
from .. import options
from ..notes import tell
from ..recording import recording_options


@click.command("view")
@click.argument("stimulus", type=options.INPUT)
@click.argument("recordings", metavar="[GAZE]...", type=options.INPUT, nargs=-1)
@options.output("The page to write: .html.")
@options.areas
@recording_options
def command(
    stimulus: Path,
    recordings: tuple[Path, ...],
    output: Path,
    areas: tuple[Path, ...],
    reading: Any,
) -> None:
    """Write a page that plays a video or picture with gaze, and on which to draw areas."""
    read = [file for path in recordings for file in ecogaze.readers.files_of(path)]
    read += [file for path in areas for file in ecogaze.areas.files_of(path)]
    check_outputs([output], [stimulus, *read])
    drawn = ecogaze.areas.read_areas(*areas)
    # The page may be passed on, so it gets no more of a path than it needs.
    names = [path.name for path in recordings]
    if len(set(names)) < len(names):
        names = [f"{number}: {name}" for number, name in enumerate(names, 1)]
    trials = {
        name: ecogaze.open_trial(path, stimulus, **reading)
        for name, path in zip(names, recordings, strict=True)
    }
    tell(note for trial in trials.values() for note in trial.notes)
    shown = next((trial.stimulus for trial in trials.values()), None)
    shown = shown or ecogaze.open_stimulus(stimulus, reading.get("fps"))
    ecogaze.viewer.write_page(shown, trials, output, areas=drawn, progress=True)
    click.echo(output)
