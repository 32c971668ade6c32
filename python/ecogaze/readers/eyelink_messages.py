"""What EyeLink's messages say of each block's screen, of the trials and of the tracker's error."""

import bisect
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._data.columns import Coded
from .._data.gaze import EYE_OF, MAIN_COLUMNS
from ..eyes import EYE_COLUMNS, ValidationResult
from .table import as_names
from .text import is_number

_STARTS = ("TRIAL", "!V TRIAL_VAR", "GAZE_COORDS", "DISPLAY_COORDS", "!CAL VALIDATION", "var ")
_VALIDATION = re.compile(r"!CAL VALIDATION .*(LEFT|RIGHT) .*ERROR (\d+\.\d+) avg\. (\d+\.\d+) max")
_VARIABLE = re.compile(r"(?:(?:!V )?TRIAL_VAR|var)\s+(\S+)\s*(.*)")
# A variable with such a name gets "_var" after it.
_TAKEN = {*MAIN_COLUMNS, *EYE_COLUMNS, EYE_OF, "trial", "trial_id", "button", "eye", "duration_s"}
_TAKEN |= {"frame", "action"}
_MAX_VARIABLES = 500


class Corners(NamedTuple):
    """The coordinates that gaze has at the screen's edges."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def size(self) -> checks.Size:
        width, height = round(abs(self.right - self.left)), round(abs(self.bottom - self.top))
        # The corners are meant to be inclusive, but many experiments send the size itself.
        return (width + 1, height + 1) if width % 2 or height % 2 else (width, height)

    def move(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> None:
        """Make positions count from the top left, in place."""
        for axis, near, far in [(x, self.left, self.right), (y, self.top, self.bottom)]:
            if far < near:
                np.subtract(near, axis, out=axis)
            elif near:
                axis -= near


class Heading(NamedTuple):
    """A TRIALID, or else a block, with its time, the block that it starts in and its variables."""

    time_ms: float
    block: int
    variables: dict[str, str]


class Log(NamedTuple):
    """Each block's corners, the trials' headings, and the validations with times in ms."""

    corners: list[Corners | None]
    headings: list[Heading]
    validations: list[ValidationResult]
    is_own_frame: bool  # whether the corners are the tracker's, and not only the experiment's


def read_log(
    times_ms: NDArray[Any], after: NDArray[Any], texts: list[str], blocks: Sequence[Sequence[float]]
) -> Log:
    """Read the messages, each of which comes `after` so many of the lines that `blocks` number."""
    starts, ends = [start for start, _ in blocks], [end for _, end in blocks]
    ends = [min(end, start) for end, start in zip(ends, [*starts[1:], math.inf], strict=True)]
    kept = [
        (float(times_ms[n]), after[n], text)
        for n, text in enumerate(texts)
        if text.startswith(_STARTS)
    ]
    has_ids = any(text.startswith("TRIALID") for _, _, text in kept)
    headings = [Heading(-math.inf, n, {}) for n in range(0 if has_ids else len(blocks))]
    # Without TRIALID, variables follow their block, unless the first ones come before any.
    leads = next((place <= starts[0] for _, place, text in kept if _VARIABLE.match(text)), False)
    screens: dict[str, dict[int, Corners]] = {"GAZE_COORDS": {}, "DISPLAY_COORDS": {}}
    validations, labels = [], []
    for_all: dict[str, str] = {}
    for time_ms, place, text in kept:
        coming = bisect.bisect_left(ends, place)  # the block that is open, or else the next
        word, *fields = text.removeprefix("!V ").split()
        if word == "TRIALID":
            headings.append(Heading(time_ms, coming, {"trial_id": text[len(word) :].strip()}))
        elif word == "TRIAL_VAR_LABELS":
            labels = fields
        elif (named := _VARIABLE.match(text)) or word == "TRIAL_VAR_DATA":
            pairs = [(named[1], named[2])] if named else zip(labels, fields, strict=False)
            number = (
                min(coming, len(blocks) - 1) if leads else bisect.bisect_left(starts, place) - 1
            )
            own = headings[-1 if has_ids else number].variables if headings else for_all
            own |= {f"{name}_var" if name in _TAKEN else name: value for name, value in pairs}
        elif (name := word.rstrip("=")) in screens:
            sides = text[len(name) :].replace("=", " ").replace(",", " ").split()
            if len(sides) == 4 and all(map(is_number, sides)):
                corners = Corners(*map(float, sides))
                if min(corners.size) > 1:
                    screens[name][coming] = corners
        elif found := _VALIDATION.match(text):
            validations.append(
                ValidationResult(time_ms, found[1].lower(), float(found[2]), float(found[3]))
            )
    headings = [each._replace(variables=for_all | each.variables) for each in headings]
    stated = screens["GAZE_COORDS"] or screens["DISPLAY_COORDS"]
    by_block = [next(iter(stated.values()), None)]
    for number in range(len(blocks)):
        by_block.append(stated.get(number, by_block[-1]))
    return Log(by_block[1:], headings, validations, bool(screens["GAZE_COORDS"]))


def trial_columns(log: Log, stamps: NDArray[Any], spans: list[slice]) -> dict[str, Any]:
    """Return each row's trial and its variables. A block is a trial, or one for each TRIALID."""
    by_block: dict[int, list[Heading]] = {}
    for heading in log.headings:
        by_block.setdefault(heading.block, []).append(heading)
    firsts: list[int] = []
    variables: list[dict[str, str]] = []
    for number, span in enumerate(spans):
        own = by_block.get(number, [])
        rows = np.searchsorted(stamps[span], [heading.time_ms for heading in own]) + span.start
        # Of the headings before the block's first sample, only the last has any samples.
        starting = dict(zip(rows.tolist(), own, strict=True))
        firsts += [span.start, *list(starting)[1:]]
        variables += [each.variables for each in starting.values()] or variables[-1:] or [{}]
    trial = np.repeat(
        np.arange(len(firsts), dtype=np.int32), np.diff([*firsts, len(stamps)]).clip(min=0)
    )
    trial.flags.writeable = False
    names = list(dict.fromkeys(name for own in variables for name in own))[:_MAX_VARIABLES]
    columns = {
        name: Coded(trial, _typed([own.get(name, "") for own in variables])) for name in names
    }
    return {"trial": trial, **columns}


def _typed(words: list[str]) -> NDArray[Any]:
    """Return a variable's values as numbers if all are, and none is a name such as 007."""
    if (names := as_names(words)).dtype.kind == "i":
        return names
    given = [word for word in words if word not in ("", ".")]
    if given and all(is_number(w) and not re.search(r"^-?0\d|,", w) for w in given):
        return np.array([word if word in given else "nan" for word in words], float)
    return np.array(words, object)
