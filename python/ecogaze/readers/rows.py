"""The rows of a table that are not gaze: messages, other sensors and events, and totals."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from . import values
from .audit import FEWEST_JUDGED
from .options import TIME_UNITS
from .roles import Header
from .table import Cells, parse_name
from .text import is_number
from .timing import Times

_SAMPLE_TYPE = re.compile(
    r"(gaze|eye|raw)?samples?|smp|eye(tracker)?|gaze(data)?|prediction|(bi|mo)nocular(eye)?sample.*"
)
_EVENT_TYPE = re.compile(
    "fix|sac|blink|msg|message|event|mouse|key|button|input|info|trigger|marker|calib|update"
)
_FIXATION_NAME = re.compile(r"e?fix(a|ation)?s?|visualintake|f")
_OTHER_EVENT_NAME = re.compile(
    r"e?(sacc?|blink)s?|(micro)?saccades?|(smooth)?pursuits?|purs|isac|i?[hl]pso|pso|glissade|gap"
    r"|noise|lost|missing|other|unknown|unclassified|undefined|eyesnotfound|[sbp]"
)
_SACCADE_NAME = re.compile(r"(e|micro)?sacc?(ade)?s?")
_SACCADE_MEASURE = r".*(sac|ampl|(peak|max)vel|velocitypeak).*|amp|pv|vpeak|end[xy]|[xy]end"
_LONGEST_USUAL_SACCADE_S = 0.08
_MEASURED = re.compile(r"(.*_)?([xy]|valid|pupil|blink)")
_POSITION = re.compile(r"(.*_)?([xy]|point)")
_BLANKS = ("", ".", "-", "na", "nan", "n/a", "none", "null")
_MARKERS = ("MSG", "# Message:")
_SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|summe|gesamt(ergebnis)?|ergebnis|mittelwert|somme|moyenne"
    r"|totaa?le?|suma|promedio"
)
_MOST_TYPES, _ROWS_OF_A_STRETCH = 100, 8
_IS_SUMMARY = "the last row is a summary, not gaze; delete it"


class Remark(NamedTuple):
    """A message, the row before which it stands, and its stamp if it has one."""

    row: int
    stamp: float
    text: str


def sift(header: Header, cells: Cells, further: Cells) -> tuple[NDArray[np.bool_], list[Remark]]:
    """Return which rows are gaze, and the messages. The file keeps count of the others."""
    table, length = header.table, len(next(iter(cells.values())))
    remarks = _rejected_lines(header)
    table.file.rows["message"] += len(remarks)
    is_gaze = np.ones(length, bool)
    if (message := _message_role(cells)) is not None:
        words = cells[message]
        is_said = tables.recode(words, lambda word: word.lower() not in _BLANKS, bool)
        said = np.flatnonzero(is_said)
        is_bare = np.ones(len(said), bool)
        for role in filter(_MEASURED.fullmatch, cells):
            own = cells[role][said]
            is_bare &= own == "" if own.dtype == object else np.isnan(own)
        is_gaze[said[is_bare]] = False
        # A message that rides on the samples may stay until the next one.
        new = said[is_bare | (said == 0) | (words[said] != words[said - 1])]
        stamps = cells["time"][new] if "time" in cells else np.full(len(new), np.nan)
        more = cells["message_value"][new] if "message_value" in cells else [""] * len(new)
        for row, stamp, word, value in zip(new, stamps, words[new], more, strict=True):
            number = np.nan if isinstance(stamp, str) else stamp
            remarks.append(Remark(int(row), number, f"{word} {value}".strip()))
        table.file.rows["message"] += int(is_bare.sum())
    for role in ("row_type", "label"):
        if (is_other := _of_other_types(header, cells, role)) is not None:
            table.file.rows["other event or sensor"] += int((is_other & is_gaze).sum())
            is_gaze &= ~is_other
            if role == "label" and is_other.any():
                del cells[role]
            break
    if (is_other := _of_other_events(header, cells, further)) is not None:
        table.file.rows["other event or sensor"] += int((is_other & is_gaze).sum())
        is_gaze &= ~is_other
    _refuse_summary(header, cells, further)
    return is_gaze, sorted(remarks, key=lambda remark: remark.row)


def refuse_saccades(
    header: Header, cells: Cells, further: Cells, times: Times, is_gaze: NDArray[np.bool_]
) -> None:
    """Refuse a table of events that are saccades, by their labels or else by their brevity."""
    if times.duration_s is None:
        return
    table, names = header.table, header.names
    typed = {names[role]: cells[role] for role in ("label", "row_type") if role in cells}
    usual_s = values.usual(times.duration_s[is_gaze]) or np.inf
    is_brief, cause = usual_s < _LONGEST_USUAL_SACCADE_S, None
    # In any other column, "saccade" may be the task.
    for name, column in (typed | further if is_brief else typed).items():
        words = set(values.some(column[is_gaze])) if column.dtype == object else ()
        keys = {parse_name(word).key for word in words} - {""}
        if any(map(_FIXATION_NAME.fullmatch, keys)):
            return
        if any(map(_SACCADE_NAME.fullmatch, keys)) and all(map(_OTHER_EVENT_NAME.fullmatch, keys)):
            cause = f"column {name!r} says so"
    own = (names[role] for role in ("start", "end", "duration", "x") if role in names)
    if not cause and is_brief and not any(re.search("fix|fpog", name, re.I) for name in own):
        step_s = (values.typical_step(times.stamps[is_gaze]) or 0) / TIME_UNITS[times.unit]
        if measure := table.find(_SACCADE_MEASURE):
            cause = f"they last about {1000 * usual_s:.0f} ms and have {measure!r}"
        elif is_gaze.sum() >= FEWEST_JUDGED and step_s > max(3 * usual_s, 0.15):
            cause = f"they last about {1000 * usual_s:.0f} ms of every {1000 * step_s:.0f}"
    if cause:
        raise table.header_error(
            f"the rows are saccades, as {cause}; export the fixations or the samples, or read "
            "these as fixations with --allow saccades"
        )


def _message_role(cells: Cells) -> str | None:
    """Return "message", also for a column of labels that is mostly empty and has none of ours."""
    labels = cells.get("label")
    if "message" not in cells and labels is not None and labels.dtype == object:
        is_label = (re.match("fix|sac|blink|smooth|pursuit", w, re.I) for w in set(labels[:10_000]))
        if not any(is_label) and np.count_nonzero(labels == "") > 0.8 * len(labels):
            cells["message"] = labels
    return "message" if "message" in cells else None


def _of_other_types(header: Header, cells: Cells, role: str) -> NDArray[np.bool_] | None:
    """Return the rows that are not samples, if the column says of any row that it is one."""
    if role not in cells or cells[role].dtype != object:
        return None
    surveyed = [parse_name(word).key for word in set(values.some(cells[role]))]
    if len(surveyed) > _MOST_TYPES or not any(map(_SAMPLE_TYPE.fullmatch, surveyed)):
        return None
    codes, words = tables.encode(cells[role])
    keys = [parse_name(word).key for word in words]
    is_other = np.array([key != "" and not _SAMPLE_TYPE.fullmatch(key) for key in keys])
    if header.maker.format == "table" and is_other.any():
        # Long stretches of gaze under another word are a condition, as "arrow" is beside "gaze".
        has_gaze = np.any([~np.isnan(cells[r]) for r in filter(_POSITION.fullmatch, cells)], axis=0)
        rows, runs = (
            np.bincount(c, minlength=len(keys))
            for c in (codes[has_gaze], codes[tables.run_starts(codes)])
        )
        is_event = [bool(_EVENT_TYPE.search(key)) for key in keys]
        if (is_other & ~np.array(is_event) & (rows >= _ROWS_OF_A_STRETCH * runs)).any():
            return None
        others = checks.listed([word for word, other in zip(words, is_other, strict=True) if other])
        header.table.file.notes.append(
            f"Rows of {others} in {header.names[role]!r} are no samples."
        )
    return np.asarray(is_other[codes])


def _of_other_events(header: Header, cells: Cells, further: Cells) -> NDArray[np.bool_] | None:
    """Return the saccades, blinks and the like of a table that lists them among its fixations."""
    if cells.keys().isdisjoint(("duration", "end")):
        return None
    typed = {header.names[role]: cells[role] for role in ("label", "row_type") if role in cells}
    for name, column in (typed | further).items():
        if column.dtype != object or len(set(values.some(column))) > _MOST_TYPES:
            continue
        codes, words = tables.encode(column)
        keys = [parse_name(word).key for word in words]
        is_other = np.array([bool(_OTHER_EVENT_NAME.fullmatch(key)) for key in keys])
        if not (is_other.any() and any(map(_FIXATION_NAME.fullmatch, keys))):
            continue
        # Events take turns. Samples keep a label for many rows, and so do conditions F and S.
        take_turns = 2 * len(tables.run_starts(codes)) > len(codes)
        if take_turns or ("time" not in cells and "f" not in keys):
            others = checks.listed([w for w, other in zip(words, is_other, strict=True) if other])
            header.table.file.notes.append(f"Rows of {others} in {name!r} are no fixations.")
            return np.asarray(is_other[codes])
    return None


def _rejected_lines(header: Header) -> list[Remark]:
    """Return the messages among the lines that are no rows. Only a header may be there besides."""
    table, names, remarks = header.table, header.names, []
    place = table.names.index(names.get("time") or names.get("start") or table.names[0])
    of_gaze = [table.names.index(names[role]) for role in filter(_POSITION.fullmatch, names)]
    header_words = [name for name in table.names if name]
    for row, fields, fault in table.rejects():
        words = [field for field in fields if field]
        if words == header_words:
            table.file.rows["repeated header"] += 1
            continue
        is_timed = place < len(fields) and is_number(fields[place])
        if not any(word.startswith(_MARKERS) for word in words):
            if any(_SUMMARY.fullmatch(word.lower().rstrip(":")) for word in words[:3]):
                raise table.file.error(_IS_SUMMARY, fault[0])
            # Words where the gaze would be, or before it, and then nothing
            ends_early = not any(fields[max(of_gaze, default=0) :])
            has_gaze = any(is_number(fields[n]) for n in of_gaze if n < len(fields))
            is_message = is_timed and ends_early and not has_gaze and _is_prose(words[-1])
            if not (is_message and header.maker.format == "table"):
                raise table.error_for(fault)
        start = place if is_timed else next((n for n, f in enumerate(fields) if is_number(f)), -1)
        stamp = float(fields[start].replace(",", ".")) if start >= 0 else np.nan
        text = " ".join(filter(None, fields[start + 1 :])).rpartition(_MARKERS[1])[2]
        remarks.append(Remark(row, stamp, text.strip().removeprefix("MSG").strip()))
    return remarks


def _is_prose(word: str) -> bool:
    """Return whether a field is words, and no number, blank or error of a spreadsheet."""
    is_value = is_number(word) or word.lower() in _BLANKS or word.startswith("#")
    return any(map(str.isalpha, word)) and not is_value


def _refuse_summary(header: Header, cells: Cells, further: Cells) -> None:
    """A last row of totals says so, or has the sums or the means of the rows above it."""
    length = len(next(iter(cells.values())))
    texts = [c for c in (*cells.values(), *further.values()) if c.dtype.kind in "OU" and length > 1]
    says_so = any(
        column[-1] != column[-2] and _SUMMARY.fullmatch(str(column[-1]).lower().rstrip(":"))
        for column in texts
    )
    axes = [column for role, column in cells.items() if _POSITION.fullmatch(role)]
    is_sum = length > 4 and all(
        abs(axis[-1]) > 1.5 * abs(np.nan_to_num(axis[-2]))
        and np.isclose(axis[-1], np.nansum(axis[:-1]), rtol=1e-3)
        for axis in axes[:2]
    )
    time = cells.get("time", np.zeros(length))
    is_mean = length > 4 and time.dtype != object and time[-1] < time[-2]
    is_mean = is_mean and all(
        np.isclose(column[-1], np.nansum(column[:-1]) / np.isfinite(column[:-1]).sum(), rtol=1e-3)
        for column in (time * 1.0, *axes[:2])
    )
    if says_so or is_sum or is_mean:
        header.table.require(np.arange(length) < length - 1, _IS_SUMMARY)
