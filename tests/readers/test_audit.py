"""What the audit settles from the file, and what it refuses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecogaze import FormatError, read_gaze


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "table.csv"

    def run(header, rows, **options):
        lines = (row if isinstance(row, str) else ",".join(map(str, row)) for row in rows)
        path.write_text("\n".join([header, *lines]) + "\n", encoding="utf-8")
        return read_gaze(path, **options)

    return run


def samples(count=40, x=100, step=4, start=0):
    return [(start + step * n, x + n, 200) for n in range(count)]


def fixations(count=6, x=100, start=0):
    return [(start + 250 * n, 200 + n, x + 10 * n, 200) for n in range(count)]


FIXATIONS = "start_ms,duration_ms,x,y"


@pytest.mark.parametrize(
    ("header", "rows"), [("time_ms,x,y", samples()), (FIXATIONS, fixations())], ids=["s", "f"]
)
@pytest.mark.parametrize(
    ("column", "observers", "trials"),
    [
        ("Kennung", ["a", "b", "c"], None),
        ("sentence", [0], ["a", "b", "c"]),
        (None, [0], [0, 1, 2]),
    ],
)
def test_times_that_start_again(read, header, rows, column, observers, trials):
    if column is None:
        gaze = read(header, rows * 3, hold_fixations=False)
    else:
        named = [(*row, n % 2, name) for name in "abc" for n, row in enumerate(rows)]
        gaze = read(f"{header},side,{column}", named, hold_fixations=False)
    assert (gaze.observers, len(gaze)) == (observers, 3 * len(rows))
    assert trials is None or list(dict.fromkeys(gaze.columns["trial"])) == trials
    assert len(gaze.metadata["notes"]) == 1


def test_a_trial_that_is_shown_again(read):
    gaze = read(
        "subject,trial,time_ms,x,y", [("a", t, *row) for t in (7, 8, 7) for row in samples()]
    )
    assert list(dict.fromkeys(gaze.columns["trial"])) == ["7", "8", "7#2"]


def test_headers_of_files_that_were_joined(read):
    rows = [(*row, 5) for row in samples()]
    gaze = read("time_ms,x,y,n", [*rows, "time_ms,x,y,n", *rows])
    assert (gaze.columns["n"].tolist(), gaze.metadata["rows"]["repeated header"]) == ([5] * 80, 1)


def test_people_on_clocks_of_their_own(read):
    rows = [(*row, f"sub{n}.edf") for n in range(3) for row in fixations(start=10**5 * n)]
    assert len(read(f"{FIXATIONS},source", rows).observers) == 3


@given(st.randoms(use_true_random=False), st.booleans())
def test_the_order_of_rows_changes_nothing(read, random, are_fixations):
    header, rows = (FIXATIONS, fixations()) if are_fixations else ("time_ms,x,y", samples())
    rows = [(name, *row) for name in "ab" for row in rows]
    clean = read(f"subject,{header}", rows)
    mixed = dict(read(f"subject,{header}", random.sample(rows, len(rows))).by_observer())
    for name, own in clean.by_observer():
        np.testing.assert_array_equal([mixed[name].time_s, mixed[name].x], [own.time_s, own.x])


def test_rows_sorted_by_another_column_are_one_viewing(read):
    rows = [(*row, "ab"[n // 50 % 2]) for n, row in enumerate(samples(400))]
    gaze = read("time_ms,x,y,aoi", sorted(rows, key=lambda row: row[3]))
    assert (gaze.observers, gaze.x.tolist()) == ([0], list(range(100, 500)))


def test_times_that_repeat(read):
    coarse = read("time_ms,x,y", [(n // 2, 100 + n, 200) for n in range(40)])
    np.testing.assert_allclose(coarse.time_s, np.arange(40) / 2000)
    copied = read("time_ms,x,y,aoi", [(*row, aoi) for row in samples() for aoi in "ab"])
    assert (copied.x.tolist(), copied.metadata["rows"]["copy"]) == (list(range(100, 140)), 40)


@pytest.mark.parametrize(
    ("header", "rows", "reason"),
    [
        ("time_ms,x,y", sorted(samples() + samples(x=700)), "several people.*--column observer"),
        ("time_ms,x,y", [("1.7E+12", x, y) for _, x, y in samples()], "spreadsheet rounds"),
        (FIXATIONS, sorted(fixations() + fixations(x=500, start=20)), "--column observer=NAME"),
        (
            "start,end,dur,x,y",
            [(150 * n, 150 * n + 120, 200, 9, 9) for n in range(9)],
            "samples or frames",
        ),
        ("time_ms,x,y", [(t, "", "") for t, _, _ in samples()], "no sample is valid.*--allow loss"),
        ("time_ms,x,y,valid", [(*row, "JAH") for row in samples()], "'valid' loses 40 of the 40"),
        ("time_ms,x,y,confidence", [(*row, 0.5) for row in samples()], "--min-confidence"),
        ("time_ms,x,y", [(t, -x, y) for t, x, y in samples()], "--origin centre"),
        ("time_ms,x,y", [*samples(), (3120, 4780, 8000)], "line 42: the last row is a summary"),
        ("n,time_ms,x,y", [*((1, *row) for row in samples()), "Mean,78,119.5,200"], "summary"),
        ("time_ms,x,y", [*samples(), "Summe,4780,8000"], "summary"),
        ("time_ms,x,y", [(t, f"1.{x + 200}", y) for t, x, y in samples()], "or thousands"),
        (
            "time_ms,x,y",
            [(f"{t:,}".replace(",", "."), x, y) for t, x, y in samples(start=950)],
            "or thousands",
        ),
        (
            "time_ms,x,y,label,n",
            [(*row, "fixation") for row in samples()],
            "line 2: the row has 4 of 5",
        ),
    ],
)
def test_refusals_name_the_cause(read, header, rows, reason):
    with pytest.raises(FormatError, match=reason):
        read(header, rows)


def test_a_condition_called_gaze_is_no_type_of_row(read):
    rows = [(*row, "gaze" if row[0] < 80 else "arrow") for row in samples()]
    assert len(read("time_ms,x,y,type", rows)) == 40
    rows = [(*row, "mouse" if row[0] % 40 == 4 else "gaze") for row in samples()]
    gaze = read("time_ms,x,y,type", rows)
    assert (len(gaze), gaze.metadata["notes"]) == (36, ["Rows of mouse in 'type' are no samples."])


def test_occasional_overlaps_keep_every_fixation(read):
    rows = [*fixations(12), (510, 300, 7, 7), (1000, 100, 8, 8)]
    gaze = read(FIXATIONS, rows)
    assert len(set(gaze.columns["fixation"])) == 14
    assert (np.diff(gaze.time_s) > 0).all()
    assert np.count_nonzero(gaze.x == 120) == 5  # from 500 ms until the next starts


def test_the_advice_of_a_refusal_works(read):
    flagged = [(*row, 0) for row in samples()]
    assert np.isnan(read("time_ms,x,y,valid", flagged, allow="loss").x).all()
    assert not np.isnan(read("time_ms,x,y,valid", flagged, columns={"valid": ""}).x).any()
    with pytest.raises(FormatError, match=r"100% of the gaze is off the frame of 64x48.*--display"):
        read("time_ms,x,y", samples(), size=(64, 48))
    assert read("time_ms,x,y", samples(), size=(64, 48), allow=["off-frame"]).x[0] == 100
    with pytest.raises(FormatError, match="are off the stimulus"):
        read("time_ms,x,y", samples(), size=(64, 48), display=(800, 600), placement="centred")


@pytest.mark.parametrize(
    ("origin", "point"),
    [("centre", (500, 100)), ("center-y-down", (500, 500)), ("bottom-left", (100, 400))],
)
def test_origins(read, origin, point):
    assert tuple(read("time_ms,x,y", samples(), size=(800, 600), origin=origin).points[0]) == point
    with pytest.raises(FormatError, match="--size"):
        read("time_ms,x,y", samples(), origin=origin)


def test_a_centre_origin_is_noticed_where_most_gaze_happens_to_be_on_the_frame(read):
    rows = [(t, x if t < 110 else -x, y) for t, x, y in samples()]
    with pytest.raises(FormatError, match=r"30% .*--origin centre"):
        read("time_ms,x,y", rows, size=(800, 600))


def test_each_observer_keeps_the_eye_that_was_tracked(read):
    rows = [("a", t, x, y, "", "") for t, x, y in samples()]
    rows += [("b", t, 0, 0, x, y) for t, x, y in samples()]
    rows += [("c", t, "", "", "", "") for t, _, _ in samples()]
    header = "subject,time_ms,left_x,left_y,right_x,right_y"
    gaze = read(header, rows)
    assert gaze.x[:80].tolist() == [*range(100, 140)] * 2
    assert "no position for observer c" in gaze.metadata["notes"][-1]
    with pytest.raises(FormatError, match="observer b has no valid sample with --eye left"):
        read(header, rows, eye="left")


@pytest.mark.parametrize("step", [4, 66])
@pytest.mark.parametrize("grows", [False, True])
def test_samples_with_their_fixations_columns_are_samples(read, step, grows):
    rows = [
        (t, x, y, n // 8 * 8 * step, step * (n % 8 if grows else 8), 90, 90)
        for n, (t, x, y) in enumerate(samples(step=step))
    ]
    for unit in ("", "_ms"):
        header = f"time{unit},gaze_x,gaze_y,fix_start{unit},fix_duration{unit},fix_x,fix_y"
        assert read(header, rows, time_unit="ms").x.tolist() == list(range(100, 140))


def test_fixations_with_durations_only_start_at_0_on_each_picture(read):
    rows = ["a.jpg,S1,1,8,8,0.1", "a.jpg,S1,0,9,9,0.2", "a.jpg,S2,0,7,7,0.3", "b.jpg,S1,0,6,6,0.1"]
    gaze = read("image,observer,order,x,y,duration_s", rows, hold_fixations=False)
    assert gaze.time_s.tolist() == [0.2, 0, 0, 0]
    for name in ("image", "stimulus", "trial"):
        assert gaze.columns[name].tolist() == ["a.jpg"] * 3 + ["b.jpg"]
    assert len(read("image,observer,order,x,y,duration_s", rows)) == 350


def test_the_clips_pass_as_they_are(shared):
    for path in sorted((shared / "clips/hevc").glob("*.fixations.csv")):
        count = len(path.read_text().splitlines()) - 1
        gaze = read_gaze(path)
        assert (len(set(gaze.columns["fixation"])), "trial" in gaze.columns) == (count, False)


@pytest.mark.parametrize(
    ("more", "value", "duration", "count"),
    [("type", "Saccade", 120, 3), ("amplitude", 4.5, 35, 3), ("block", 1, 35, 12)],
)
def test_saccades_alone_are_no_fixations(read, more, value, duration, count):
    rows = [(300 * n, duration, 100 + n, 200, value) for n in range(count)]
    with pytest.raises(FormatError, match=r"are saccades.*--allow saccades"):
        read(f"{FIXATIONS},{more}", rows)
    assert len(read(f"{FIXATIONS},{more}", rows, allow=["saccades"], hold_fixations=False)) == count


def test_fixations_may_tell_of_saccades(read):
    rows = [(*row, 4.5, "saccade") for row in fixations(12)]
    assert len(read(f"{FIXATIONS},amplitude,task", rows, hold_fixations=False)) == 12


@pytest.mark.parametrize(
    ("marker", "options"),
    [
        ((0, 0), {"origin": "bottom-left", "size": (800, 600)}),
        ((0, 600), {"origin": "bottom-left", "size": (800, 600)}),
        ((-400, 300), {"origin": "centre", "size": (800, 600)}),
        ((0, 600), {"size": (800, 600)}),
        ((0, 600), {}),
    ],
)
def test_a_lost_marker_is_lost_from_any_origin(read, marker, options):
    rows = [*samples(), *((160 + 4 * n, *marker) for n in range(5)), (180, 0, 250)]
    assert np.flatnonzero(np.isnan(read("time_ms,x,y", rows, **options).x)).tolist() == [
        *range(40, 45)
    ]


@pytest.mark.parametrize(
    ("header", "rows"),
    [("time_ms,x,y", samples(90, step=40)), (FIXATIONS, fixations(18))],
    ids=["s", "f"],
)
@pytest.mark.parametrize("people", [[7, 8, 9], ["ab", "cd", "ef"]])
def test_people_in_turn_on_one_clock(read, header, rows, people):
    rows = [(*row, people[3 * n // len(rows)], n % 6 // 3) for n, row in enumerate(rows)]
    assert read(f"{header},ID,side", rows).observers == people
    assert read(f"{header},code,trial", rows).observers == people
    assert read(f"{header},ID,side", rows, columns={"trial": "ID"}).observers == [0]
    assert "--column observer=code" in read(f"{header},code,side", rows).metadata["notes"][0]


@pytest.mark.parametrize("rows_of_each", [1, 60])
def test_numbered_rows_and_fixations_are_no_people(read, rows_of_each):
    rows = [(*row, n // rows_of_each) for n, row in enumerate(samples(600))]
    assert read("time_ms,x,y,id", rows).observers == [0]


@pytest.mark.parametrize("units", ["ms,px,px", "[ms],[pixels],[pixels]", "(msec),,", ",,\nms,-,-"])
def test_a_row_of_units_is_obeyed(read, units):
    gaze = read("time,x,y", [units, *samples(step=1)])
    assert (len(gaze), gaze.time_s[1], gaze.x[0]) == (40, 0.001, 100)


@pytest.mark.parametrize(
    ("units", "reason"), [("ms,deg,deg", "is in deg"), ("s,px,px", "has the unit 's'")]
)
def test_a_row_of_units_that_cannot_be_obeyed(read, units, reason):
    with pytest.raises(FormatError, match=reason):
        read("time_ms,x,y", [units, *samples()])


@pytest.mark.parametrize("error", ["#NV", "#N/A", "#DIV/0!", "#WERT!", "#NAME?", "#¡VALOR!"])
def test_errors_of_a_spreadsheet_are_lost_samples(read, error):
    gaze = read("x,y,time_ms", [(5, 5, 0), (error, error, 4), (6, 6, 8)])
    assert np.isnan(gaze.x).tolist() == [False, True, False]
