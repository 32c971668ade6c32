"""The one error of this package; bad arguments raise ValueError or TypeError."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class FormatError(ValueError):
    """A file is not what it should be. The message starts with its path and, if known, line."""

    def __init__(self, path: str | os.PathLike[str], reason: str, line: int | None = None) -> None:
        super().__init__(path, reason, line)
        self.path, self.reason, self.line = os.fspath(path), reason, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.reason}"


@contextmanager
def naming(name: str | os.PathLike[str]) -> Iterator[None]:
    """Say what a bad value concerns. For a path, the error becomes a `FormatError`."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, FormatError) or not name:
            raise
        if isinstance(name, os.PathLike):
            raise FormatError(name, str(error)) from None
        raise ValueError(f"{name}: {error}") from None
