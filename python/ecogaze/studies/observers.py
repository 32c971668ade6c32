"""Who watched, and how much of their gaze was lost: Table 4 of EyeTrackUAV2."""

import math
import os
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import geometry
from .._base.tables import Columns, Row
from .._data.gaze import Gaze
from .._data.trial import during
from ..dataset import Clip
from ..events.tracks import lists_fixations
from ..readers.table import TEXT, need_table, parse_name
from ..readers.text import File, is_number
from ..reports import Plot, Section, Table, new_figure
from ..reports.content import Part
from .pictures import shortened
from .study import grouped, table

# By condition ("" for any) and observer.
Attributes = dict[tuple[str, str], Row]

_OBSERVER_COLUMN = "(observer|participant|subject)(id)?"
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "?", "."}
# It may be a thousand or one, so it is shown as it was written.
_AMBIGUOUS_NUMBER = r"[+-]?[1-9]\d{0,2},\d{3}"
_KEY = ("group", "condition", "observer")


def count_samples(clip: Clip, condition: str) -> list[Row]:
    """Return a row for each observer of one viewing."""
    recording = clip.recording(condition)
    trial = clip.place(recording.gaze(clip.options.get("eye")).replace(size=clip.size), condition)
    # Without a video, the viewing lasts as long as anyone's gaze.
    end_s = (
        clock.duration_s if (clock := trial.stimulus.clock()) else trial.gaze.time_s.max(initial=0)
    )
    key, rows = {"video": clip.name, "group": clip.group, "condition": condition}, []
    for name, own in during(trial.gaze, trial.clock).by_observer():
        is_lost = np.isnan(own.x) & ~(own.columns.get("off_stimulus", np.zeros(len(own))) > 0)
        absent = _absent_rows(own, None if trial.stimulus.is_still else end_s)
        rows.append(
            key
            | {"observer": str(name), "dominant_eye": recording.dominant_eye.get(name, "")}
            | {"samples": len(own) + absent, "lost": is_lost.sum() + absent, "absent": absent}
            | {"off_frame": np.isnan(geometry.drop_outside(own).x).sum() - is_lost.sum()}
        )
    return rows


def _absent_rows(own: Gaze, end_s: float | None) -> int:
    """Return how many rows are missing at the observer's own rate; a fixation table misses none."""
    times = np.unique(own.time_s)
    if len(times) < 2 or lists_fixations(own):
        return 0
    steps_s = np.diff(times)
    # If most rows are missing, the usual step is several of the tracker's.
    shortest_s = steps_s[steps_s < 1.5 * np.quantile(steps_s, 0.05, method="lower")].mean()
    is_grid = np.mean(np.abs((steps_s / shortest_s + 0.5) % 1 - 0.5) < 0.15) > 0.9
    step_s = shortest_s if is_grid else own.interval_s or shortest_s
    ends_s = [] if end_s is None else [times[0], end_s - times[-1] - step_s]
    skipped = (np.round(steps_s / step_s) - 1).clip(min=0).sum()
    # An uneven clock makes up for a long step with short ones.
    within = np.clip(np.ptp(times) / step_s + 1.5 - len(times), 0, skipped)
    return int(within) + int(np.floor(np.divide(ends_s, step_s) + 1e-3).clip(min=0).sum())


def read_attributes(source: Any) -> Attributes:
    """Return the rows of a file, a data frame or a dict of columns."""
    if isinstance(source, str | os.PathLike):
        file = File(Path(source))
        header = need_table(file, lambda names: names.find(_OBSERVER_COLUMN), "column 'observer'")
        source = header.read({name: TEXT for name in header.names if name})
    columns = {
        _column_name(str(name)): map(_word, source[name])
        for name in getattr(source, "columns", source)
    }
    if "observer" not in columns:
        raise ValueError("attributes need a column named observer")
    found: Attributes = {}
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        condition, observer = row.pop("condition", ""), row.pop("observer")
        row = {name: word for name, word in row.items() if word not in _MISSING}
        if row and not observer:
            raise ValueError(f"the attributes have a row without an observer: {row}")
        if observer and found.setdefault(_identity(condition, observer), row) is not row:
            raise ValueError(f"the attributes have two rows for observer {observer}")
    return found


def _column_name(name: str) -> str:
    key = parse_name(name).key
    known = {_OBSERVER_COLUMN: "observer", "condition": "condition", "dominanteye": "dominant_eye"}
    matches = (ours for pattern, ours in known.items() if re.fullmatch(pattern, key))
    return next(matches, name.strip().casefold())


def _word(cell: Any) -> str:
    """Return a cell as plain text, which is empty for a data frame's missing value."""
    is_whole = isinstance(cell, float) and cell.is_integer()
    word = "" if cell is None else str(int(cell) if is_whole else cell).strip().casefold()
    return "" if word in _MISSING and not isinstance(cell, str) else word


def _identity(condition: Any, observer: Any) -> tuple[str, str]:
    """Letter case and leading zeros do not tell people apart."""
    return str(condition).strip().casefold(), str(observer).strip().casefold().lstrip("0")


def observer_sections(counts: list[Row], attributes: Attributes | None) -> list[Section]:
    """Return the sections on the rows that `count_samples` gave."""
    if not counts:
        return [Section("Observers", "Who watched.", reason="The recordings hold no samples.")]
    people = _people(counts)
    panels = grouped(people, lambda row: f"{row['group']} {row['condition']}".strip())
    described = {name: _describe(members, attributes or {}) for name, members in panels.items()}
    # A count that a group lacks is 0; any other statistic is unknown.
    absent = {name: 0 if ": " in name else math.nan for each in described.values() for name in each}
    columns = {panel: np.array([*(absent | each).values()]) for panel, each in described.items()}
    rows = Columns(statistic=np.array(list(absent)), **columns)
    parts: list[Part] = [Table("observers", "Counts, and statistics of numbers.", rows)]
    if attributes is not None and (unknown := sum(not _own(row, attributes) for row in people)):
        parts.append(f"The attributes have no row for {unknown} of {len(people)} observers.")
    return [
        Section("Observers", "Each group of observers, by dominant eye and attributes.", parts),
        Section(
            "Lost data",
            "The share of each observer's samples that the tracker lost, rows that are absent from "
            "the file included; and apart from those, the share that lies off the frame.",
            [
                partial(_plot_lost, panels),
                table("lost", "Each observer over all videos.", people, shown=len(people) <= 60),
                table("lost-by-video", "The counts of samples in each video.", counts, shown=False),
            ],
        ),
    ]


def _people(counts: list[Row]) -> list[Row]:
    """Groups of videos are taken to share their observers only if they have the same names."""
    names = grouped(counts, lambda row: row["group"])
    rosters = {frozenset((r["condition"], r["observer"]) for r in rows) for rows in names.values()}
    pooled = [row | {"group": ""} for row in counts] if len(rosters) == 1 else counts
    people = []
    for key, rows in grouped(pooled, lambda row: tuple(row[name] for name in _KEY)).items():
        columns = Columns.of_rows(rows)
        samples = columns["samples"].sum()
        people.append(
            {
                **dict(zip(_KEY, key, strict=True)),
                "dominant_eye": max(columns["dominant_eye"]),
                "videos": len(rows),
                "samples": samples,
                "lost_share": columns["lost"].sum() / samples,
                "off_frame_share": columns["off_frame"].sum() / samples,
            }
        )
    return people


def _own(person: Row, attributes: Attributes) -> Row:
    keys = (_identity(condition, person["observer"]) for condition in (person["condition"], ""))
    return next((attributes[key] for key in keys if key in attributes), {})


def _describe(people: list[Row], attributes: Attributes) -> dict[str, float]:
    rows = [{"dominant_eye": each["dominant_eye"]} | _own(each, attributes) for each in people]
    found: dict[str, float] = {"observers": len(people)}
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = grouped(filter(None, (row.get(name) for row in rows)), _is_plain_number)
        if numbers := [float(cell.replace(",", ".")) for cell in cells.get(True, ())]:
            summary = {"n": len(numbers), **statistics_of(numbers)}
            found |= {f"{name} {each}": value for each, value in summary.items()}
        words = Counter(cells.get(False, ()))
        found |= {f"{name}: {word}": count for word, count in sorted(words.items())}
    return found


def _is_plain_number(cell: str) -> bool:
    return is_number(cell) and not re.fullmatch(_AMBIGUOUS_NUMBER, cell)


def statistics_of(values: Any) -> dict[str, float]:
    """Return the mean, the sample standard deviation, the least and the greatest."""
    deviation = float(np.std(values, ddof=1)) if len(values) > 1 else math.nan
    return {"mean": float(np.mean(values)), "sd": deviation, "min": min(values), "max": max(values)}


def _plot_lost(panels: dict[str, list[Row]]) -> Plot:
    figure, (axes,) = new_figure(height_in=0.9 + 0.35 * len(panels))
    for place, people in enumerate(panels.values()):
        shares = [100 * (each["lost_share"] + each["off_frame_share"]) for each in people]
        axes.plot(
            shares, place + np.linspace(-0.2, 0.2, len(shares) + 2)[1:-1], "o", ms=4, alpha=0.7
        )
    axes.set(yticks=range(len(panels)), yticklabels=map(shortened, panels))
    axes.set(xlabel="samples lost or off the frame (%)", ylim=(len(panels) - 0.5, -0.5))
    return Plot("Each dot is one observer.", figure)
