import io
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import ecogaze
from clips import Pipe, drifting_frames, encode, signatures
from ecogaze import FormatError, open_video
from ecogaze.cli import group

FRAMES = drifting_frames(100)
X265 = {"codec": "libx265", "options": {"x265-params": "log-level=none", "preset": "ultrafast"}}
KINDS = {
    "a.ts": {},
    "a.mkv": {},
    "live.mkv": {"muxing": {"live": "1"}},
    "a.h264": {},
    "a.hevc": X265,
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}, "options": {"g": "10"}},
    "index_first.mp4": {"muxing": {"movflags": "faststart"}},
    "a.y4m": {"codec": "rawvideo"},
    "a.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "a.avi": {"codec": "mpeg4"},
    "a.flv": {},
}
COMMAND = [sys.executable, "-c", "from ecogaze.cli import main; main()"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.fixture(scope="module", params=KINDS)
def clip(request, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("clip") / request.param, FRAMES, **KINDS[request.param])


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "a.ts"
    return encode(path, FRAMES, options={"tune": "zerolatency", "crf": "10"})


@pytest.fixture
def piped(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(data, *arguments):
        pipe = Pipe(data)
        pipe.name = "<stdin>"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
        return cli(*arguments)

    return run


def test_a_pipe_and_a_file_object_give_the_files_frames(clip):
    whole = open_video(clip, default_fps=25)
    for source in (Pipe(clip.read_bytes()), io.BytesIO(clip.read_bytes())):
        video = open_video(source, default_fps=25)
        assert (video.size, video.fps, video.path) == (whole.size, whole.fps, None)
        assert signatures(video) == signatures(whole)
        assert video.clock().edges_s.tolist() == whole.clock().edges_s.tolist()


def test_a_pipe_that_is_cut_short_is_an_error(clip):
    if clip.suffix in (".h264", ".hevc"):
        pytest.skip("only the decoder can notice, and it does not always")
    data = clip.read_bytes()
    with pytest.raises(FormatError, match=r"the stream: .*read \d+ frames.*--skip-damaged"):
        list(open_video(Pipe(data[: len(data) * 4 // 5 | 1]), default_fps=25, threads=1))


def test_frames_come_as_the_bytes_do(stream):
    pipe = Pipe(data := stream.read_bytes())
    ahead = [pipe.unread.tell() / len(data) * 100 - frame.index for frame in open_video(pipe)]
    assert ahead[0] < 35
    assert max(ahead[40:]) < 15


def test_a_long_pipe_is_not_kept(tmp_path):
    head, _, frames = encode(tmp_path / "a.y4m", FRAMES, "rawvideo").read_bytes().partition(b"\n")
    pipe = Pipe(head + b"\n" + frames * 10)
    tracemalloc.start()
    try:
        assert sum(1 for _ in open_video(pipe)) == 1000
        assert tracemalloc.get_traced_memory()[1] < 2 * len(frames)
    finally:
        tracemalloc.stop()


def test_a_pipe_is_read_again_only_from_a_copy(stream, tmp_path):
    video = open_video(Pipe(stream.read_bytes()))
    with pytest.raises(ValueError, match="in advance"):
        video.clock()
    first = signatures(video)
    with pytest.raises(ValueError, match="only once"):
        list(video)
    video = open_video(Pipe(stream.read_bytes()), copy_in=tmp_path)
    assert signatures(video) == first == signatures(video)
    assert not list(tmp_path.iterdir())


def test_an_error_of_the_file_object_is_raised_as_it_is(stream):
    class Failing(Pipe):
        def readinto(self, buffer):
            if self.unread.tell() > len(self.unread.getvalue()) * 0.7:
                raise ConnectionResetError
            return super().readinto(buffer)

    with pytest.raises(ConnectionResetError):
        list(open_video(Failing(stream.read_bytes()), skip_damaged=True))
    with pytest.raises(TypeError, match="binary"):
        open_video(io.StringIO("text"))


@posix
@pytest.mark.parametrize("threads", [1, 2])
def test_a_silent_pipe_can_be_left_or_stopped(stream, threads):
    data = stream.read_bytes()[:50_001]
    for leaves in (True, False):
        out, into = os.pipe()
        with os.fdopen(out, "rb") as file, os.fdopen(into, "wb", 0) as sender:
            (writer := threading.Thread(target=sender.write, args=[data])).start()
            video = open_video(file, threads=threads)
            next(frames := iter(video))
            writer.join()
            if leaves:
                frames.close()
            else:
                threading.Timer(0.3, video.stop).start()
                assert 1 + sum(1 for _ in frames) == len(video.clock()) > 5
            assert video.record() == ({} if leaves else {"stopped": True})


def test_a_stream_may_be_joined_long_before_a_key_frame(tmp_path):
    options = {"g": "80", "sc_threshold": "0", "crf": "10"}
    data = encode(tmp_path / "a.ts", FRAMES, options=options).read_bytes()
    data = data[len(data) // 5 // 188 * 188 :]
    found = signatures(open_video(Pipe(data)))
    assert found == signatures(open_video(io.BytesIO(data)))
    assert len(found) == 20


def test_a_stream_whose_sound_starts_long_before_it_has_its_true_rate(tmp_path):
    late = {"times_ms": range(4000, 8000, 40), "audio_s": 8}
    with pytest.raises(ValueError, match="no frame rate"):  # its encoder states 1000
        open_video(Pipe(encode(tmp_path / "b.ts", FRAMES, **late).read_bytes()))
    path = encode(tmp_path / "a.ts", FRAMES, **late, options={"x264-params": "force-cfr=1"})
    video = open_video(Pipe(path.read_bytes()))
    assert video.fps == 25
    assert signatures(video) == signatures(open_video(path))


def test_the_commands_write_from_a_pipe_what_they_write_from_the_file(piped, stream):
    for name, source in {"file": stream, "pipe": "-"}.items():
        options = "--seed", 1, "--rate-hz", 100, "--overlay", f"{name}/gaze.mp4"
        assert piped(stream.read_bytes(), "simulate", source, "-o", f"{name}/g.csv", *options).out
        options = "--overlay", f"{name}/heat.mp4"
        assert piped(stream.read_bytes(), "predict", source, "-o", f"{name}/m.npy", *options).out
    for name in ("g.csv", "g.json", "gaze.mp4", "m.npy", "m.npy.json", "heat.mp4"):
        assert Path("pipe", name).read_bytes() == Path("file", name).read_bytes()


@pytest.mark.parametrize("command", [["simulate", "-o", "g.csv"], ["predict", "-o", "m.npy"]])
def test_what_cannot_be_piped_gets_one_line(piped, tmp_path, command):
    causes = {
        b"": "is empty",
        b"some words\n" * 99: "is not a video",
        b"#EXTM3U\n#EXTINF:1\na.ts\n": "is a playlist",
        encode(tmp_path / "a.mp4", FRAMES[:3]).read_bytes(): "is an MP4 with its index at the end",
    }
    for data, cause in causes.items():
        outcome = piped(data, *command, "-")
        assert outcome.err.startswith(f"ecogaze: standard input: {cause}")
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


@posix
def test_a_terminal_is_not_waited_for(cli, monkeypatch, tmp_path):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard), os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "is a terminal" in cli("simulate", "-", "-o", tmp_path / "g.csv").err


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_an_endless_stream_and_keeps_the_gaze(stream, tmp_path, number):
    options = ["-o", "g.csv", "--seed", "1", "--observers", "2", "--overlay", "g.mp4"]
    with subprocess.Popen(
        [*COMMAND, "simulate", "-", *options],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        # More than a pipe holds, so most has been read when this returns; it ends inside a frame.
        process.stdin.write((stream.read_bytes() * 8)[:-1001])
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(120) == 128 + number
        assert b"hold all that had come" in process.stderr.read()
    gaze = ecogaze.read_gaze(tmp_path / "g.csv")
    assert json.loads((tmp_path / "g.json").read_text())["stopped"] is True
    assert len(gaze) == 2 * len(open_video(tmp_path / "g.mp4").clock()) > 400
    np.testing.assert_array_equal(gaze.x[:100], ecogaze.simulate(stream, 1, 1).gaze.x)


@pytest.mark.parametrize("rate", [[], ["--rate-hz", 25]])
def test_a_stream_ends_at_the_limit_on_rows_and_keeps_its_gaze(piped, stream, monkeypatch, rate):
    options = "--seed", 1, "--observers", 2, *rate
    piped(stream.read_bytes(), "simulate", "-", "-o", "first.csv", "--to-s", 1.2, *options)
    monkeypatch.setattr(ecogaze.model.run, "MAX_ROWS", 61)
    data = stream.read_bytes() * 8
    outcome = piped(data, "simulate", "-", "-o", "g.csv", "--overlay", "g.mp4", *options)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "gaze so far kept" in outcome.err
    assert Path("g.csv").read_text() == Path("first.csv").read_text()
    assert json.loads(Path("g.json").read_text())["stopped"] is True
    assert 30 <= len(open_video("g.mp4").clock()) < 800
    assert piped(b"", "simulate", stream, "-o", "file.csv", *options).status == 1
    assert not Path("file.csv").exists()


def test_an_endless_iterator_leaves_its_gaze_in_the_error(monkeypatch):
    monkeypatch.setattr(ecogaze.model.run, "MAX_ROWS", 10)
    with pytest.raises(ecogaze.model.RowLimitError, match="above the limit") as caught:
        ecogaze.simulate(itertools.cycle(FRAMES), 2, 1, fps=25)
    expected = ecogaze.simulate(FRAMES[:5], 2, 1, fps=25)
    np.testing.assert_array_equal(caught.value.run.gaze.x, expected.gaze.x)


@pytest.fixture
def port():
    """A port of this machine, on which nothing may have knocked by the end of the test."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_no_command_takes_a_url_and_only_two_take_a_pipe(cli, tmp_path, monkeypatch, port):
    monkeypatch.chdir(tmp_path)
    for name in set(group.list_commands(None)) - {"info", "demo"}:
        for given, cause in {
            f"rtsp://me:secret@127.0.0.1:{port}/a": "local files only",
            "-": "needs a file",
        }.items():
            if given == "-" and name in ("simulate", "predict"):
                continue
            words = {"study": ["eyes", given], "score": [given, "."], "compare": [given] * 2}
            outcome = cli(name, *words.get(name, [given]), "-o", "out.csv")
            assert outcome.status
            assert cause in outcome.err, name
            assert "secret" not in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("scheme", ["http", "rtsp", "tcp", "HTTPS"])
@pytest.mark.parametrize("kind", [str, Path])
def test_no_call_takes_a_url(scheme, kind, port, tmp_path):
    url = kind(f"{scheme}://127.0.0.1:{port}/a.mp4")
    for call in (
        lambda: ecogaze.simulate(url),
        lambda: ecogaze.simulate(FRAMES, fps=25, saliency=url),
        lambda: ecogaze.predict(url, tmp_path / "m.npy"),
        lambda: ecogaze.saliency.image_map(url),
        lambda: ecogaze.batch.simulate([url], tmp_path),
    ):
        with pytest.raises(ValueError, match=r"local files only.*\| ecogaze simulate -"):
            call()


def test_no_list_leads_to_an_address(port, tmp_path):
    url = f"http://127.0.0.1:{port}/a.ts"
    lists = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
        "a.ffconcat": f"ffconcat version 1.0\nfile '{url}'\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
        for source in (tmp_path / name, Pipe(text.encode()), io.BytesIO(text.encode())):
            with pytest.raises(FormatError, match="playlist"):
                open_video(source)
