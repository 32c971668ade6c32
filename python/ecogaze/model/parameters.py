"""The models by name, and their parameters as files."""

import dataclasses
import json
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._base import checks
from .._base.errors import FormatError
from .._base.outputs import PathLike, whole_file
from .._base.records import from_record
from . import calibrated
from .argmax import ArgmaxForager, ArgmaxParameters
from .calibrated.parameters import unstated_in_format_1
from .forager import Forager, Parameters, Setting
from .paper import PaperForager, PaperParameters

# Each model's default parameters, and its observers.
_MODELS: dict[str, tuple[Callable[[], Parameters], Callable[[Any, Setting], Forager]]] = {
    "paper": (PaperParameters, PaperForager),
    "calibrated": (calibrated.default_parameters, calibrated.CalibratedForager),
    "argmax": (ArgmaxParameters, ArgmaxForager),
}
MODELS = tuple(_MODELS)
DEFAULT_MODEL = "calibrated"
FORMAT = 2
_MAX_FILE_BYTES = 20_000_000


def default_parameters(model: str = DEFAULT_MODEL) -> Parameters:
    """Return the parameters that a model has unless it is given others."""
    return _MODELS[checks.one_of("model", model, MODELS)][0]()


def new_forager(parameters: Parameters, setting: Setting) -> Forager:
    """Return observers of the parameters' model who have seen nothing yet."""
    return _MODELS[parameters.model][1](parameters, setting)


def choose_parameters(model: str | None, parameters: Parameters | PathLike | None) -> Parameters:
    """Return the parameters given, read from their file if need be, or else the model's own."""
    if parameters is None:
        return default_parameters(DEFAULT_MODEL if model is None else model)
    chosen = parameters if isinstance(parameters, Parameters) else load_parameters(parameters)
    if model not in (None, chosen.model):
        raise ValueError(f"the parameters are for the {chosen.model} model, not for {model!r}")
    return chosen


def with_centre_weight(parameters: Parameters, weight: float | None) -> Parameters:
    """Return the parameters with this strength of their centre prior, if they have one."""
    if weight is None or not isinstance(parameters, calibrated.CalibratedParameters):
        return parameters
    return dataclasses.replace(parameters, centre_weight=weight)


def to_record(parameters: Parameters) -> dict[str, Any]:
    """Return the contents of a parameter file."""
    fields = dataclasses.asdict(typing.cast(Any, parameters))
    return {"format": FORMAT, "model": parameters.model, **fields}


def save_parameters(parameters: Parameters, path: PathLike) -> None:
    """Write a model's parameters as JSON.

    Parameters
    ----------
    parameters
        From `default_parameters`, `load_parameters`, a fit or a calibration.
    path
        The file, which appears whole or not at all.

    Examples
    --------
    >>> save_parameters(default_parameters("paper"), "paper.json")
    >>> load_parameters("paper.json").model
    'paper'
    """
    with whole_file(path) as draft:
        draft.write_text(json.dumps(to_record(parameters), indent=2) + "\n", encoding="utf-8")


def load_parameters(path: PathLike) -> Parameters:
    """Read a parameter file. What it leaves out keeps the model's default."""
    record = _read_record(path)
    try:
        default = default_parameters(record["model"])
        if record["model"] == "calibrated" and record.get("format", 1) == 1:
            default = unstated_in_format_1(record)
        return from_record(type(default), record, default)
    except (TypeError, ValueError) as error:
        raise FormatError(path, str(error)) from None


def _read_record(path: PathLike) -> dict[str, Any]:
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
    if record.get("format", 1) not in (1, FORMAT):
        raise FormatError(path, f"format {record['format']!r} is not known; this is {FORMAT}")
    return record
