"""Outputs that appear whole or not at all, and never in place of an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, output files that are inputs, folders or each other.

    Outputs that are None and inputs that are not paths are passed over.
    """
    sources = list(inputs)
    seen: set[Path] = set()
    for output in (Path(path) for path in outputs if path is not None):
        if output.resolve() in seen:
            raise ValueError(f"{output} is named for two outputs")
        seen.add(output.resolve())
        if not output.exists():
            continue
        if is_among(output, sources):
            raise ValueError(f"{output} is an input; choose another name for the output")
        if not output.is_file():
            raise ValueError(f"{output} is not a regular file; the output needs a file name")


def is_among(file: Path, inputs: Iterable[object]) -> bool:
    """Return whether a file that exists is one of `inputs`, under whatever name."""
    paths = (Path(path) for path in inputs if isinstance(path, str | os.PathLike))
    return any(path.exists() and file.samefile(path) for path in paths)


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds."""
    check_outputs([path])
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        draft.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield draft
        draft.replace(target)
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
