"""An option is obeyed or refused, and leaves alone a file that is already on its stimulus."""

import numpy as np
import pytest

import tracker_files as made
from ecogaze import FormatError, Gaze, read_gaze, write_gaze

FRACTIONS = ("gaze_positions.csv", "all_gaze.csv")
# None of them is true of the made-up recording.
UNTRUE = [
    {"time_unit": "ns"},
    {"position_unit": "fraction"},
    {"origin": "bottom-left"},
    {"lost_value": float(made.MEAN[3, 0])},
    {"min_confidence": 0.95},
    {"sheet": "gaze"},
    {"start_s": 0.5},
    {"trial": "other"},
    {"start_message": "other"},
    {"placement": (10, 10, 780, 580)},
]


@pytest.mark.parametrize("name", made.FILES)
@pytest.mark.parametrize("option", UNTRUE, ids=lambda option: next(iter(option)))
def test_an_option_changes_the_result_or_is_refused(name, option, tmp_path):
    lines, _, has_eyes = made.FILES[name]
    path, eye = made.write(tmp_path / name, lines()), "left" if has_eyes else None
    plain = read_gaze(path, eye, size=made.SIZE)
    if "lost_value" in option:
        option = {"lost_value": plain.x[3] / (800 if name in FRACTIONS else 1)}
    try:
        gaze = read_gaze(path, eye, size=made.SIZE, **option)
    except FormatError:
        return
    is_same = np.array_equal(
        [gaze.time_s, gaze.x, gaze.y], [plain.time_s, plain.x, plain.y], equal_nan=True
    )
    is_true = (name, *option) in [("cloud.csv", "time_unit"), ("gaze_positions.csv", "origin")]
    assert is_same == (is_true or (name in FRACTIONS and "position_unit" in option))


def test_a_unit_that_the_name_contradicts_is_refused(tmp_path, cli):
    path = made.write(tmp_path / "a.csv", made.bare())
    assert (
        "--time-unit cannot apply"
        in cli("convert", path, "-o", tmp_path / "b.csv", "--time-unit", "ms").err
    )
    assert cli("convert", path, "-o", tmp_path / "b.csv", "--time-unit", "s").status == 0
    with pytest.raises(FormatError, match="--time-unit cannot apply"):
        read_gaze(tmp_path / "b.csv", time_unit="ms")
    scales = ("--px-per-degree", 30, "--screen-mm", "400x300", "--distance-mm", 600)
    assert "not both" in cli("convert", path, "-o", tmp_path / "c.csv", *scales).err


FOR_A_TRACKER = {"size": (64, 48), "display": (800, 600), "placement": "fit", "start_s": 0.004}


def test_a_simulation_is_left_alone(tmp_path):
    gaze = Gaze([0, 0.1], [5, 6], [7, 8], size=(64, 48), fps=10, metadata={"seed": 1})
    write_gaze(gaze, tmp_path / "sim.csv")
    others = {"trial": 3, "start_message": "go", "time_unit": "ms", "columns": {"x": "H"}}
    screen = {"screen_mm": (400, 300), "distance_mm": 573}
    again = read_gaze(tmp_path / "sim.csv", "left", **FOR_A_TRACKER, **others, **screen)
    assert (again.time_s.tolist(), again.points.tolist()) == ([0, 0.1], [[5, 7], [6, 8]])
    assert again.px_per_degree == pytest.approx(20 * 64 / 800, rel=1e-3)
    assert (
        "left alone by --eye, --display, --placement, --start-message" in again.metadata["notes"][0]
    )


@pytest.mark.parametrize("first", [{}, FOR_A_TRACKER], ids=["on the screen", "on the stimulus"])
def test_a_converted_file_is_moved_once(tmp_path, first):
    path = made.write(tmp_path / "a.asc", made.eyelink())
    write_gaze(read_gaze(path, **first), tmp_path / "a.csv")
    once, again = (read_gaze(each, **FOR_A_TRACKER) for each in (path, tmp_path / "a.csv"))
    np.testing.assert_allclose([again.time_s, again.x], [once.time_s, once.x])


@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8")])
def test_other_line_ends_keep_a_gaze_files_json(tmp_path, end, encoding):
    path = tmp_path / "a.csv"
    write_gaze(Gaze([0, 0.1], [5, 6], [7, 8], size=(64, 48)), path)
    path.write_bytes(end.join(path.read_text().splitlines()).encode(encoding))
    assert read_gaze(path).size == (64, 48)
