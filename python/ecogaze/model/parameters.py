"""The models by name, and their parameters as files."""

import dataclasses
import importlib
import json
import typing
from pathlib import Path
from typing import Any

from .._base import checks
from .._base.errors import FormatError
from .._base.outputs import PathLike, whole_file
from .forager import Parameters

MODELS = ("paper", "calibrated", "argmax")
DEFAULT_MODEL = "calibrated"
FORMAT = 1
_MAX_FILE_BYTES = 20_000_000


def default_parameters(model: str = DEFAULT_MODEL) -> Parameters:
    """Return the parameters that a model has unless it is given others."""
    module = importlib.import_module(f".{checks.one_of('model', model, MODELS)}", __package__)
    parameters: Parameters = module.default_parameters()
    return parameters


def choose_parameters(model: str | None, parameters: Parameters | PathLike | None) -> Parameters:
    """Return the parameters given, read from their file if need be, or else the model's own."""
    if parameters is None:
        return default_parameters(DEFAULT_MODEL if model is None else model)
    chosen = parameters if isinstance(parameters, Parameters) else load_parameters(parameters)
    if model not in (None, chosen.model):
        raise ValueError(f"the parameters are for the {chosen.model} model, not for {model!r}")
    return chosen


def to_record(parameters: Parameters) -> dict[str, Any]:
    """Return the contents of a parameter file."""
    fields = dataclasses.asdict(typing.cast(Any, parameters))
    return {"format": FORMAT, "model": parameters.model, **fields}


def save_parameters(parameters: Parameters, path: PathLike) -> None:
    """Write a model's parameters as JSON."""
    with whole_file(path) as draft:
        draft.write_text(json.dumps(to_record(parameters), indent=2) + "\n", encoding="utf-8")


def load_parameters(path: PathLike) -> Parameters:
    """Read a parameter file. What it leaves out keeps the model's default."""
    record = read_record(path)
    try:
        return from_record(type(default := default_parameters(record["model"])), record, default)
    except (TypeError, ValueError) as error:
        raise FormatError(path, str(error)) from None


def read_record(path: PathLike) -> dict[str, Any]:
    """Return the contents of a parameter file, with its format and model checked."""
    file = Path(path)
    if file.stat().st_size > _MAX_FILE_BYTES:
        raise FormatError(path, "too large to be a parameter file")
    try:
        record = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        raise FormatError(path, f"not a JSON parameter file: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise FormatError(path, "not a JSON parameter file") from None
    if isinstance(record, dict):
        record = record.get("parameters", record)  # as in the JSON beside simulated gaze
    if not isinstance(record, dict) or record.get("model") not in MODELS:
        raise FormatError(path, f'a parameter file needs a "model": {", ".join(MODELS)}')
    if record.get("format", FORMAT) != FORMAT:
        raise FormatError(path, f"format {record['format']!r} is not known; this is {FORMAT}")
    return record


Built = typing.TypeVar("Built")


def from_record(kind: type[Built], record: dict[str, Any], default: Any = None) -> Built:
    """Build a dataclass from a parameter file's contents, taking what is missing from `default`."""
    fields = {name: value for name, value in record.items() if name not in ("format", "model")}
    built: Built = _build("the file", kind, fields, default)
    return built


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
