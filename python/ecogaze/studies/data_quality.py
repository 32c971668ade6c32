"""The quality of an experiment's data, by observer and by trial, and whom to exclude."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from .._base.arrays import mean_of_scored
from .._base.tables import Row
from ..dataset.experiment import Watched, as_experiment
from ..dataset.showings import Showing
from ..quality import BLINK_S, Limits, quality_of
from ..reports import COLOURS, Plot, Section, new_figure
from .pictures import shortened
from .study import Study, grouped, table

QUALITY_TABLES = ("observers", "trials")
USUAL_LIMITS = Limits(max_loss=0.25, max_validation_deg=1.0, max_excluded=0.5)

_METHOD = (
    "Loss is the share of a trial's time without valid gaze, missing rows included; gaze off the "
    "stimulus is valid, and is counted apart. The rate is valid samples a second. Precision is the "
    "median over fixations of the root mean square of the steps between samples (rms) and of their "
    "standard deviation (sd). Blinks are those that the tracker marks, or else losses of "
    f"{BLINK_S[0]:g} to {BLINK_S[1]:g} s. An observer's figures are means weighted by time."
)
_PLOTTED = {
    "loss": "loss (share of time)",
    "rms_deg": "precision, rms (°)",
    "rms_px": "precision, rms (px)",
    "validation_deg": "validation error (°)",
}
_MOST_LABELS = 60


def quality(
    watched: Watched,
    limits: Limits | None = None,
    *,
    threads: int | None = None,
    progress: bool = False,
) -> Study:
    """Measure loss, rate, precision, blinks and validation error, and say whom to exclude.

    Parameters
    ----------
    watched
        What `dataset.open_experiment` returns, or gaze as for `areas.measure`.
    limits
        By default a trial may lose a quarter of its time and follow a validation of up to 1°, and
        an observer may lose half of their trials.

    Returns
    -------
    Study
        Its tables are ``observers`` and ``trials``. Their column ``excluded`` has the reason.

    Examples
    --------
    >>> gaze = ecogaze.Gaze(np.arange(4) / 10, [5, 5, np.nan, np.nan], [5] * 4, size=(64, 48))
    >>> quality(gaze).tables["trials"]["excluded"].tolist()
    ['loss 0.5 is above 0.25']
    """

    def work(showing: Showing) -> tuple[object, Row, Row]:
        return showing.person, showing.key, quality_of(showing)

    found, notes = as_experiment(watched).map(work, threads, progress)
    people, keys, measured = zip(*found, strict=True)
    if limits is not None:
        limits.check_measurable(measured)
    limits = limits or USUAL_LIMITS
    reasons = limits.reasons(measured, people)
    trials = [
        key | {"excluded": why} | row for key, why, row in zip(keys, reasons, measured, strict=True)
    ]
    observers = [
        _pooled(own, measured[0]) for own in grouped(trials, lambda row: row["observer"]).values()
    ]
    gone = [str(row["observer"]) for row in observers if row["excluded"]]
    options = " ".join(f"--{name.replace('_', '-')} {n:g}" for name, n in _usable(limits, trials))
    summary = (
        f"Exclude {len(gone)} of {len(observers)} observers{': ' * bool(gone)}{', '.join(gone)}. "
        f"In all, exclude {sum(map(bool, reasons))} of {len(trials)} trials. "
        f"ecogaze measure does so with {options or 'no option'}."
    )
    sections = [
        Section(
            "Observers",
            "Each observer over all of their trials.",
            [partial(_plot, trials, limits), table("observers", "Each observer.", observers)],
        ),
        Section("Trials", "Each showing of a stimulus.", [table("trials", "Each trial.", trials)]),
    ]
    return Study("Data quality", summary, sections, notes, basis=_METHOD)


def _usable(limits: Limits, trials: Sequence[Row]) -> list[tuple[str, float]]:
    is_validated = not all(np.isnan(row["validation_deg"]) for row in trials)
    return [each for each in limits.given.items() if is_validated or "validation" not in each[0]]


def _pooled(trials: Sequence[Row], measures: Iterable[str]) -> Row:
    time_s = np.array([row["duration_s"] for row in trials])
    failed = [row["excluded"] for row in trials if row["excluded"]]
    pooled = {
        "observer": trials[0]["observer"],
        "excluded": failed[0] if len(failed) == len(trials) else "",
        "trials": len(trials),
        "excluded_trials": len(failed),
    }
    for name in measures:
        values = np.array([row[name] for row in trials])
        weight_s = mean_of_scored(time_s + 0 * values) or np.nan
        mean = round(float(mean_of_scored(values * time_s) / weight_s), 9)
        pooled[name] = values.sum() if name in ("duration_s", "blinks") else mean
    return pooled


def _plot(trials: Sequence[Row], limits: Limits) -> Plot:
    known = [name for name in _PLOTTED if not all(np.isnan(row[name]) for row in trials)]
    shown = [name for name in known if name != "rms_px" or "rms_deg" not in known]
    names = {name: n for n, name in enumerate(dict.fromkeys(row["observer"] for row in trials))}
    places = [names[row["observer"]] for row in trials]
    colours = [COLOURS[bool(row["excluded"])] for row in trials]
    figure, panels = new_figure(len(shown), height_in=2.1, sharex=True)
    for name, axes in zip(shown, panels, strict=True):
        axes.scatter(places, [row[name] for row in trials], 18, colours, alpha=0.6, clip_on=False)
        if (bound := limits.given.get(f"max_{name}")) is not None:
            axes.axhline(bound, color=COLOURS[-1], linestyle="--", linewidth=1)
        axes.set(ylabel=_PLOTTED[name], ylim=(0, None))
    step = len(names) // _MOST_LABELS + 1
    labels = [shortened(str(name)) for name in names]
    panels[-1].set_xticks(
        range(len(names))[::step], labels[::step], rotation=90 * (len(names) > 10)
    )
    return Plot("Each dot is a trial, orange if it is excluded. A dashed line is a limit.", figure)
