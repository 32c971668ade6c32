import pickle
import zlib

import cv2
import numpy as np
import pytest

from clips import encode, number_of, numbered_frames
from ecogaze import FormatError, FrameClock, open_video
from ecogaze.video import as_map, open_maps, write_video

FRAMES = numbered_frames(12)


def save(path, pixels):
    path.write_bytes(
        cv2.imencode(path.suffix, pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1]
    )
    return path


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("suffix", [".png", ".JPG", ".tif", ".bmp"])
def test_a_folder_is_read_in_natural_order(tmp_path, suffix, threads):
    for index, frame in enumerate(FRAMES):
        save(tmp_path / f"{'bild' if index % 2 else 'Bild'} ü{index}{suffix}", frame)
    (tmp_path / "notes.txt").write_text("not a frame")
    (tmp_path / f"._bild0{suffix}").write_text("left by another system")
    video = pickle.loads(pickle.dumps(open_video(tmp_path, fps=4, threads=threads)))
    assert (video.frame_count, video.clock().duration_s) == (12, 3)
    assert [number_of(frame) for frame in video] == list(range(12))
    if suffix != ".JPG":
        np.testing.assert_array_equal([frame.rgb() for frame in video], FRAMES)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".webp"])
def test_a_cut_image_in_a_folder_is_named(tmp_path, suffix):
    save(tmp_path / f"1{suffix}", FRAMES[0])
    cut = save(tmp_path / f"2{suffix}", FRAMES[1])
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 3 // 4])
    with pytest.raises(FormatError, match=cut.name):
        list(open_video(tmp_path, fps=1))


def test_a_still_image_needs_a_duration_and_a_rate(tmp_path):
    for still in (save(tmp_path / "still.png", FRAMES[0]), FRAMES[0], FRAMES[0, ..., 0]):
        video = open_video(still, fps=30, duration_s=0.1)
        assert [frame.time_s for frame in video] == [0, 1 / 30, 2 / 30]
        for timing in ({"fps": 30}, {"duration_s": 1}):
            with pytest.raises(ValueError, match="duration_s and fps"):
                open_video(still, **timing)


def test_a_photograph_is_turned_as_its_exif_says(tmp_path):
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    path = save(tmp_path / "photo.jpg", FRAMES[0])
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + data[2:])
    [frame] = open_video(path, fps=1, duration_s=1)
    assert frame.size == (64, 96)
    assert frame.shrunk_grey((4, 1))[0, 3] == pytest.approx(20, abs=2)


def test_a_png_may_have_a_colour_profile(tmp_path):
    path, chunk = (
        save(tmp_path / "still.png", FRAMES[0]),
        b"iCCPname\0\0" + zlib.compress(bytes(200)),
    )
    data, framed = (
        path.read_bytes(),
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4),
    )
    path.write_bytes(data[:33] + framed + data[33:])
    for _ in range(5):
        np.testing.assert_array_equal(open_video(path, 1, 1).frame(0).rgb(), FRAMES[0])


def test_arrays_lists_iterators_and_npy_files_agree(tmp_path):
    np.save(tmp_path / "frames.npy", FRAMES)
    for source in (FRAMES, list(FRAMES), iter(FRAMES), tmp_path / "frames.npy"):
        frames = list(open_video(source, fps=5))
        assert [frame.time_s for frame in frames] == [index / 5 for index in range(12)]
        np.testing.assert_array_equal([frame.rgb() for frame in frames], FRAMES)


def test_an_iterator_is_read_lazily_and_only_once():
    rest = iter(FRAMES)
    video = open_video((frame for frame in rest), fps=5)
    assert len(list(rest)) == 11
    assert len(list(video)) == 1
    with pytest.raises(ValueError, match="used up"):
        list(video)


@pytest.mark.parametrize(
    ("source", "timing", "error", "message"),
    [
        (FRAMES, {}, ValueError, "fps"),
        (FRAMES, {"fps": 0}, ValueError, "above 0"),
        (FRAMES, {"fps": 1, "duration_s": 1}, ValueError, "only for a still"),
        (FRAMES[0], {"fps": 30, "duration_s": 1e12}, ValueError, "duration_s"),
        (FRAMES[:0], {"fps": 1}, ValueError, "no frames"),
        (FRAMES / 255, {"fps": 1}, TypeError, "uint8"),
        (7, {"fps": 1}, TypeError, "int"),
    ],
)
def test_bad_sources(source, timing, error, message):
    with pytest.raises(error, match=message):
        list(open_video(source, **timing))


def test_maps_keep_their_values_from_arrays_and_files(tmp_path):
    maps = np.random.default_rng(0).normal(size=(11, 6, 8))
    np.save(tmp_path / "all.npy", maps)
    for name in ("npy", "tif"):
        (tmp_path / name).mkdir()
    for index, values in enumerate(maps):
        np.save(tmp_path / f"npy/{index}.npy", values)
        save(tmp_path / f"tif/{index}.tif", values.astype(np.float32))
    for source in (maps, iter(maps), *(tmp_path / name for name in ("all.npy", "npy", "tif"))):
        np.testing.assert_array_equal(list(open_maps(source)), maps.astype(np.float32))
    assert len(list(open_maps(maps[0]))) == 1


def test_maps_from_pictures_are_their_luma(tmp_path):
    deep = np.array([[0, 1, 65535]] * 2, np.uint16)
    np.testing.assert_allclose(*open_maps(save(tmp_path / "m.png", deep)), deep / 257, rtol=1e-5)
    maps = np.array(list(open_maps(encode(tmp_path / "maps.mp4", FRAMES[:3]))))
    np.testing.assert_allclose(maps[:, 5, 5], [20, 28, 36], atol=2)


@pytest.mark.parametrize("values", [[[np.nan]], [[1e300]], [1, 2], np.zeros((0, 3))])
def test_bad_maps(values):
    with pytest.raises(ValueError, match="saliency map"):
        as_map(values)


@pytest.mark.parametrize("size", [(96, 64), (51, 33), (17, 16)])
@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov"])
def test_written_video_reads_back(tmp_path, suffix, size):
    frames = np.full((3, size[1], size[0], 3), (200, 90, 40), np.uint8)
    write_video(tmp_path / f"é{suffix}", frames, 30000 / 1001, pixel_aspect=128 / 117, crf=0)
    video = open_video(tmp_path / f"é{suffix}")
    assert (video.size, video.pixel_aspect) == (size, pytest.approx(128 / 117, rel=1e-3))
    np.testing.assert_allclose(video.clock().edges_s, np.arange(4) * 1001 / 30000, atol=1e-6)
    np.testing.assert_allclose([frame.shrunk_rgb(size) for frame in video], frames, atol=2)


def test_a_clock_gives_each_written_frame_its_time(tmp_path):
    clock = FrameClock([0, 0.04, 0.3, 0.31, 1.0])
    write_video(tmp_path / "out.mp4", FRAMES[:4, ..., 0], clock=clock)
    np.testing.assert_allclose(open_video(tmp_path / "out.mp4").clock().edges_s, clock.edges_s)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.mp4"
    path.write_text("old")
    with pytest.raises(ValueError, match="frame 1 is 96x8"):
        write_video(path, [FRAMES[0], FRAMES[0, :8]], 25)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_with_each_frame_in_two_formats_is_refused(tmp_path):
    for name in ("1.png", "2.png", "1.jpg", "2.jpg"):
        save(tmp_path / name, FRAMES[0])
    with pytest.raises(FormatError, match=r"twice, as 1\.jpg and 1\.png"):
        open_video(tmp_path, fps=1)


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK"])
def test_a_pillow_image_is_seen_in_its_colours(mode):
    image = pytest.importorskip("PIL.Image").fromarray(FRAMES[3]).convert(mode)
    for video in (open_video(image, fps=1, duration_s=1), open_video([image], fps=1)):
        np.testing.assert_array_equal(video.frame(0).rgb(), image.convert("RGB"))
    np.testing.assert_array_equal(next(open_maps(image)), as_map(image.convert("RGB")))
