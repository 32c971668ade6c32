import multiprocessing
import sys
from fractions import Fraction

import numpy as np
import pytest

import ecogaze
from clips import encode, numbered_frames
from ecogaze import Gaze, open_video, rendering

TIMES_MS = [0, 40, 80, 300, 340, 700]


def grey_frames(size, count=6):
    return np.full((count, size[1], size[0], 3), 110, np.uint8)


def coloured_centre(frame):
    """Return the centre of whatever is not grey."""
    colour = np.ptp(frame.shrunk_rgb(frame.size), axis=2)
    rows, columns = np.nonzero(colour > 0.6 * colour.max())
    return columns.mean() + 0.5, rows.mean() + 0.5


@pytest.mark.parametrize("style", rendering.STYLES)
@pytest.mark.parametrize(
    ("size", "pixels", "quarters"),
    [((320, 200), "yuv420p", 0), ((321, 201), "yuv444p10le", 1), ((320, 200), "gray", 2)],
)
def test_an_overlay_marks_the_gaze_and_keeps_the_videos_form(
    tmp_path, style, size, pixels, quarters
):
    def prepare(stream):
        stream.set_display_rotation(90 * quarters)
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = tmp_path / "in.mp4"
    video = open_video(
        encode(path, grey_frames(size), pixels=pixels, times_ms=TIMES_MS, prepare=prepare)
    )
    points = np.array([(30.5 + 25 * n, 160.5 - 20 * n) for n in range(6)])
    gaze = Gaze(np.divide(TIMES_MS, 1000), *points.T)
    rendering.overlay(video, gaze, tmp_path / "out.mp4", style, trail_s=0, crf=10)
    drawn = open_video(tmp_path / "out.mp4")
    assert (drawn.size, drawn.pixel_aspect) == (video.size, pytest.approx(video.pixel_aspect))
    np.testing.assert_allclose(drawn.clock().edges_s, video.clock().edges_s, atol=1e-4)
    np.testing.assert_allclose([coloured_centre(frame) for frame in drawn], points, atol=1.3)
    np.testing.assert_allclose([frame.shrunk_rgb((9, 9))[0, 0] for frame in drawn], 110, atol=2)


def test_a_trail_fades_and_breaks_where_gaze_is_lost(tmp_path):
    x = [20, 120, np.nan, 220, 300, 300, 300, 300]
    gaze = Gaze(np.arange(8) / 10, x, np.full(8, 100), fps=10)
    rendering.overlay(grey_frames((640, 200), 8), gaze, tmp_path / "out.mp4", trail_s=0.35, crf=0)
    lit = [
        f.shrunk_grey(f.size)[100, [70, 170, 260]] > 114 for f in open_video(tmp_path / "out.mp4")
    ]
    assert np.array(lit)[[0, 1, 4, 7]].tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_drawing_never_touches_the_decoders_own_frames(tmp_path):
    path = encode(tmp_path / "in.mp4", grey_frames((96, 64)))
    gaze = Gaze([0, 0.04], [20, np.nan], [20, np.nan])
    rendering.overlay(path, gaze, tmp_path / "out.mp4", crf=0)
    marked = [np.ptp(frame.luma()) > 9 for frame in open_video(tmp_path / "out.mp4")]
    assert marked == [True] + [False] * 5


def test_a_still_image_is_shown_for_as_long_as_the_gaze(tmp_path):
    still = numbered_frames(1)[0]
    gaze = ecogaze.simulate(still, 2, 1, "paper", fps=10, duration_s=0.7).gaze
    rendering.overlay(still, gaze, tmp_path / "out.mp4")
    assert open_video(tmp_path / "out.mp4").clock().duration_s == pytest.approx(0.7)


def test_the_foveated_view_is_sharp_only_at_the_gaze(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (3, 100, 400), np.uint8)
    gaze = Gaze([0, 0.1, 0.2], [20, np.nan, 380], [50, np.nan, 50], fps=10)
    rendering.foveated_view(frames, gaze, tmp_path / "out.mp4", crf=0)
    detail = [
        [frame.luma()[45:55, x - 5 : x + 5].std() for x in (20, 380)]
        for frame in open_video(tmp_path / "out.mp4")
    ]
    np.testing.assert_allclose(detail, [(63, 0), (63, 0), (0, 63)], atol=9)


@pytest.mark.parametrize(("count", "message"), [(5, "only 5 maps"), (7, "more maps")])
def test_a_heat_map_needs_a_map_for_each_frame(tmp_path, count, message):
    video = open_video(grey_frames((32, 32)), fps=5)
    with pytest.raises(ValueError, match=message):
        rendering.heat_map(video, np.ones((count, 2, 2)), tmp_path / "out.mp4")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("gaze", "name", "message"),
    [
        (Gaze([0], [1], [1]), "in.mp4", "is an input"),
        (Gaze([0], [1], [1]), "out.gif", "must end in"),
        (Gaze([0], [1], [1], size=(640, 480)), "out.mp4", "640x480, but the video is 96x64"),
        (Gaze([500, 501], [1, 1], [1, 1]), "out.mp4", "none of it falls"),
        (Gaze([], [], []), "out.mp4", "no gaze"),
    ],
)
def test_an_overlay_refuses_what_cannot_be_meant(tmp_path, gaze, name, message):
    path = encode(tmp_path / "in.mp4", numbered_frames(2))
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        rendering.overlay(path, gaze, tmp_path / name)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_the_figures_show_the_simulations_own_observer():
    frames, settings = numbered_frames(8), {"fps": 10, "seed": 3}
    gaze = ecogaze.simulate(frames, 3, model="paper", **settings).gaze
    second = gaze.take(gaze.observer == 1)
    panel = rendering.stage_panel(frames, 5, observer=1, **settings)
    np.testing.assert_allclose(panel.axes[5].lines[0].get_xydata(), second.points[4:6])
    curves, strip = rendering.order_plot(frames, observer=1, **settings).axes
    np.testing.assert_allclose(sum(line.get_ydata() for line in curves.lines), np.ones(8))
    actions = np.array(ecogaze.model.ACTIONS)[strip.lines[0].get_ydata().astype(int)]
    assert actions.tolist() == second.columns["action"].tolist()
    with pytest.raises(ValueError, match="no frame 8: the video has 8"):
        rendering.stage_panel(frames, 8, **settings)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_and_draws_after_its_parent(tmp_path):
    path, gaze = encode(tmp_path / "in.mp4", numbered_frames(4, (160, 120))), Gaze([0], [9], [9])

    def work(name):
        frames = [frame.rgb() for frame in open_video(path, threads=2)]
        rendering.foveated_view(open_video(frames, fps=5), gaze, tmp_path / name, threads=2)

    work("parent.mp4")
    child = multiprocessing.get_context("fork").Process(
        target=work, args=["child.mp4"], daemon=True
    )
    child.start()
    child.join(20)
    assert child.exitcode == 0
    assert (tmp_path / "child.mp4").read_bytes() == (tmp_path / "parent.mp4").read_bytes()
