import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecogaze import _core, saliency
from ecogaze._base.grids import resizing
from ecogaze.video import Frame
from peers import saliency as slow

SOURCES = [name for name in saliency.SOURCES if name != "deep"]
CLASSIC = [
    name for name in SOURCES if name != "attention"
]  # it has a centre prior, and its own tests
SIZE = (180, 88)  # the finest level of the pyramid, so that no shrinking stands between the sides


def scene(time_s, size=SIZE):
    """A textured, coloured ground with a disc that crosses its upper right."""
    coarse = np.random.default_rng(1).integers(60, 140, (9, 14, 3), np.uint8)
    picture = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    centre = np.array([0.65 + 0.3 * time_s, 0.3]) * size
    cv2.circle(picture, (centre * 16).astype(int), size[0] * 16 // 28, (250, 230, 40), -1, 16, 4)
    return picture


def last_map(name, pictures, fps=30):
    return list(saliency.video_maps(np.array(pictures), name, fps=fps))[-1]


def assert_close(found, expected, share=1e-3):
    np.testing.assert_allclose(found, expected, atol=share * np.max(expected))


@pytest.fixture(scope="module")
def moving():
    """Four frames at 30 fps and their pyramids, whose changes span two frames."""
    pictures, pyramids = [scene(n / 30) for n in range(4)], []
    for picture in pictures:
        earlier = pyramids[-2:][0] if pyramids else None
        pyramids.append(slow.pyramid(picture.astype(np.float32), earlier, slow.exact_resize))
    return pictures, pyramids


def test_itti_koch_follows_its_equations(moving, vector_path):
    pictures, pyramids = moving
    expected = slow.itti_koch(pyramids[-1], slow.exact_resize)
    assert_close(last_map("itti-koch", pictures), expected)


@pytest.fixture(scope="module")
def solved_chains(moving):
    return slow.graph_based(moving[1][-1], (18, 36), slow.exact_resize, solve=True)


def test_graph_based_is_the_equilibrium_of_its_chains(moving, solved_chains, vector_path):
    assert_close(last_map("graph-based", moving[0]), solved_chains)


def test_surprise_is_the_divergence_of_gamma_beliefs(moving, vector_path):
    pictures, pyramids = moving
    beliefs = []
    for pyramid in pyramids:
        expected = slow.surprise(pyramid, beliefs, slow.exact_resize, slow.exact_divergence)
    assert_close(last_map("surprise", pictures), expected, share=3e-3)


def test_spectral_residual_follows_its_equations(vector_path):
    picture = scene(0)
    expected = slow.spectral_residual(Frame.from_array(picture).shrunk_grey((64, 64)))
    assert_close(last_map("spectral-residual", [picture]), expected)


SIDES = st.tuples(st.integers(1, 70), st.integers(1, 70))


@given(SIDES, SIDES)
def test_resizing_between_any_grids(source, target):
    maps = np.random.default_rng(0).random((2, *source[::-1]), np.float32)
    expected = [slow.exact_resize(plane, target[::-1]) for plane in maps]
    assert_close(resizing(source, target)(maps), expected, share=1e-5)


@given(SIDES)
def test_features_on_any_grid(shape):
    before, now = np.random.default_rng(0).random((2, 3, *shape), np.float32) * 255
    earlier = _core.saliency.early_features(before, None)
    expected = slow.features(now, slow.features(before, None))
    assert_close(_core.saliency.early_features(now, earlier), expected, share=1e-4)


@given(SIDES)
def test_normalisation_on_any_grid(shape):
    maps = np.random.default_rng(0).integers(0, 30, (1, *shape)).astype(np.float32)
    assert_close(maps[0] * _core.saliency.peak_weights(maps, 1)[0], slow.normalise(maps[0], 1))


def test_one_peak_outweighs_many():
    maps = np.zeros((3, 9, 9), np.float32)
    maps[:, 2, 2], maps[1, 6, 6], maps[2, 6, 6] = 4, 2, 4
    assert _core.saliency.peak_weights(maps, 1).ravel().tolist() == [1 / 4, 1 / 16, 0]


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("size", [(320, 180), (150, 260)])
def test_the_peak_is_on_a_moving_object(name, size):
    found = last_map(name, [scene(n / 30, size) for n in range(6)])
    row, column = np.unravel_index(found.argmax(), found.shape)
    assert found.dtype == np.float32
    assert found.min() >= 0
    assert (column + 0.5) / found.shape[1] == pytest.approx(0.7, abs=0.08)
    assert (row + 0.5) / found.shape[0] == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("name", ["itti-koch", "graph-based", "surprise"])
def test_the_one_that_moves_stands_out_among_its_like(name):
    pictures = np.full((6, 240, 320), 60, np.uint8)
    for n, picture in enumerate(pictures):
        for x, y in [(80 + 3 * n, 60), (240, 60), (80, 180), (240, 180)]:
            cv2.circle(picture, (x, y), 9, 220, -1)
    found = last_map(name, pictures)
    rows, columns = np.array(found.shape) // 2
    assert found[:rows, :columns].max() > 1.3 * found[rows:, columns:].max()


@pytest.mark.parametrize("name", CLASSIC)
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 31, 77)])
def test_blank_frames_have_flat_maps(name, colour):
    assert np.ptp(last_map(name, np.full((3, 100, 150, 3), colour, np.uint8))) == 0


@pytest.mark.parametrize("name", CLASSIC)
def test_a_frozen_scene_keeps_the_map_of_its_picture(name):
    frozen = last_map(name, [scene(0)] * 5)
    assert np.ptp(frozen) > 0
    assert_close(frozen, saliency.image_map(scene(0), name, size=frozen.shape[::-1]))


@pytest.mark.parametrize("name", ["itti-koch", "graph-based", "surprise"])
def test_maps_hardly_depend_on_the_frame_rate(name):
    slowest, fastest = (
        last_map(name, [scene(n / fps) for n in range(fps // 3 + 1)], fps) for fps in (15, 60)
    )
    assert np.corrcoef(slowest.ravel(), fastest.ravel())[0, 1] > 0.98
    assert slowest.mean() == pytest.approx(fastest.mean(), rel=0.1)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("size", [(1, 1), (900, 2), (3, 700)])
def test_extreme_shapes(name, size):
    pictures = np.random.default_rng(0).integers(0, 256, (3, *size[::-1], 3), np.uint8)
    assert np.isfinite(last_map(name, pictures)).all()


@pytest.mark.parametrize("name", SOURCES)
def test_a_pickled_source_continues_identically(name):
    frames = [Frame.from_array(scene(n / 30)) for n in range(4)]
    source = saliency.open_source(name, SIZE, 30)
    for frame in frames[:3]:
        source.step(frame)
    copy = pickle.loads(pickle.dumps(source))
    np.testing.assert_array_equal(copy.step(frames[3]), source.step(frames[3]))


def test_an_image_file_gives_the_map_of_its_pixels(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), scene(0)[..., ::-1])
    found = saliency.image_map(tmp_path / "a.png", "itti-koch")
    assert found.shape == SIZE[::-1]
    assert_close(found, saliency.image_map(scene(0), "itti-koch"))


def test_a_video_is_not_taken_for_an_image(tmp_path):
    np.save(tmp_path / "frames.npy", [scene(0), scene(1)])
    with pytest.raises(ValueError, match="use video_maps"):
        saliency.image_map(tmp_path / "frames.npy", "itti-koch")


def test_an_unknown_name_lists_the_sources():
    with pytest.raises(ValueError, match=r"itti-koch.*got 'itty'"):
        saliency.open_source("itty", SIZE, 30)
