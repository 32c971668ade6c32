"""Outputs that appear whole or not at all, and never in place of an input."""

import errno
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .suffixes import MAP_SUFFIXES

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, output files that are inputs, folders or each other.

    A picture may not go into an input folder, where it would replace a frame or become one.
    Outputs that are None and inputs that are not paths are passed over.
    """
    sources = list(inputs)
    seen: set[Path] = set()
    for output in (Path(path) for path in outputs if path is not None):
        if output.resolve() in seen:
            raise ValueError(f"{output} is named for two outputs")
        seen.add(output.resolve())
        _check_folder(output, sources)
        if not output.exists():
            continue
        if is_among(output, sources):
            raise ValueError(f"{output} is an input; choose another name for the output")
        if not output.is_file():
            raise ValueError(f"{output} is not a regular file; the output needs a file name")


def _check_folder(output: Path, inputs: list[object]) -> None:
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
    paths = (Path(path) for path in inputs if isinstance(path, str | os.PathLike))
    return any(path.exists() and file.samefile(path) for path in paths)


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
        draft.touch()
        yield draft
        draft.replace(target)
    except OSError as error:
        is_full = error.filename is None and error.errno in (errno.ENOSPC, errno.EFBIG)
        if is_full or draft.name in str(error.filename):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: PathLike) -> Iterator[Path]:
    """Yield a draft folder, which becomes `path` if the block succeeds.

    `path` must be new or empty, so that no file is lost and no stale one joins the result.
    """
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ValueError(f"{path} already exists; the output needs a new or empty folder")
    draft = _draft_beside(target)
    draft.mkdir()
    try:
        yield draft
        if target.exists():
            target.rmdir()
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
