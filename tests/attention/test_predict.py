import json

import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze.saliency import image_map, video_maps
from scenes import busy_scene, lone_object


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ecogaze.video.write_video("clip.mp4", lone_object(9, (160, 120))[0], fps=30)
    (tmp_path / "album").mkdir()
    for name, size in [("wide", (200, 90)), ("tall", (70, 110))]:
        cv2.imwrite(f"album/{name}.png", busy_scene(1, size)[0])
    return tmp_path


def test_a_video_gives_a_map_for_every_frame_and_an_overlay(inputs, cli):
    assert cli("predict", "clip.mp4", "-o", "maps.npy", "--overlay", "heat.mp4").status == 0
    np.testing.assert_array_equal(np.load("maps.npy"), list(video_maps("clip.mp4")), strict=True)
    heat = ecogaze.open_video("heat.mp4")
    assert (heat.size, len(heat.clock()), heat.fps) == ((160, 120), 9, 30)
    assert np.ptp(heat.frame(8).rgb().astype(int), axis=2).max() > 50  # colour on grey footage
    assert json.loads((inputs / "maps.npy.json").read_text())["networks"] == ["mobilenet"]


def test_a_video_in_every_other_form(inputs, cli):
    wanted = np.array(list(video_maps("clip.mp4", size=(160, 120))))
    for words in (["maps.mp4"], ["frames"], ["mean.png"], ["big.npy", "--size", "160x120"]):
        assert cli("predict", "clip.mp4", "-o", *words).status == 0
    np.testing.assert_array_equal(np.load("big.npy"), wanted)
    for path, expected in [
        ("maps.mp4", wanted),
        ("frames", wanted),
        ("mean.png", wanted.mean(0)[None]),
    ]:
        found = np.array(list(ecogaze.video.open_maps(path)))
        assert np.abs(found - 255 * expected / expected.max((1, 2), keepdims=True)).mean() < 1


def test_a_photograph_needs_no_rate(inputs, cli):
    assert cli("predict", "album/wide.png", "-o", "map.png", "--overlay", "heat.png").status == 0
    wanted = image_map("album/wide.png")
    np.testing.assert_allclose(cv2.imread("map.png", -1), 255 * wanted / wanted.max(), atol=0.51)
    drawn = ecogaze.rendering.draw_heat_map(cv2.imread("album/wide.png")[..., ::-1], wanted)
    assert np.abs(cv2.imread("heat.png")[..., ::-1] - drawn.astype(int)).mean() < 1
    assert cli("predict", "album/wide.png", "-o", "map.npy").status == 0
    assert np.load("map.npy").shape == (1, 21, 46)


def test_pictures_of_any_sizes_keep_their_names(inputs, cli):
    assert cli("predict", "album", "-o", "maps", "--overlay", "heat").status == 0
    assert cli("predict", "album", "-o", "arrays", "--arrays", "--size", "20x10").status == 0
    for name, shape in [("wide", (90, 200)), ("tall", (110, 70))]:
        assert cv2.imread(f"maps/{name}.png", -1).shape == shape
        assert cv2.imread(f"heat/{name}.png").shape == (*shape, 3)
        np.testing.assert_array_equal(
            np.load(f"arrays/{name}.npy"), image_map(f"album/{name}.png", size=(20, 10))
        )


def test_a_folder_with_a_rate_is_a_video(inputs, cli):
    assert cli("predict", "clip.mp4", "-o", "frames").status == 0
    assert (
        cli("predict", "frames", "--fps", 10, "-o", "maps.npy", "--saliency", "surprise").status
        == 0
    )
    np.testing.assert_array_equal(
        np.load("maps.npy"), list(video_maps("frames", "surprise", fps=10))
    )


def test_parameters_and_centre_weight_are_obeyed(inputs, cli):
    (inputs / "flat.json").write_text('{"model": "calibrated", "centre_weight": 0}')
    assert cli("predict", "clip.mp4", "-o", "a.npy", "--parameters", "flat.json").status == 0
    assert cli("predict", "clip.mp4", "-o", "b.npy", "--centre-weight", 0).status == 0
    for name in "ab":
        np.testing.assert_array_equal(
            np.load(f"{name}.npy"), list(video_maps("clip.mp4", centre_weight=0))
        )


def test_observers_add_no_centre_prior_to_predicted_maps(inputs):
    ecogaze.predict("clip.mp4", "maps.npy")
    (_, stages), *_ = ecogaze.model.Viewing("clip.mp4", 1, saliency="maps.npy")
    assert np.abs(stages.saliency[0] - np.load("maps.npy")[0]).sum() < 0.03


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("clip.mp4 -o clip.mp4", "is an input"),
        ("clip.mp4 -o maps.csv", ".npy"),
        ("clip.mp4 -o a.mp4 --overlay a.mp4", "of its own"),
        ("clip.mp4 -o maps.npy --overlay heat.png", ".mp4"),
        ("clip.mp4 -o maps.npy --saliency nonsense", "attention"),
        ("clip.mp4 -o maps.npy --saliency surprise --centre-weight 0", "no centre prior"),
        ("clip.mp4 -o maps.npy --arrays", "folder"),
        ("clip.mp4 -o album/wide.png", "--force"),
        ("album/wide.png -o map.mp4", ".png"),
        ("album/wide.png -o map.png --fps 30", "picture"),
        ("album -o album", "folder"),
        ("album -o maps.mp4", "--fps"),
        ("album -o maps.npy", "--size"),
    ],
)
def test_a_bad_request_gets_one_line_and_writes_nothing(inputs, cli, words, cause):
    before = {path: path.read_bytes() for path in inputs.rglob("*.*") if path.is_file()}
    outcome = cli("predict", *words.split())
    assert (outcome.status, len(outcome.err.splitlines())) == (1, 1)
    assert cause in outcome.err
    assert {path: path.read_bytes() for path in inputs.rglob("*.*") if path.is_file()} == before


def test_a_photograph_is_scored_by_its_own_map(inputs):
    gaze = ecogaze.Gaze([0, 0.1, 0], [50, 120, 90], [40, 50, 30], [1, 1, 2], size=(200, 90))
    by_name, by_map = (
        ecogaze.scoring.score_video(each, gaze, "album/wide.png").means["prediction"]["nss"]
        for each in ("attention", image_map("album/wide.png"))
    )
    assert by_name == pytest.approx(by_map, abs=0.1)
