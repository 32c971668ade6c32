"""Files that FFmpeg would read as something other than what a player shows."""

from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import ecogaze
from clips import encode, numbered_frames
from ecogaze import FormatError, open_video


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4", "list.ffconcat"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n",
        "ffconcat version 1.0\nfile part.ts\n",
    ],
)
def test_a_list_of_other_files_is_refused(tmp_path, name, text):
    encode(tmp_path / "part.ts", numbered_frames(5))
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match="is a playlist"):
        open_video(tmp_path / name)


@pytest.mark.parametrize("default", [0, 1])
def test_the_default_stream_is_read(tmp_path, default):
    sizes = [(32, 32), (160, 96)]
    with av.open(str(tmp_path / "two.mkv"), "w") as container:
        streams = [container.add_stream("libx264", 25, width=w, height=h) for w, h in sizes]
        streams[default].disposition = av.stream.Disposition.default.value
        for stream, size in zip(streams, sizes, strict=True):
            for rgb in numbered_frames(3, size):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
            container.mux(stream.encode(None))
    assert [frame.size for frame in open_video(tmp_path / "two.mkv")] == [sizes[default]] * 3


def test_a_title_need_not_be_utf_8(tmp_path):
    def name(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "cafe au lait"

    path = encode(tmp_path / "a.mkv", numbered_frames(3), prepare=name)
    assert path.read_bytes().count(b"cafe au") == 2
    path.write_bytes(path.read_bytes().replace(b"cafe au", "café au".encode("latin-1")))
    assert len(list(open_video(path))) == 3


def test_a_picture_in_tiles_is_refused():
    with pytest.raises(FormatError, match="in tiles"):
        ecogaze.open_stimulus(Path(__file__).parents[1] / "data/grid.avif")


@pytest.mark.parametrize(
    ("numbers", "gap"),
    [
        ([*range(10), 20, 21], "take2_9.png and take2_20.png"),
        ([0, 5, 10, 20], "take2_10.png and take2_20.png"),
        ([7, 8, 9], None),
        ([0, 5, 10, 15], None),
        ([0, 33, 67, 100, 133], None),
    ],
)
def test_a_folder_that_lacks_frames_is_refused(tmp_path, numbers, gap):
    for number in numbers:
        cv2.imwrite(str(tmp_path / f"take2_{number}.png"), np.zeros((4, 6), np.uint8))
    if gap is None:
        assert len(open_video(tmp_path, 10).clock()) == len(numbers)
        return
    for opening in (lambda: open_video(tmp_path, 10), lambda: ecogaze.video.open_maps(tmp_path)):
        with pytest.raises(FormatError, match=gap):
            opening()


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
def test_ycgco_keeps_its_colours_in_an_overlay(tmp_path, pixels):
    with av.open(str(tmp_path / "red.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, width=64, height=48, pix_fmt=pixels)
        stream.codec_context.colorspace = 8
        frame = av.VideoFrame(64, 48, pixels)
        # R, G, B = 235, 16, 16 as Y = G/2 + (R + B)/4, Cg = G/2 - (R + B)/4 and Co = (R - B)/2.
        for plane, value in zip(frame.planes, (71, 128 - 55, 128 + 109), strict=True):
            plane.update(bytes([value]) * plane.buffer_size)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    ecogaze.rendering.overlay(tmp_path / "red.mp4", ecogaze.Gaze([0], [5], [5]), tmp_path / "o.mp4")
    for name in ("red.mp4", "o.mp4"):
        np.testing.assert_allclose(
            open_video(tmp_path / name).frame(0).rgb()[40, 50], (255, 0, 0), atol=4
        )


def test_a_gap_of_hours_is_kept_in_an_overlay(tmp_path):
    times_ms = [0, 40, 80, 36_000_000, 36_000_040]
    video = encode(tmp_path / "gap.mkv", numbered_frames(5), times_ms=times_ms)
    ecogaze.rendering.overlay(video, ecogaze.Gaze([0], [5], [5]), tmp_path / "out.mp4")
    start_s = open_video(tmp_path / "out.mp4").clock().start_s
    np.testing.assert_allclose(start_s * 1000, times_ms, atol=0.1)
