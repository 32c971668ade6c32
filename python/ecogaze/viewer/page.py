"""The page: its scripts, with the stimulus, the gaze and the areas inside it."""

import base64
import html
import json
import math
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from .._base.outputs import PathLike, check_outputs, check_suffix, whole_file
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial
from ..areas import Area, Box, Polygon
from ..areas.shapes import AreasByStimulus
from ..density.single import sigma_of
from ..rendering.positions import positions_by_frame
from ..reports import COLOURS
from ..video import open_stimulus
from ..video.stimuli import as_trial
from .media import media_of

MAX_POSITIONS = 20_000_000  # frames times observers
MAX_FRAMES = 110_000  # an hour at 30 frames a second, which a browser still holds

_SCRIPTS = ("player.js", "gaze.js", "areas.js", "editor.js", "main.js")
_STEPS_PER_S = 30  # over a picture
_PIECE_BYTES = 3 << 20


def write_page(
    stimulus: Any,
    gaze: Mapping[str, Gaze | Trial],
    path: PathLike,
    *,
    areas: Iterable[Area] = (),
    progress: bool = False,
) -> None:
    """Write a page that needs no server and no other file.

    Parameters
    ----------
    stimulus
        A video or a picture, as `open_stimulus` takes it. The page holds a copy.
    gaze
        Groups of observers by name, such as people and a simulation. There may be none.
    path
        An .html file, which appears whole or not at all.
    areas
        Boxes and ellipses can be edited, and those of other stimuli are saved with them. Polygons
        are only shown, and masks are not.

    Examples
    --------
    >>> gaze = Gaze([0, 0.1], [30, 32], [20, 24])
    >>> write_page(np.zeros((48, 64, 3), np.uint8), {"people": gaze}, "page.html")
    """
    check_suffix(path, "a page", (".html", ".htm"))
    shown, given = open_stimulus(stimulus), list(areas)
    if shown.video is None:
        raise ValueError("the page needs the video or picture itself")
    source = stimulus if isinstance(stimulus, str | Path) else shown.video.path
    check_outputs([path], [source])
    name = Path(source).name if source else ""
    groups = {label: as_trial(each, shown).gaze for label, each in gaze.items()}
    clock = _clock(shown, groups.values())
    observers = {label: [str(each) for each in own.observers] for label, own in groups.items()}
    if len(clock) * sum(map(len, observers.values())) > MAX_POSITIONS:
        raise ValueError(f"frames times observers is above a page's limit of {MAX_POSITIONS:,}")
    if len(observers) > 1 and all(len(names) == 1 for names in observers.values()):
        observers = {"all": list(observers)}  # a file for each
    own_areas = AreasByStimulus(given).on(name, shown.size)
    facts = {
        "name": name,
        "size": shown.size,
        "pixelAspect": shown.pixel_aspect,
        "isStill": shown.is_still,
        "edges": clock.edges_s.round(6).tolist(),
        "sigma": sigma_of(next(iter(groups.values()), None), shown.known_size, None).px,
        "colours": COLOURS[:-1],
        "groups": list(observers.items()),
        "boxes": list(_boxes(given, name)),
        "polygons": [
            {"name": area.name, "corners": shape.corners.tolist()}
            for area in own_areas
            for shape in area.shapes
            if isinstance(shape, Polygon)
        ],
    }
    files = resources.files(__package__)
    head, _, tail = files.joinpath("page.html").read_text("utf-8").partition("$blocks")
    fields = {
        "title": html.escape(name or "ecogaze view"),
        "style": files.joinpath("page.css").read_text("utf-8"),
        "script": "\n".join(files.joinpath(each).read_text("utf-8") for each in _SCRIPTS),
        "facts": json.dumps(facts, allow_nan=False).replace("<", "\\u003c"),
    }
    blocks = {"media": media_of(shown, clock, progress), "positions": _positions(groups, clock)}
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as page:
        page.write(string.Template(head).substitute(fields))
        for kind, content in blocks.items():
            page.writelines(_blocks(kind, content))
        page.write(string.Template(tail).substitute(fields))


def _clock(shown: Stimulus, groups: Iterable[Gaze]) -> FrameClock:
    last_s = max((each.time_s.max(initial=0) for each in groups), default=0)
    steps = min(math.floor(last_s * _STEPS_PER_S) + 1, MAX_FRAMES + 1)
    clock = shown.clock() or FrameClock.regular(_STEPS_PER_S, steps)
    if len(clock) > MAX_FRAMES:
        raise ValueError(f"a page holds at most {MAX_FRAMES:,} frames")
    return clock


def _boxes(areas: Sequence[Area], stimulus: str) -> Iterator[dict[str, Any]]:
    for area in areas:
        for box in (shape for shape in area.shapes if isinstance(shape, Box)):
            times = [0.0] if box.time_s is None else box.time_s.tolist()
            sides = [None if math.isnan(row[0]) else row for row in box.sides.tolist()]
            yield {
                "stimulus": area.stimulus,
                "name": area.name,
                "isHere": area.is_on(stimulus),
                "shape": "ellipse" if box.ellipse else "box",
                "moves": box.time_s is not None,
                "keys": [{"time": t, "box": row} for t, row in zip(times, sides, strict=True)],
            }


def _positions(groups: Mapping[str, Gaze], clock: FrameClock) -> bytes:
    """Return float32 [frame, observer, (x, y)]."""
    parts = [np.array(list(positions_by_frame(g, clock)), "<f4") for g in groups.values() if len(g)]
    return np.concatenate(parts, axis=1).tobytes() if parts else b""


def _blocks(kind: str, content: bytes) -> Iterator[str]:
    """In pieces, as browsers limit the length of a string."""
    for start in range(0, len(content), _PIECE_BYTES):
        text = base64.b64encode(content[start : start + _PIECE_BYTES]).decode()
        yield f'<script type="application/octet-stream" class="{kind}">{text}</script>\n'
