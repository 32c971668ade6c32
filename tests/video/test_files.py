import json
import pickle
from fractions import Fraction

import av
import numpy as np
import pytest

from clips import SIZE, encode, number_of, numbered_frames
from ecogaze import FormatError, open_video
from ecogaze.video.decoding import Reading

FRAMES = numbered_frames(24)
B_FRAMES = {"bf": "2", "x264-params": "b-adapt=0:scenecut=0"}
KINDS = {
    "index_last.mp4": {"options": B_FRAMES},
    "index_first.mp4": {"muxing": {"movflags": "faststart"}},
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}, "options": {"g": "5"}},
    "longer_sound.mkv": {"audio_s": 3},
    "live.mkv": {"muxing": {"live": "1"}},
    "vp8.webm": {"codec": "libvpx", "options": {"deadline": "realtime"}},
    "vp8.ivf": {"codec": "libvpx", "options": {"deadline": "realtime"}},
    "reordered_h264.avi": {"options": B_FRAMES},
    "reordered_mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2", "qmax": "3"}},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p", "convert": {"dst_color_range": 2}},
    "late_clock.mpg": {"codec": "mpeg1video", "options": {"bf": "2", "qmax": "3"}},
    "late_clock.ts": {"options": B_FRAMES},
    "milliseconds.wmv": {"codec": "wmv2", "fps": 15},
    "ntsc.flv": {"fps": Fraction(30000, 1001)},
    "raw.y4m": {"codec": "rawvideo"},
    "mpeg2.mxf": {"codec": "mpeg2video"},
    "ffv1.nut": {"codec": "ffv1"},
    "vp8.ogv": {"codec": "libvpx", "options": {"deadline": "realtime"}},
    "animated.apng": {"codec": "apng", "pixels": "rgb24"},
    "animated.gif": {"codec": "gif", "pixels": "gray"},
    "bare.m2v": {"codec": "mpeg2video", "options": {"qmax": "3"}},
}


@pytest.fixture(scope="module", params=KINDS)
def clip(request, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("clip") / request.param, FRAMES, **KINDS[request.param])


def test_every_container_gives_its_frames_in_order_and_on_time(clip):
    video, fps = open_video(clip), float(KINDS[clip.name].get("fps", 25))
    assert (video.size, video.fps, video.path) == (SIZE, pytest.approx(fps), clip)
    assert video.frame_count in (None, len(FRAMES))
    clock, frames = video.clock(), list(open_video(clip))
    assert [number_of(frame) for frame in frames] == [frame.index for frame in frames]
    assert [frame.time_s for frame in frames] == clock.start_s.tolist()
    np.testing.assert_allclose(clock.edges_s, np.arange(len(FRAMES) + 1) / fps, atol=1e-9)


@pytest.mark.parametrize("share", [0.55, 0.9])
def test_a_cut_file_is_an_error_that_says_how_far_it_read(clip, tmp_path, share):
    data, cut = clip.read_bytes(), tmp_path / clip.name
    cut.write_bytes(data[: int(len(data) * share) | 1])
    for threads in (1, 3):
        with pytest.raises(FormatError, match=r"read \d+ frame"):
            list(open_video(cut, threads=threads))
    with pytest.raises(FormatError, match=r"read \d+ frame"):
        open_video(cut).clock()


@pytest.mark.parametrize("name", ["index_first.mp4", "longer_sound.mkv", "mjpeg.avi", "ntsc.flv"])
def test_a_cut_between_two_frames_is_noticed(tmp_path, name):
    path = encode(tmp_path / name, FRAMES, **KINDS[name])
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux(video=0)][12]
    path.write_bytes(path.read_bytes()[:start])
    with pytest.raises(FormatError, match=r"is cut short; read 12 frames, up to 0\.\d\d s"):
        list(open_video(path))


@pytest.mark.parametrize("name", ["index_first.mp4", "vp8.webm", "mjpeg.avi", "milliseconds.wmv"])
def test_a_download_that_left_zeros_is_an_error(tmp_path, name):
    path = encode(tmp_path / name, FRAMES, **KINDS[name])
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 2 // 3].ljust(len(data), b"\0"))
    for threads in (1, 3):
        with pytest.raises(FormatError, match=r"read \d+ frame"):
            list(open_video(path, threads=threads))


@pytest.mark.parametrize("content", [b"", b"not a video\n" * 500, bytes(range(256)) * 20])
@pytest.mark.parametrize("name", ["clip.mp4", "notes.txt", "frame.png"])
def test_other_files_are_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=name):
        open_video(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.mp4"):
        open_video(tmp_path / "gone.mp4")


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv"])
def test_a_variable_rate_keeps_its_times_without_decoding(tmp_path, monkeypatch, name):
    times_ms = [0, 40, 80, 200, 210, 500, 533, 900]
    path = encode(tmp_path / name, FRAMES[:8], times_ms=times_ms, options=B_FRAMES)
    times_s = [frame.time_s for frame in open_video(path)]
    np.testing.assert_allclose(times_s, np.divide(times_ms, 1000), atol=1e-9)
    video = open_video(path)
    monkeypatch.delattr(Reading, "frames")
    assert video.clock().start_s.tolist() == times_s


def test_a_given_rate_replaces_the_files_own(tmp_path):
    video = open_video(encode(tmp_path / "clip.mp4", FRAMES[:3]), fps=10)
    assert [frame.time_s for frame in video] == video.clock().start_s.tolist() == [0, 0.1, 0.2]


def test_time_runs_on_through_joined_files(tmp_path):
    path = encode(tmp_path / "clip.ts", FRAMES[:6])
    path.write_bytes(path.read_bytes() * 2)
    np.testing.assert_allclose(open_video(path).clock().start_s, np.arange(12) / 25)


def test_a_stream_without_a_rate_asks_for_one(tmp_path):
    path = encode(tmp_path / "bare.mjpeg", FRAMES[:3], **KINDS["mjpeg.avi"])
    with pytest.raises(ValueError, match="fps"):
        open_video(path)
    assert [frame.time_s for frame in open_video(path, fps=2)] == [0, 0.5, 1]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "é 動画 %03d: #1?.ts"])
def test_very_short_clips_under_any_name(tmp_path, name, count):
    video = open_video(encode(tmp_path / name, FRAMES[:count]))
    assert [frame.time_s for frame in video] == [0, 0.04][:count]
    assert len(pickle.loads(pickle.dumps(video)).clock()) == count


@pytest.mark.parametrize("rgb", [False, True])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_rotation_and_pixel_aspect(tmp_path, quarters, mirrored, rgb):
    def prepare(stream):
        stream.set_display_rotation(90 * quarters, hflip=mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    stored = np.zeros((64, 96, 3), np.uint8)
    stored[:16, :32] = (250, 120, 30)
    coding = {"codec": "png", "pixels": "rgb24"} if rgb else {}
    video = open_video(encode(tmp_path / "clip.mov", [stored], prepare=prepare, **coding))
    upright = np.rot90(stored, quarters)[:, :: -1 if mirrored else 1]
    [frame] = video
    assert video.size == frame.size == upright.shape[1::-1]
    assert video.pixel_aspect == pytest.approx(3 / 4 if quarters % 2 else 4 / 3)
    for seen in (frame.rgb(), frame.shrunk_rgb(frame.size)):
        assert np.abs(seen - upright.astype(int)).mean() < 2
    np.testing.assert_array_equal(frame.luma() > 80, upright[..., 0] > 0)


@pytest.mark.parametrize(
    ("pixels", "colour_range", "matrix"),
    [
        ("yuv420p", 1, "itu601"),
        ("yuv420p", 2, "itu601"),
        ("yuv420p", 1, "itu709"),
        ("yuv420p10le", 1, "itu709"),
        ("yuv422p12le", 2, "itu601"),
        ("yuv411p", 1, "itu601"),
        ("yuva444p", 1, "itu601"),
        ("bgr0", 2, None),
        ("gbrp10le", 2, None),
    ],
)
def test_colours_survive_range_matrix_depth_and_odd_sizes(tmp_path, pixels, colour_range, matrix):
    def prepare(stream):
        stream.codec_context.color_range = colour_range
        stream.codec_context.colorspace = {"itu601": 6, "itu709": 1, None: 0}[matrix]

    colour = (200, 90, 40)
    picture = np.full((33, 51, 3), colour, np.uint8)
    convert = {"dst_colorspace": matrix, "dst_color_range": colour_range}
    path = tmp_path / "clip.mkv"
    [frame] = open_video(
        encode(path, [picture], "ffv1", pixels=pixels, prepare=prepare, convert=convert)
    )
    shares = (0.2126, 0.7152, 0.0722) if matrix == "itu709" else (0.299, 0.587, 0.114)
    assert frame.size == (51, 33)
    np.testing.assert_allclose(frame.shrunk_rgb((5, 4)), picture[:4, :5], atol=2)
    np.testing.assert_allclose(frame.shrunk_grey((5, 4)), np.dot(colour, shares), atol=1.2)
    np.testing.assert_allclose(frame.rgb().astype(int), picture, atol=3)


@pytest.mark.parametrize(("pixels", "bits"), [("gray", 8), ("gray10le", 10), ("gray16le", 16)])
def test_grey_video(tmp_path, pixels, bits):
    picture = np.full((8, 8, 3), 100, np.uint8)
    [frame] = open_video(encode(tmp_path / "clip.mkv", [picture], "ffv1", pixels=pixels))
    assert frame.bit_depth == bits
    np.testing.assert_allclose(frame.luma() / (2**bits - 1) * 255, 100, atol=1)
    np.testing.assert_allclose(frame.shrunk_rgb((2, 2)), 100, atol=1)
    np.testing.assert_allclose(frame.rgb(), 100, atol=1)


def test_black_is_zero_and_a_frozen_stretch_is_identical(tmp_path):
    frames = [0 * FRAMES[0]] * 3 + [FRAMES[1]] * 3
    video = open_video(encode(tmp_path / "clip.mp4", frames, options={"qp": "0"}))
    small = [frame.shrunk_grey((64, 64)) for frame in video]
    assert len(small) == 6
    np.testing.assert_allclose(small[:3], 0, atol=1e-5)
    np.testing.assert_array_equal(small[3], small[5])


def test_a_change_of_size_is_an_error(tmp_path):
    parts = [encode(tmp_path / f"{n}.ts", numbered_frames(3, (n, 32))) for n in (32, 48)]
    parts[0].write_bytes(parts[0].read_bytes() + parts[1].read_bytes())
    with pytest.raises(FormatError, match="frame 3 is 48x32, but the first is 32x32"):
        list(open_video(parts[0]))


def test_real_clips_have_their_stated_size_rate_and_length(shared):
    descriptions = sorted(shared.glob("clips/*/*.json"))
    assert len(descriptions) == 40
    for description in descriptions:
        stated = json.loads(description.read_text())
        video = open_video(description.with_name(stated["video"]))
        assert video.size == (stated["width"], stated["height"])
        times_s = np.arange(stated["frames"] + 1) / stated["fps"]
        np.testing.assert_allclose(video.clock().edges_s, times_s, atol=1e-9)
        if description.stem in ("bus", "RaceHorsesD", "video22", "triple_jump"):
            np.testing.assert_allclose([frame.time_s for frame in video], times_s[:-1], atol=1e-9)
