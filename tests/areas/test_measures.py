"""Each measure of a trial and of a group, on gaze whose answers are worked by hand."""

import numpy as np
import pytest

import ecogaze
from ecogaze import Gaze, Stimulus, Trial
from ecogaze._data.gaze import concatenate
from ecogaze.areas import Area, Box, measure
from ecogaze.quality import Limits

SIZE = (400, 200)
PLACES = {"a": (50, 50), "b": (250, 50), "c": (350, 150), "-": (150, 150), "off": (900, 50)}
PLACES |= {"lost": (np.nan, np.nan), "gap": (-1, -1)}
A, B = Area("a", Box([0, 0, 100, 100])), Area("b", Box([200, 0, 300, 100]))


def looking(script, observer=0, **columns):
    """Return 1000 Hz gaze that follows a script of places and milliseconds; a gap has no rows."""
    places, lengths = script.split()[::2], list(map(int, script.split()[1::2]))
    x, y = np.repeat([PLACES[place] for place in places], lengths, axis=0).T
    columns = {name: np.full(len(x), value) for name, value in columns.items()}
    time_s = np.arange(len(x)) / 1000
    gaze = Gaze(time_s, x, y, observer, columns=columns, size=SIZE, px_per_degree=20)
    return gaze.take(x != -1)


def rows(table):
    return table.to_polars().fill_nan(None).to_dicts()


def test_the_measures_of_a_trial():
    gaze = looking("- 200 a 50 - 150 a 300 b 100 a 200")
    a, b, c = rows(measure(gaze, [A, B, Area("c", Box([300, 100, 400, 200]))]))
    trial = {"observer": 0, "trial": 0, "stimulus": "", "duration_s": 1, "valid_s": 1}
    assert a == pytest.approx(
        trial
        | {"trial_fixations": 5, "mean_fixation_s": 0.189, "area": "a", "dwell_s": 0.55}
        | {"dwell_share": 0.55, "fixations": 2, "visits": 2}
        | {"first_look_s": 0.4, "first_pass_s": 0.3}
    )
    assert (b["dwell_s"], b["visits"], b["first_look_s"], b["first_pass_s"]) == (0.1, 1, 0.7, 0.1)
    assert (c["dwell_s"], c["visits"], c["fixations"], c["first_look_s"]) == (0, 0, 0, None)


@pytest.mark.parametrize(("length", "visits"), [(79, 0), (80, 1)])
def test_a_visit_lasts_80_ms(length, visits):
    assert measure(looking(f"- 333 a {length} - 100"), [A]).table()["visits"] == [visits]


@pytest.mark.parametrize(
    ("between", "visits", "valid_s"), [("lost", 1, 0.5), ("gap", 1, 0.5), ("off", 2, 0.7)]
)
def test_lost_gaze_is_not_outside(between, visits, valid_s):
    (row,) = rows(measure(looking(f"a 100 {between} 200 a 300 - 100"), [A]))
    assert (row["dwell_s"], row["visits"], row["valid_s"]) == (0.4, visits, valid_s)
    assert row["first_pass_s"] == (0.4 if visits == 1 else 0.1)


def test_a_moving_area_passes_over_still_gaze():
    passing = Area("car", Box([[0, 0, 100, 100], [400, 0, 500, 100]], time_s=[0, 2]))
    (row,) = rows(measure(looking("b 2000"), [passing]))
    assert (row["dwell_s"], row["first_look_s"]) == pytest.approx((0.5, 0.75), abs=0.0011)


def test_a_margin_in_degrees():
    near = [Area("near", Box([65, 0, 100, 100]))]
    found = [measure(looking("a 100"), near, margin_deg=deg).table() for deg in (0.7, 0.8)]
    assert [table["dwell_s"][0] for table in found] == [0, 0.1]


def test_only_the_time_of_the_video_counts():
    gaze = looking("a 1400")
    trial = Trial(gaze.replace(time_s=gaze.time_s - 0.2), Stimulus(SIZE, fps=10, frames=10))
    (row,) = rows(measure(trial, [A]))
    assert (row["dwell_s"], row["first_look_s"], row["duration_s"]) == (1, 0, 1)


def test_trials_keep_their_variables_and_their_stimulus_its_areas():
    one = looking("a 100", "ann", trial=1, stimulus="x.png", load="high", visits=7)
    two = looking("a 200", "ann", trial=2, stimulus="y.png", load="low", visits=8)
    first, second = rows(measure([one, two], [Area("a", *A.shapes, stimulus="y")]))
    assert (first["area"], first["dwell_s"], first["load"]) == ("", None, "high")
    assert (second["area"], second["dwell_s"], second["visits_variable"]) == ("a", 0.2, 8)
    with pytest.raises(ValueError, match=r"stimulus z, which is not among .*x\.png, y\.png"):
        measure([one, two], [Area("a", *A.shapes, stimulus="z")])


def test_an_area_drawn_on_another_frame_size_is_refused():
    with pytest.raises(ValueError, match="area a is 800x400"):
        measure(looking("a 100"), [Area("a", *A.shapes, size=(800, 400))])


def moves(script, areas):
    found = rows(measure(looking(script), areas).transitions())
    return {row["from_area"] + row["to_area"]: row["count"] for row in found if row["count"]}


def test_transitions():
    script = "a 100 - 100 b 100 a 100 - 100 a 100 b 20 - 50 b 100"
    assert moves(script, [A, B]) == {"ab": 2, "ba": 1}
    around = Area("w", Box([0, 0, 200, 200]))
    assert moves("- 100 a 100 - 100 b 100", [A, B, around]) == {"ab": 1, "wb": 1}


def test_the_share_looking_over_time_counts_people_and_leaves_out_the_lost():
    people = [looking("a 200", 1), looking("a 50 - 150", 2), looking("- 100 lost 100", 3)]
    first, second = rows(measure([*people, looking("a 200", 1, trial=2)], [A]).time_course())
    assert (first["observers"], first["share"], second["observers"]) == (3, 0.5, 2)
    assert (second["time_s"], second["share"]) == (0.1, 0.5)
    many = [looking(f"a {40 + 20 * (n % 2)} - {60 - 20 * (n % 2)}", n) for n in range(10)]
    (row,) = rows(measure(concatenate(many), [A]).time_course())
    reach = 2.262157 * 0.1 / 3  # Student's t for 9 degrees of freedom
    assert (row["low"], row["high"]) == pytest.approx((0.5 - reach, 0.5 + reach))


def test_the_share_who_looked_beside_the_centre_prior():
    left = Area("left", Box([0, 0, 200, 200]))
    people = [looking("a 200 b 200", 1), looking("b 400", 2), looking("lost 400", 3)]
    half, corner = rows(measure(people, [left, A]).shares())
    assert (half["observers"], half["looked_share"], half["dwell_share"]) == (2, 0.5, 0.25)
    assert half["looked_by_centre"] == pytest.approx((0.75 + 0.5) / 2, abs=0.003)
    # The paraboloid's integral over the top half of the left quarter, over its whole integral.
    assert corner["dwell_share_by_centre"] == pytest.approx(
        (1 - 2 * (7 / 48 + 1 / 12)) / 8 * 1.5, abs=0.003
    )
    assert half["looked_by_attention"] is None


@pytest.mark.parametrize("frames", [0, 6])
def test_chance_by_the_attention_map_is_its_mass_in_the_area(frames):
    picture = np.full((200, 400, 3), 110, np.uint8)
    picture[30:70, 230:270] = 255, 0, 0
    shown = np.array([picture] * frames) if frames else picture
    trial = Trial(looking("b 600"), ecogaze.open_stimulus(shown, 10 if frames else None))
    (row,) = rows(measure(trial, [B]).shares())
    maps = [ecogaze.saliency.image_map(picture, "attention")]
    if frames:
        maps = list(ecogaze.saliency.video_maps(shown, "attention", size=SIZE, fps=10))
    mass = np.mean([each[:100, 200:300].sum() / each.sum() for each in maps])
    assert row["dwell_share_by_attention"] == pytest.approx(mass, abs=0.02)


def test_limits_exclude_trials_and_then_observers():
    good, bad = "a 900 lost 100", "a 500 gap 400 a 100"
    scripts = {"ann": [good, good, bad], "bob": [bad, good, bad]}
    gaze = [looking(s, who, trial=n) for who in scripts for n, s in enumerate(scripts[who])]
    found = measure(gaze, limits=Limits(max_loss=0.1, max_excluded=0.5))
    assert [(row["observer"], row["trial"]) for row in rows(found)] == [("ann", 0), ("ann", 1)]
    lossy, whole = "loss 0.4 is above 0.1", "2 of the observer's 3 trials are excluded"
    assert found.excluded["reason"].tolist() == [lossy, lossy, whole, lossy]
    with pytest.raises(ValueError, match="needs a recording with a validation"):
        measure(gaze, limits=Limits(max_validation_deg=1))
