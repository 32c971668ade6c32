"""What a trial's messages and variables say of its stimuli, their onsets and their places."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from .._base import checks, suffixes
from ..eyes import Area, Message
from .text import is_number

_ENDINGS = "|".join(s[1:] for s in (*suffixes.IMAGE_SUFFIXES, *suffixes.FOOTAGE_SUFFIXES, ".xvd"))
_FILE = re.compile(rf"\.({_ENDINGS})\b", re.I)
_DRAWN = re.compile(
    rf"!V (IMGLOAD (\w+)|VFRAME \S+ (\S+) (\S+))\s+(.+\.(?:{_ENDINGS}))\b(.*)", re.I
)
_ONSET = re.compile(
    r"SYNCTIME|(display|stim(ulus)?|image|picture|video|movie)[ _]?(on|onset|start)\b|start_trial$",
    re.I,
)
_OFFSET = re.compile(
    r"TRIAL_RESULT|!V CLEAR|blank_screen|stop_trial$"
    r"|(display|stim(ulus)?|image|picture|video|movie)[ _]?(off|offset|end|stop)\b",
    re.I,
)
_ENDS = re.compile(r"(End|Stop|(?i:\b|_)(?i:end|stop|off|offset))(\b|_)")
_LEAD_S = 0.1  # a message that comes earlier before the first sample only announces the stimulus


class Shown(NamedTuple):
    """A stimulus that a trial names, with times on the file's clock and its place on the screen.

    `centre` tells that the area's left and top are those of its centre, as its size is unknown.
    """

    name: str
    onset_s: float | None = None
    offset_s: float | None = None
    area: Area | None = None
    centre: bool = False


def marked_span(
    said: Sequence[Message], first_s: float, last_s: float
) -> tuple[float | None, float | None]:
    """Return the onset and offset that the usual messages mark among a trial's samples."""
    during = [
        each
        for each in said
        if not each.text.startswith("!V VF") and first_s <= each.time_s <= last_s
    ]
    onsets_s = [time_s for time_s, text in during if _ONSET.match(text)]
    onsets_s += [time_s for time_s, text in during if text.startswith("TRIALID")]
    start_s = next(iter(onsets_s), None)
    ends_s = (t for t, text in during if t > (start_s or first_s) and _OFFSET.match(text))
    return start_s, next(ends_s, None)


def stimuli_of(
    said: Sequence[Message],
    column: str,
    variables: Mapping[str, Any],
    span_s: tuple[float, float],
    screen: checks.Size | None,
) -> list[Shown]:
    """Return what a trial names: its column first, then what a variable names, then by length."""
    first_s, last_s = span_s

    def length_s(shown: Shown) -> float:
        return 0.0 if shown.onset_s is None else (shown.offset_s or last_s) - shown.onset_s

    found: dict[str, Shown] = {}
    changes = changes_of(said, screen)
    for (onset_s, each), offset_s in zip(
        changes, [*(t for t, _ in changes[1:]), math.inf], strict=False
    ):
        if first_s - _LEAD_S <= onset_s <= last_s:
            each = each._replace(
                onset_s=onset_s, offset_s=offset_s if onset_s < offset_s <= last_s else None
            )
        found[each.name] = max(found.get(each.name, each), each, key=length_s)
    words = (value for value in variables.values() if isinstance(value, str))
    named = [_bare(word) for word in words if _FILE.search(word[-6:])]
    if column := _bare(column):
        # Tobii's event for the stimulus comes a moment before its first sample.
        leads_s = (t for t, text in said if first_s - _LEAD_S <= t <= first_s and "Start" in text)
        found.setdefault(column, Shown(column, next(leads_s, None)))
    found |= {name: Shown(name) for name in named if name not in found}
    return sorted(
        found.values(), key=lambda s: (s.name != column, s.name not in named, -length_s(s))
    )


def changes_of(said: Sequence[Message], screen: checks.Size | None) -> list[tuple[float, Shown]]:
    """Return each time at which the messages name another picture or video, with that one."""
    changes: list[tuple[float, Shown]] = []
    playing = "\n"  # the video whose frames each have a message
    for time_s, text in said:
        if text.endswith(playing) or not (ending := _FILE.search(text)):
            continue
        if drawn := _DRAWN.match(text):
            each = Shown(_bare(drawn[5]), None, None, *_place(drawn, screen))
            playing = drawn[5] if drawn[3] else "\n"
        else:
            words, _, name = text[: ending.end()].replace("=", " ").rpartition(" ")
            if text.startswith(("!V", "TRIAL", "var ")) or _ENDS.search(words):
                continue
            each = Shown(_bare(name))
        if not changes or changes[-1][1].name != each.name:
            changes.append((time_s, each))
        elif each.area and not changes[-1][1].area:
            changes[-1] = time_s, each
    return changes


def _place(drawn: re.Match[str], screen: checks.Size | None) -> tuple[Area | None, bool]:
    """Return the area that Data Viewer's IMGLOAD or VFRAME gives, and whether by its centre."""
    how, fields = (
        (drawn[2] or "TOP_LEFT").upper(),
        [drawn[3], drawn[4]] if drawn[3] else drawn[6].split(),
    )
    if how == "FILL":
        return screen and (0, 0, *screen), False
    if len(fields) not in (2, 4) or not all(map(is_number, fields)) or "," in "".join(fields):
        return None, False
    x, y, *size = map(float, fields)
    if size and min(size) > 0:
        half = (how == "CENTER") / 2
        return (x - half * size[0], y - half * size[1], size[0], size[1]), False
    return (x, y, None, None), how == "CENTER"


def _bare(name: str) -> str:
    """Return a file's name without its folder, on whichever system that was."""
    return PureWindowsPath(name.strip("\"' ")).name


def names_file(text: str) -> bool:
    """Return whether a text holds the name of a video or picture."""
    return _FILE.search(text) is not None
