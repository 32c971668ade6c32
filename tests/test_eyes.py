import numpy as np
import pytest

from ecogaze import Gaze, eyes

LEFT, RIGHT = np.array([1.0, np.nan, 3]), np.array([11.0, 12, 13])
RECORDING = eyes.Recording.of(
    [0, 1, 0], {"left": (LEFT, LEFT), "right": (RIGHT, RIGHT)}, observer=["a", "a", "b"]
)


@pytest.mark.parametrize(
    ("eye", "x"),
    [
        (None, [6, np.nan, 8]),
        ("Left", LEFT),
        ("right", RIGHT),
        ("binocular", [6, np.nan, 8]),
        ("dominant", [1, np.nan, 13]),
        ("non_dominant", [11, 12, 3]),
        ("both", [*LEFT, *RIGHT]),
    ],
)
def test_choices(eye, x):
    recording = RECORDING.replace(dominant_eye={"a": "left", "b": "right"})
    np.testing.assert_array_equal(recording.gaze(eye).x, x)


def test_both_keeps_the_eyes_apart():
    assert RECORDING.gaze("both").observers == ["a:left", "b:left", "a:right", "b:right"]


def test_dominance_must_be_known_for_everyone():
    with pytest.raises(ValueError, match="--dominant-eye"):
        RECORDING.replace(dominant_eye={"a": "left"}).gaze("dominant")


def test_pairing_keeps_repeated_times():
    left, right = Gaze([0, 0, 1], [1, 2, 3], [0] * 3), Gaze([0, 0, 2], [5, 6, 7], [0] * 3)
    np.testing.assert_array_equal(eyes.pair(left, right).gaze().x, [3, 4, np.nan, np.nan])
