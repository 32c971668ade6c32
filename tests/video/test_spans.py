import json
import re
from pathlib import Path

import numpy as np
import pytest

import ecogaze
from clips import Pipe, drifting_frames, encode, signatures
from ecogaze import open_video
from ecogaze.video.reading import Reading

FRAMES = drifting_frames(100)
KEYS = {"g": "10"}
KINDS = {
    "a.mp4": {"options": KEYS},
    "a.ts": {"options": KEYS},
    "reordered.avi": {"options": KEYS},
    "open_gop.mkv": {"options": KEYS | {"x264-params": "open-gop=1:b-adapt=0"}},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=10"}},
    "mpeg2.ts": {"codec": "mpeg2video", "options": KEYS | {"bf": "2"}},
    "varying.mkv": {"options": KEYS, "times_ms": np.arange(100) * 40 + np.arange(100) % 3 * 11},
}
# In these, decoding cannot start at a later key frame.
DECODED_WHOLE = {
    "open_gop.avi": {"codec": "mpeg4", "options": KEYS | {"bf": "2"}},
    "refreshed.ts": {"options": KEYS | {"x264-params": "intra-refresh=1"}},
    "bare.h264": {"options": KEYS},
}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return {n: encode(folder / n, FRAMES, **kind) for n, kind in (KINDS | DECODED_WHOLE).items()}


@pytest.fixture
def clip(clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clips["a.mp4"]


def assert_spans_are_parts(open_again):
    whole = open_again()
    frames, edges_s = signatures(whole), whole.clock().edges_s.tolist()
    for from_s, to_s in [(None, 0.5), (0.4, 0.41), (1.23, 2.5), (2.4, 99), (3.9, None)]:
        wanted = [each for each in frames if (from_s or 0) - 1e-9 <= each[1] < (to_s or 99) - 1e-9]
        if not wanted:
            continue
        first, last = wanted[0][0], wanted[-1][0]
        read, unread = (open_again(from_s=from_s, to_s=to_s) for _ in range(2))
        assert signatures(read) == wanted
        assert read.frame_count in (None, len(wanted))
        for clock in (video.clock() for video in (read, unread) if video.has_clock):
            assert clock.edges_s.tolist() == edges_s[first : last + 2]
            assert clock.frame_numbers.tolist() == list(range(first, last + 1))


@pytest.mark.parametrize("fps", [None, 20])
@pytest.mark.parametrize("name", KINDS | DECODED_WHOLE)
def test_a_span_is_that_part_of_the_whole_file(clips, name, fps):
    assert_spans_are_parts(lambda **span: open_video(clips[name], fps, **span))


def test_every_kind_of_source_has_spans(clips):
    assert_spans_are_parts(lambda **span: open_video(FRAMES, 25, **span))
    assert_spans_are_parts(lambda **span: open_video(iter(FRAMES), 25, **span))
    assert_spans_are_parts(lambda **span: open_video(FRAMES[0], 25, 4, **span))
    assert_spans_are_parts(lambda **span: open_video(Pipe(clips["a.ts"].read_bytes()), **span))


@pytest.mark.parametrize("name", KINDS)
def test_a_late_span_is_not_decoded_from_the_start(clips, name, monkeypatch):
    video, taken, take = open_video(clips[name], from_s=3.5), [], Reading._take
    monkeypatch.setattr(Reading, "_take", lambda *given: taken.append(take(*given)))
    assert next(iter(video)).index == 88
    assert 0 < len(taken) <= 30


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        (["--from-s", 4], "is 4 s, but .* ends at 4 s"),
        (["--from-s", 2, "--to-s", 1], "must be after"),
        (["--from-s", 1.01, "--to-s", 1.02], "no frame of"),
        (["--from-s", -1], "at least 0"),
        (["--to-s", "nan"], "finite"),
    ],
)
def test_an_empty_span_is_refused(cli, clip, span, cause):
    for command, output in {"simulate": "g.csv", "predict": "m.npy"}.items():
        outcome = cli(command, clip, "-o", output, *span)
        assert outcome.status == 1
        assert re.search(cause, outcome.err)
    assert not list(Path().iterdir())


def test_gaze_of_a_span_counts_from_the_first_frame(clip):
    gaze = ecogaze.simulate(clip, 1, 1, from_s=2, to_s=3).gaze
    assert gaze.columns["frame"].tolist() == list(range(50, 75))
    np.testing.assert_allclose(gaze.time_s, np.arange(50, 75) / 25)
    assert (gaze.metadata["from_s"], gaze.metadata["to_s"]) == (2, 3)
    fine = ecogaze.simulate(clip, 1, 1, from_s=2, to_s=3, rate_hz=100).gaze
    np.testing.assert_allclose(fine.time_s, np.arange(200, 300) / 100)
    assert fine.columns["frame"].tolist() == np.arange(50, 75).repeat(4).tolist()
    np.testing.assert_allclose(fine.x[::4], gaze.x)


def test_si_and_ti_of_a_span_name_its_frames(clip):
    assert ecogaze.si_ti(open_video(clip, from_s=3.9)).table()["frame"].tolist() == [98, 99]


def test_maps_are_matched_to_frames_by_number(clip):
    ecogaze.predict(clip, "all.npy", "spectral-residual")
    assert ecogaze.predict(clip, "part.npy", "spectral-residual", from_s=2, to_s=3.2) == 30
    np.testing.assert_array_equal(np.load("part.npy"), np.load("all.npy")[50:80])
    record = json.loads(Path("part.npy.json").read_text())
    assert (record["first_frame"], record["first_time_s"]) == (50, 2)
    runs = [
        ecogaze.simulate(clip, 3, 1, saliency=maps, from_s=2.2, to_s=3).gaze.x.tolist()
        for maps in ("spectral-residual", "all.npy", "part.npy")
    ]
    assert runs[0] == runs[1] == runs[2]
    with pytest.raises(ValueError, match="start at frame 50"):
        ecogaze.simulate(clip, saliency="part.npy")
    with pytest.raises(ValueError, match="more frames than its 30 saliency maps"):
        ecogaze.simulate(clip, saliency=np.load("part.npy"), from_s=2)
    ecogaze.predict(clip, "folder", from_s=3.9)
    assert sorted(path.name for path in Path("folder").iterdir()) == ["000098.png", "000099.png"]


def test_results_of_a_span_work_with_the_whole_video(cli, clip):
    span = "--from-s", 2, "--to-s", 3
    for command in (
        ["simulate", clip, "-o", "all.csv", "--seed", 1],
        ["simulate", clip, "-o", "part.csv", "--seed", 2, *span, "--overlay", "own.mp4"],
        ["predict", clip, "-o", "maps.mp4", *span, "--overlay", "heat.mp4"],
        ["render", "part.csv", "--video", clip, "-o", "whole.mp4"],
        ["render", "all.csv", "--video", clip, "-o", "part.mp4", *span],
        ["batch", clip, "-o", "batch", "--seed", 2, *span, "--workers", 1],
    ):
        outcome = cli(*command)
        assert outcome.status == 0, outcome.err
    names = "own", "maps", "heat", "whole", "part"
    assert [len(open_video(f"{name}.mp4").clock()) for name in names] == [25, 25, 25, 100, 25]
    assert Path("batch/a.csv").read_bytes() == Path("part.csv").read_bytes()
    assert (
        "none between" in cli("render", "part.csv", "--video", clip, "-o", "x.mp4", "--to-s", 1).err
    )

    part, people = ecogaze.read_gaze("part.csv"), ecogaze.read_gaze("all.csv")
    for prediction in (part, "maps.mp4"):
        table = ecogaze.scoring.score_video(prediction, people, clip).per_frame()
        assert table["frame"].tolist() == list(range(50, 75))
        assert np.isfinite([table["cc"], table["centre_cc"]]).all()
    tables = ecogaze.comparison.compare(part, people, clip).tables
    assert tables["frames"]["frame"].tolist() == list(range(50, 75))
    assert np.isfinite(tables["likeness"]["skill"]).all()


def test_a_late_span_is_not_taken_for_a_trackers_clock():
    gaze = ecogaze.simulate(FRAMES[0], 1, 1, fps=10, duration_s=1000, from_s=999).gaze
    assert len(ecogaze.Trial(gaze).clock) == 10_000
