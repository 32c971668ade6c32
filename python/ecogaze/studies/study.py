"""A study's result: numbers at once, and figures when a report is asked for."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from .._base.arrays import mean_of_scored
from .._base.maps import Map
from .._base.tables import Columns, Row
from .._data.trial import LeftOut, merged
from ..dataset import Clip
from ..reports import Report, Section, Table
from ..scoring.settings import SettingKeywords

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

# The tables that each study may have, so that their files can be checked before the work.
TABLES = {
    "eyes": ("pairs", "distances", "videos", "anova", "tukey"),
    "center-bias": ("groups", "videos"),
    "conditions": ("spread", "fixations", "agreement", "between", "videos", "buttons", "presses"),
    "stimuli": ("groups", "lengths", "videos", "observers", "lost", "lost-by-video"),
}
# The paper scores rounded maps of all samples at the fixations.
AS_IN_THE_PAPER: SettingKeywords = {"points": "fixations", "rounded": True}

_MOST_NOTES = 12


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What a study found.

    Attributes
    ----------
    sections
        Each has a `title`, and a `reason` if it had too little data.
    notes
        Sentences on how the numbers were made.
    failures
        By name, the reason for each clip that was left out.
    maps
        Average maps, if any, by (video or group, condition).
    basis
        The sentence that opens the methods.
    """

    title: str
    summary: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    failures: Mapping[str, str] = field(default_factory=dict)
    maps: Mapping[tuple[str, str], Map] = field(default_factory=dict)
    basis: str = "The study is based on that of the EyeTrackUAV2 paper"

    def __repr__(self) -> str:
        return f"<Study: {self.title}; tables {', '.join(self.tables) or 'none'}>"

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    @property
    def tables(self) -> dict[str, Columns]:
        """Each table's columns by name, with `to_pandas`, `to_polars` and `write`."""
        found = Report(self.title, self.summary, self.sections).tables
        return {each.name: Columns(each.columns) for each in found}

    def report(self) -> Report:
        """Draw the figures, and return what `reports.write_report` takes."""
        sections = [each.drawn() for each in self.sections]
        notes = merged(self.notes)
        left_out = [f"{name}: {reason}" for name, reason in self.failures.items()]
        left_out += [note for note in notes if isinstance(note, LeftOut)]
        if left_out:
            sections.insert(0, Section("Left out", "These could not be used.", left_out))
        notes = [note for note in notes if not isinstance(note, LeftOut)]
        more = ["Other videos have other sizes."] * (len(notes) > _MOST_NOTES)
        return Report(self.title, self.summary, sections, [self.basis, *notes[:_MOST_NOTES], *more])


def table(name: str, caption: str, rows: Iterable[Row], shown: bool = True) -> Table:
    """Return one or more rows with the same keys as a table."""
    return Table(name, caption, Columns.of_rows(rows), shown)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Return the items by their keys, in order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def means_of(rows: Sequence[Row], names: Iterable[str]) -> Row:
    """Return the number of videos' rows, and their mean for each name."""
    return {"videos": len(rows)} | {
        name: mean_of_scored([row[name] for row in rows]) for name in names
    }


def chosen_conditions(clip: Clip, condition: str | None) -> Sequence[str]:
    """Return the one that is asked for, or else all of people."""
    return clip.usual_conditions if condition is None else [condition]
