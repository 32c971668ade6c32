"""A file's trials one by one, each with what the file says of its stimulus and onset."""

import bisect
import dataclasses
import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from .._base import tables
from .._base.errors import naming
from .._base.outputs import PathLike
from .._data.columns import Coded
from .._data.gaze import Gaze
from .._data.stimulus import StimulusFacts
from ..eyes import EYE_COLUMNS, Message, Recording, ValidationResult
from . import placing
from .grouping import group, tracks_of
from .options import Options, ReadingKeywordsWithEye
from .reading import of_observer, parse
from .shown import Shown, changes_of, marked_span, stimuli_of
from .trials import cut, times_with

_NO_VARIABLES = {
    *EYE_COLUMNS,
    "trial",
    "stimulus",
    "button",
    "duration_s",
    "frame",
    "action",
    "order",
}
_LATEST_START_S = 600


@dataclasses.dataclass(frozen=True, eq=False)
class RecordedTrial:
    """One observer's rows in one trial, as `read_trials` gives them.

    Attributes
    ----------
    observer, trial
        Their names. The observer is 0 if the file names none.
    variables
        EyeLink's TRIALID (as ``trial_id``) and TRIAL_VAR, or a table's further columns that do not
        change within any trial. A missing value is "".
    shown
        The stimuli that a column, message or variable names, the likeliest first.
    start_s, end_s
        On the file's clock: the onset and offset to go by where the stimulus has none of its own.
    rows
        The recording of this trial, on the file's clock and the screen. Its `messages` include
        those just before and after, and its `validations` are the last before it for each eye.
    """

    observer: int | str
    trial: int | str
    variables: Mapping[str, Any]
    shown: Sequence[Shown]
    start_s: float
    end_s: float | None
    rows: Recording = dataclasses.field(repr=False)
    options: Options = dataclasses.field(repr=False)
    path: Path

    @property
    def stimulus(self) -> str | None:
        """The name of the likeliest stimulus, without its folder."""
        return self.shown[0].name if self.shown else None

    @property
    def validation_deg(self) -> float | None:
        """The tracker's mean error at the last validation, averaged over the eyes."""
        errors_deg = [result.mean_deg for result in self.rows.validations]
        return sum(errors_deg) / len(errors_deg) if errors_deg else None

    def showing(self, name: str) -> Shown:
        """Return what the trial says of the stimulus of that name, with or without its suffix."""
        spelt = ((each, (each.name, each.name.rpartition(".")[0])) for each in self.shown)
        return next((each for each, names in spelt if name in names), Shown(name))

    def on(self, stimulus: StimulusFacts | None = None, shown: Shown | None = None) -> Recording:
        """Return the rows from a stimulus's onset to its offset, timed from there, in its pixels.

        `stimulus` is a `Stimulus`, whose facts stand in for the options of their names, and `shown`
        by default the likeliest. The file's own place for it counts unless there is a placement.
        """
        shown = shown or next(iter(self.shown), Shown(""))
        facts = {} if stimulus is None else stimulus.facts()
        options = dataclasses.replace(self.options, **facts)
        onset_s = (self.start_s if shown.onset_s is None else shown.onset_s) + (
            options.start_s or 0
        )
        offset_s = self.end_s if shown.offset_s is None else shown.offset_s
        rows, time_s = self.rows, self.rows.samples.time_s
        end_s = offset_s if offset_s is not None and offset_s > onset_s else np.inf
        inside = np.flatnonzero((time_s >= onset_s - 1e-9) & (time_s < end_s))
        if len(inside) < len(time_s):
            is_run = len(inside) and inside[-1] - inside[0] == len(inside) - 1
            rows = rows.take(slice(inside[0], inside[-1] + 1) if is_run else inside)
        area = shown.area
        if area and shown.centre and options.size:
            area = (area[0] - options.size[0] / 2, area[1] - options.size[1] / 2, *options.size)
            area = None if options.size == rows.samples.size else area
        if area:
            rows = rows.replace(
                areas=dict.fromkeys([None, *rows.samples.columns.get("trial", ())[:1]], area)
            )
        with naming(self.path), naming(f"trial {self.trial}"), np.errstate(over="ignore"):
            return placing.on_stimulus(
                rows.counted_from(onset_s) if onset_s else rows, options, facts.get("pixel_aspect")
            )


def read_trials(path: PathLike, **options: Unpack[ReadingKeywordsWithEye]) -> list[RecordedTrial]:
    """Read a file once, and return each observer's trials with their stimuli and variables.

    A trial is a value of the ``trial`` column, once for each time that it comes round. A recording
    without trials has one for each picture or video that its messages name, or else just one.

    Parameters
    ----------
    path, options
        As for `read_gaze`. ``start_s`` counts from each onset, and the options on the stimulus and
        its place wait for `RecordedTrial.on`.

    Returns
    -------
    list of RecordedTrial
        In the order of the file. They share its arrays.

    Examples
    --------
    >>> rows = "a.jpg,easy,5,10,20\\na.jpg,easy,5.1,10,20\\nb.jpg,hard,9,30,20\\n"
    >>> _ = Path("p1.csv").write_text("image,task,time_s,x,y\\n" + rows)
    >>> for trial in read_trials("p1.csv"):
    ...     print(trial.stimulus, trial.variables["task"], trial.on().samples.time_s)
    a.jpg easy [0.  0.1]
    b.jpg hard [0.]
    """
    return split(*parse(Path(path), Options(**options)), Path(path))


def split(parts: list[Recording], settings: Options, file: Path) -> list[RecordedTrial]:
    """Return the trials of what `parse` gives."""
    with naming(file), np.errstate(over="ignore"):
        parts = of_observer(cut(parts, dataclasses.replace(settings, start_s=None)), settings)
    if settings.start_message is not None:
        parts = list(map(_until_next_heading, parts))
    return [trial for part in parts for trial in _of_part(part, settings, file)]


def _until_next_heading(part: Recording) -> Recording:
    """A trial that a message starts ends where the file's own does, and not at the next message."""
    columns = part.samples.columns
    if (name := next((each for each in ("trial_id", "stimulus") if each in columns), None)) is None:
        return part
    own, trials = columns.codes(name), tracks_of(part.samples, columns=["trial"])
    return part.take(own == trials.spread(own[trials.firsts()]))


def _of_part(part: Recording, options: Options, path: Path) -> Iterator[RecordedTrial]:
    gaze, messages = part.samples, sorted(part.messages, key=operator.itemgetter(0))
    is_by_message = bool(messages) and options.start_message is None and _is_one_piece(gaze)
    pieces = _at_stimuli(gaze, messages) if is_by_message else _pieces(gaze)
    variables = _variables(gaze, pieces)
    spans_s = [(float(own.min()), float(own.max())) for own in (gaze.time_s[r] for r in pieces)]
    heads = gaze.take(np.array([r.start if isinstance(r, slice) else r[0] for r in pieces], int))
    firsts = {name: column.tolist() for name, column in heads.table().items()}
    names = firsts.get("trial", [0] * len(pieces))
    if is_by_message and len(pieces) > 1:
        names = list(range(len(pieces)))
    has_own_zero = _have_own_zeros(gaze, firsts["observer"], spans_s)
    edges = _message_edges(messages, spans_s)
    for n, (rows, span_s) in enumerate(zip(pieces, spans_s, strict=True)):
        stated = {name: _plain(firsts[name][n]) for name in variables}
        if len(pieces) > 1 and "" in (names[n], stated.get("trial_id")):
            continue  # the time between two stimuli, or before the first TRIALID
        said, validations = (
            messages[edges[n] : edges[n + 1]],
            _last_before(part.validations, span_s[0]),
        )
        column = str(firsts["stimulus"][n]) if "stimulus" in firsts else ""
        shown = stimuli_of(said, column, stated, span_s, gaze.size)
        start_s, end_s = marked_span(said, *span_s)
        if options.from_first_sample or options.start_message is not None:
            shown, end_s = [each._replace(onset_s=None, offset_s=None) for each in shown], None
            start_s = span_s[0]
            if options.start_message is not None and not options.from_first_sample:
                start_s = max(
                    (t for t in times_with(said, options.start_message) if t <= start_s),
                    default=start_s,
                )
        if start_s is None:
            start_s = 0.0 if has_own_zero else span_s[0]
        own = part.take(rows).replace(messages=said, validations=validations)
        yield RecordedTrial(
            firsts["observer"][n], names[n], stated, shown, start_s, end_s, own, options, path
        )


def _plain(value: Any) -> Any:
    """A column of whole numbers is one of floats as soon as one trial lacks its value."""
    if not isinstance(value, float):
        return value
    return "" if math.isnan(value) else int(value) if value.is_integer() else value


def _is_one_piece(gaze: Gaze) -> bool:
    """Return whether nothing but messages can part the rows."""
    return (
        "trial_id" not in gaze.columns
        and "stimulus" not in gaze.columns
        and len(tracks_of(gaze).starts) == 1
    )


def _at_stimuli(gaze: Gaze, messages: Sequence[Message]) -> list[Any]:
    onsets_s = [time_s for time_s, _ in changes_of(messages, None)]
    cuts = sorted({0, *np.searchsorted(gaze.time_s, onsets_s[1:]).tolist(), len(gaze)})
    return list(map(slice, cuts, cuts[1:]))


def _pieces(gaze: Gaze) -> list[Any]:
    """Return each trial's rows, as a slice where they lie together."""
    tracks = tracks_of(gaze)
    if tracks.order is not None:
        people = group([gaze.observer], len(gaze))
        if (people.is_first()[1:] | (np.diff(people.pick(gaze.time_s)) > 0)).all():
            # On a clock that runs on, a trial's name that comes round again is a new showing.
            number = people.pick(tracks.spread(np.arange(len(tracks.starts))))
            tracks = people._replace(starts=np.flatnonzero(np.diff(number, prepend=-1)))
    return list(tracks.each())


def _variables(gaze: Gaze, pieces: list[Any]) -> list[str]:
    """Return the names of the columns that have one value in each trial."""

    def is_steady(column: Any) -> bool:
        if isinstance(column, Coded):
            # Codes seldom change, so their values are looked up only there.
            runs = (column.codes[rows] for rows in pieces)
            parts = (column.values[codes[tables.run_starts(codes)]] for codes in runs)
        else:
            parts = (column[rows] for rows in pieces)
        return all(((part == part[0]) | (part != part)).all() for part in parts)

    stored = gaze.columns.without(*_NO_VARIABLES).stored
    return [name for name, column in stored.items() if is_steady(column)]


def _have_own_zeros(gaze: Gaze, observers: list[Any], spans_s: list[tuple[float, float]]) -> bool:
    """A table's times count from each stimulus if they start again, or no observer has two."""
    if "clock_unit" in gaze.metadata and "start_s" not in gaze.metadata:
        return False
    ends_s: dict[Any, float] = {}
    for observer, (first_s, last_s) in zip(observers, spans_s, strict=True):
        if first_s <= ends_s.get(observer, -np.inf) and abs(first_s) < _LATEST_START_S:
            return True
        ends_s[observer] = last_s
    return len(ends_s) == len(spans_s) and all(first_s < _LATEST_START_S for first_s, _ in spans_s)


def _message_edges(messages: Sequence[Message], spans_s: list[tuple[float, float]]) -> list[int]:
    """Part the messages between two trials at the last TRIALID, or else after TRIAL_RESULT."""
    edges, times_s = [0], [message.time_s for message in messages]
    for (_, last_s), (first_s, _) in itertools.pairwise(spans_s):
        low, high = bisect.bisect_right(times_s, last_s), bisect.bisect_right(times_s, first_s)
        between = range(max(low, edges[-1]), high)
        ids = [n for n in between if messages[n].text.startswith("TRIALID")]
        results = [n + 1 for n in between if messages[n].text.startswith("TRIAL_RESULT")]
        edges.append(ids[-1] if ids else results[0] if results else between.start)
    return [*edges, len(messages)]


def _last_before(validations: Sequence[ValidationResult], time_s: float) -> list[ValidationResult]:
    return list({each.eye: each for each in validations if each.time_s <= time_s}.values())
