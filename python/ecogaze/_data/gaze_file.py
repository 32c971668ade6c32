"""Our own gaze files: a CSV or Parquet table, and a JSON file beside it that describes it."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .._base import checks, tables
from .._base.errors import FormatError
from .._base.outputs import PathLike, checksum_of, whole_file
from .._base.version import __version__
from .gaze import EYE_OF, Gaze
from .stimulus import FACTS, Stimulus

FORMAT = 1
_KIND = "ecogaze gaze"
_OWN_KEYS = ("kind", "format", "table", *FACTS)
_MAX_SIDECAR_BYTES = 64 << 20


def write_gaze(gaze: Gaze, path: PathLike) -> None:
    """Write gaze as .csv or .parquet, and its stimulus and metadata as JSON at `sidecar_path`.

    `read_gaze` gives the same values back. Lost samples are empty fields in CSV.

    Parameters
    ----------
    gaze
        Recorded or simulated.
    path
        The table. It and its JSON appear whole or not at all.

    Examples
    --------
    >>> import tempfile, ecogaze
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_gaze(Gaze([0, 0.1], [5, 6], [7, 8], size=(64, 48)), f"{folder}/gaze.csv")
    ...     ecogaze.read_gaze(f"{folder}/gaze.csv")
    <Gaze: 2 samples, 1 observers, size (64, 48)>
    """
    checks.instance("gaze", gaze, Gaze)
    if taken := [key for key in _OWN_KEYS if key in gaze.metadata]:
        raise ValueError(f"metadata may not use the names {', '.join(taken)}")
    columns = gaze.to_dict()
    # The table is put in place first. Until the JSON follows, an older one fails the checksum.
    with whole_file(sidecar_path(path)) as sidecar, whole_file(path) as table:
        tables.fill(table, columns, tables.is_parquet(path))
        record = {
            "kind": _KIND,
            "format": FORMAT,
            "version": __version__,
            **{key: getattr(gaze, key) for key in FACTS},
            **gaze.metadata,
            "table": {
                "suffix": Path(path).suffix,
                "crc32": checksum_of(table),
                "columns": {name: _type_name(values.dtype) for name, values in columns.items()},
            },
        }
        sidecar.write_text(json.dumps(record, indent=1, default=_plain) + "\n", encoding="utf-8")


def sidecar_path(path: PathLike) -> Path:
    """Return where `write_gaze` puts the JSON for `path`.

    That is gaze.json for gaze.csv, or gaze.csv.json if another file has the first name.
    """
    tables.check_table_path(path)
    names = _sidecar_names(Path(path))
    ours = [name for name in names if _record_for(Path(path), name)]
    usable = ours or [name for name in names if not name.exists()]
    if not usable:
        raise ValueError(f"{names[0]} and {names[1]} hold other data; choose another output name")
    return usable[0]


def find_sidecar(path: PathLike) -> tuple[Path, dict[str, Any]] | None:
    """Return the name and content of the JSON that was once written for a table, if any."""
    for name in _sidecar_names(Path(path)):
        if record := _record_for(Path(path), name):
            return name, record
    return None


def read_sidecar(path: Path) -> tuple[dict[str, str] | None, dict[str, Any]]:
    """Return the types of a table's columns and the other arguments of its `Gaze`.

    The types are None unless `write_gaze` wrote the table just as it now is.
    """
    found = find_sidecar(path)
    if found is None:
        return None, {}
    name, record = found
    if record.get("format") != FORMAT:
        raise FormatError(name, f"has format {record.get('format')}; this version reads {FORMAT}")
    if not _is_as_written(path, record):
        note = f"{name.name} is not used, because the table has changed since it was written."
        return None, {"metadata": {"notes": [note]}}
    try:
        stimulus = {key: record[key] for key in FACTS}
        Stimulus(**stimulus)
        types = {name: np.dtype(kind).name for name, kind in record["table"]["columns"].items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FormatError(name, f"is damaged: {error}") from None
    metadata = {key: value for key, value in record.items() if key not in _OWN_KEYS}
    return types, {**stimulus, "metadata": metadata}


def is_simulation(path: Path) -> bool:
    """Tell whether a file is simulated gaze as it was written, or the JSON beside that."""
    if path.suffix == ".json":
        found = (_record_for(path.with_suffix(each), path) for each in (".csv", ".parquet"))
        return any(record and "seed" in record for record in found)
    _, record = find_sidecar(path) or (None, {})
    return "seed" in record and _is_as_written(path, record)


def upgraded(gaze: Gaze) -> Gaze:
    """Return a gaze file's rows as they are written today; 0.1.0 had no column for the person."""
    if gaze.metadata.get("eye") != "both" or EYE_OF in gaze.columns or not len(gaze):
        return gaze
    person = np.char.rpartition(gaze.observer.astype(str), ":")[:, 0]
    return gaze.replace(columns={**gaze.columns, EYE_OF: person})


def _is_as_written(table: Path, record: dict[str, Any]) -> bool:
    """Git, Windows and editors change line ends and add a byte-order mark, and no value."""
    written = record["table"].get("crc32")
    if written == checksum_of(table):
        return True
    checksum, piece = 0, ""
    with table.open(encoding="utf-8-sig", errors="replace") as text:
        for piece in iter(lambda: text.read(1 << 20), ""):
            checksum = zlib.crc32(piece.encode(), checksum)
    return bool(written == zlib.crc32(b"" if piece.endswith("\n") else b"\n", checksum))


def _sidecar_names(path: Path) -> list[Path]:
    return [path.with_suffix(".json"), path.with_name(f"{path.name}.json")]


def _record_for(table: Path, sidecar: Path) -> dict[str, Any] | None:
    if not sidecar.is_file() or sidecar.stat().st_size > _MAX_SIDECAR_BYTES:
        return None
    try:
        record: dict[str, Any] = json.loads(sidecar.read_bytes())
        is_ours = record["kind"] == _KIND and record["table"]["suffix"] == table.suffix
    except (KeyError, OSError, RecursionError, TypeError, ValueError):
        return None
    return record if is_ours else None


def _type_name(dtype: np.dtype[Any]) -> str:
    return dtype.name if dtype.kind in "biuf" else "str"


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"metadata must be what JSON can hold, got {type(value).__name__}")
