"""Who wrote an output, and whether it is still as it was written.

Each output has a small record in the hidden folder beside it, so this holds for any kind of file.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

RECORDS = ".ecogaze"

_PIECE_BYTES = 1 << 20
_MOST_PIECES = 64


class Origin(NamedTuple):
    """The command that wrote a file or folder, or the output of which it is a side file."""

    maker: str
    is_edited: bool


def origin_of(path: Path) -> Origin | None:
    """Return what is on record of a file or folder that exists."""
    try:
        record = json.loads(_record_path(path).read_bytes())
        return Origin(str(record["maker"]), record["digest"] != digest_of(path))
    except (KeyError, OSError, TypeError, ValueError):
        return None


def set_maker(path: Path, maker: str | None) -> None:
    """Record who has just written `path`; None forgets it."""
    record = _record_path(path)
    with suppress(OSError):  # without a record the output is foreign, and so is safe
        record.unlink(missing_ok=True)
        if maker is not None:
            record.parent.mkdir(exist_ok=True)
            record.write_text(json.dumps({"maker": maker, "digest": digest_of(path)}))


def digest_of(path: Path) -> str:
    """Return a digest of a file's or folder's content. Of a large file it takes 64 MB, spread."""
    digest = hashlib.sha256()
    if path.is_dir():
        for each in sorted(path.iterdir()):
            digest.update(os.fsencode(each.name + digest_of(each)))
    elif path.is_file():
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            digest.update(str(size).encode())
            for start in range(0, size, max(_PIECE_BYTES, size // _MOST_PIECES)):
                file.seek(start)
                digest.update(file.read(_PIECE_BYTES))
    return digest.hexdigest()[:32]


def _record_path(path: Path) -> Path:
    real = path.resolve()
    return real.parent / RECORDS / hashlib.sha256(os.fsencode(real.name)).hexdigest()[:20]
