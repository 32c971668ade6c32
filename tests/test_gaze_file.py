import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecogaze import FormatError, Gaze, read_gaze, write_gaze
from ecogaze._base.tables import write_table
from ecogaze._data.gaze_file import sidecar_path

GAZE = Gaze(
    [0, 1 / 30, 1e-7],
    [0.5, np.nan, -9999],
    [0, np.nan, 1 / 3],
    ["1", "1", "2"],
    columns={
        "frame": np.array([0, 1, 2], np.int32),
        "action": np.array(["=1+1", 'a,"b"\nc', ""], object),
        "pupil": np.array([0.1, np.nan, 3], np.float32),
        "hit": [True, False, True],
    },
    size=(64, 48),
    fps=29.97,
    pixel_aspect=12 / 11,
    metadata={"seed": 2**64 - 1, "parameters": {"a": [1, 2]}},
)


def assert_same_columns(gaze, expected):
    assert list(gaze.to_dict()) == list(expected.to_dict())
    for name, values in expected.to_dict().items():
        np.testing.assert_array_equal(gaze.to_dict()[name], values)


@pytest.mark.parametrize("name", ["gaze.csv", "gaze.parquet"])
def test_everything_comes_back(name, tmp_path):
    write_gaze(GAZE, tmp_path / name)
    gaze = read_gaze(tmp_path / name)
    assert_same_columns(gaze, GAZE)
    assert (gaze.size, gaze.fps, gaze.pixel_aspect) == ((64, 48), 29.97, 12 / 11)
    assert gaze.metadata.items() >= GAZE.metadata.items()
    assert json.loads((tmp_path / "gaze.json").read_text())["format"] == 1
    write_gaze(GAZE.take(slice(0)), tmp_path / name)
    assert len(read_gaze(tmp_path / name)) == 0


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), min_size=1))
def test_any_names_come_back(tmp_path_factory, names):
    path, zeros = tmp_path_factory.getbasetemp() / "names.csv", np.zeros(len(names))
    write_gaze(Gaze(zeros, zeros, zeros, names), path)
    assert read_gaze(path).observer.tolist() == names


def test_pandas_and_polars():
    assert_same_columns(Gaze.from_pandas(GAZE.to_pandas()), GAZE)
    assert_same_columns(Gaze.from_polars(GAZE.to_polars()), GAZE)
    with pytest.raises(ValueError, match="lacks time_s"):
        Gaze.from_table({"x": [1], "y": [1]})


def test_other_json_is_neither_replaced_nor_believed(tmp_path):
    theirs = '{"size": [1, 1], "format": 1}'
    (tmp_path / "a.json").write_text(theirs)
    (tmp_path / "a.csv").write_text("time_s,x,y\n0,5,5\n")
    assert read_gaze(tmp_path / "a.csv").size is None
    write_gaze(GAZE, tmp_path / "a.csv")
    write_gaze(GAZE.replace(size=(8, 8)), tmp_path / "a.parquet")
    assert (tmp_path / "a.json").read_text() == theirs
    assert [read_gaze(tmp_path / n).size for n in ("a.csv", "a.parquet")] == [(64, 48), (8, 8)]
    sidecar_path(tmp_path / "a.csv").write_text(theirs)
    with pytest.raises(ValueError, match="hold other data"):
        write_gaze(GAZE, tmp_path / "a.csv")


def test_stale_and_newer_json(tmp_path):
    path, sidecar = tmp_path / "a.csv", tmp_path / "a.json"
    write_gaze(GAZE, path)
    path.write_text("time_s,x,y\n0,5,5\n")
    gaze = read_gaze(path)
    assert gaze.size is None
    assert "a.json is not used" in gaze.metadata["notes"][0]
    sidecar.write_text(sidecar.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(FormatError, match="format 2"):
        read_gaze(path)


def test_a_failed_write_leaves_the_old_files(tmp_path):
    write_gaze(GAZE, tmp_path / "a.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(TypeError, match="JSON"):
        write_gaze(GAZE.take(slice(1)).replace(metadata={"a": object()}), tmp_path / "a.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_convert_keeps_its_input(tmp_path, cli):
    write_gaze(GAZE, tmp_path / "a.csv")
    assert "is an input" in cli("convert", tmp_path / "a.csv", "-o", tmp_path / "a.csv").err
    assert ".csv or .parquet" in cli("convert", tmp_path / "a.csv", "-o", tmp_path / "a.json").err


def test_tables_keep_text_as_text(tmp_path):
    words = ["=A1", "@x", "+cmd", "-3.5", "a;b", None]
    write_table(tmp_path / "t.csv", {"=name": words, "value": [-1.5, np.nan, 1e-9, 2, 3, 4]})
    with (tmp_path / "t.csv").open() as file:
        names, values = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=A1", "'@x", "'+cmd", "-3.5", "a;b", "")
    assert values[1:5] == ("-1.5", "", "1e-09", "2.0")
    with pytest.raises(ValueError, match="one length"):
        write_table(tmp_path / "t.csv", {"a": [1], "b": [1, 2]})


def run_python(script, folder):
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True, timeout=60)


def test_csv_needs_no_table_library(tmp_path):
    script = (
        "import sys, ecogaze as e; e.write_gaze(e.Gaze([0], [1], [2]), 'a.csv');"
        "e.read_gaze('a.csv'); assert not {'polars', 'pandas', 'av', 'cv2'} & set(sys.modules)"
    )
    run_python(script, tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_parquet_in_a_forked_child(tmp_path):
    script = """
import multiprocessing, ecogaze as e
def copy():
    e.write_gaze(e.read_gaze("a.parquet"), "b.parquet")
e.write_gaze(e.Gaze([0], [1], [2]), "a.parquet")
copy()
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply_async(copy).get(30)
"""
    run_python(script, tmp_path)


@pytest.fixture
def described(tmp_path):
    clip = {"width": 64, "height": 48, "fps": 25, "pixels_per_degree": 8, "frames": 9}
    (tmp_path / "bus.json").write_text(json.dumps(clip))
    (tmp_path / "bus.gaze.csv").write_text("time_s,x,y\n0,5,6\n0.1,5,6\n")
    return tmp_path / "bus.gaze.csv"


def test_a_table_takes_the_stimulus_from_its_clips_json(described):
    gaze = read_gaze(described, fps=50)
    assert (gaze.size, gaze.fps, gaze.px_per_degree) == ((64, 48), 50, 8)
    assert gaze.metadata["notes"] == ["bus.json gives size, px_per_degree."]


def test_a_described_table_is_not_put_on_another_stimulus_unasked(described):
    with pytest.raises(FormatError, match=r"64x48 pixels, but the stimulus is 128x96"):
        read_gaze(described, size=(128, 96))
    assert read_gaze(described, size=(128, 96), placement="stretch").x.tolist() == [10, 10]


def test_a_json_file_about_something_else_does_not_stop_the_reading(described):
    described.with_name("bus.json").write_text('{"fps": "fast"}')
    assert "bus.json is not used" in read_gaze(described).metadata["notes"][0]


def test_a_clips_json_is_never_replaced(cli, described):
    assert "is an input" in cli("fit", described, "-o", described.with_name("bus.json")).err


def test_durations_become_seconds_and_masked_positions_are_lost():
    gaze = Gaze(np.array([0, 20], "m8[ms]"), np.ma.masked_equal([5, -1], -1), [5, -1])
    np.testing.assert_array_equal([gaze.time_s, gaze.y], [[0, 0.02], [5, np.nan]])
    with pytest.raises(TypeError, match="dates"):
        Gaze(np.array([0], "M8[ms]"), [1], [1])
