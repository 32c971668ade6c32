"""Which video each gaze file of a batch came from, and whether it still stands."""

import hashlib
import itertools
import json
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._base.outputs import whole_file
from .._data.gaze_file import sidecar_path
from .fingerprints import RECORDS, fingerprint

FORMAT = 1
_LONGEST_NAME_BYTES = 200


def write_receipt(output: Path, video: Path, job: str) -> None:
    """Record that `output`, as it now is, is the result of the job with that fingerprint."""
    with whole_file(_receipt_path(output.parent, output.stem)) as draft:
        draft.write_text(json.dumps({**_proof(output, job), "video": str(video)}))


def claim(output: Path, video: Path) -> None:
    """Make `output` the video's to write. A file there that no batch wrote is renamed, not lost."""
    job = _read(_receipt_path(output.parent, output.stem)).get("job")
    # An empty job is a claim whose run was killed; what it left is its own.
    if job is None or (job and not is_done(output, job)):
        for path in filter(Path.exists, [sidecar_path(output), output]):
            spare = (path.with_name(f"{path.name}.old{n or ''}") for n in itertools.count())
            path.rename(next(name for name in spare if not name.exists()))
    write_receipt(output, video, job="")


def is_done(output: Path, job: str) -> bool:
    """Tell whether `output` is whole, unchanged and the result of the job with that fingerprint."""
    receipt = _read(_receipt_path(output.parent, output.stem))
    return receipt.get("job") == job and _proof(output, job).items() <= receipt.items()


def output_names(videos: Sequence[Path], folder: Path) -> list[str]:
    """Return a different name for each of different videos: its stem, wherever that is free.

    A name stays with the video that an earlier batch gave it to, for as long as that exists.
    """
    receipts = {path.stem: _read(path) for path in sorted((folder / RECORDS).glob("*.json"))}
    owned = {Path(receipt["video"]): name for name, receipt in receipts.items() if receipt}
    choices = {video: _choices(video) for video in videos if video not in owned}
    claims = Counter(key for names in choices.values() for key in {_key(name) for name in names})
    listed = set(videos)
    claims.update(_key(name) for video, name in owned.items() if video in listed or video.exists())
    return [
        owned.get(video) or next(name for name in choices[video] if claims[_key(name)] == 1)
        for video in videos
    ]


def _choices(video: Path) -> list[str]:
    stem = video.name if video.is_dir() else video.stem
    folders = video.parent.parts[1:]
    names = [
        "_".join([*folders[len(folders) - depth :], last])
        for depth in range(len(folders) + 1)
        for last in (stem, video.name.replace(".", "_"))
    ]
    names = [name for name in names if len(os.fsencode(name)) <= _LONGEST_NAME_BYTES]
    return [*names, f"{stem[:40]}_{hashlib.sha256(bytes(video)).hexdigest()[:16]}"]


def _key(name: str) -> str:
    """Some file systems take names for the same if they differ only in case or composition."""
    return unicodedata.normalize("NFC", name).casefold()


def _proof(output: Path, job: str) -> dict[str, Any]:
    return {"format": FORMAT, "job": job, "files": fingerprint([output, sidecar_path(output)])}


def _receipt_path(folder: Path, name: str) -> Path:
    return folder / RECORDS / f"{name}.json"


def _read(path: Path) -> dict[str, Any]:
    try:
        receipt: dict[str, Any] = json.loads(path.read_bytes())
        is_ours = receipt["format"] == FORMAT and isinstance(receipt["video"], str)
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return receipt if is_ours and not path.name.startswith(".partial-") else {}
