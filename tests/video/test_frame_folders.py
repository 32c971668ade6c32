"""Pictures in a folder of frames that are none."""

import pytest

from ecogaze import FormatError
from ecogaze.video.folders import list_frames


def listed(folder, other):
    for name in [other, *(f"f{n}.png" for n in range(1, 20))]:
        (folder / name).touch()
    return [path.name for path in list_frames(folder, {".png"})]


@pytest.mark.parametrize("stray", ["cover.png", "f3 - Copy.png"])
def test_a_stray_picture_that_would_shift_frames_is_refused(tmp_path, stray):
    with pytest.raises(FormatError, match=stray):
        listed(tmp_path, stray)


def test_the_first_frame_may_have_no_number(tmp_path):
    assert listed(tmp_path, "f.png")[:2] == ["f.png", "f1.png"]
