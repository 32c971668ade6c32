"""A user's table of which stimulus each trial showed, for recordings that do not say."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from .._base import checks
from .._base.errors import FormatError
from .._base.tables import Row
from ..readers.options import TIME_UNITS
from ..readers.splitting import RecordedTrial
from ..readers.table import ANY, NUMBER, TEXT, need_table
from ..readers.text import File

_KEYS = {
    "stimulus": "(stimulus|stim|video|image|picture)(file|name|filename)?",
    "observer": "(observer|participant|subject)(id)?",
    "trial": "trial(number|index)?",
    "trial_id": "trialid",
    "start_s": "start|onset",
    "end_s": "end|offset",
}
_TIMES = ("start_s", "end_s")


@dataclasses.dataclass(frozen=True)
class TrialTable:
    """Its rows, with the columns of `_KEYS` under those names."""

    path: Path
    rows: Sequence[Row]

    @classmethod
    def read(cls, path: Path) -> "TrialTable":
        """Read a table with a stimulus, and a trial or a start, in each row."""
        table = need_table(File(path), lambda t: t.find(_KEYS["stimulus"]), "column 'stimulus'", 2)
        roles = {name: role for role, key in _KEYS.items() if (name := table.find(key))}
        if not {"trial", "trial_id", "start_s"} & set(roles.values()):
            raise table.header_error("there is no column 'trial' or 'start_s'")
        kinds = {name: NUMBER if role in _TIMES else TEXT for name, role in roles.items()}
        cells = table.read({name: kinds.get(name, ANY) for name in table.names if name})
        for name in (name for name, role in roles.items() if role in _TIMES):
            if (unit := table.parsed[name].unit) not in TIME_UNITS:
                raise table.header_error(f"column {name!r} needs its unit, as in {roles[name]}")
            cells[name] = cells[name] / TIME_UNITS[unit]
            table.require(cells[name] == cells[name], f"the row has no {name}")
        names = [roles.get(name, name) for name in cells]
        values = zip(*(column.tolist() for column in cells.values()), strict=True)
        return cls(path, [dict(zip(names, row, strict=True)) for row in values])

    def applied(self, trials: Sequence[RecordedTrial], called: str) -> Iterator[RecordedTrial]:
        """Yield one file's trials as the table has them. `called` is the file's one observer."""
        observers = dict.fromkeys(trial.observer for trial in trials)
        for observer in observers:
            names = [str(observer)] if len(observers) > 1 else [called, str(observer or called)]
            keys = {name.casefold() for name in names}
            rows = [row for row in self.rows if row.get("observer", names[0]).casefold() in keys]
            if not rows:
                raise FormatError(self.path, f"has no row for observer {names[0]}")
            own = [trial for trial in trials if trial.observer == observer]
            is_cut = len(own) == 1 and "start_s" in rows[0]
            pairs = _cut(own[0], rows) if is_cut else self._matched(own, rows, names[0])
            yield from (_as_told(trial, row) for trial, row in pairs if row["stimulus"])

    def _matched(
        self, trials: Sequence[RecordedTrial], rows: Sequence[Row], whose: str
    ) -> list[tuple[RecordedTrial, Row]]:
        column = "trial_id" if "trial_id" in rows[0] else "trial"
        by_key = {row.get(column, "").removesuffix(".0"): row for row in rows}
        if len(by_key) < len(rows):
            raise FormatError(self.path, f"needs one row for each trial of observer {whose}")
        numbers = [str(trial.trial) for trial in trials]
        ids = [str(trial.variables.get("trial_id", trial.trial)) for trial in trials]
        for keys in [ids] if column == "trial_id" else [numbers, ids]:
            if by_key.keys() >= set(keys):
                return [(trial, by_key[key]) for trial, key in zip(trials, keys, strict=True)]
        lacking = checks.listed([key for key in ids if key not in by_key])
        raise FormatError(self.path, f"has no row for trial {lacking} of observer {whose}")


def _cut(whole: RecordedTrial, rows: Sequence[Row]) -> Iterator[tuple[RecordedTrial, Row]]:
    """A stimulus with no end lasts until the next."""
    in_time = sorted(rows, key=lambda row: row["start_s"])
    ends_s = [*(row["start_s"] for row in in_time[1:]), math.inf]
    for number, (row, end_s) in enumerate(zip(in_time, ends_s, strict=True)):
        yield dataclasses.replace(whole, trial=row.get("trial", number)), {"end_s": end_s, **row}


def _as_told(trial: RecordedTrial, row: Row) -> RecordedTrial:
    shown = trial.showing(PureWindowsPath(row["stimulus"]).name)
    times: dict[str, Any] = {"onset_s": row.get("start_s"), "offset_s": row.get("end_s")}
    shown = shown._replace(**{name: time_s for name, time_s in times.items() if time_s is not None})
    variables = {name: value for name, value in row.items() if name not in _KEYS}
    return dataclasses.replace(trial, shown=[shown], variables={**trial.variables, **variables})
