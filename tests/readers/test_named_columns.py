"""Tables as people save and type them."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecogaze import FormatError, read_gaze


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def run(text, **options):
        path.write_text(text, encoding="utf-8")
        return read_gaze(path, **options)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "time_s,x,y\n0,10.5,20\n0.004,,",
        "TIME_S;X;Y\n0;10,5;20\n;;\n0,004;NA;NA\n\n",
        '"time_s","x","y"\n"0","10,5","20"\n"0,004","",""\n',
        "Study 4, x and y\nby us\n\ntime_s,x,y,\n0, 10.5 ,2e1,\n# pause\n0.004,n/a,20,\n",
        "# time_s x y\n0   10.5\t20\n0.004 nan nan\n",
        "Gaze Y [px]|gazeX|Timestamp (ms)\n20|10.5|0\n-1|-1|4\n",
        "t_us\tx_pos\ty_pos\tvalid\n0\t10.5\t20\tTRUE\n4000\t7\t7\tFALSE\n",
        "Time（ms）;x;y\n0.0;10,5;20\n4.0;−1;−1\n",  # noqa: RUF001
        "time,x,y\n0,10.5,20\n4,0,0\n",
        "time,x,y,validity\n0,10.5,20,0\n0.004,7,7,4\n",
        ",time_s,x,y\n0,0,+10.5,20\n1,0.004,-32768,-32768\n",
    ],
)
def test_spellings_of_one_table(read, text):
    gaze = read(text)
    np.testing.assert_array_equal(
        [gaze.time_s, gaze.x, gaze.y], [[0, 0.004], [10.5, np.nan], [20, np.nan]]
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("time,x,y\n0,5,5\n1,6,6\n2,7,7", "--time-unit"),
        ("time [min],x,y\n0,5,5\n0.01,6,6", "--time-unit"),
        ("time_s,x_deg,y_deg\n0,5,5", "is in deg"),
        ("time_s,x,y\n" + "0,0.5,0.25\n" * 10, "look like fractions"),
        ("time_s,x,y\n0,10,5,20,5", "line 2: the row has more than 3"),
        ('time_s,x,y\n0,5,5\n1,"1,234",6', "line 3: column 'x': .* or thousands"),
        ("time_s;x;y\n0,5;5;5\n1;1.234;6", "line 3: .* or thousands"),
        ("time_s,x,y\n0,5,5\n\n,6,6", "line 4: the row has no time"),
        ("observer,time_s,x,y\na,0,5,5\n,1,6,6", "line 3: the row names no observer"),
        ("time_s,x,y,x\n0,5,5,6", "two columns are named 'x'"),
        ("time_s,gaze_x,gaze_y,pos_x,pos_y\n0,5,5,6,6", "could each be x"),
        ("time_s,x,y\n0,5,5\n#DIV/0!,6,6", "line 3"),
        ("observer,time_s,x,y\na,0,5,5\nTotal,0,5,5", "line 3: the last row is a summary"),
        ("time_s,left_x,left_y,right_x\n0,5,5,5", "no y to go with 'right_x'"),
        ("time_ms,x,y\n0,0.5,0.25", "look like fractions"),
        ("frame,x,y\n0,5,5", "--fps"),
        ("a,b,c\n0,5,5", "--column"),
        ("start_s,end_s,x,y\n2,1,5,5", "line 2: .* ends before it starts"),
        ("start_s,duration_s,x,y\n0,1e9,5,5", "limit"),
    ],
)
def test_what_is_unclear_is_refused(read, text, reason):
    with pytest.raises(FormatError, match=reason):
        read(text)


def test_options_settle_it(read):
    text = "T;H;V\n7;0,5;0,25\n8;-7;-7\n"
    gaze = read(
        text,
        columns={"time": "t", "x": "H", "y": "V"},
        time_unit="ms",
        position_unit="fraction",
        size=(200, 100),
        lost_value=-7,
        from_first_sample=True,
    )
    np.testing.assert_array_equal([gaze.time_s, gaze.x], [[0, 0.001], [100, np.nan]])
    assert read("frame,x,y\n0,5,5\n3,5,5", fps=30).time_s.tolist() == [0, 0.1]


def test_an_inferred_unit_is_noted(read):
    assert "as us" in read("time,x,y\n0,5,5\n2000,6,6").metadata["notes"][0]


def test_names_and_further_columns(read):
    gaze = read(
        "observer,time_s,x,y,n,size,Label\n007,0,0,0,1,2,FIX\n#7,0,1,1,2,2.5,Smooth Pursuit"
    )
    assert (gaze.observers, gaze.x.tolist()) == (["007", "#7"], [0, 1])
    assert {name: column.tolist() for name, column in gaze.columns.items()} == {
        "n": [1, 2],
        "size": [2, 2.5],
        "label": ["fixation", "pursuit"],
    }
    assert read("subject,time_s,x,y\n7,0,5,5").observers == [7]


def test_a_row_for_each_eye(read):
    text = "time_s,eye,x,y\n0,L,10,1\n0,R,20,1\n1,R,40,1\n2,R,8,1\n2,L,6,1"
    np.testing.assert_array_equal(read(text).x, [15, np.nan, 7])
    assert read(text, eye="left").x.tolist() == [10, 6]


@pytest.mark.parametrize(
    "text",
    [
        "start_s,duration_s,x,y\n0.3,0.1,50,5\n0,0.1,10,5\n0.05,0.1,30,5",
        "fix_start,fix_end,fix_x,fix_y\n0,100,10,5\n50,150,30,5\n300,400,50,5",
        "time_ms,duration,x,y\n0,100,10,5\n50,100,30,5\n300,100,50,5",
    ],
)
def test_fixations_are_held_until_they_end_or_the_next_starts(read, text):
    gaze = read(text)
    assert gaze.x.tolist() == [10] * 25 + [30] * 50 + [50] * 50
    assert gaze.time_s[[0, 25, 75, -1]].tolist() == [0, 0.05, 0.3, 0.398]
    assert len(read(text, hold_fixations=False)) == 3


def test_parquet_from_elsewhere(tmp_path):
    table = {"Subject": [3, 4], "time_ms": [0, 4], "x": [5.5, None], "y": [6, 7], "l": [[1], [2]]}
    pl.DataFrame(table).write_parquet(tmp_path / "a.parquet")
    gaze = read_gaze(tmp_path / "a.parquet")
    assert (gaze.observers, gaze.time_s.tolist()) == ([3, 4], [0, 0.004])
    np.testing.assert_array_equal(gaze.y, [6, np.nan])


@given(st.lists(st.floats(-1e20, 1e20), min_size=1), st.sampled_from(["r", ".1f", ".9f", ".3e"]))
def test_numbers_read_as_python_reads_them(read, numbers, style):
    fields = [repr(number) if style == "r" else format(number, style) for number in numbers]
    gaze = read("observer,time_s,x,y\n" + "".join(f"{n},{f},5,5\n" for n, f in enumerate(fields)))
    assert gaze.time_s.tolist() == [float(field) for field in fields]


@pytest.mark.parametrize("name", ["pid", "ID", "who", "Persons"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_people_under_an_unknown_name_are_kept_apart(tmp_path, name, interleaved):
    people = "ab" if name == "who" else "12"
    rows = [f"{tick / 10},{person},5,5" for tick in range(10) for person in people]
    rows = rows if interleaved else rows[::2] + rows[1::2]
    (tmp_path / "a.csv").write_text("\n".join([f"time_s,{name},x,y", *rows]))
    assert [str(each) for each in read_gaze(tmp_path / "a.csv").observers] == list(people)


def test_row_numbers_and_states_are_not_people(tmp_path):
    rows = [f"{row // 2},{row},{'on' if row % 20 < 10 else 'off'},5,5" for row in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(["ms,id,state,x,y", *rows]))
    gaze = read_gaze(tmp_path / "a.csv")
    assert (gaze.observers, gaze.time_s[-1]) == ([0], pytest.approx(0.0295))


def test_an_eye_that_was_never_tracked_does_not_lose_the_other(tmp_path):
    rows = "".join(f"{tick / 50},.,.,5,6\n" for tick in range(10))
    (tmp_path / "a.csv").write_text("time_s,left_x,left_y,right_x,right_y\n" + rows)
    assert read_gaze(tmp_path / "a.csv").points.tolist() == [[5, 6]] * 10


@pytest.mark.parametrize(
    ("name", "good", "bad", "lost"),
    [
        ("TrackLoss", "FALSE", "TRUE", [2]),
        ("invalid", "0", "1", [2]),
        ("is_blink", "0", "1", [2]),
        ("Tracking status", "Tracked", "Not tracked", [2]),
        ("status", "0", "1", []),
        ("missing", "0.2", "1", []),
    ],
)
def test_columns_that_mark_lost_samples(read, name, good, bad, lost):
    rows = "".join(f"{4 * n},50,60,{bad if n == 2 else good}\n" for n in range(5))
    assert np.flatnonzero(np.isnan(read(f"time_ms,x,y,{name}\n{rows}").x)).tolist() == lost


@pytest.mark.parametrize(
    ("header", "fixation", "other"),
    [
        ("type,start,duration", "Fixation", "Saccade"),
        ("event,start_ms,duration_ms", "F", "S"),
        ("trial_type,onset,duration", "fixation", "blink"),
        ("label,time_ms,duration_ms", "FIXA", "SACC"),
    ],
)
def test_other_events_among_fixations_are_set_aside(read, header, fixation, other):
    rows = (
        f"{fixation},{300 * n},270,{100 + n},50\n{other},{300 * n + 270},30,9,9\n" for n in range(4)
    )
    gaze = read(f"{header},x,y\n{''.join(rows)}", hold_fixations=False)
    assert gaze.x.tolist() == [100, 101, 102, 103]
    assert gaze.columns["duration_s"].tolist() == [0.27] * 4


def test_conditions_named_by_letters_are_no_events(read):
    rows = "".join(f"{'FS'[n // 4]},{300 * n},270,100,50\n" for n in range(8))
    assert len(read(f"type,start_ms,duration_ms,x,y\n{rows}", hold_fixations=False)) == 8


def test_bare_x_beside_gaze_x_must_be_chosen(read):
    text = "time_ms,x,y,gaze_x,gaze_y\n0,5,5,70,80\n"
    with pytest.raises(FormatError, match="'x' and 'gaze_x' could each be x"):
        read(text)
    assert read(text, columns={"x": "gaze_x", "y": "gaze_y"}).points.tolist() == [[70, 80]]


def test_last_row_of_means_is_refused(read):
    rows = "".join(f"{10 * n},{100 + n},50\n" for n in range(9))
    with pytest.raises(FormatError, match="summary"):
        read(f"time_ms,x,y\n{rows}40,104,50\n")


@pytest.mark.parametrize("first", [638_400_000_000_000_000, 133_500_000_000_000_000])
def test_ticks_of_100_ns(read, first):
    rows = "".join(f"{first + 100_000 * n},50,60\n" for n in range(3))
    assert read(f"timestamp,x,y\n{rows}").time_s.tolist() == [0, 0.01, 0.02]


def test_each_eye_has_its_own_confidence(read):
    text = "time_ms,lx,ly,rx,ry,left_confidence,confidence_right\n0,5,5,7,7,0.9,0.1\n"
    np.testing.assert_array_equal([read(text, eye=e).x for e in ("left", "right")], [[5], [np.nan]])


@pytest.mark.parametrize("marker", ["65535", "3.402823e38", "2147483647"])
def test_the_largest_value_of_a_type_is_lost(read, marker):
    np.testing.assert_array_equal(read(f"time_ms,x,y\n0,5,5\n4,{marker},{marker}").x, [5, np.nan])


@pytest.mark.parametrize("name", ["workerId", "PROLIFIC_PID", "Teilnehmer"])
def test_observers_who_share_a_clock(read, name):
    assert read(f"{name},time_ms,x,y\na,0,5,5\na,4,5,5\nb,900,5,5").observers == ["a", "b"]


def test_seconds_under_the_name_of_milliseconds_are_refused(read):
    with pytest.raises(FormatError, match="100,000 samples a second"):
        read("time_ms,x,y\n" + "".join(f"{n / 100},50,60\n" for n in range(20)))
