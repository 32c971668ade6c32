"""A table's positions: which are lost, their unit and their origin."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from ..eyes import Position
from . import audit, values
from .options import Options
from .roles import STREAMS, Header
from .table import Cells

MIN_CONFIDENCE = 0.6
_JUDGES = ("valid", "confidence", "lost", "status", "blink")
_LOST_STATUS = re.compile(
    r"(track(ing)?|gaze)?.?(lost|loss)|invalid|missing|blink|(eyes.?)?(not?|un).?(track|found).*",
    re.I,
)
_FAR_MARKERS = (-32768.0, 32767.0, 65535.0, -9999.0, 9999.0, -99999.0, 99999.0)
_BEYOND_ANY_SCREEN = 1e8  # as are the largest values of wider types
_NEAR_MARKERS = (0.0, -1.0, -999.0)
_LOWEST_SCREEN = 480
_LEAST_FAR = min(map(abs, _FAR_MARKERS))
_ENOUGH_TO_DOUBT_OURS = 10  # rows; our own column names promise pixels


def read_positions(
    header: Header, cells: Cells, screen: checks.Size | None, options: Options
) -> tuple[dict[str, Position], dict[str, Any]]:
    """Return each stream in pixels from the top left, and what `Gaze` is to know of their frame."""
    stated, positions, judges = {}, {}, Counter[str]()
    for eye, prefix in STREAMS.items():
        x_role, y_role = f"{prefix}x", f"{prefix}y"
        if x_role not in cells:
            continue
        if y_role not in cells:
            raise header.table.header_error(f"there is no y to go with {header.names[x_role]!r}")
        x, y = stated[eye] = _without_markers(header, cells[x_role], cells[y_role], options)
        roles = cells.keys() & {*_JUDGES, *(prefix + role for role in _JUDGES)}
        if prefix and f"{prefix}valid" in roles and header.maker.format != "table":
            roles.discard("valid")  # which is then that of the combined stream
        for role in sorted(roles):
            if (is_invalid := _is_invalid(header, role, cells[role], x, options)).any():
                judges[role] += int(is_invalid.sum())
                x, y = values.unless(is_invalid, x, y)
        positions[eye], first_role = (x, y), x_role
    if not positions:
        raise header.table.header_error("there are no columns for x and y; name them with --column")
    if judges:
        harshest = judges.most_common(1)[0][0]
        remedy = "--min-confidence, " * harshest.endswith("confidence") + f"--column {harshest}="
        cause = f"column {header.names[harshest]!r}", f"give {remedy} to pass over it, or "
        audit.check_validity(cells.get("observer"), stated, positions, *cause, options)
    if "blink_id" in cells:  # positions go on during a blink
        is_blink = ~np.isnan(cells["blink_id"])
        positions = {eye: values.unless(is_blink, *xy) for eye, xy in positions.items()}
    positions, frame = _in_pixels(header, first_role, positions, screen, options)
    size = options.display or frame.get("size") or options.size
    return {eye: _without_corners(header, *xy, size) for eye, xy in positions.items()}, frame


def _without_markers(
    header: Header, x: NDArray[Any], y: NDArray[Any], options: Options
) -> Position:
    """Return positions without what trackers write for a lost sample."""
    lost = np.zeros(len(x), bool)
    for axis in (x, y):
        if len(far := np.flatnonzero((axis <= -_LEAST_FAR) | (axis >= _LEAST_FAR))):
            lost[far] |= np.isin(axis[far], _FAR_MARKERS) | (abs(axis[far]) >= _BEYOND_ANY_SCREEN)
    low = np.flatnonzero(x <= 0)
    low = low[y[low] <= 0]
    if len(low) and (len(x) >= _ENOUGH_TO_DOUBT_OURS or not _is_ours(header)):
        lost[low[(x[low] == y[low]) & np.isin(x[low], _NEAR_MARKERS)]] = True
    if len(low) and (options.origin or header.maker.origin) == "top-left":
        # A marker of -1 that was multiplied by the screen's size
        far = low[(x[low] == x[low].min()) & (y[low] == y[low].min())]
        is_scaled = max(x[far].max(initial=-np.inf), y[far].max(initial=-np.inf)) <= -_LOWEST_SCREEN
        lost[far] |= is_scaled and len(far) > 2 and x[far[0]] % 8 == y[far[0]] % 2 == 0
    _note_loss(header, lost, x, y)
    if options.lost_value is not None:
        header.table.file.used.add("lost_value")
        lost |= (x == options.lost_value) | (y == options.lost_value)
    return values.unless(lost, x, y)


def _without_corners(
    header: Header, x: NDArray[Any], y: NDArray[Any], size: checks.Size | None
) -> Position:
    """Return pixels without a marker of (0, 0) that was moved to another origin before saving."""
    at_edge = x == 0
    if not at_edge.any() or (len(x) < _ENOUGH_TO_DOUBT_OURS and _is_ours(header)):
        return x, y
    corners: list[float] = [0, size[1]] if size else [0]
    # The screen's height may be unknown, but then the samples at the edge pile up below the gaze.
    height = values.usual(y[at_edge]) or 0
    is_pile = np.count_nonzero(y[at_edge] == height) > max(2, at_edge.sum() / 2)
    others = y[x > 0]
    if is_pile and height >= _LOWEST_SCREEN and (others < height).sum() > 0.9 * len(others):
        corners += [height] * (height % 1 == 0)
    lost = at_edge & np.isin(y, corners)
    _note_loss(header, lost, x, y)
    return values.unless(lost, x, y)


def _note_loss(header: Header, lost: NDArray[np.bool_], x: NDArray[Any], y: NDArray[Any]) -> None:
    if lost.any() and header.maker.format == "table":
        count, first = lost.sum(), lost.argmax()
        note = f"{count:,} samples such as ({x[first]:g}, {y[first]:g}) count as lost."
        header.table.file.notes.append(note)


def _is_ours(header: Header) -> bool:
    names = [header.names.get(role, "").lower() for role in ("time", "x", "y")]
    return names == ["time_s", "x", "y"]


def _is_invalid(
    header: Header, role: str, flags: NDArray[Any], x: NDArray[Any], options: Options
) -> NDArray[np.bool_]:
    name, file = header.names[role], header.table.file
    if role == "status":  # of which only words tell anything: each maker has its own numbers
        if flags.dtype != object:
            return np.zeros(len(flags), bool)
        return tables.recode(flags, lambda word: bool(_LOST_STATUS.fullmatch(word)), bool)
    if role.endswith(("lost", "blink")):
        if flags.dtype == object:
            return values.is_true(flags)
        # With other values than 0 and 1, it is a count or a share.
        return np.asarray((flags == 1) & ((flags == 1) | ~(flags > 0)).all())
    is_graded = "validity" in header.table.parsed[name].key
    if flags.dtype == object:
        return np.asarray(~(values.is_true(flags) | (is_graded & (flags == "0"))))
    most = np.nanmax(flags, initial=0)
    if role.endswith("confidence"):
        file.used.add("min_confidence")
        # Above 1 it is in per cent, or else one of a few grades.
        whole = 1 if most <= 1 else 100 if most > 10 else None
        least = MIN_CONFIDENCE if options.min_confidence is None else options.min_confidence
        if whole or options.min_confidence is not None:
            return np.asarray(~(flags >= least * (whole or most)))
    elif is_graded:
        # Tobii's older codes run from 0, for certain, to 4. Positions come with the good code.
        stated = flags[~np.isnan(x)]
        if most > 1 or np.count_nonzero(stated == 0) > audit.NEARLY_ALL * len(stated):
            if most == 1:
                file.notes.append(f"Column {name!r} is read as Tobii's codes, where 0 is good.")
            return ~(flags <= 1)
    return np.asarray(~(flags > 0))


def _in_pixels(
    header: Header,
    role: str,
    positions: dict[str, Position],
    screen: checks.Size | None,
    options: Options,
) -> tuple[dict[str, Position], dict[str, Any]]:
    maker, table = header.maker, header.table
    is_makers, stated = header.is_makers(role), header.unit(role)
    on_medium = (stated or "").startswith("medium ")
    unit = stated and stated.removeprefix("medium ")
    if unit is None and "norm" in table.parsed[header.names[role]].key:
        unit = "fraction"
    if options.position_unit and stated in ("px", "fraction") and options.position_unit != stated:
        raise table.header_error(
            f"column {header.names[role]!r} is in {stated}, so --position-unit cannot apply"
        )
    table.file.used |= {"position_unit", "origin"}
    unit = options.position_unit or unit or (maker.position_unit if is_makers else None)
    if unit not in (None, "px", "fraction", "either"):
        raise table.header_error(
            f"column {header.names[role]!r} is in {unit}; positions must be in pixels or "
            "fractions of the screen (--position-unit)"
        )
    if options.position_unit is None and unit != "fraction":
        unit = _unit_by_values(header, positions, unit)
    origin = options.origin or (maker.origin if is_makers else "top-left")
    if unit != "fraction" and origin == "top-left":
        return positions, {"metadata": {"placement": "file"}} if on_medium else {"size": screen}
    known = options.size if on_medium else options.display or screen or options.size
    what = "fractions of" if unit == "fraction" else f"counted from the {origin} of"
    frame = "the medium" if on_medium else maker.frame
    size = checks.known(known, f"positions are {what} {frame}, whose size", "size (--size WxH)")
    across, down = size if unit == "fraction" else (1, 1)
    moved = {
        eye: values.from_origin(x * across, y * down, origin, size)
        for eye, (x, y) in positions.items()
    }
    return moved, {"size": size, "metadata": {"placement": "file"} if on_medium else {}}


def _unit_by_values(header: Header, positions: dict[str, Position], unit: str | None) -> str:
    """Return "px" unless the values cannot be that; a maker's fractions are taken as such."""
    seen = np.abs(np.concatenate([values.some(axis) for xy in positions.values() for axis in xy]))
    seen = seen[seen > 0]
    broken = seen[seen % 1 > 0]
    # A spreadsheet's 1.312 for 1312 stands beside whole numbers below 1000.
    if len(broken) and 1 < broken.min() <= broken.max() < 10 and (seen >= 100).mean() > 0.25:
        raise header.table.header_error(
            f"positions such as {broken[0]:.3f} may have decimals or thousands; save the file "
            "with decimal points and no thousands separators"
        )
    is_small = np.count_nonzero(seen <= 1.5) > 0.9 * len(seen) and len(broken)
    if unit == "px" or not is_small or len(seen) < 2 * _ENOUGH_TO_DOUBT_OURS * _is_ours(header):
        return "px"
    if unit == "either":
        return "fraction"
    raise header.table.header_error(
        "the positions look like fractions of the screen; "
        "give --position-unit fraction with --size, or --position-unit px"
    )
