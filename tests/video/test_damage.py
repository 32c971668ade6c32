import io
import json
import re
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import ecogaze
from clips import Pipe, drifting_frames, encode, signatures
from ecogaze import FormatError, open_video
from ecogaze.video import Gap

FRAMES = drifting_frames(100, (128, 96))
KEYS = {"g": "10", "b": "400k"}
X264 = KEYS | {"x264-params": "mbtree=0"}  # with that tree, the bytes vary from run to run
CODECS = {
    "h264": {"options": X264},
    "h264_low_delay": {"options": X264 | {"tune": "zerolatency"}},
    "hevc": {
        "codec": "libx265",
        "options": {"x265-params": "log-level=none:keyint=10:qp=10:pools=none"},
    },
    "mpeg2": {"codec": "mpeg2video", "options": KEYS | {"bf": "2"}},
    "mpeg2_in_order": {"codec": "mpeg2video", "options": KEYS},
}


def damaged(data, kind, seed):
    rng, values = np.random.default_rng(seed), np.frombuffer(data, np.uint8).copy()
    start = len(data) // 8 // 1316 * 1316  # the first picture stays, as times count from it
    if kind == "bits":
        values[rng.integers(start, len(values), 40)] ^= 1 << rng.integers(0, 8, 40, np.uint8)
        return values.tobytes()
    size = 188 if kind == "packets" else 1316
    lost = np.zeros(len(data) // size + 1, bool)
    for first in rng.integers(start // size, len(lost) * 0.8, 2 if kind == "bursts" else 6):
        lost[first : first + (len(lost) // 15 if kind == "bursts" else 1)] = True
    return values[~lost.repeat(size)[: len(data)]].tobytes()


def assert_read_in_true_time(path, kind, seed, scratch):
    clean = signatures(open_video(path))
    scratch.write_bytes(data := damaged(path.read_bytes(), kind, seed))
    video = open_video(scratch, skip_damaged=True, threads=4)
    found = signatures(list(video))
    assert signatures(open_video(Pipe(data), skip_damaged=True, threads=1)) == found
    period_s = 1 / video.fps
    slots = [round(time_s / period_s) for _, time_s, _ in found]
    assert slots[-1] >= len(clean) * 0.8
    # Whole pictures are at their own times, but for the few that a decoder makes from older ones.
    checksums = [checksum for *_, checksum in clean]
    lags = [
        s - checksums.index(c) for s, (*_, c) in zip(slots, found, strict=True) if c in checksums
    ]
    assert min(lags) == 0
    assert lags.count(0) >= len(lags) - 3
    if kind != "bits":  # which may nudge a stamp, or take a frame without any sign
        assert [each[:2] for each in found] == [clean[slot][:2] for slot in slots]
    runs = [(gap.first_frame, gap.frames) for gap in video.gaps if gap.kind == "lost"]
    lost = [first + n for first, count in runs for n in range(count)]
    seen = [number for number, _, _ in found]
    assert sorted(lost + seen) == list(range(len(lost + seen)))
    assert video.clock().frame_numbers.tolist() == seen
    return video.gaps


@pytest.fixture(scope="module", params=CODECS)
def stream(request, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("clean") / "a.ts", FRAMES, **CODECS[request.param])


@pytest.mark.parametrize("kind", ["packets", "datagrams", "bursts", "bits"])
def test_times_stay_true_under_loss(stream, kind, tmp_path):
    for seed in range(3):
        gaps = assert_read_in_true_time(stream, kind, seed, tmp_path / "a.ts")
        if kind != "bits":
            assert gaps
        if kind == "packets":
            with pytest.raises(FormatError, match=r"read \d+ frames?.*--skip-damaged"):
                list(open_video(tmp_path / "a.ts"))


@pytest.mark.parametrize("codec", ["h264", "hevc", "mpeg2"])
def test_times_stay_true_on_a_drones_clip(shared, codec, tmp_path):
    video = open_video(shared / "clips/aerial/city_1080p.mp4", from_s=0.5, to_s=3)
    frames = [frame.shrunk_rgb((192, 108)).clip(0, 255).astype(np.uint8) for frame in video]
    path = encode(tmp_path / "clean.ts", frames, **CODECS[codec])
    for kind in ("packets", "datagrams", "bursts"):
        assert assert_read_in_true_time(path, kind, 1, tmp_path / "a.ts")


def test_a_loss_that_leaves_only_a_jump_is_a_gap(tmp_path):
    times_ms = [40 * n for n in (*range(20), *range(30, 50))]
    path = encode(tmp_path / "a.ts", FRAMES[:40], times_ms=times_ms, options=X264)
    video = open_video(path, skip_damaged=True)
    assert [frame.index * 40 for frame in video] == times_ms
    assert video.gaps == (Gap("lost", 0.8, 1.2, 20, 10),)
    late = open_video(path, skip_damaged=True, from_s=1.9)
    assert [frame.index for frame in late] == [48, 49]


@pytest.mark.parametrize("fps", [50, 60, 100])
def test_a_sender_that_restarts_at_a_higher_rate_loses_no_frame(tmp_path, fps):
    parts = [encode(tmp_path / f"{rate}.ts", FRAMES[:30], fps=rate) for rate in (24, fps)]
    video = open_video(io.BytesIO(b"".join(map(Path.read_bytes, parts))), skip_damaged=True)
    steps_s = np.diff([frame.time_s for frame in video])
    np.testing.assert_allclose(steps_s, [1 / 24] * 30 + [1 / fps] * 29, atol=1e-4)


def test_an_end_that_cannot_be_decoded_is_lost_even_on_a_new_clock(tmp_path):
    parts = [encode(tmp_path / f"{name}.ts", FRAMES, **CODECS[name]) for name in ("h264", "hevc")]
    video = open_video(io.BytesIO(b"".join(map(Path.read_bytes, parts))), skip_damaged=True)
    assert len(video.clock()) <= 100
    assert video.gaps[-1].kind == "lost"
    assert 75 <= video.gaps[-1].frames <= 100  # counted from the last frame that the decoder held


def test_a_jump_of_hours_is_a_new_clock(tmp_path):
    times_ms = [40 * n for n in (*range(20), *range(500_000, 500_010))]
    path = encode(tmp_path / "a.ts", FRAMES[:30], times_ms=times_ms, **CODECS["h264_low_delay"])
    assert [f.time_s for f in open_video(path, skip_damaged=True)] == [n / 25 for n in range(30)]


def test_a_broken_jpeg_in_a_stream_is_a_lost_frame(tmp_path):
    data = encode(tmp_path / "a.mjpeg", FRAMES[:9], "mjpeg", pixels="yuvj420p").read_bytes()
    starts = [match.start() for match in re.finditer(b"\xff\xd8", data)]
    pipe = Pipe(data[: starts[5] - 900] + data[starts[5] - 2 :])
    video = open_video(pipe, 25, skip_damaged=True)
    assert [frame.index for frame in video] == [0, 1, 2, 3, 5, 6, 7, 8]
    assert video.gaps == (Gap("lost", 0.16, 0.2, 4, 1),)


def test_a_wrong_stamp_moves_no_other_frame(tmp_path):
    path = encode(tmp_path / "a.ts", FRAMES, **CODECS["h264_low_delay"])
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux(video=0)][45]
    for byte in (10, 11):
        data = bytearray(path.read_bytes())
        data[data.index(b"\0\0\1\xe0", start) + byte] ^= 0x10
        video = open_video(io.BytesIO(data), skip_damaged=True)
        assert [f.time_s for f in video] == [n / 25 for n in range(100) if n != 45]
        assert video.gaps == (Gap("lost", 1.8, 1.84, 45, 1),)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.mp4", {}),
        ("a.avi", {}),
        ("a.h264", {}),
        ("a.mpg", {"codec": "mpeg1video", "options": {"bf": "2"}}),
        ("varying.mkv", {"times_ms": [0, 40, 80, 400, 410, 440, 900, 940]}),
        ("joined.ts", {}),
    ],
)
def test_nothing_changes_for_a_whole_file(tmp_path, name, kind):
    path = encode(tmp_path / name, FRAMES[:8], **kind)
    path.write_bytes(path.read_bytes() * (2 if name == "joined.ts" else 1))
    strict, lenient = (ecogaze.simulate(path, 2, 1, skip_damaged=skip) for skip in (False, True))
    assert lenient.gaps == ()
    assert lenient.gaze.metadata == strict.gaze.metadata
    assert lenient.gaze.to_polars().equals(strict.gaze.to_polars())


def test_a_stream_that_is_joined_in_the_middle_starts_at_a_whole_frame(stream):
    data, clean = stream.read_bytes(), signatures(open_video(stream))
    video = open_video(Pipe(data[len(data) // 3 | 1 :]), skip_damaged=True)
    found = signatures(video)
    assert len(found) > 50
    assert [c for *_, c in found] == [c for *_, c in clean[-len(found) :]]
    assert [time_s for _, time_s, _ in found] == [n / 25 for n in range(len(found))]
    assert [(gap.kind, gap.end_s) for gap in video.gaps] == [("joined", 0)]


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.avi", "a.mp4"])
def test_a_cut_off_end_keeps_all_before_it(tmp_path, name):
    muxing = {"movflags": "faststart"} if name == "a.mp4" else None
    path = encode(tmp_path / name, FRAMES, **CODECS["h264_low_delay"], muxing=muxing)
    clean, data = signatures(open_video(path)), path.read_bytes()
    path.write_bytes(data[: len(data) * 3 // 5 | 1])
    found = signatures(video := open_video(path, skip_damaged=True))
    assert len(found) > 45
    assert found[:-1] == clean[: len(found) - 1]
    assert (video.gaps[-1].kind, video.gaps[-1].first_frame) == ("cut", len(found))


def test_h265_goes_on_without_another_key_frame(tmp_path):
    options = {"x265-params": "log-level=none:keyint=-1:bframes=0:scenecut=0"}
    path = encode(tmp_path / "a.ts", FRAMES, "libx265", options=options)
    with av.open(path) as container:
        starts = [packet.pos for packet in container.demux(video=0)]
    data = path.read_bytes()
    video = open_video(io.BytesIO(data[: starts[15]] + data[starts[17] :]), skip_damaged=True)
    assert list(video)[-1].time_s == 99 / 25


@pytest.fixture
def downlink(tmp_path, monkeypatch):
    """A stream that loses frames 30 to 49, and has half the size from frame 100."""
    monkeypatch.chdir(tmp_path)
    path = encode(tmp_path / "clean.ts", FRAMES, **CODECS["h264_low_delay"])
    with av.open(path) as container:
        starts = [packet.pos for packet in container.demux(video=0)]
    data, small = path.read_bytes(), encode(tmp_path / "small.ts", FRAMES[:10, ::2, ::2].copy())
    Path("link.ts").write_bytes(data[: starts[29] + 376] + data[starts[50] :] + small.read_bytes())
    return "link.ts"


def test_the_commands_report_the_gaps(cli, downlink):
    options = "--skip-damaged", "--overlay"
    outcome = cli("simulate", downlink, "-o", "g.csv", "--observers", 1, *options, "g.mp4")
    assert "link.ts: lost 20 frames in 1 gap: 1.20-2.00 s" in outcome.err
    assert "stretched 10 frames" in outcome.err
    gaze, lost = ecogaze.read_gaze("g.csv"), Gap("lost", 1.2, 2, 30, 20)
    assert vars(lost) in json.loads(Path("g.json").read_text())["gaps"]
    assert gaze.columns["frame"].tolist() == [*range(30), *range(50, 110)]
    assert gaze.size == open_video("g.mp4").size == (128, 96)
    np.testing.assert_allclose(open_video("g.mp4").clock().start_s, gaze.time_s, atol=1e-4)

    assert "lost 20 frames" in cli("predict", downlink, "-o", "m.npy", *options, "m.mp4").err
    maps = np.load("m.npy")
    assert len(maps) == 110
    assert (maps[30:50] == maps[29]).all()
    assert vars(lost) in json.loads(Path("m.npy.json").read_text())["gaps"]

    for status in ("1 done", "1 kept"):
        outcome = cli("batch", downlink, "-o", "all", "--skip-damaged", "--workers", 1)
        assert status in outcome.out
        assert "lost 20 frames" in outcome.err
    assert not cli("render", "g.csv", "--video", downlink, "-o", "r.mp4", "--skip-damaged").status
    assert not cli("render", "g.csv", "--video", "clean.ts", "-o", "r.mp4").status


def test_samples_and_gaps_keep_to_what_was_seen(downlink):
    run = ecogaze.simulate(downlink, 1, 1, skip_damaged=True, rate_hz=100, to_s=3)
    np.testing.assert_allclose(run.gaze.time_s, np.r_[0:120, 200:300] / 100)
    run = ecogaze.simulate(downlink, 1, 1, skip_damaged=True, from_s=1.6, to_s=3)
    assert run.gaps == (Gap("lost", 1.6, 2, 40, 10),)
    assert ecogaze.simulate(downlink, skip_damaged=True, to_s=1.4).gaps[-1].end_s == 1.4


@pytest.mark.parametrize("name", ["a.avi", "a.flv", "a.mkv", "a.mpg", "a.ts"])
def test_frames_lost_before_a_span_count_in_its_numbers(tmp_path, name):
    path = encode(tmp_path / name, FRAMES, **CODECS["mpeg2" if name == "a.mpg" else "h264"])
    clean, data = signatures(open_video(path)), bytearray(path.read_bytes())
    start, count = len(data) // 4, len(data) // 10
    data[start : start + count] = bytes(count)
    path.write_bytes(data)
    whole = signatures(open_video(path, skip_damaged=True))
    assert len(whole) < len(FRAMES) == whole[-1][0] + 1
    assert signatures(open_video(path, skip_damaged=True, from_s=3.6)) == whole[-10:] == clean[-10:]


@pytest.mark.parametrize("from_s", [None, 0.4, 1.6])
def test_maps_of_a_damaged_video_are_scored_on_their_own_frames(downlink, from_s):
    ecogaze.predict(downlink, "m.npy", skip_damaged=True, from_s=from_s, to_s=3)
    gaze = ecogaze.simulate("clean.ts", 3, 1).gaze
    on_clean, on_link = (
        ecogaze.scoring.score_video("m.npy", gaze, video=video, ceiling=False)
        for video in ("clean.ts", open_video(downlink, skip_damaged=True))
    )
    assert on_link.clock.frame_numbers[-25:].tolist() == [*range(50, 75)]
    np.testing.assert_allclose(*(s.scores["prediction"]["nss"][-25:] for s in (on_clean, on_link)))


def test_an_mp4_that_was_cut_before_its_index_says_so(tmp_path):
    path = encode(tmp_path / "a.mp4", FRAMES)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(FormatError, match="is cut short before the end of its index"):
        open_video(path, skip_damaged=True)


def test_the_error_names_the_option_only_where_there_is_one(cli, downlink):
    cli("simulate", "clean.ts", "-o", "g.csv")
    gaze = "g.csv", "--video", downlink
    for command, has_option in [
        (["simulate", downlink, "-o", "x.csv"], True),
        (["predict", downlink, "-o", "x.npy"], True),
        (["batch", downlink, "-o", "x", "--workers", 1], True),
        (["render", *gaze, "-o", "x.mp4"], True),
        (["score", "itti-koch", *gaze], False),
        (["view", downlink, "-o", "x.html"], False),
        (["simulate", "clean.ts", "--saliency", downlink, "-o", "x.csv"], False),
    ]:
        outcome = cli(*command)
        assert (outcome.status, "is damaged" in outcome.err) == (1, True)
        assert ("--skip-damaged" in outcome.err) == has_option, command


def test_a_folder_goes_on_past_a_broken_picture(tmp_path):
    for number, frame in enumerate([*FRAMES[:3], FRAMES[3, ::2, ::2]]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frame)
    (tmp_path / "1.png").write_bytes((tmp_path / "1.png").read_bytes()[:99])
    with pytest.raises(FormatError, match="--skip-damaged"):
        list(open_video(tmp_path, 10))
    video = open_video(tmp_path, 10, skip_damaged=True)
    assert [(frame.index, frame.size) for frame in video] == [(n, (128, 96)) for n in (0, 2, 3)]
    assert [(gap.kind, gap.first_frame) for gap in video.gaps] == [("lost", 1), ("resized", 3)]
