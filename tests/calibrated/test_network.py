import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ecogaze import _core
from ecogaze.saliency.attention.network import FEATURES, network_features
from ecogaze.video import Frame
from scenes import busy_scene


def windows(values, side, stride):
    padded = np.pad(values, [(side // 2,) * 2] * 2 + [(0, 0)], "edge")
    return sliding_window_view(padded, (side, side), (0, 1))[::stride, ::stride]


@pytest.mark.parametrize(
    ("shape", "side", "stride", "outputs"),
    [((9, 14, 3), 7, 2, 64), ((5, 7, 16), 3, 1, 48), ((1, 1, 5), 3, 2, 16), ((6, 3, 8), 1, 2, 96)],
)
def test_convolution(vector_path, shape, side, stride, outputs):
    draw = np.random.default_rng(0).standard_normal
    values, weights = draw(shape, np.float32), draw((side, side, shape[2], outputs), np.float32)
    bias = draw(outputs, np.float32)
    plain = np.einsum("rciyx,yxio->rco", windows(values, side, stride), weights) + bias
    added = draw(plain.shape, np.float32)
    layer = values, weights.reshape(side, -1, outputs), bias, stride
    np.testing.assert_allclose(_core.landscape.convolve(*layer, False, None), plain, atol=1e-4)
    rectified = _core.landscape.convolve(*layer, True, added)
    np.testing.assert_allclose(rectified, np.maximum(plain + added, 0), atol=1e-4)


@pytest.mark.parametrize("shape", [(7, 10, 20), (1, 1, 3)])
def test_pooling(vector_path, shape):
    values = np.random.default_rng(0).standard_normal(shape, np.float32)
    np.testing.assert_array_equal(_core.landscape.pool(values), windows(values, 3, 2).max((3, 4)))


@pytest.mark.parametrize(("weights", "cause"), [((3, 5, 16), "window"), ((3, 6, 8), "of 16")])
def test_misshapen_layers_are_refused(weights, cause):
    arrays = (np.zeros(shape, np.float32) for shape in ((4, 4, 2), weights, weights[2]))
    with pytest.raises(ValueError, match=cause):
        _core.landscape.convolve(*arrays, 1, True, None)


def test_features_know_nothing_of_position():
    features = network_features(Frame.from_array(np.full((90, 160, 3), 70, np.uint8)), (8, 5))
    assert features.shape == (FEATURES, 5, 8)
    assert np.ptp(features, axis=(1, 2)).max() < 1e-3


def test_features_lie_where_their_cause_is():
    plain = busy_scene(1, (320, 240))[0] // 8 + 100
    marked = plain.copy()
    marked[60:80, 230:250] = 255, 0, 0
    with_mark, without = (network_features(Frame.from_array(p), (32, 24)) for p in (marked, plain))
    row, column = np.divmod(((with_mark - without) ** 2).sum(axis=0).argmax(), 32)
    assert abs(column - 23.5) < 2
    assert abs(row - 6.5) < 2
