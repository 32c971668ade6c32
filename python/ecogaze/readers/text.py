"""A recording's file as text: its first lines, and all of it in pieces."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from .._base.errors import FormatError

if TYPE_CHECKING:
    from .._core.readers import _Parser

MAX_FILE_BYTES = 4 << 30
MAX_ROW_BYTES = 1 << 20
_HEAD_CHARACTERS = 1 << 16
_PIECE_CHARACTERS = 1 << 18
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?\s*", re.I | re.ASCII)


class File:
    """A file to be read, which may be compressed with gzip."""

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, path.stat().st_size
        self.notes: list[str] = []  # on whatever had to be inferred
        if not path.is_file():
            raise FormatError(path, "is not a file; a recording is one file")
        self._check_size(self.size)
        with path.open("rb") as stream:
            self.signature = stream.read(4)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, enough for any header."""
        with self.open() as stream:
            text = stream.read(_HEAD_CHARACTERS)
        if "\0" in text or (len(text) == _HEAD_CHARACTERS and "\n" not in text):
            raise self.error("is not text; export the recording as text (ASC, TSV or CSV)")
        lines = text.split("\n")
        return lines if len(text) < _HEAD_CHARACTERS else lines[:-1]

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Yield the text from its start."""
        try:
            opener: Any = gzip.open if self.signature.startswith(b"\x1f\x8b") else open
            with opener(self.path, "rb") as raw:
                encoding = json.detect_encoding(raw.read(4))
            with opener(self.path, "rt", encoding=encoding, errors="backslashreplace") as text:
                yield text
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise self.error(f"is damaged: {error}") from None

    def feed(self, parser: "_Parser") -> None:
        """Give `parser` the text from its first line on, until that ends or holds a fault."""
        with self.open() as stream:
            for _ in range(parser.line - 1):
                stream.readline()
            rest, total = b"", 0
            while parser.fault is None and (piece := stream.read(_PIECE_CHARACTERS)):
                rest += piece.encode()
                rest = rest[parser.feed(rest) :]
                if total == 0 and parser.fault is None:
                    # Room that stays unused is never touched, whereas growing would copy.
                    parser.reserve(int(1.25 * parser.rows * self.size / len(piece)))
                total += len(piece)
                self._check_size(total)
                if len(rest) > MAX_ROW_BYTES:
                    raise self.error("the row is too long, or a quote is not closed", parser.line)
            rest += b"\n"
            if parser.feed(rest) < len(rest) and parser.fault is None:
                raise self.error("a quote is not closed", parser.line)

    def error(self, reason: str | bytes, line: int | None = None) -> FormatError:
        """Return the error to raise for this file."""
        text = reason if isinstance(reason, str) else reason.decode(errors="ignore")
        return FormatError(self.path, text, line)

    def numbers(self, fields: list[str], count: int, line: int) -> list[float]:
        """Return the first `count` fields of a header or an event line as numbers."""
        if len(fields) < count or not all(map(is_number, fields[:count])):
            got = " ".join(fields[:count])[:80]
            raise self.error(f"expected {count} number{'s' * (count > 1)}, got {got!r}", line)
        return [float(field.replace(",", ".")) for field in fields[:count]]

    def _check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise self.error(f"is above the limit of {MAX_FILE_BYTES >> 30} GB; split it")


def is_number(text: str) -> bool:
    """Return whether a field is a finite number, with a decimal point or comma."""
    return len(text) < 64 and _NUMBER.fullmatch(text) is not None
