import cv2
import numpy as np
import pytest

import ecogaze
from clips import encode, numbered_frames
from ecogaze import demo, open_video


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "gaze.csv").write_text(
        "observer,time_s,x,y\nann,0,20,10\nbo,0,70,10\nbo,0.04,71,10\n"
    )
    return tmp_path / "gaze.csv", "--video", encode(tmp_path / "clip.mp4", numbered_frames(12))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "2 observers"),
        (["--style", "heat", "--observer", "bo"], "observer bo"),
        (["--style", "foveated"], "observer ann"),
    ],
)
def test_render_video(cli, inputs, tmp_path, options, said):
    result = cli("render", *inputs, "-o", tmp_path / "out.mp4", *options)
    assert (result.status, result.out) == (0, f"{tmp_path / 'out.mp4'}: {said}\n")
    assert len(open_video(tmp_path / "out.mp4").clock()) == 12


@pytest.mark.parametrize("style", ["stages", "order"])
def test_render_figures(cli, inputs, tmp_path, style):
    assert cli("render", *inputs[1:], "-o", tmp_path / "out.png", "--style", style).status == 0
    assert cv2.imread(str(tmp_path / "out.png")).std() > 10


def test_render_takes_the_rate_of_a_folder_from_simulated_gaze(cli, tmp_path):
    (tmp_path / "frames").mkdir()
    for index, frame in enumerate(numbered_frames(3)):
        cv2.imwrite(str(tmp_path / f"frames/{index}.png"), frame)
    cli("simulate", tmp_path / "frames", "--fps", 7, "-o", tmp_path / "gaze.csv")
    cli("render", tmp_path / "gaze.csv", "--video", tmp_path / "frames", "-o", tmp_path / "out.mp4")
    assert open_video(tmp_path / "out.mp4").fps == 7


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("clip.mp4", [], "is an input"),
        ("out.png", [], "must end in one of .mp4"),
        ("out.mp4", ["--style", "scanpaths"], "must end in one of .png"),
        ("out.mp4", ["--observer", "cy"], "no observer 'cy'"),
        ("out.mp4", ["--sigma-px", "3"], "does not apply"),
        ("out.png", ["--style", "order"], "takes no GAZE"),
    ],
)
def test_render_refuses_in_one_line(cli, inputs, tmp_path, output, options, message):
    result = cli("render", *inputs, "-o", tmp_path / output, *options)
    assert result.status != 0
    assert message in result.err
    assert len(result.err.splitlines()) == 1
    assert len(list(tmp_path.iterdir())) == 2


def test_demo(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "DURATION_S", 1)
    assert cli("demo", "-o", tmp_path / "new", "--observers", 3).status == 0
    gaze = ecogaze.read_gaze(tmp_path / "new/gaze.csv")
    assert (len(gaze), gaze.size) == (90, demo.SIZE)
    scene, drawn = (open_video(tmp_path / f"new/{n}.mp4").frame(29) for n in ("scene", "overlay"))
    x, y = gaze.points[-1].astype(int)
    assert np.abs(scene.rgb()[y, x] - drawn.rgb()[y, x].astype(int)).max() > 30
    assert cv2.imread(str(tmp_path / "new/scanpaths.png")).std() > 10
