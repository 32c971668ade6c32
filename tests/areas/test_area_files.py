"""Areas from tables, LabelMe files and label masks."""

import base64
import json

import cv2
import numpy as np
import pytest

from ecogaze import FormatError
from ecogaze.areas import read_areas
from ecogaze.video import write_video

HEADER = "stimulus,area,time_s,left,top,right,bottom,shape\n"


def table(tmp_path, text):
    (tmp_path / "areas.csv").write_text(text, "utf-8")
    return read_areas(tmp_path / "areas.csv")


def hits(areas, time_s, x, y):
    return [area.name for area in areas if area.contains([time_s], [x], [y])[0]]


def test_a_table_has_still_moving_and_hidden_areas(tmp_path):
    rows = """\
,logo,,0,0,10,10,
,logo,,90,0,100,10,
ad.mp4,007,0,0,20,10,30,Ellipse
ad.mp4,007,2,20,20,30,30,ellipse
ad.mp4,007,3,,,,,
"""
    areas = table(tmp_path, HEADER + rows)
    assert [(area.stimulus, area.name) for area in areas] == [("", "logo"), ("ad.mp4", "007")]
    assert hits(areas, 9, 5, 5) == hits(areas, 9, 95, 5) == ["logo"]
    assert hits(areas, 1, 15, 25) == hits(areas, 2.9, 25, 25) == ["007"]
    assert hits(areas, 1, 10.5, 20.5) == hits(areas, 3, 25, 25) == []


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "\ufeffMy areas\n\nArea;Time (ms);Left;Top;Right;Bottom\n"
    text += "'=a;0;0;0;1,5;2\n'=A;500;0;0;1,5;2\n"
    areas = table(tmp_path, text + ";;;;;\n")
    assert (hits(areas, 0.5, 1.4, 1), hits(areas, 0.6, 1.4, 1)) == (["=a"], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (HEADER, "holds no areas"),
        (HEADER + ",a,,50,50,20,20,\n", "line 2: right is less than left"),
        (HEADER + ",a,0,1,1,,9,\n", "line 2: a box needs left, top"),
        (HEADER + ",a,,,,,,\n", "line 2: a row with no time needs a box"),
        (HEADER + "s,,,0,0,1,1,\n", "line 2: the area has no name"),
        (HEADER + ",a,,0,0,1,1,star\n", "line 2: the shape must be"),
        (HEADER + ",a,1,0,0,1,1,\n,a,1,0,0,2,2,\n", "area a: two key frames are at 1 s"),
        (HEADER + ",a,1,0,0,1,1,box\n,a,2,0,0,2,2,ellipse\n", "all boxes or all ellipses"),
        ("stimulus,area,frame,left,top,right,bottom\n,a,3,0,0,1,1\n", "no column 'time_s'"),
        ("area,left (deg),top,right,bottom\na,0,0,1,1\n", "must be in px"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, reason):
    with pytest.raises(FormatError, match=reason):
        table(tmp_path, text)


def labelme(folder, *shapes):
    record = {"imagePath": "..\\pictures\\park.jpg", "imageWidth": 80, "imageHeight": 60}
    (folder / "park.json").write_text(json.dumps({**record, "shapes": shapes}))
    return read_areas(folder)


def test_labelme_shapes(tmp_path):
    cv2.imwrite(str(tmp_path / "park.jpg"), np.zeros((60, 80), np.uint8))
    patch = base64.b64encode(cv2.imencode(".png", np.eye(2, dtype=np.uint8))[1]).decode()
    areas = labelme(
        tmp_path,
        {"label": "roof", "points": [[0, 10], [10, 0], [20, 10]], "shape_type": "polygon"},
        {"label": "door", "points": [[40, 30], [30, 20]], "shape_type": "rectangle"},
        {"label": "sun", "points": [[60, 10], [63, 14]], "shape_type": "circle"},
        {"label": "bird", "points": [[5, 50], [6, 51]], "shape_type": "mask", "mask": patch},
    )
    assert {(area.stimulus, area.size) for area in areas} == {("park", (80, 60))}
    points = [(10, 5), (35, 25), (55.1, 10), (6.5, 51.5), (1, 1), (64, 14), (6.5, 50.5)]
    expected = [["roof"], ["door"], ["sun"], ["bird"], [], [], []]
    assert [hits(areas, 0, *point) for point in points] == expected


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ({"label": "a", "points": [[1, 1]], "shape_type": "point"}, "a point encloses nothing"),
        ({"label": "a", "points": [[1, 1], [2, 2]]}, "3 or more"),
        ({"points": [[1, 1]]}, "LabelMe would not write"),
    ],
)
def test_a_bad_labelme_file_is_refused(tmp_path, shape, reason):
    with pytest.raises(FormatError, match=reason):
        labelme(tmp_path, shape)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_mask_keeps_neighbouring_labels_and_single_pixels(tmp_path, dtype):
    pixels = np.zeros((40, 60), dtype)
    pixels[:20, :20], pixels[:20, 20:40], pixels[30, 50] = 1, 2, 3
    cv2.imwrite(str(tmp_path / "park_mask.png"), pixels)
    areas = read_areas(tmp_path)
    assert {area.stimulus for area in areas} == {"park"}
    points = [(19.9, 5), (20, 5), (50.5, 30.5), (51, 30.5)]
    assert [hits(areas, 7, *point) for point in points] == [["1"], ["2"], ["3"], []]


def test_a_compressed_mask_video_has_only_its_own_labels(tmp_path):
    frames = np.zeros((10, 120, 160, 3), np.uint8)
    for index, frame in enumerate(frames):
        cv2.circle(frame, (25 + 11 * index, 33), 21, (255, 0, 0), -1)
        frame[77:111, 13:59] = 128
    write_video(tmp_path / "ad.mask.mp4", frames, 10)
    grey, red = areas = read_areas(tmp_path / "ad.mask.mp4")
    assert abs(int(grey.name) - 128) <= 2
    assert hits(areas, 0.05, 25, 33) == hits(areas, 0.95, 124, 33) == [red.name]
    assert hits(areas, 0.95, 25, 33) == hits(areas, 1.05, 30, 90) == []
    assert hits(areas, 0.5, 30, 90) == [grey.name]


def test_a_photograph_is_no_mask(tmp_path):
    noise = np.random.default_rng(1).integers(0, 256, (60, 80), np.uint8)
    cv2.imwrite(str(tmp_path / "park.png"), cv2.blur(noise, (3, 3)))
    with pytest.raises(FormatError, match="is no label mask"):
        read_areas(tmp_path / "park.png")
