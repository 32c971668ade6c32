"""Which video each gaze file of a batch came from, and whether it still stands."""

import functools
import hashlib
import itertools
import json
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._base.outputs import whole_file
from .._base.provenance import digest_of
from .._data.gaze_file import is_simulation, sidecar_path
from .fingerprints import RECORDS, fingerprint

FORMAT = 1
_LONGEST_NAME_BYTES = 200

Receipt = dict[str, Any]


def write_receipt(output: Path, video: Path, job: str) -> None:
    """Record that `output`, as it now is, is the result of the job with that fingerprint."""
    place = str(video)
    with suppress(ValueError):  # on another drive
        place = os.path.relpath(video, output.parent)  # so that both can be moved together
    with whole_file(_receipt_path(output)) as draft:
        origin = {"video": place, "content": digest_of(video)}
        draft.write_text(json.dumps(_proof(output, job) | origin))


def claim(output: Path, video: Path) -> None:
    """Make `output` the video's to write. All but its own earlier result is renamed, not lost."""
    receipt = _read(_receipt_path(output))
    job = receipt.get("job")
    # An empty job is a claim whose run was killed; what it left is its own.
    if receipt.get("content") != digest_of(video) or (job and not is_done(output, job)):
        for path in filter(Path.exists, [sidecar_path(output), output]):
            spare = (path.with_name(f"{path.name}.old{n or ''}") for n in itertools.count())
            path.rename(next(name for name in spare if not name.exists()))
    write_receipt(output, video, job="")


def is_done(output: Path, job: str) -> bool:
    """Tell whether `output` is whole, unchanged and the result of the job with that fingerprint."""
    receipt = _read(_receipt_path(output))
    return receipt.get("job") == job and _proof(output, job).items() <= receipt.items()


def output_names(videos: Sequence[Path], folder: Path, force: bool) -> list[str]:
    """Return a different name for each of different videos: its stem, wherever that is free.

    A name stays with the video that an earlier batch gave it to. Without `force`, that of a table
    which is no simulation, such as a recording, is not free.
    """
    receipts = {path.stem: _read(path) for path in sorted((folder / RECORDS).glob("*.json"))}
    owned = _owners(videos, {name: each for name, each in receipts.items() if each}, folder)
    choices = {video: _choices(video) for video in videos if video not in owned}
    claims = Counter(key for names in choices.values() for key in {_key(name) for name in names})
    claims.update(map(_key, owned.values()))
    claims.update(
        _key(table.stem)
        for table in folder.glob("*.csv")
        if _key(table.stem) in claims
        and (receipts.get(table.stem) or not (force or is_simulation(table)))
    )
    return [
        owned.get(video)
        or next((name for name in choices[video] if claims[_key(name)] == 1), choices[video][-1])
        for video in videos
    ]


def _owners(videos: Sequence[Path], receipts: dict[str, Receipt], folder: Path) -> dict[Path, str]:
    """Return the name that each video had, whether it has stayed, has moved or has been changed."""
    digest = functools.cache(digest_of)
    namesakes = defaultdict(list)
    for name, receipt in receipts.items():
        place = Path(os.path.normpath(folder / receipt["video"]))
        namesakes[place.name].append((name, place, receipt.get("content")))

    def likeness(video: Path, place: Path, content: str | None) -> int:
        if content is None:  # format 1 began without it
            return video == place or not place.exists() or digest(video) == digest(place)
        if digest(video) != content:
            return video == place
        return 3 if video == place else 2 * (digest(place) != content)

    pairs = [
        (likeness(video, place, content), video, name)
        for video in videos
        for name, place, content in namesakes[video.name]
    ]
    owned: dict[Path, str] = {}
    for is_like, video, name in sorted(pairs, key=lambda pair: -pair[0]):
        if is_like and video not in owned and name in receipts:
            owned[video] = name
            del receipts[name]
    return owned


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


def _receipt_path(output: Path) -> Path:
    return output.parent / RECORDS / f"{output.stem}.json"


def _read(path: Path) -> dict[str, Any]:
    try:
        receipt: dict[str, Any] = json.loads(path.read_bytes())
        is_ours = receipt["format"] == FORMAT and isinstance(receipt["video"], str)
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return receipt if is_ours and not path.name.startswith(".partial-") else {}
