"""Columns by name, from delimited text or Parquet."""

import csv
import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import parquet, tables
from .._base.errors import FormatError
from .text import File, is_number

# How a column is parsed. ANY takes the first of INTEGER, NUMBER and TEXT that suits all its values.
# NAMES is text that becomes what `as_names` makes of it, and WORDS the same with each text stored
# once. With a kind in upper case, the lines that are no rows go to `rejects`.
INTEGER, NUMBER, PAIR, TEXT, ANY, NAMES, WORDS = "i", "n", "p", "t", "?", "names", "words"
_FIRST_TRIED = {ANY: INTEGER, NAMES: TEXT, WORDS: TEXT}
_WIDER = {INTEGER: NUMBER, NUMBER: TEXT}
_SEPARATORS = "\t;,|"
_MAX_TITLE_LINES = 200
_MAX_RETRIES = 8
_MAX_FIELD = csv.field_size_limit()
_UNIT_SPELLINGS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "[uμ]s|[uμ]secs?|micros|microseconds?",
    "ns": "ns|nsecs?|nanoseconds?",
    "px": "(dacs|adcs)? ?px|pix|pixels?",
    "fraction": "norm|normali[sz]ed|fraction",
    "medium px": "mcs ?px",
    "medium fraction": "mcs ?norm",
    "deg": "degs?|degrees?|dva|°",
    "mm": "mm",
    "cm": "cm",
}

Cells = dict[str, NDArray[Any]]
Fault = tuple[int, int, bytes]  # the line, the place in its row or -1, and the reason


class Name(NamedTuple):
    """A column's name without case or punctuation, and the unit that it states, if any."""

    key: str
    unit: str | None


@lru_cache(maxsize=4096)
def parse_name(name: str) -> Name:
    """Split a column's name from its unit.

    Examples
    --------
    >>> parse_name("Gaze X [pixels]"), parse_name("timeMs")
    (Name(key='gazex', unit='px'), Name(key='time', unit='ms'))
    """
    spaced = (
        re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
        .casefold()
        .strip()
    )
    if len(spaced) > 1 and (unit := unit_of(spaced)) in ("s", "ms"):
        return Name("time", unit)
    bracketed = re.fullmatch(r"(.+?)[\[(](.*)[\])]", spaced)
    stem, last = spaced, None
    if parts := bracketed or re.fullmatch(r"(.+)[_ ./-](\w+)", spaced):
        last = unit_of(parts[2])
        if bracketed or last:
            stem, last = parts[1], last or parts[2].strip()
    return Name(re.sub(r"[\W_]", "", stem), last)


@lru_cache(maxsize=4096)
def with_keys(names: tuple[str, ...], pattern: str) -> tuple[str, ...]:
    """Return the names whose key matches. Cached, as a dataset's files share their header."""
    matches = re.compile(pattern).fullmatch
    return tuple(name for name in names if matches(parse_name(name).key))


def as_names(words: list[str]) -> NDArray[Any]:
    """Return names as whole numbers if that changes none of them, as it would change 007."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word) for word in words)
    return np.array(words, np.int64 if whole else str)


def unit_of(word: str) -> str | None:
    """Return our name for a unit, however it is spelt."""
    spelt = word.casefold().strip()
    return next((unit for unit, rule in _UNIT_SPELLINGS.items() if re.fullmatch(rule, spelt)), None)


@dataclasses.dataclass
class FileTable:
    """Rows of a text file that start after `header_line` lines, under the given names."""

    file: File
    names: list[str]
    separator: str
    header_line: int
    _parser: "_core.readers.TableParser | None" = None

    @cached_property
    def parsed(self) -> dict[str, Name]:
        """Each name with its key and unit."""
        return {name: parse_name(name) for name in self.names}

    def take_units(self) -> None:
        """Take a row of units under the header as part of it."""
        if not self.separator:
            return
        below = enumerate(self.file.head[self.header_line :], self.header_line + 1)
        line, text = next(((n, t) for n, t in below if t.strip(f'{_SEPARATORS} "')), (0, ""))
        words = [field.strip("[]() -").casefold() for field in _fields(text, self.separator)]
        known = sum(unit_of(word) is not None for word in words)
        is_aligned = self.separator != " " or len(words) == len(self.names)
        is_data = any(re.match(r"[#%]|[+.]?\d[^/]*$", word) for word in words if word != "%")
        if is_data or not is_aligned or known < (1 if sum(map(bool, words)) == 1 else 2):
            return
        self.header_line = line
        for name, word in zip(self.names, words, strict=False):
            key, own = self.parsed[name]
            if own in _UNIT_SPELLINGS and unit_of(word) not in (None, own):
                raise self.header_error(f"column {name!r} has the unit {word!r} below it")
            self.parsed[name] = Name(key, own or unit_of(word) or word or None)

    def find_all(self, pattern: str) -> list[str]:
        """Return the names whose key matches a regular expression."""
        return list(with_keys(tuple(self.parsed), pattern))

    def find(self, pattern: str) -> str | None:
        """Return the first name whose key matches, if any."""
        return next(iter(self.find_all(pattern)), None)

    def need(self, pattern: str, shown: str) -> str:
        """Return the first name whose key matches; `shown` is its name in the error."""
        if name := self.find(pattern):
            return name
        raise self.header_error(f"there is no column {shown!r}")

    def read(self, kinds: Mapping[Any, str]) -> Cells:
        """Return the columns that `kinds` names; a name that is None is passed over."""
        wanted = {name: kind for name, kind in kinds.items() if name is not None}
        if twice := [name for name in wanted if self.names.count(name) > 1]:
            raise self.header_error(f"two columns are named {twice[0]!r}")
        trying = {name: _FIRST_TRIED.get(kind, kind) for name, kind in wanted.items()}
        prefixes = ["MSG", *self.file.head[self.header_line - 1 : self.header_line]]
        for attempt in itertools.count():
            layout = "".join(trying.get(name, "-") for name in self.names)
            parser = _core.readers.TableParser(
                layout, self.separator, prefixes, self.header_line + 1
            )
            self.file.feed(parser)
            if not (fault := parser.fault or parser.doubt):
                break
            line, place, _ = fault
            name = self.names[place]
            if place < 0 or wanted[name] != ANY:
                is_many = len(rejects := parser.rejects()) > parser.rows
                raise self.error_for(rejects[0][2] if is_many else fault)
            trying[name] = _WIDER[trying[name]]
            # A fault in the first lines costs little, but the whole file is not read without end.
            if attempt > _MAX_RETRIES and line > len(self.file.head):
                trying |= {name: TEXT for name, kind in wanted.items() if kind == ANY}
        self._parser = parser
        columns = {}
        for name, kind in trying.items():
            columns[name], words = parser.take(self.names.index(name))
            if kind == TEXT:
                words = [tables.unguarded(word) for word in words]
                if wanted[name] in (NAMES, WORDS) and parser.rejects():  # their words are in no row
                    used, columns[name] = np.unique(columns[name], return_inverse=True)
                    words = [words[code] for code in used]
                distinct = (
                    np.array(words, object) if wanted[name] in (TEXT, ANY) else as_names(words)
                )
                if wanted[name] == WORDS and distinct.dtype.kind == "U":
                    distinct = distinct.astype(object)
                columns[name] = distinct[columns[name]]
        return columns

    def rejects(self) -> Iterator[tuple[int, list[str], Fault]]:
        """Yield the lines that the last `read` passed over: the next row, fields and fault."""
        for row, text, fault in self._parser.rejects() if self._parser else ():
            yield row, _fields(text, self.separator), fault

    def error_for(self, fault: Fault) -> FormatError:
        """Return the error to raise for a fault of the parser."""
        line, place, reason = fault
        column = b"" if place < 0 else f"column {self.names[place]!r}: ".encode()
        return self.file.error(column + reason, line)

    def require(self, holds: NDArray[np.bool_], reason: str) -> None:
        """Raise an error at the first row of the last `read` for which `holds` is false."""
        if holds.all():
            return
        row = int(holds.argmin())
        if self._parser is None:
            raise self.file.error(f"row {row + 1}: {reason}")
        raise self.file.error(reason, self._parser.line_of(row))

    def header_error(self, reason: str) -> FormatError:
        """Return the error to raise for the header."""
        return self.file.error(reason, self.header_line or None)


class ParquetTable(FileTable):
    """The same for a Parquet file."""

    def __init__(self, file: File) -> None:
        super().__init__(file, parquet.column_names(file.path), "", 0)

    def read(self, kinds: Mapping[Any, str]) -> Cells:
        types = {NUMBER.upper(): float, NUMBER: float, TEXT: str, NAMES: str}
        wanted = {name: types.get(kind) for name, kind in kinds.items() if name is not None}
        if pairs := [name for name, kind in kinds.items() if kind == PAIR.upper()]:
            raise self.header_error(f"column {pairs[0]!r} holds pairs; save it as two, or as CSV")
        return parquet.read(self.file.path, wanted)


def is_parquet(file: File) -> bool:
    """Return whether the file starts as Parquet does."""
    return file.signature.startswith(b"PAR1")


def find_table(
    file: File, accepts: Callable[[FileTable], object], fewest: int = 3
) -> FileTable | None:
    """Return the table under the first line of names that `accepts` takes, below any titles."""
    return next(filter(accepts, _candidates(file, fewest)), None)


def need_table(
    file: File, accepts: Callable[[FileTable], object], shown: str, fewest: int = 3
) -> FileTable:
    """Return what `find_table` finds; `shown` says in the error which columns are lacking."""
    if table := find_table(file, accepts, fewest):
        return table
    raise file.error(f"has no {shown}")


def headless_table(file: File) -> FileTable | None:
    """Return the table that starts at the first row of numbers, with or without a header."""
    above: list[str] = []
    for number, line in enumerate(file.head[:_MAX_TITLE_LINES]):
        fields, separator = next(_splits(line))
        if sum(map(is_number, fields)) > 1:
            is_header = len(set(above)) == len(fields) and all(above)
            names = above if is_header else [f"column {n + 1}" for n in range(len(fields))]
            return FileTable(file, names, separator, number)
        above = fields
    return None


def first_row(file: File, after_line: int = 0) -> tuple[list[str], str]:
    """Return the fields and separator of the first line after `after_line` that has any."""
    for line in file.head[after_line:]:
        if line.strip(f'{_SEPARATORS} "') and not line.lstrip().startswith(("#", "%")):
            return next(_splits(line))
    return [], ","


def _candidates(file: File, fewest: int) -> Iterator[FileTable]:
    if is_parquet(file):
        yield ParquetTable(file)
        return
    rows_of_numbers = 0
    for number, line in enumerate(file.head[:_MAX_TITLE_LINES], 1):
        for names, separator in _splits(line.lstrip("#% ") if line[:1] in "#%" else line):
            if sum(map(is_number, names)) > 1:
                rows_of_numbers += 1
                break
            if len(names) >= fewest:
                yield FileTable(file, names, separator, number)
        if rows_of_numbers > 10:
            return


def _splits(line: str) -> Iterator[tuple[list[str], str]]:
    """Yield the line's fields under each separator that it has, the likeliest first."""
    separators = [mark for mark in _SEPARATORS if mark in line]
    for separator in separators or " ":
        yield _fields(line, separator), separator


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [field.strip('"') for field in line.split()]
    fields = next(csv.reader([line[:_MAX_FIELD]], delimiter=separator, skipinitialspace=True), [])
    return [field.strip() for field in fields]
