"""What holds for every format."""

import contextlib
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecogaze
import tracker_files as made
from ecogaze import FormatError, read_gaze
from ecogaze.readers import FORMATS, detect_format, text

each_file = pytest.mark.parametrize("name", made.FILES)


def lines_of(name):
    return made.FILES[name][0]()


def assert_reads_right(path, **options):
    gaze = read_gaze(path, size=made.SIZE, **options)
    np.testing.assert_allclose(gaze.time_s, made.TIME_S, atol=1e-12)
    np.testing.assert_allclose(gaze.points, made.MEAN, atol=1e-6)
    return gaze


def test_every_format_has_a_sample():
    assert {format_name for _, format_name, _ in made.FILES.values()} == set(FORMATS)


@each_file
def test_samples_in_seconds_and_pixels(name, tmp_path):
    _, format_name, binocular = made.FILES[name]
    path = made.write(tmp_path / name, lines_of(name))
    assert detect_format(path) == format_name
    assert assert_reads_right(path).size == made.SIZE
    assert_reads_right(path, format=format_name, eye="binocular")
    for eye, points in [("left", made.LEFT), ("right", made.RIGHT)]:
        if binocular:
            np.testing.assert_allclose(read_gaze(path, eye).points, points)
        else:
            with pytest.raises(FormatError, match="not in this recording"):
                read_gaze(path, eye, size=made.SIZE)


@each_file
@pytest.mark.parametrize(
    ("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-16"), ("\r\r\n", "utf-8")]
)
def test_line_ends_and_encodings(name, newline, encoding, tmp_path):
    assert_reads_right(made.write(tmp_path / name, lines_of(name), newline, encoding))


@each_file
def test_content_decides_and_pieces_do_not_matter(name, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_PIECE_CHARACTERS", 7)
    other_name = name if "physio" in name else "ünnamed.gz"
    assert_reads_right(made.write(tmp_path / other_name, lines_of(name)))


@each_file
@pytest.mark.parametrize("damage", [r"\1\2oops", r"\1\2"], ids=["word", "cut"])
def test_a_malformed_row_is_named(name, damage, tmp_path):
    lines = lines_of(name)
    lines[-3] = re.sub(r"^(\S+?)([,\t ]).*", damage, lines[-3])
    with pytest.raises(FormatError) as caught:
        read_gaze(made.write(tmp_path / name, lines), size=made.SIZE)
    assert (caught.value.path, caught.value.line) == (str(tmp_path / name), len(lines) - 2)


@each_file
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_convert(name, suffix, tmp_path, cli):
    path, output = made.write(tmp_path / name, lines_of(name)), tmp_path / f"out{suffix}"
    outcome = cli("convert", path, "-o", output, "--size", "800x600")
    assert "24 samples, 3 of them lost" in outcome.out
    assert assert_reads_right(output).size == made.SIZE


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@each_file
@given(data=st.data())
def test_damage_gives_gaze_or_a_format_error(name, folder, data):
    parts = re.split(r"([,\t \n])", "\n".join(lines_of(name)))
    words = ["", "nan", "-1", "0", "1e300", "-1e308", "9" * 25, '"', "\n", "x", ",", "\0", "é"]
    for _ in range(data.draw(st.integers(1, 3))):
        parts[data.draw(st.integers(0, min(90, len(parts) - 1)))] = data.draw(
            st.sampled_from(words)
        )
    kept = data.draw(st.sampled_from([None, 1, 2, 3, 6, 9]))
    path = made.write(folder / name, "".join(parts).split("\n")[:kept])
    with contextlib.suppress(FormatError):
        assert np.isfinite(ecogaze.read_gaze(path, size=made.SIZE).time_s).all()


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_wrong_override_is_an_error(format_name, tmp_path):
    path = made.write(tmp_path / "notes.txt", ["some notes", "of no use"])
    with pytest.raises(FormatError):
        read_gaze(path, format=format_name, size=made.SIZE)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"SR_RESEARCH\0\0\0\1" * 3, "is an EyeLink EDF file"),
        (b"\1\2\3\4\0" * 3, "is not text"),
        (b"\x89HDF\r\n\x1a\n\0", "is an HDF5 file.*to_csv"),
        (b"MATLAB 5.0 MAT-file\0", "is a MATLAB file.*writetable"),
        (b"\x80\x04\x95\0", "is a Python pickle"),
        (b"0       patient" + b" " * 200 + b"\0", "European Data Format"),
        (b"PK\3\4\0", "damaged workbook or archive"),
        (b"\xd0\xcf\x11\xe0\0", "is a workbook that cannot be read"),
        (b'{"type":"gaze","timestamp":0.1,"x":3,"y":4}\n' * 3, "is JSON.*read_json"),
        (b'[\n {"x": 1, "y": 2, "t": 3}\n]', "is JSON"),
        (b'<REC TIME="1" BPOGX="0.5" />', "is XML"),
        (b"\x1f\x8b\x08\x00\x00", "is damaged"),
        (b"PAR1 and no more", "Parquet"),
        (b"time_s,x,y\n0,1," + b"2" * (3 << 20), "too long"),
        (b'time_s,x,y,label\n0,1,2,"open\n1,2,3,a\n', "line 2: a quote is not closed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files(content, reason, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(FormatError, match=reason):
        read_gaze(tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_the_size_limit_holds_after_unpacking(name, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 1000)
    with pytest.raises(FormatError, match="limit"):
        read_gaze(made.write(tmp_path / name, ["time_s,x,y"] + ["0,10,20"] * 500))
