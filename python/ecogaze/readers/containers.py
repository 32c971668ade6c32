"""Workbooks and EyeLink's EDF files, as the text that the other readers take."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from . import text
from .text import File

_SCRIPT = Path(__file__).with_name("_to_text.py")
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_LEAST_TIME_S, _TIME_S_PER_MB = 60, 10


def is_edf(file: File) -> bool:
    """Return whether the file starts as EyeLink's own do."""
    return file.signature.startswith(b"SR_RESEARCH")


def edf_as_asc(file: File) -> File:
    """Return an EDF file as edf2asc would write it."""
    if importlib.util.find_spec("eyelinkio") is None:
        raise file.error(
            "is an EyeLink EDF file; install ecogaze[edf] to read it, or convert it with edf2asc"
        )
    return File(file.path, _converted(file, "edf", "an EyeLink EDF file"))


def sheets_of(file: File) -> dict[str, File] | None:
    """Return a workbook's sheets that are not empty, by name; None for any other file."""
    if file.signature.startswith(b"PK\x03\x04"):
        import zipfile

        try:
            with zipfile.ZipFile(file.path) as archive:
                sizes = {part.filename: part.file_size for part in archive.infolist()}
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise file.error(f"is a damaged workbook or archive: {error}") from None
        if sizes.keys().isdisjoint(_WORKBOOK_PARTS):
            return None
        file.check_size(sum(sizes.values()))
    elif not file.signature.startswith(b"\xd0\xcf\x11\xe0"):
        return None
    _, *parts = _converted(file, "workbook", "a workbook").split(b"\0")
    named = zip(parts[::2], parts[1::2], strict=True)
    return {name.decode(): File(file.path, content) for name, content in named if content.strip()}


def _converted(file: File, kind: str, what: str) -> bytes:
    """The libraries run in a process of their own, as a damaged file can crash or hang them."""
    command = [sys.executable, "-P", *map(str, (_SCRIPT, kind, file.path, text.MAX_FILE_BYTES))]
    limit_s = _LEAST_TIME_S + _TIME_S_PER_MB * file.size / 1e6
    try:
        done = subprocess.run(command, capture_output=True, timeout=limit_s, check=False)
    except subprocess.TimeoutExpired:
        raise file.error(f"is {what} that was not read within {limit_s:.0f} s") from None
    if done.returncode:
        cause = (done.stderr.decode(errors="replace").strip().splitlines() or ["it is damaged"])[-1]
        raise file.error(f"is {what} that cannot be read: {cause[:200]}")
    return done.stdout
