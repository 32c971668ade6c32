import numpy as np
import pytest

from ecogaze import Gaze, geometry

ON_DISPLAY = Gaze([0, 1, 2], [960, 600, 1320], [540, 300, 540], size=(1920, 1080), px_per_degree=60)


@pytest.mark.parametrize(
    ("placement", "points", "px_per_degree"),
    [
        ("centred", [[360, 240], [0, 0], [np.nan, np.nan]], 60),
        ("fit", [[360, 240], [200, 400 / 3], [520, 240]], 60 / 2.25),
        ("stretch", [[360, 240], [225, 400 / 3], [495, 240]], 60 / 6**0.5),
        ((600, 300, 1440, 960), [[180, 120], [0, 0], [360, 120]], 30),
    ],
)
def test_display_to_stimulus(placement, points, px_per_degree):
    gaze = geometry.to_stimulus(ON_DISPLAY, (720, 480), placement)
    np.testing.assert_allclose(gaze.points, points)
    assert gaze.px_per_degree == pytest.approx(px_per_degree)
    # Angles do not depend on the pixels in which they are measured.
    np.testing.assert_allclose(np.diff(geometry.to_degrees(gaze)[:2], axis=0), [[-6, -4]])


def test_wide_pixels_are_fitted_as_shown():
    assert geometry.shown_area((1920, 1080), (720, 540), "fit", 4 / 3) == (0, 0, 1920, 1080)


def test_degrees_from_the_screen():
    assert geometry.px_per_degree((1000, 500), (1000, 500), 572.94) == pytest.approx(10, rel=1e-4)


def test_lengths_say_where_they_come_from():
    def length(gaze, **given):
        return geometry.length(gaze, "σ", default_deg=0.5, default_share=0.02, **given)

    sized = Gaze([], [], [], size=(400, 300))
    assert length(ON_DISPLAY) == (30, "σ is 30 px: 0.5 degrees at 60 px per degree.")
    assert (length(ON_DISPLAY, deg=2).px, length(sized, px=7).px, length(sized).px) == (120, 7, 10)
    for gaze, given in [(sized, {"deg": 1}), (Gaze([], [], []), {}), (sized, {"px": -1})]:
        with pytest.raises(ValueError, match="σ"):
            length(gaze, **given)
