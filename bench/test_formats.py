"""Each tracker's file, beside Polars and PyArrow, which are told its layout and only parse it.

Parsing is the reading of the input here, so the target is to take at most 1.3 times as long.
"""

import gzip
import json
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyarrow import csv as arrow_csv

import ecogaze
from inputs import HD, recording
from timing import NEAR_READING


class Layout(NamedTuple):
    name: str
    header: str
    fields: str  # a row, in the names of `values`; any other word stands for itself
    separator: str = ","
    x: str = "x"


FORMATS = {
    "plain table": Layout("a.csv", "observer,time_s,x,y\n", "P1 s x y"),
    "EyeLink": Layout(
        "a.asc",
        "** CONVERTED FROM made.edf\nMSG\t999000 DISPLAY_COORDS 0 0 1279 719\n"
        "START\t1000000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS\n"
        "SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n",
        "ms x y pupil x y pupil .....",
        "\t",
    ),
    "Tobii": Layout(
        "a.tsv",
        "Recording timestamp\tSensor\tEvent\tGaze point X\tGaze point Y\tGaze point left X\t"
        "Gaze point left Y\tGaze point right X\tGaze point right Y\n",
        "us Eye_Tracker _ x y x y x y",
        "\t",
    ),
    "SMI": Layout(
        "a.txt",
        "## Calibration Area:\t1280\t720\n"
        "Time\tType\tTrial\tL POR X [px]\tL POR Y [px]\tR POR X [px]\tR POR Y [px]\n",
        "us SMP 1 x y x y",
        "\t",
    ),
    "Pupil Labs": Layout(
        "gaze.csv",
        "timestamp [ns],gaze x [px],gaze y [px],worn,fixation id,blink id\n",
        "ns x y 1.0 _ _",
    ),
    "Gazepoint": Layout(
        "all_gaze.csv",
        "MEDIA_ID,TIME(2020/01/01 10:00:00.000),BPOGX,BPOGY,BPOGV\n",
        "0 s u v 1",
        x="u",
    ),
    "BIDS": Layout("sub-1_task-a_recording-eye1_physio.tsv.gz", "", "ms x y", "\t"),
    "EyeTrackUAV1": Layout("clip_o1.csv", "", "ms x y x y x y"),
    "EyeTrackUAV2": Layout(
        "DTB70_A_subj_3_FV_OrigRes_DomEye.csv", "", "frame row ms x y x y x y 0 2 x y"
    ),
    "CRCNS": Layout("a.e-ceyeS", "period = 1000Hz\nppd = 23\ntrash = 0\n", "x y pupil 0", " "),
    "GazeCom": Layout(
        "a.coord", "gaze 1280 720\ngeometry distance 0.45 width 0.4 height 0.3\n", "us x y 1", " "
    ),
}
BIDS_COLUMNS = {
    "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
    "StartTime": 0,
    "RecordedEye": "cyclopean",
    "timestamp": {"Units": "ms"},
    **{f"{axis}_coordinate": {"Units": "pixel"} for axis in "xy"},
}
SIDECAR = "Ours has a checksum and a JSON file too, and Parquet goes through Polars itself."
lengths = pytest.mark.parametrize("seconds", [10, 500], ids=lambda s: f"{1000 * s:,} rows")


def values(seconds):
    gaze, row = recording(1, seconds), np.arange(1000 * seconds)
    times = {"s": row / 1000, "ms": row + 10**6, "us": row * 1000, "ns": row * 10**6 + 10**18}
    places = {"x": gaze.x.round(1), "y": gaze.y.round(1), "pupil": 900.0 + row % 99}
    shares = dict(zip("uv", (gaze.points / HD).round(5).T, strict=True))
    return pl.DataFrame(times | places | shares | {"row": row + 1, "frame": row // 40 + 1})


def write(folder, layout, table):
    cells = {
        str(place): word if word in table else pl.lit(word.replace("_", " ").strip() or None, str)
        for place, word in enumerate(layout.fields.split())
    }
    rows = table.select(**cells).write_csv(include_header=False, separator=layout.separator)
    path, data = folder / layout.name, (layout.header + rows).encode()
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    (folder / "task-a_physio.json").write_text(json.dumps(BIDS_COLUMNS))
    return path


def parsers(path, separator, header_lines):
    reading = arrow_csv.ReadOptions(
        use_threads=False, skip_rows=header_lines, autogenerate_column_names=True
    )
    options = {"has_header": False, "separator": separator, "skip_lines": header_lines}
    return {
        "Polars": lambda: pl.read_csv(path, **options),
        "PyArrow": lambda: arrow_csv.read_csv(
            path, reading, arrow_csv.ParseOptions(delimiter=separator)
        ),
    }


@lengths
@pytest.mark.parametrize("name", FORMATS)
def test_reading(versus, tmp_path, name, seconds):
    layout, table = FORMATS[name], values(seconds)
    path = write(tmp_path, layout, table)
    options = {"display": HD} if layout.x == "u" else {}
    peers = parsers(path, layout.separator, layout.header.count("\n"))
    assert_allclose(ecogaze.read_gaze(path, **options).x, table["x"], atol=0.06)
    place = layout.fields.split().index(layout.x)
    assert_array_equal(peers["Polars"]()[:, place], table[layout.x])
    assert_array_equal(peers["PyArrow"]()[place], table[layout.x])
    why = "Recognising the format and auditing the rows take up to a millisecond a file."
    if name == "BIDS" and seconds > 10:
        why = "Python's zlib takes over half of the time."
    versus(lambda: ecogaze.read_gaze(path, **options), peers, 1 / NEAR_READING, why=why)


@pytest.fixture(params=[1, 50], ids=lambda count: f"{20_000 * count:,} rows")
def crowd(request):
    gaze = recording(request.param, 20)
    return gaze.replace(x=gaze.x.round(1), y=gaze.y.round(1))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_reading_a_gaze_file(versus, tmp_path, suffix, crowd):
    ecogaze.write_gaze(crowd, path := tmp_path / f"gaze.{suffix}")
    peers = parsers(path, ",", 1) if suffix == "csv" else {"Polars": lambda: pl.read_parquet(path)}
    assert_array_equal(ecogaze.read_gaze(path).points, crowd.points)
    versus(lambda: ecogaze.read_gaze(path), peers, 1 / NEAR_READING, why=SIDECAR)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_writing_a_gaze_file(versus, tmp_path, suffix, crowd):
    path, table = tmp_path / f"gaze.{suffix}", crowd.to_polars()
    ecogaze.write_gaze(crowd, path)
    assert getattr(pl, f"read_{suffix}")(path).equals(table)
    peers = {"Polars": lambda: getattr(table, f"write_{suffix}")(tmp_path / "peer")}
    versus(lambda: ecogaze.write_gaze(crowd, path), peers, 1 / NEAR_READING, why=SIDECAR)
