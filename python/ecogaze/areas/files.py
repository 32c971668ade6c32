"""Areas from files: a table of boxes, LabelMe's JSON and label masks."""

import base64
import json
import math
import re
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .._base import checks, tables
from .._base.errors import FormatError, naming
from .._base.outputs import PathLike
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from ..readers.options import TIME_UNITS
from ..readers.table import NUMBER, TEXT, FileTable, need_table
from ..readers.text import File
from ..video.folders import list_files
from .masks import read_masks
from .shapes import Area, Box, Mask, Polygon, Shape, rules_of_sides, spelt_plainly

SIDES = ("left", "top", "right", "bottom")

_MASK_SUFFIXES = FOOTAGE_SUFFIXES | IMAGE_SUFFIXES
_MASK_ENDING = re.compile(r"(\A|[._ -])(masks?|labels?|areas?|aois?)\Z", re.I)
_SHAPES = {"": "", "box": "box", "rectangle": "box", "rect": "box", "ellipse": "ellipse"}
_KEYS = {
    "stimulus": "stimulus|stimuli|video|image|picture",
    "area": "area|aoi",
    "time_s": "time",
    "shape": "shape",
} | {side: side for side in SIDES}


def read_areas(*paths: PathLike) -> list[Area]:
    """Read areas of interest.

    Parameters
    ----------
    paths
        Each is a table with ``stimulus,area,time_s,left,top,right,bottom`` and perhaps ``shape``;
        a LabelMe .json file; a label mask, as a picture or video that is named as its stimulus; or
        a folder of LabelMe files, or else of masks.

    Returns
    -------
    list of Area
        In the order of the files.

    Examples
    --------
    >>> rows = "stimulus,area,time_s,left,top,right,bottom\\nad,logo,,10,10,50,30\\n"
    >>> _ = Path("areas.csv").write_text(rows)
    >>> read_areas("areas.csv")
    [<Area logo on ad>]
    """
    return [area for path in paths for file in files_of(path) for area in _read(file)]


def files_of(path: PathLike) -> list[Path]:
    """Return the files that `read_areas` reads for a path."""
    if not Path(path).is_dir():
        return [Path(path)]
    # LabelMe saves beside the pictures, which are then no masks.
    found = [file for file in list_files(Path(path), {".json"}) if _is_labelme(_json_of(file))]
    if found := found or list_files(Path(path), _MASK_SUFFIXES):
        return found
    raise FormatError(path, "holds neither LabelMe files nor label masks")


def _read(path: Path) -> list[Area]:
    with naming(path):
        if path.suffix.lower() in _MASK_SUFFIXES:
            stimulus = _MASK_ENDING.sub("", path.stem)
            return [Area(name, mask, stimulus=stimulus) for name, mask in read_masks(path).items()]
        return _labelme(path) if path.suffix.lower() == ".json" else _table(File(path))


def _table(file: File) -> list[Area]:
    table = need_table(
        file, lambda found: found.find(_KEYS["area"]), "columns area, left, top, right and bottom"
    )
    names = _column_names(table)
    cells = table.read(
        {names[role]: NUMBER if role in (*SIDES, "time_s") else TEXT for role in names}
    )
    count = len(cells[names["area"]])
    if not count:
        raise file.error("holds no areas")
    stimulus, area, shape = (
        cells[names[role]] if role in names else np.full(count, "", object)
        for role in ("stimulus", "area", "shape")
    )
    sides, time_s = np.column_stack([cells[names[side]] for side in SIDES]), np.full(count, np.nan)
    if "time_s" in names:
        time_s = cells[names["time_s"]] / TIME_UNITS[table.parsed[names["time_s"]].unit or "s"]
    shape = tables.recode(shape, lambda word: _SHAPES.get(word.casefold(), "?"))
    table.require(area != "", "the area has no name")
    table.require(shape != "?", "the shape must be box or ellipse")
    for holds, reason in rules_of_sides(sides):
        table.require(holds, reason)
    has_size: Any = (sides[:, 2:] > sides[:, :2]).all(axis=1)
    table.require(has_size | ~np.isnan(time_s), "a row with no time needs a box that is not empty")

    rows_of: dict[tuple[str, str], list[int]] = {}
    for row, (shown, name) in enumerate(zip(stimulus, area, strict=True)):
        # Key frames of Ball and ball are one area's, whereas still areas A and a may be letters.
        key = spelt_plainly(shown), name if math.isnan(time_s[row]) else spelt_plainly(name)
        rows_of.setdefault(key, []).append(row)
    areas = []
    for rows in rows_of.values():
        shown, name = stimulus[rows[0]], area[rows[0]]
        keys = [row for row in rows if not math.isnan(time_s[row])]
        still = (row for row in rows if math.isnan(time_s[row]))
        boxes = [Box(sides[row], ellipse=shape[row] == "ellipse") for row in still]
        with naming(f"area {name}"):
            if len(kinds := {shape[row] for row in keys if has_size[row]} - {""}) > 1:
                raise ValueError("its key frames must be all boxes or all ellipses")
            boxes += [Box(sides[keys], time_s[keys], ellipse="ellipse" in kinds)] if keys else []
        areas.append(Area(name, *boxes, stimulus=shown))
    return areas


def _column_names(table: FileTable) -> dict[str, str]:
    """A column may be absent only if no other could be it under a name that we do not know."""
    optional = {"shape"}
    if all(not name or name in table.find_all("|".join(_KEYS.values())) for name in table.names):
        optional |= {"stimulus", "time_s"}
    names = {
        role: table.need(key, role)
        for role, key in _KEYS.items()
        if role not in optional or table.find(key)
    }
    for role, name in names.items():
        units = TIME_UNITS if role == "time_s" else ["px"]
        if role in (*SIDES, "time_s") and table.parsed[name].unit not in (None, *units):
            raise table.header_error(f"column {name!r} must be in {next(iter(units))}")
    return names


def _json_of(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (RecursionError, ValueError) as error:
        raise FormatError(path, f"is not JSON: {error}") from None


def _is_labelme(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("shapes"), list)


def _labelme(path: Path) -> list[Area]:
    if not _is_labelme(record := _json_of(path)):
        raise ValueError("is no LabelMe file, as it has no list of shapes")
    stimulus = PureWindowsPath(str(record.get("imagePath") or path.name)).stem
    try:
        sides = record.get("imageWidth"), record.get("imageHeight")
        size = checks.frame_size(sides, "the image") if all(sides) else None
        return [
            Area(each["label"], _labelme_shape(each, size), stimulus=stimulus, size=size)
            for each in record["shapes"]
        ]
    except (AttributeError, IndexError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"has a shape that LabelMe would not write ({error!r})") from None


def _labelme_shape(shape: dict[str, Any], size: checks.Size | None) -> Shape:
    kind, points = shape.get("shape_type") or "polygon", np.array(shape["points"], np.float64)
    with naming(f"area {shape['label']}"):
        if kind in ("polygon", "oriented_rectangle"):
            return Polygon(points)
        if kind == "rectangle":
            return Box([*points.min(axis=0), *points.max(axis=0)])
        if kind == "circle":
            radius = math.dist(points[0], points[1])
            return Box([*points[0] - radius, *points[0] + radius], ellipse=True)
        if kind == "mask" and size:
            return _pasted(base64.b64decode(shape["mask"]), points[0], size)
        raise ValueError(f"a {kind} encloses nothing; draw a polygon, rectangle or circle")


def _pasted(png: bytes, corner: Any, size: checks.Size) -> Mask:
    import cv2

    patch = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE) if png else None
    if patch is None:
        raise ValueError("its mask is no picture")
    shift = np.array([[1, 0, int(corner[0])], [0, 1, int(corner[1])]], np.float64)
    return Mask.of_picture(cv2.warpAffine(patch, shift, size, flags=cv2.INTER_NEAREST))
