"""A recording's file as text: its first lines, and all of it in pieces."""

import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from .._base.errors import FormatError
from . import foreign

if TYPE_CHECKING:
    from .._core.readers import _Parser

MAX_FILE_BYTES = 4 << 30
MAX_ROW_BYTES = 1 << 20
_SIGNATURE_BYTES = 32
_HEAD_CHARACTERS = 1 << 16
_PIECE_CHARACTERS = 1 << 18
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?\s*", re.I | re.ASCII)


class File:
    """A file to be read, which may be compressed with gzip, and what reading it has found.

    Attributes
    ----------
    content
        Text that stands for the file's own bytes, such as one sheet of a workbook.
    format
        One of `FORMATS`, once it is known.
    notes
        Sentences on whatever had to be inferred.
    rows
        How many rows there were of each kind.
    stated
        What the JSON of a gaze file says, where that is read as any other table.
    used, allowed
        The options that have been obeyed, and the doubts that the file itself settles.
    """

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path, self.size = path, path.stat().st_size if content is None else len(content)
        self.content, self.format = content, "table"
        self.notes: list[str] = []
        self.rows: Counter[str] = Counter()
        self.used: set[str] = set()
        self.allowed: set[str] = set()
        self.stated: dict[str, Any] = {}
        if not path.is_file():
            raise FormatError(path, "is not a file; a recording is one file")
        self.check_size(self.size)
        with path.open("rb") if content is None else io.BytesIO(content) as stream:
            self.signature = stream.read(_SIGNATURE_BYTES)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, enough for any header."""
        with self.open() as stream:
            text = stream.read(_HEAD_CHARACTERS)
        is_binary = "\0" in text or (len(text) == _HEAD_CHARACTERS and "\n" not in text)
        if is_binary or foreign.is_marked_up(text):
            raise self.error(foreign.describe(self.path, self.signature, text))
        lines = text.split("\n")
        return lines if len(text) < _HEAD_CHARACTERS else lines[:-1]

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Yield the text from its start."""
        try:
            opener: Any = gzip.open if self.signature.startswith(b"\x1f\x8b") else open
            with (
                opener(self.path, "rb") if self.content is None else io.BytesIO(self.content) as raw
            ):
                encoding = json.detect_encoding(raw.read(4))
                raw.seek(0)
                with io.TextIOWrapper(raw, encoding, "backslashreplace") as text:
                    yield text
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise self.error(f"is damaged: {error}") from None

    def feed(self, parser: "_Parser") -> str:
        """Give `parser` the text from its first line on, until that ends or holds a fault.

        Return the last line if it lacks its end.
        """
        with self.open() as stream:
            for _ in range(parser.line - 1):
                stream.readline()
            rest, total = "", 0
            while parser.fault is None and (piece := stream.read(_PIECE_CHARACTERS)):
                rest += piece
                rest = _after(rest, parser.feed(rest))
                if total == 0 and parser.fault is None:
                    # Room that stays unused is never touched, whereas growing would copy.
                    parser.reserve(int(1.25 * parser.rows * self.size / len(piece)))
                total += len(piece)
                self.check_size(total)
                if len(rest) > MAX_ROW_BYTES:
                    raise self.error("the row is too long, or a quote is not closed", parser.line)
            if _after(rest + "\n", parser.feed(rest + "\n")) and parser.fault is None:
                raise self.error("a quote is not closed", parser.line)
        return rest.strip()

    def findings(self) -> dict[str, Any]:
        """Return the metadata on the notes and on rows of several kinds, if there are any."""
        notes, rows = list(dict.fromkeys(self.notes)), dict(+self.rows)
        return ({"notes": notes} if notes else {}) | ({"rows": rows} if len(rows) > 1 else {})

    def agrees(self, options: object, **own: str) -> None:
        """Count as obeyed the options that only say what the format has anyway."""
        self.used |= {name for name, value in own.items() if getattr(options, name) == value}

    def error(self, reason: str | bytes, line: int | None = None) -> FormatError:
        """Return the error to raise for this file."""
        text = reason if isinstance(reason, str) else reason.decode(errors="ignore")
        return FormatError(self.path, text.replace("\n", " "), line)

    def numbers(self, fields: list[str], count: int, line: int) -> list[float]:
        """Return the first `count` fields of a header or an event line as numbers."""
        if len(fields) < count or not all(map(is_number, fields[:count])):
            got = " ".join(fields[:count])[:80]
            raise self.error(f"expected {count} number{'s' * (count > 1)}, got {got!r}", line)
        return [float(field.replace(",", ".")) for field in fields[:count]]

    def check_size(self, size: int) -> None:
        """Refuse a file whose content has that many bytes, if they are too many."""
        if size > MAX_FILE_BYTES:
            raise self.error(f"is above the limit of {MAX_FILE_BYTES >> 30} GB; split it")


def _after(text: str, count: int) -> str:
    """Return text without so many bytes of its UTF-8."""
    return text[count:] if text.isascii() else text.encode()[count:].decode()


def is_number(text: str) -> bool:
    """Return whether a field is a finite number, with a decimal point or comma."""
    return len(text) < 64 and _NUMBER.fullmatch(text) is not None
