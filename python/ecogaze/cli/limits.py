"""The options by which trials and observers are excluded."""

import functools

import click

from .recording import gathered

_HELP = {
    "max_loss": "Exclude a trial that lost more than this share of its time.",
    "max_off_stimulus": "Or that spent more than this share off the stimulus.",
    "min_rate_hz": "Or that has fewer valid samples a second.",
    "max_rms_deg": "Or whose precision is worse.",
    "max_validation_deg": "Or whose last validation was worse.",
    "max_excluded": "Exclude an observer if more than this share of their trials is.",
}

# This adds them to a command, which gets those that were given as `limits`.
limit_options = functools.partial(
    gathered,
    "limits",
    {
        name: click.option(f"--{name.replace('_', '-')}", type=float, help=text)
        for name, text in _HELP.items()
    },
)
