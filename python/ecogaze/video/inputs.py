"""Where a video's bytes come from: a path, a file object that can seek, or a pipe."""

import io
import os
import select
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .._base.errors import FormatError
from .._base.outputs import PathLike
from .truncation import EndCheck

_HEAD_IN_MEMORY = 16 << 20
_POLL_S = 0.1


class Input:
    """A video's bytes, which each pass reads from the start.

    Attributes
    ----------
    is_live
        Whether they can only be read in order, as they come.
    can_repeat, has_ended, is_stopped
        Whether another pass is possible; whether `size` is final; whether the end was asked for.
    """

    name: Path | str
    is_live = is_stopped = False
    can_repeat = has_ended = True

    @property
    def size(self) -> int:
        """How many bytes there are so far."""
        raise NotImplementedError

    def read_at(self, offset: int, count: int) -> bytes:
        """Return up to `count` of those bytes."""
        raise NotImplementedError

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """Yield what PyAV opens for one pass."""
        reader = _Reader(self)
        try:
            yield reader
        finally:
            if reader.error is not None:
                raise reader.error from None

    def next_bytes(self, offset: int, count: int) -> bytes:
        """Return the bytes for a pass that has come to `offset`; none only at the end."""
        return self.read_at(offset, count)

    def begin_pass(self, container_format: str) -> None:
        """Note that the header is known, and that the frames are now read."""

    def is_cut_short(self, container_format: str) -> bool:
        """Tell whether the bytes end inside one of the container's parts."""
        return EndCheck(container_format).is_cut_short(self.read_at, self.size)

    def stop(self) -> None:
        """End a live input here."""


class FileInput(Input):
    """A regular file. Nothing stays open, so it pickles."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = path, path.absolute()
        if not path.stat().st_size or not path.is_file():
            raise FormatError(path, "is empty" if path.is_file() else "is not a regular file")

    @property
    def size(self) -> int:
        """The file's length."""
        return self._path.stat().st_size

    def read_at(self, offset: int, count: int) -> bytes:
        """Return up to `count` bytes."""
        with self._path.open("rb", buffering=0) as file:
            file.seek(max(offset, 0))
            return file.read(count)

    @contextmanager
    def opened(self) -> Iterator[str]:
        """Yield a name that FFmpeg cannot take for a URL."""
        yield f"file:{self._path}"


class SeekableInput(Input):
    """A file object, from where it stood when it was given."""

    def __init__(self, file: IO[bytes]) -> None:
        self.name, self._file, self._lock = _name_of(file), file, threading.Lock()
        self._start = file.tell()
        self._size = file.seek(0, os.SEEK_END) - self._start

    @property
    def size(self) -> int:
        """The bytes up to its end."""
        return self._size

    def read_at(self, offset: int, count: int) -> bytes:
        """Return up to `count` bytes."""
        with self._lock:
            self._file.seek(self._start + max(offset, 0))
            return self._file.read(count)


class Feed:
    """Reads a pipe's bytes as they come, until it ends or any thread or signal calls `stop`."""

    def __init__(self, file: IO[bytes]) -> None:
        self.name, self._file = _name_of(file), file
        self.is_stopped = False
        # Others, which may unpack or decrypt, can hold bytes that their descriptor does not show.
        self._can_poll = os.name == "posix" and isinstance(getattr(file, "raw", file), io.FileIO)

    def read(self, count: int) -> bytes:
        """Wait for some bytes, and return up to `count`; none at the end."""
        read_some = getattr(self._file, "read1", self._file.read)
        while not self.is_stopped:
            if self._can_poll and not select.select([self._file], [], [], _POLL_S)[0]:
                continue
            if (data := read_some(count)) is not None:
                return bytes(data)
        return b""

    def stop(self) -> None:
        """Make this the end."""
        self.is_stopped = True


class PipeInput(Input):
    """A stream. The start is kept until the header is known; with `copy_in`, all of it is."""

    is_live = True

    def __init__(self, feed: Feed, copy_in: PathLike | None) -> None:
        self.name, self._feed, self.can_repeat = feed.name, feed, copy_in is not None
        if (folder := None if copy_in is None else os.fspath(copy_in)) is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
        self._copy = tempfile.SpooledTemporaryFile(_HEAD_IN_MEMORY, dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        self._size = 0
        self._tail, self._check = bytearray(), EndCheck("")
        self.has_ended, self._is_copying = False, True

    @property
    def size(self) -> int:
        """The bytes that have come."""
        return self._size

    @property
    def is_stopped(self) -> bool:  # type: ignore[override]
        """Whether the end was asked for, so that it may be anywhere."""
        return self._feed.is_stopped

    def read_at(self, offset: int, count: int) -> bytes:
        """Return up to `count` bytes from what is kept of the start or the end."""
        offset, tail_at = max(offset, 0), self._size - len(self._tail)
        if offset >= tail_at:
            return bytes(self._tail[offset - tail_at : offset - tail_at + count])
        self._copy.seek(offset)
        return self._copy.read(count)

    def next_bytes(self, offset: int, count: int) -> bytes:
        """Return kept bytes, or else wait for new ones."""
        if offset < self._size or self.has_ended:
            return self.read_at(offset, count)
        data = self._feed.read(count)
        if self._is_copying:
            self._copy.seek(0, os.SEEK_END)
            self._copy.write(data)
        self._size, self.has_ended = self._size + len(data), not data
        self._tail += data
        self._check.follow(self.read_at, self._size)
        del self._tail[: -self._check.tail_bytes]
        return data

    def begin_pass(self, container_format: str) -> None:
        """Keep no more than was asked for."""
        if not self._is_copying:
            raise ValueError(f"{self.name} can be read only once, unless it is opened with copy_in")
        self._is_copying = self.can_repeat
        self._check = EndCheck(container_format)
        self._check.follow(self.read_at, self._size)

    def is_cut_short(self, container_format: str) -> bool:
        """Tell whether the stream has ended inside one of the container's parts."""
        if self._is_copying:
            return self.has_ended and super().is_cut_short(container_format)
        return self.has_ended and self._check.is_cut_short(self.read_at, self._size)

    def stop(self) -> None:
        """End the stream here."""
        self._feed.stop()


class _Reader:
    """One pass, as the file object that PyAV reads. An error cannot be raised through FFmpeg."""

    def __init__(self, source: Input) -> None:
        self._source, self._at = source, 0
        self.error: BaseException | None = None

    def read(self, count: int) -> bytes:
        try:
            data = b"" if self.error else self._source.next_bytes(self._at, count)
        except BaseException as error:
            self.error, data = error, b""
        self._at += len(data)
        return data

    def seekable(self) -> bool:
        return not self._source.is_live

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._source.size)[whence]
        return self._at

    def tell(self) -> int:
        return self._at


def is_file_object(source: object) -> bool:
    """Tell whether `source` is read as a file is."""
    return callable(getattr(source, "read", None)) and (
        isinstance(source, Feed | io.IOBase) or hasattr(source, "readinto") or _reads_bytes(source)
    )


def _reads_bytes(source: Any) -> bool:
    """A camera's `read` gives pictures."""
    try:
        return isinstance(source.read(0), bytes)
    except Exception:
        return False


def input_of(file: Any, copy_in: PathLike | None = None) -> Input:
    """Return the input of a binary file object, or of a `Feed`."""
    if isinstance(file, io.TextIOBase):
        raise TypeError('a video needs a binary file, such as sys.stdin.buffer or open(path, "rb")')
    if getattr(file, "isatty", bool)():
        raise FormatError(_name_of(file), "is a terminal; pipe a video in, or name a file")
    if getattr(file, "seekable", bool)():
        source: Input = SeekableInput(file)
    else:
        source = PipeInput(file if isinstance(file, Feed) else Feed(file), copy_in)
    if not source.next_bytes(0, 1 << 15):
        raise FormatError(source.name, "is empty")
    return source


def _name_of(file: object) -> str:
    name = getattr(file, "name", None)
    if name in ("<stdin>", 0):
        return "standard input"
    return name if isinstance(name, str) else "the stream"
