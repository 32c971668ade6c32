"""Nested dataclasses from the contents of a JSON file, with each value's type checked."""

import dataclasses
import typing
from typing import Any

from . import checks

Built = typing.TypeVar("Built")


def from_record(kind: type[Built], record: dict[str, Any], default: Any = None) -> Built:
    """Build a dataclass from a parameter file's contents, taking what is missing from `default`."""
    fields = {name: value for name, value in record.items() if name not in ("format", "model")}
    return typing.cast(Built, _build("the file", kind, fields, default))


def _build(name: str, kind: Any, value: Any, default: Any) -> Any:
    options = typing.get_args(kind)
    if type(None) in options:
        return None if value is None else _build(name, options[0], value, default)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        _require(name, value, dict, "a group of named values")
        hints = typing.get_type_hints(kind)
        known = [field.name for field in dataclasses.fields(kind)]
        fields = {
            checks.one_of(f"a parameter in {name}", key, known): _build(
                key, hints[key], item, getattr(default, key, None)
            )
            for key, item in value.items()
        }
        return kind(**fields) if default is None else dataclasses.replace(default, **fields)
    if typing.get_origin(kind) is tuple:
        _require(name, value, list, "a list")
        kinds = options[:1] * len(value) if options[-1] is ... else options
        if len(kinds) != len(value):
            raise ValueError(f"{name} must hold {len(kinds)} values, got {len(value)}")
        return tuple(_build(name, *pair, None) for pair in zip(kinds, value, strict=True))
    if typing.get_origin(kind) is dict:
        _require(name, value, dict, "a group of named values")
        return {key: _build(key, options[1], item, None) for key, item in value.items()}
    if kind is float:
        return checks.number(name, value)
    _require(name, value, kind, f"of type {kind.__name__}")
    return value


def _require(name: str, value: Any, kind: type, needed: str) -> None:
    if type(value) is not kind:
        raise TypeError(f"{name} must be {needed}, got {value!r:.40}")
