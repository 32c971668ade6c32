"""A table's header: whose export it is, and which column plays which role."""

import dataclasses
import re
from collections.abc import Mapping
from functools import lru_cache

from .._base import checks
from .makers import ANYONE, MAKERS, ROLES, USUAL, Maker
from .options import Options
from .table import FileTable, find_table, headless_table, is_parquet, with_keys
from .text import File

STREAMS = {"binocular": "", "left": "left_", "right": "right_"}  # each with its roles' prefix
_AXIS = re.compile(r"(.*_)?[xy]")
_TIMES = ("time", "start", "end", "duration")
# Of several columns for one role, those in an earlier unit win. Any other unit comes last.
_POSITION_UNITS = ("px", None, "fraction", "medium px", "medium fraction")
_UNITS = {"medium_x": ("medium px",), "medium_y": ("medium px",), "validation": ("deg",)}


@dataclasses.dataclass
class Header:
    """A table, with its maker and the name of the column for each role that it has."""

    table: FileTable
    maker: Maker
    names: dict[str, str]

    def unit(self, role: str) -> str | None:
        """Return the unit that the name of a role's column states."""
        return self.table.parsed[self.names[role]].unit

    def is_makers(self, role: str) -> bool:
        """Return whether a role's column is one to which the maker's conventions apply."""
        patterns = (each for own in self.maker.names.values() for each in own)
        key = self.table.parsed[self.names[role]].key
        return self.maker.format == "table" or any(re.fullmatch(each, key) for each in patterns)


def detect_maker(file: File) -> Maker | None:
    """Return the maker of a table that has columns of gaze, which is `ANYONE` if none fits."""
    table = find_table(file, _has_gaze)
    return None if table is None else _maker_of(table)


def find_header(file: File, options: Options) -> Header:
    """Return the header of a table of gaze, with the roles that the caller has given."""
    given = {checks.one_of("a column's role", r, ROLES): str(n) for r, n in options.columns.items()}
    table = _table(file, {name for name in given.values() if name}, options.format)
    table.take_units()
    maker = _maker_of(table, options.format)
    if options.format not in (None, maker.format):
        raise file.error(f"has none of the columns of the format {options.format}")
    if maker.format == "pupil-labs" and table.find("diameter"):
        raise table.header_error("these are pupils in the eye camera; read gaze_positions.csv")
    names = _named(table, {role: name for role, name in given.items() if name})
    for role, matching in _matching(tuple(table.parsed), maker).items():
        if role in given:
            continue
        found = list(matching)
        if role in ("x", "y") and table.parsed[found[0]].key == role:  # it may be the mouse's
            found += table.find_all(f"gaze{role}|{role}gaze")
        if role not in maker.names or role == "recording":
            found = [name for name in found if name not in names.values()]
        if role in ("fixation_x", "fixation_y") and "x" in names:  # x_deg only says x again
            found = [name for name in found if table.parsed[name].unit in _POSITION_UNITS]
        if len(found := _best(table, role, found)) > 1 and _is_decisive(role):
            raise table.header_error(
                f"{' and '.join(map(repr, found))} could each be {role}; "
                f"choose with --column {role}=NAME"
            )
        if found:
            names[role] = found[0]
    return Header(table, maker, names)


def _table(file: File, given: set[str], format_name: str | None) -> FileTable:
    words = {name.casefold() for name in given if not name.isdecimal()}

    def has_given(table: FileTable) -> bool:
        return words <= {name.casefold() for name in table.names}

    if words:
        if table := find_table(file, has_given):
            return table
        raise file.error(f"no line has the column names {', '.join(sorted(given))}")
    if table := find_table(file, _has_gaze) or (headless_table(file) if given else None):
        return table
    if not is_parquet(file) and not any(map(str.strip, file.head)):
        raise file.error("is empty")
    raise file.error(
        f"is {'not in the format ' + format_name if format_name else 'in no known format'}, and "
        "has no columns named like time_s, x and y; give their names or places, as in "
        "--column time=1 --column x=2 --column y=3"
    )


def _named(table: FileTable, given: Mapping[str, str]) -> dict[str, str]:
    """Return the columns that the caller means, by name in any case or else by place."""
    spelt = {name.casefold(): name for name in table.names} | {n: n for n in table.names}
    first = 0 if "0" in given.values() else 1
    names = {}
    for role, name in given.items():
        if found := spelt.get(name) or spelt.get(name.casefold()):
            names[role] = found
        elif int(name) - first < len(table.names):
            names[role] = table.names[int(name) - first]
        else:
            raise table.header_error(f"there is no column {name}, as there are {len(table.names)}")
    return names


def _maker_of(table: FileTable, format_name: str | None = None) -> Maker:
    makers = _makers_of(tuple(table.parsed))
    return next((maker for maker in makers if format_name in (None, maker.format)), ANYONE)


@lru_cache(maxsize=64)
def _makers_of(names: tuple[str, ...]) -> tuple[Maker, ...]:
    return tuple(m for m in MAKERS.values() if all(with_keys(names, each) for each in m.telltales))


@lru_cache(maxsize=64)
def _matching(names: tuple[str, ...], maker: Maker) -> Mapping[str, tuple[str, ...]]:
    """Return, for the roles that have any, the columns that match the first pattern to match."""
    usual = USUAL if maker.format == "table" else {}

    def of_role(role: str) -> tuple[str, ...]:
        patterns = [*maker.names.get(role, []), *usual.get(role, [])]
        return next(filter(None, (with_keys(names, pattern) for pattern in patterns)), ())

    return {role: found for role in ROLES if (found := of_role(role))}


def _best(table: FileTable, role: str, names: list[str]) -> list[str]:
    units = {name: table.parsed[name].unit for name in names}
    if role in _UNITS:
        return [name for name in names if units[name] in _UNITS[role]]
    for unit in _POSITION_UNITS if _AXIS.fullmatch(role) else ("px", "s"):
        if found := [name for name in names if units[name] == unit]:
            return found
    return names


def _is_decisive(role: str) -> bool:
    return role in (*_TIMES, "observer") or bool(_AXIS.fullmatch(role) and "fixation" not in role)


def _has_gaze(table: FileTable) -> bool:
    roles = _matching(tuple(table.parsed), _maker_of(table)).keys()
    return any(
        f"{prefix}point" in roles or roles >= {f"{prefix}x", f"{prefix}y"}
        for prefix in (*STREAMS.values(), "fixation_")
    )
