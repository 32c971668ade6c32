"""Reading, SI and TI, and drawing, beside OpenCV and beside decoding or encoding alone."""

import av
import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze import rendering
from ecogaze.video import Frame, write_video
from inputs import footage

FULL_HD = (1920, 1080)
FRAMES = 150


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    write_video(path, footage(FULL_HD, FRAMES), 30, preset="veryfast")
    return path


def decode(path):
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        yield from container.decode(video=0)


@pytest.mark.parametrize("size", [(640, 480), FULL_HD], ids=["640x480", "1080p"])
def test_shrink_array(versus, size):
    rgb = next(footage(size, 1))

    def ours():
        return Frame.from_array(rgb).shrunk_grey((64, 64))

    def opencv():
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (64, 64), interpolation=cv2.INTER_AREA)

    np.testing.assert_allclose(ours(), opencv(), atol=1)
    versus(ours, {"OpenCV": opencv})


def test_read_and_shrink(versus, clip):
    def ours():
        return [frame.shrunk_grey((64, 64)) for frame in ecogaze.open_video(clip)]

    assert len(ours()) == FRAMES
    versus(ours, {"decoding alone": lambda: sum(1 for _ in decode(clip))}, target=1 / 1.3)


def test_si_ti(versus):
    luma = np.array([frame[..., 1] for frame in footage((1280, 720), 20)])

    def opencv():
        si, ti = [], []
        for frame in luma:
            edges = cv2.magnitude(
                *(cv2.Sobel(frame, cv2.CV_32F, *axis) for axis in [(1, 0), (0, 1)])
            )
            si.append(cv2.meanStdDev(edges[1:-1, 1:-1])[1].item())
        for now, before in zip(luma[1:], luma, strict=False):
            ti.append(cv2.meanStdDev(cv2.subtract(now, before, dtype=cv2.CV_16S))[1].item())
        return max(si), max(ti)

    result = ecogaze.si_ti(luma)
    assert (result.si, result.ti) == pytest.approx(opencv(), rel=1e-5)
    versus(lambda: ecogaze.si_ti(luma), {"OpenCV": opencv})


@pytest.mark.parametrize("size", [(640, 480), FULL_HD], ids=["640x480", "1080p"])
def test_foveal_blur(versus, size):
    rgb, gaze = next(footage(size, 1)), (size[0] / 3, size[1] / 2)

    def opencv():
        levels = [rgb]
        while min(levels[-1].shape[:2]) > 4:
            levels.append(cv2.pyrDown(levels[-1]))
        blurred = levels.pop()
        for k, level in reversed(list(enumerate(levels))):
            rows, columns = level.shape[:2]
            x = np.arange(columns, dtype=np.float32) * 2**k + np.float32(0.5 - gaze[0])
            y = np.arange(rows, dtype=np.float32)[:, None] * 2**k + np.float32(0.5 - gaze[1])
            sigma = 0.03 * np.maximum(np.sqrt(x * x + y * y) - size[1] / 8, 0)
            own, below = ((2 * (4**n - 1) / 3) ** 0.5 for n in (k, k + 1))
            share = ((below - sigma) / (below - own)).clip(0, 1)
            doubled = cv2.pyrUp(blurred, dstsize=(columns, rows))
            blurred = cv2.blendLinear(level, doubled, share, 1 - share)
        return blurred

    assert np.abs(rendering.foveal_blur(rgb, gaze) - opencv().astype(int)).mean() < 2
    versus(lambda: rendering.foveal_blur(rgb, gaze), {"OpenCV pyramid": opencv})


@pytest.mark.parametrize("style", ["trails", "heat", "foveated"])
def test_overlay(versus, clip, tmp_path, style):
    gaze = ecogaze.simulate(clip, 1 if style == "foveated" else 30, seed=1).gaze

    def ours():
        if style == "foveated":
            rendering.foveated_view(clip, gaze, tmp_path / "ours.mp4")
        else:
            rendering.overlay(clip, gaze, tmp_path / "ours.mp4", style)

    def transcode():
        with av.open(tmp_path / "plain.mp4", "w") as container:
            stream = container.add_stream("libx264", 30, {"preset": "ultrafast", "threads": "1"})
            stream.codec_context.width, stream.codec_context.height = FULL_HD
            for _, frame in zip(decode(clip), drawn, strict=True):
                frame.pict_type = 0
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))

    ours()
    # What is drawn changes the encoder's work, so the peer encodes the drawn frames too.
    drawn = list(decode(tmp_path / "ours.mp4"))
    why = "Copying and drawing on every pixel take a third as long as the fastest encoding."
    versus(ours, {"decoding and encoding alone": transcode}, target=1 / 1.3, why=why)
