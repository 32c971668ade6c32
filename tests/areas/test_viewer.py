"""The page of `ecogaze view`, driven in a real headless Chromium."""

import base64
import csv
import os
import re
import shutil

import cv2
import numpy as np
import pytest

import ecogaze

SIZE, FPS, FRAMES = (321, 181), 10, 21


def centre_at(time_s):
    return 40 + 120 * time_s, 90 + 0 * time_s


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not os.environ.get("ECOGAZE_NEEDS_BROWSER"):
        pytest.importorskip("playwright")
        if not chromium:
            pytest.skip("Chromium is absent")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def view(browser, cli, tmp_path, monkeypatch):
    """Opens the page of a command, in a folder with a moving square, one follower and one idler."""
    monkeypatch.chdir(tmp_path)
    frames = np.full((FRAMES, *SIZE[::-1], 3), 60, np.uint8)
    for index, frame in enumerate(frames):
        x, y = map(round, centre_at(index / FPS))
        frame[y - 5 : y + 5, x - 5 : x + 5] = 255
    ecogaze.video.write_video("ball.mp4", frames, FPS)
    cv2.imwrite("still.png", frames[0])
    time_s = np.arange(200) / 100
    x, y = np.hstack([centre_at(time_s), np.full((2, 200), 20)])
    who = np.repeat(["follower", "</script><b>idler"], 200)
    ecogaze.write_gaze(ecogaze.Gaze(np.tile(time_s, 2), x, y, who, size=SIZE), "gaze.csv")
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))

    def open_page(*arguments):
        assert cli("view", *arguments, "-o", "page.html").status == 0
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("#place:not(:empty)")
        return page

    yield open_page
    page.context.close()
    assert faults == []


def on_screen(page, x, y):
    box = page.locator("#overlay").bounding_box()
    return box["x"] + x * box["width"] / SIZE[0], box["y"] + y * box["height"] / SIZE[1]


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()


def colour_at(page, x, y):
    page.wait_for_selector("#stage > :first-child")
    page.evaluate("""async () => {
        const media = document.querySelector("#stage > *");
        while (media.seeking || media.readyState < 2) await new Promise(requestAnimationFrame);
    }""")
    screen = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR_RGB)
    column, row = map(round, on_screen(page, x, y))
    return screen[row, column].tolist()


def save(page):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(download.value.suggested_filename)
    with open("areas.csv", encoding="utf-8") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def test_a_moving_area_is_drawn_saved_and_measured(view, cli):
    page = view("ball.mp4", "gaze.csv")
    drag(page, (20, 70), (60, 110))
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Shift+ArrowRight")
    drag(page, (40, 90), (280, 90))
    page.fill("#areas [type=text]", '=ball, "white"')
    first, last = save(page)
    assert (first["stimulus"], first["area"]) == ("ball.mp4", '\'=ball, "white"')
    assert [float(last[name]) for name in ("time_s", "left", "top")] == pytest.approx(
        [2, 260, 70], abs=0.5
    )

    trial = ecogaze.open_trial("gaze.csv", "ball.mp4")
    found = ecogaze.areas.measure(trial, ecogaze.areas.read_areas("areas.csv")).table()
    assert found["dwell_s"].tolist() == [2, 0]
    assert found["area"][0] == '=ball, "white"'


def test_steps_show_their_own_frame_and_playing_reaches_the_end(view):
    page = view("ball.mp4")
    for button in ["#forward"] * 8 + ["#back"]:
        page.click(button)
    assert page.inner_text("#place") == "frame 7 (0 to 20), 0.700 s"
    levels = [colour_at(page, *centre_at(time_s))[0] for time_s in (0.6, 0.7, 0.8)]
    assert levels == pytest.approx([60, 255, 60], abs=12)
    page.click("#play")
    page.wait_for_selector("#place:has-text('frame 20')")
    page.wait_for_selector("#play:text('Play')")


@pytest.mark.parametrize("stimulus", ["ball.mp4", "still.png"])
def test_observers_and_the_heat_map_are_switched(view, stimulus):
    page, ground = view(stimulus, "gaze.csv"), pytest.approx([60] * 3, abs=4)
    assert colour_at(page, 20, 20) == [0xD5, 0x5E, 0]
    page.uncheck("#show-dots")
    assert colour_at(page, 20, 20) == ground
    page.check("#show-heat")
    assert colour_at(page, 20, 20)[0] > 200
    page.get_by_label("</script><b>idler").uncheck()
    assert colour_at(page, 20, 20) == ground


def test_areas_are_edited_and_those_of_other_stimuli_are_kept(view, tmp_path):
    rows = [
        "other,sign,0,1,2,3,4,ellipse",
        "other,sign,1,,,,,ellipse",
        "ball,logo,,10,10,50,50,box",
    ]
    header = "stimulus,area,time_s,left,top,right,bottom,shape"
    (tmp_path / "given.csv").write_text("\n".join([header, *rows]))
    page = view("ball.mp4", "--areas", "given.csv")
    page.click("#forward")
    page.mouse.click(*on_screen(page, 30, 30))
    drag(page, (50, 50), (80, 60))
    resized = save(page)[2]
    assert (resized["time_s"], float(resized["right"])) == ("", pytest.approx(80, abs=0.5))
    page.click("#undo")
    page.check("[value=ellipse]")
    drag(page, (200, 100), (150, 60))
    page.click("#forward")
    page.click("#hide")
    *kept, shown, hidden = save(page)
    assert [",".join(row.values()) for row in kept] == rows
    assert (shown["shape"], shown["time_s"]) == ("ellipse", "0.1")
    assert (hidden["time_s"], hidden["left"]) == ("0.2", "")
    page.click("#delete-area")
    assert len(save(page)) == 3


def test_the_page_never_replaces_an_input(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((8, 8), np.uint8))
    assert "is an input" in cli("view", tmp_path / "a.png", "-o", tmp_path / "a.png").err


def even_ball(path, **options):
    frames = np.full((FRAMES, 180, 320, 3), 60, np.uint8)
    for index, frame in enumerate(frames):
        frame[85:95, 35 + 12 * index : 45 + 12 * index] = 255
    ecogaze.video.write_video(path, frames, 29.97, preset="medium", **options)


def media_in(page):
    pieces = re.findall(r'class="media">([^<]*)<', page.read_text("utf-8"))
    return b"".join(map(base64.b64decode, pieces))


@pytest.mark.parametrize("name", ["even.mp4", "even.mkv"])
def test_a_video_that_is_kept_as_it_is_shows_each_frame(view, name):
    even_ball(name)
    page = view(name)
    for index in range(6):
        assert min(colour_at(page, 40 + 12 * index, 90)) > 200
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize(
    ("options", "is_kept"), [({}, True), ({"crf": 0}, False), ({"pixel_aspect": 2}, False)]
)
def test_plain_h264_keeps_its_pictures_and_nothing_else(cli, tmp_path, options, is_kept):
    even_ball(video := tmp_path / "even.mp4", **options)
    assert cli("view", video, "-o", tmp_path / "page.html").status == 0
    (copy := tmp_path / "copy.mp4").write_bytes(media_in(tmp_path / "page.html"))
    given, shown = ([frame.luma() for frame in ecogaze.video.open_video(p)] for p in (video, copy))
    assert len(shown) == FRAMES
    assert np.array_equal(given, shown) == is_kept
    # The encoder signs its work in the kind of unit that can also hold a camera's place.
    assert b"videolan" in video.read_bytes()
    assert (b"videolan" in copy.read_bytes()) != is_kept
