"""Outputs that appear whole or not at all, and never in place of an input or of others' work.

A command runs inside `writing_as`. Whatever it writes through `whole_file` or `whole_folder` is
then on record as its own, and it replaces nothing else. It calls `check_outputs` or `check_folder`
first, so that a refusal comes before the work.
"""

import errno
import itertools
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from .provenance import origin_of, set_maker
from .suffixes import MAP_SUFFIXES

PathLike = str | os.PathLike[str]

_DRAFT = ".partial-"
_BESIDE = "beside "


class Writer(NamedTuple):
    """Who is writing. `knows` tells earlier outputs that show their kind without a record."""

    name: str
    force: bool = False
    knows: Callable[[Path], bool] | None = None
    tell: Callable[[str], object] | None = None

    def objection(self, path: Path) -> str | None:
        """Return why something that exists is not this writer's to replace, if it is not."""
        origin = origin_of(path)
        if origin and origin.is_edited:
            return "has been changed since ecogaze wrote it"
        if (origin and origin.maker == self.name) or (self.knows and self.knows(path)):
            return None
        if origin is None:
            return f"exists, and is no earlier output of ecogaze {self.name}"
        by = "" if origin.maker.startswith(_BESIDE) else "by ecogaze "
        return f"was written {by}{origin.maker}"


_writer: ContextVar[Writer | None] = ContextVar("writer", default=None)


@contextmanager
def writing_as(writer: Writer) -> Iterator[None]:
    """Make the outputs of this block the writer's, which may replace only its own."""
    token = _writer.set(writer)
    try:
        yield
    finally:
        _writer.reset(token)


def check_outputs(
    outputs: Iterable[PathLike | None],
    inputs: Iterable[object] = (),
    sides: Iterable[PathLike] = (),
) -> None:
    """Refuse, before any work, output files that are inputs, folders, each other or others' work.

    A picture may not go into an input folder, where it would replace a frame or become one.
    Outputs that are None and inputs that are not paths are passed over. `sides` are for
    `side_files`, which finds them other names where theirs hold others' work.
    """
    sources, named = list(inputs), [Path(path) for path in outputs if path is not None]
    seen: set[Path] = set()
    for output in (*named, *map(Path, sides)):
        if output.resolve() in seen:
            raise ValueError(f"{output} is named for two outputs")
        seen.add(output.resolve())
        _check_parent(output, sources)
        if not output.exists():
            continue
        if is_among(output, sources):
            raise ValueError(f"{output} is an input; choose another name for the output")
        if not output.is_file():
            raise ValueError(f"{output} is not a regular file; the output needs a file name")
    if (writer := _writer.get()) and not writer.force:
        for output in (path for path in named if path.exists() and path.stat().st_size):
            if reason := writer.objection(output):
                raise ValueError(f"{output} {reason}; choose another name, or give --force")


def check_folder(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, an output folder unless it is new, empty or the writer's own.

    Nothing forces that, as all that the folder holds would be lost.
    """
    folder, writer = Path(path).resolve(), _writer.get()
    _check_parent(Path(path), [])
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not folder.is_dir() or writer is None or writer.objection(folder):
        raise ValueError(f"{path} already exists; the output needs a new or empty folder")
    if any(each.resolve().is_relative_to(folder) for each in _paths(inputs)):
        raise ValueError(f"{path} holds an input; choose another folder for the output")


def _check_parent(output: Path, inputs: list[object]) -> None:
    folder = output.resolve().parent
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise ValueError(f"{output} cannot be written, as {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(output))
    if output.suffix.lower() in MAP_SUFFIXES and nearest == folder and is_among(folder, inputs):
        raise ValueError(f"{output} would be among the input's frames; choose another folder")


def check_suffix(path: PathLike, what: str, suffixes: Sequence[str]) -> None:
    """Refuse, before any work, a name that promises a format which is not written."""
    if Path(path).suffix.lower() not in suffixes:
        choice = " or ".join(suffixes) if len(suffixes) < 3 else f"one of {', '.join(suffixes)}"
        raise ValueError(f"{path}: the name of {what} must end in {choice}")


def is_among(file: Path, inputs: Iterable[object]) -> bool:
    """Return whether a file that exists is one of `inputs`, under whatever name."""
    return any(file.samefile(path) for path in _paths(inputs))


def _paths(inputs: Iterable[object]) -> Iterator[Path]:
    return filter(Path.exists, (Path(p) for p in inputs if isinstance(p, str | os.PathLike)))


def checksum_of(path: Path) -> int:
    """Return a file's CRC-32, which tells whether it is still as it was written."""
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece, checksum)
    return checksum


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds."""
    check_outputs([path])
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        draft.touch(0o600 if target.exists() else 0o666)
        yield draft
        put_in_place(draft, target)
    except OSError as error:
        is_full = error.filename is None and error.errno in (errno.ENOSPC, errno.EFBIG)
        if is_full or draft.name in str(error.filename):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: PathLike) -> Iterator[Path]:
    """Yield a draft folder, which becomes `path` if the block succeeds; see `check_folder`."""
    check_folder(path)
    target = Path(path).resolve()
    draft, earlier = _draft_beside(target), _draft_beside(target)
    draft.mkdir(0o700 if target.exists() else 0o777)
    try:
        yield draft
        check_folder(path)  # someone may have put a file there meanwhile
        if target.exists():
            _copy_access(target, draft)
            target.rename(earlier)
        put_in_place(draft, target)
    finally:
        for leftover in (draft, earlier):
            shutil.rmtree(leftover, ignore_errors=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Move a finished draft to its name, with the mode of the file that it replaces."""
    if target.exists():
        _copy_access(target, draft)
    draft.replace(target)
    if not any(folder.name.startswith(_DRAFT) for folder in target.parents):
        set_maker(target, writer.name if (writer := _writer.get()) else None)


@contextmanager
def side_files(main: PathLike, inputs: Sequence[object] = ()) -> Iterator[Callable[[Path], Path]]:
    """Write, in this block, the files that go beside `main` under names that the user did not give.

    It yields a function from the name that one should have to the one that it gets: where a file
    is foreign or edited, a number is added. Earlier side files that were not asked for are removed.
    """
    beside, outer = Writer(_BESIDE + Path(main).name), _writer.get()
    written = set()

    def free_name(wanted: Path) -> Path:
        numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
        names = itertools.chain([wanted], numbered)
        free = next(name for name in names if not name.exists() or not beside.objection(name))
        check_outputs([free], inputs)
        if free != wanted and outer and outer.tell:
            outer.tell(f"{wanted} is not ours to replace, so the new one is {free}")
        written.add(free.name)
        return free

    with writing_as(beside):
        yield free_name
    for file in Path(main).parent.iterdir():
        is_stale = file.name.startswith(f"{Path(main).stem}.") and file.name not in written
        if is_stale and not beside.objection(file) and not is_among(file, inputs):
            file.unlink()
            set_maker(file, None)


def _copy_access(source: Path, draft: Path) -> None:
    with suppress(AttributeError, OSError):  # Windows has no groups, and only a member may give one
        os.chown(draft, -1, source.stat().st_gid)
    with suppress(OSError):  # some file systems have no modes
        shutil.copymode(source, draft)


def _draft_beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f"{_DRAFT}{secrets.token_hex(6)}{target.suffix}")
