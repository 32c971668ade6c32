"""A script that prints a workbook as tab-separated text, or an EDF file as ASC.

Usage: python _to_text.py workbook|edf PATH MAX_BYTES
"""

import csv
import ctypes
import io
import math
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_EYES = {1: (0,), 2: (1,), 3: (0, 1)}
_MISSING = 1e8


def workbook(path: Path) -> Iterator[str]:
    """Yield each sheet's name and rows, after a zero byte each."""
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    for name in book.sheet_names:
        yield f"\0{name}\0"
        for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False):
            cells = [_cell(value) for value in row]
            if not any(
                cells[1:]
            ):  # perhaps a whole line, from a file opened with another separator
                yield "".join(cells) + "\n"
                continue
            line = io.StringIO()
            csv.writer(line, "excel-tab", lineterminator="\n").writerow(cells)
            yield line.getvalue()


def _cell(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 9e18
    return f"{value:.0f}" if is_whole else str(value).replace("\0", "")


def edf(path: Path) -> Iterator[str]:
    """Yield the lines of ASC.

    eyelinkio's own `read_edf` closes the gaps between blocks and drops the tracker's times, so this
    goes by its bindings of SR Research's library.
    """
    from eyelinkio.edf import _defines, _edf2py

    fault = ctypes.c_int(1)
    handle = _edf2py.edf_open_file(os.fsencode(path), 2, 1, 1, ctypes.byref(fault))
    if not handle or fault.value:
        sys.exit("it is damaged; try edf2asc -failsafe")
    # A sample's time; then pupils, x and y of both eyes, and the pixels in a degree
    sample = struct.Struct(f"I{_edf2py.FSAMPLE.pa.offset - 4}x8f")
    eyes: tuple[int, ...] = ()
    across = down = count = 0
    yield "** CONVERTED FROM EDF\n"
    while (
        kind := _defines.event_constants[_edf2py.edf_get_next_data(handle)]
    ) != "NO_PENDING_ITEMS":
        data = _edf2py.edf_get_float_data(handle)
        if kind == "SAMPLE_TYPE":
            time, *own = sample.unpack(ctypes.string_at(data, sample.size))
            fields = [f"\t{own[2 + eye]:.1f}\t{own[4 + eye]:.1f}\t{own[eye]:.0f}" for eye in eyes]
            yield f"{time}{''.join(fields)}\n"
            if 0 < own[6] < 3000 and 0 < own[7] < 3000 and own[2 + eyes[0]] < _MISSING:
                across, down, count = across + own[6], down + own[7], count + 1
        elif kind != "RECORDING_INFO":
            yield from _event(kind, data.contents.fe)
        elif (block := data.contents.rec).state:
            eyes, across, down, count = _EYES[block.eye], 0, 0, 0
            sides = " ".join(("LEFT", "RIGHT")[eye] for eye in eyes)
            yield f"START {block.time} {sides}\nSAMPLES GAZE {sides} RATE {block.sample_rate}\n"
        else:
            yield f"END {block.time} RES {across / max(count, 1):.2f} {down / max(count, 1):.2f}\n"


def _event(kind: str, event: Any) -> Iterator[str]:
    def numbers(*values: float) -> str:
        return " ".join(f"{value:.2f}" if abs(value) < _MISSING else "." for value in values)

    if kind == "MESSAGEEVENT":
        text = event.message.contents
        raw = ctypes.string_at(ctypes.addressof(text) + 2, max(text.len, 0)).partition(b"\0")[0]
        yield f"MSG {event.sttime} {' '.join(raw.decode(errors='backslashreplace').splitlines())}\n"
    elif kind == "BUTTONEVENT":  # the low byte has the buttons that are down, the high one changes
        for bit in (bit for bit in range(8) if event.buttons >> 8 + bit & 1):
            yield f"BUTTON {event.sttime} {bit + 1} {event.buttons >> bit & 1}\n"
    elif kind in ("ENDFIX", "ENDSACC", "ENDBLINK"):
        own = numbers(event.gavx, event.gavy, event.ava) if kind == "ENDFIX" else ""
        if kind == "ENDSACC":
            scales = (event.supd_x + event.eupd_x) / 2, (event.supd_y + event.eupd_y) / 2
            moves = event.genx - event.gstx, event.geny - event.gsty
            is_known = min(scales) > 0 and max(event.genx, event.gstx) < _MISSING
            size = math.hypot(moves[0] / scales[0], moves[1] / scales[1]) if is_known else _MISSING
            own = numbers(event.gstx, event.gsty, event.genx, event.geny, size, event.pvel)
        yield f"E{kind[3:]} {'LR'[event.eye]} {event.sttime} {event.entime} . {own}\n"


if __name__ == "__main__":
    # SR Research's library prints to the standard output.
    output, room = os.fdopen(os.dup(1), "wb"), int(sys.argv[3])
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with output:
        for piece in {"workbook": workbook, "edf": edf}[sys.argv[1]](Path(sys.argv[2])):
            room -= output.write(piece.encode())
            if room < 0:
                sys.exit("its text is above the limit")
