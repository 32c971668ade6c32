"""Digests that change whenever a result could: with its settings, its files or the version."""

import dataclasses
import functools
import hashlib
import io
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._base.version import __version__
from ..dataset import Clip
from ..saliency.attention.dinov2 import DEFAULT_MODEL, find_checkpoint

# Beside a batch's outputs, this folder holds what tells a rerun which of them are done.
RECORDS = ".ecogaze-batch"


def fingerprint(job: object) -> str:
    """Return a digest of anything that pickles. Each `Path` in it counts with its content."""
    pickled = io.BytesIO()
    _ContentPickler(pickled).dump((__version__, job))
    return hashlib.sha256(pickled.getvalue()).hexdigest()


def job_fingerprint(
    job: object, saliency: Iterable[object], deep_model: str = DEFAULT_MODEL
) -> str:
    """Return the `fingerprint` of a job, with the weights behind it if its saliency is "deep"."""
    is_deep = any(isinstance(each, str) and each == "deep" for each in saliency)
    return fingerprint((job, find_checkpoint(deep_model).sha256) if is_deep else job)


class _ContentPickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # equal values then give equal bytes, whether they are shared or not
        self._content = functools.cache(_content)

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, Path):
            return value.name, self._content(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            # Only its fields: what it has cached depends on what was asked of it before.
            fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
            return type(value), fields, value.files if isinstance(value, Clip) else None
        return None


def _content(path: Path) -> object:
    """Sizes and dates would be quicker, but copying and editing can keep both."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if not file.name.startswith("."))
        return [(file.name, _content(file)) for file in files if file.is_file()]
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
