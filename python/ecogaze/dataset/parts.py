"""Files that hold the gaze on several stimuli, read once and divided among them."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .. import eyes
from .._base import checks
from .._base.errors import FormatError, naming
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.stimulus import StimulusFacts
from ..eyes import Recording
from ..readers import Options, detect_format, fixations, reading, splitting
from ..readers.grouping import group
from ..readers.shown import Shown, names_file
from ..readers.splitting import RecordedTrial
from ..readers.table import find_table
from ..readers.text import File
from ..readers.trials import TIME_OPTIONS
from .trial_table import TrialTable

_STIMULUS_COLUMN = re.compile(
    r"(presented)?[\W_]*(stim(ulus|uli)?|ima?ge?|pic(ture)?|photo(graph)?|scene|video|movie|clip|media)"
    r"[\W_]*(file)?[\W_]*(id|name|path)?|file[\W_]*name",
    re.I,
)
# Positions that are fractions of each picture are pixels of a frame of this size.
_UNIT = (1, 1)

IsStimulus = Callable[[str], bool]


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    """A file's trials of one stimulus."""

    trials: Sequence[RecordedTrial]

    @property
    def observers(self) -> set[Any]:
        """Whose they are."""
        return {name for trial in self.trials for name in trial.rows.samples.observers}

    def read(
        self, options: Mapping[str, Any], rename: Callable[[Any], Any] | None = None
    ) -> Recording:
        """Return them as one recording. Whoever saw the stimulus again is then ``name#2``."""
        facts, seen, parts = Options(**options), Counter[Any](), []
        for trial in self.trials:
            rows = placed(trial, facts, facts.hold_fixations)
            rows = rows.renamed(rename) if rename else rows
            seen[trial.observer] += 1
            if (turn := seen[trial.observer]) > 1:
                rows = rows.renamed(f"{{}}#{turn}".format)
            parts.append(rows)
        return eyes.join(parts)


def placed(trial: RecordedTrial, stimulus: StimulusFacts, hold: bool = True) -> Recording:
    """Return a trial's rows in the pixels of its stimulus, and timed from its onset."""
    rows = trial.rows
    if rows.samples.size == _UNIT:
        size = width, height = stimulus.known_size
        rows = rows.transform(lambda g: g.replace(x=g.x * width, y=g.y * height, size=size))
    if hold and "duration_s" in rows.samples.columns and "fixation" not in rows.samples.columns:
        with naming(trial.path):
            rows = rows.transform(fixations.held)
    if rows.samples.fps:  # a gaze file keeps its own, for `Trial` to hold against the video's
        stimulus = dataclasses.replace(stimulus, fps=trial.options.fps)
    own = dataclasses.replace(trial, rows=rows).on(stimulus)
    # With its onset known, a trial may run on long after its video.
    is_timed = trial.start_s or any(shown.onset_s for shown in trial.shown[:1])
    start = {"start_s": 0.0} if is_timed or "clock_unit" in rows.samples.metadata else {}
    return own.with_samples(metadata={**start, **own.samples.metadata})


def stimulus_name(value: object) -> str:
    """Return the name in a cell, without any folders or the suffix of a video or picture."""
    path = PureWindowsPath(str(value).strip())
    return path.stem if path.suffix.lower() in IMAGE_SUFFIXES | FOOTAGE_SUFFIXES else path.name


def name_key(name: str) -> str:
    """Return what two spellings of a stimulus's name share. A table's 001 is read as 1."""
    return name.lstrip("0") if name.isdigit() else name.casefold()


def divide(
    path: Path,
    options: Mapping[str, Any],
    is_stimulus: IsStimulus,
    table: TrialTable | None = None,
    called: str = "",
) -> dict[str, Part]:
    """Return a file's parts by the stimulus that its trials name, and "" for those that name none.

    There are none unless it names several stimuli, or a known one.
    """
    if not may_name_stimuli(path, options, table is not None):
        return {}
    parts, settings = _parsed(path, options)
    trials = table is None and _of_everybody(parts, settings, path, is_stimulus)
    trials = trials or _named(splitting.split(parts, settings, path), is_stimulus, table, called)
    by_name = defaultdict(list)
    for trial in trials if table or names_stimuli(trials, is_stimulus) else ():
        by_name[trial.stimulus or ""].append(trial)
    return {name: Part(own) for name, own in by_name.items()}


def trials_of(
    path: Path,
    options: Mapping[str, Any],
    is_stimulus: IsStimulus,
    table: TrialTable | None,
    called: str,
) -> list[RecordedTrial]:
    """Return each trial of a file, with its stimulus if anything names one."""
    return _named(splitting.split(*_parsed(path, options), path), is_stimulus, table, called)


def names_stimuli(trials: Sequence[RecordedTrial], is_stimulus: IsStimulus) -> bool:
    """Tell whether a file's trials name several stimuli, or a known one."""
    names = {trial.stimulus for trial in trials if trial.stimulus}
    return len(names) > 1 or any(map(is_stimulus, names))


def may_name_stimuli(path: Path, options: Mapping[str, Any], has_table: bool) -> bool:
    """Tell from its first lines whether a file is a recording that may name its stimuli."""
    try:
        kind = options.get("format") or ("table" if options.get("columns") else detect_format(path))
        if kind != "table" or has_table or {"trial", "stimulus"} & {*options.get("columns", ())}:
            return kind is not None
        file = File(path)
        named = find_table(file, lambda table: any(map(_STIMULUS_COLUMN.fullmatch, table.names)))
        return named is not None or any(map(names_file, file.head[1:50]))
    except FormatError:
        return False


def _parsed(path: Path, options: Mapping[str, Any]) -> tuple[list[Recording], Options]:
    """Fixations are held only when their stimulus is read, as all at once would fill the memory."""
    is_table = (options.get("format") or detect_format(path) or "table") == "table"
    settings = dataclasses.replace(Options(**options), eye=None, hold_fixations=not is_table)
    try:
        parts, completed = reading.parse(path, settings)
    except FormatError as error:
        if "fractions" not in error.reason or settings.size:
            raise
        parts, completed = reading.parse(
            path, settings := dataclasses.replace(settings, size=_UNIT)
        )
    if any("duration_s" in each.samples.columns and _has_eyes(each) for each in parts):
        # Two eyes' fixations are paired sample by sample.
        parts, _ = reading.parse(path, dataclasses.replace(settings, hold_fixations=True))
    return parts, completed


def _has_eyes(rows: Recording) -> bool:
    return len(rows.positions) > 1 or "eye" in rows.samples.columns


def _of_everybody(
    parts: list[Recording], settings: Options, path: Path, is_stimulus: IsStimulus
) -> list[RecordedTrial]:
    """A table of all observers that is timed from each stimulus needs no work for each trial."""
    if len(parts) != 1 or settings.given("trial", "dominant_eye", *TIME_OPTIONS):
        return []
    whole, samples = parts[0], parts[0].samples
    if "stimulus" not in samples.columns or whole.messages or len(samples.observers) < 2:
        return []
    by_stimulus = group([samples.columns.stored["stimulus"]], len(samples))
    names = [str(name) for name in samples.columns["stimulus"][by_stimulus.firsts()]]
    people = group([samples.observer], len(samples))
    runs_on = (people.is_first()[1:] | (np.diff(people.pick(samples.time_s)) > 0)).all()
    if runs_on or "clock_unit" in samples.metadata or not any(map(is_stimulus, names)):
        return []
    return [
        RecordedTrial(0, name, {}, [Shown(name)], 0.0, None, whole.take(rows), settings, path)
        for name, rows in zip(names, by_stimulus.each(), strict=True)
        if name.strip()
    ]


def _named(
    trials: list[RecordedTrial], is_stimulus: IsStimulus, table: TrialTable | None, called: str
) -> list[RecordedTrial]:
    """Give each trial the stimulus that the table, or else the likeliest variable, names."""
    if table is not None:
        return list(table.applied(trials, called))
    if variable := _naming_variable(trials, is_stimulus):
        trials = [
            dataclasses.replace(
                trial, shown=[trial.showing(PureWindowsPath(name).name)] if name else []
            )
            for trial in trials
            for name in [str(trial.variables.get(variable, "")).strip()]
        ]
    has_any = any(trial.stimulus for trial in trials)
    return list(filter(_is_no_pause, trials)) if has_any else trials


def _is_no_pause(trial: RecordedTrial) -> bool:
    """A table's rows with an empty stimulus lie between its trials."""
    samples = trial.rows.samples
    is_eyelink = samples.metadata.get("source_format") == "eyelink"
    return bool(trial.stimulus) or is_eyelink or "stimulus" not in samples.columns


def _naming_variable(trials: list[RecordedTrial], is_stimulus: IsStimulus) -> str | None:
    """Return the variable that names most of the known stimuli, if no column names any."""
    if any(
        "stimulus" in trial.rows.samples.columns and is_stimulus(trial.stimulus or "")
        for trial in trials
    ):
        return None
    known: dict[str, set[str]] = defaultdict(set)
    for trial in trials:
        for name, value in trial.variables.items():
            # A number is no picture's name, unless its column calls it one.
            if not str(value).isdigit() or _STIMULUS_COLUMN.fullmatch(name):
                known[name].add(str(value))
    counts = {name: sum(map(is_stimulus, values)) for name, values in known.items()}
    ranked = sorted(counts, key=lambda name: (-counts[name], not _STIMULUS_COLUMN.fullmatch(name)))
    by_messages = sum(map(is_stimulus, {trial.stimulus or "" for trial in trials}))
    return next((name for name in ranked[:1] if counts[name] >= max(by_messages, 1)), None)


def is_name_of(value: str | None, stimulus: Path | None) -> bool:
    """Tell whether a trial's name for its stimulus is that of a file."""
    keys = (name_key(stimulus_name(each)) for each in (value, stimulus))
    return bool(value and stimulus) and len(set(keys)) == 1


def not_shown(path: Path, wanted: str, names: Iterable[str | None]) -> FormatError:
    """Return the error for a file that has gaze on other stimuli only."""
    shown = checks.listed(sorted(filter(None, names)))
    return FormatError(path, f"has no trial of {wanted}, but has gaze on {shown}")


def missing(path: Path, trials: Sequence[RecordedTrial], root: Path) -> FormatError:
    """Return the error for trials whose stimuli are not to be found."""
    if names := [*dict.fromkeys(trial.stimulus for trial in trials if trial.stimulus)]:
        where = f" in trial {trials[0].trial}" * (len(trials) == 1 and trials[0].trial != names[0])
        return FormatError(
            path,
            f"has gaze on {checks.listed(names)}{where}, which {root} lacks; add what is missing, "
            "or give its --size",
        )
    return FormatError(
        path,
        f"the stimulus of trial {checks.listed([trial.trial for trial in trials])} is not found; "
        "name it with --trial-table or --video, or give its --size",
    )
