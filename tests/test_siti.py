import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from clips import encode, numbered_frames
from ecogaze import open_video, si_ti

DATA = Path(__file__).parent / "data/siti"


def slow_si_ti(luma):
    luma = np.asarray(luma, float)
    edges = [np.hypot(ndimage.sobel(frame, 0), ndimage.sobel(frame, 1)) for frame in luma]
    return [edge[1:-1, 1:-1].std() for edge in edges], np.diff(luma, axis=0).std(axis=(1, 2))


@pytest.mark.parametrize("name", ["luma.npy", "clip_limited.y4m"])
def test_the_reference_values_on_stored_luma(vector_path, name):
    expected = json.loads((DATA / "expected.json").read_text())["formula_on_stored_codes"]
    result = si_ti(DATA / name)
    np.testing.assert_allclose(result.si_per_frame, expected["si"], atol=1e-5, rtol=0)
    np.testing.assert_allclose(result.ti_per_frame, expected["ti"], atol=1e-9, rtol=0)
    assert (result.si, result.ti) == pytest.approx((82.0746, 20.9615), abs=1e-4)


@pytest.mark.parametrize("shape", [(3, 5), (7, 18), (600, 67), (5, 4000)])
def test_any_size_and_thread_count(vector_path, shape):
    luma = np.random.default_rng(0).integers(0, 256, (3, *shape), np.uint8)
    result, (si, ti) = si_ti(luma, threads=1), slow_si_ti(luma)
    np.testing.assert_allclose(result.si_per_frame, si, rtol=1e-5)
    np.testing.assert_allclose(result.ti_per_frame, ti, rtol=1e-9)
    np.testing.assert_array_equal(si_ti(luma, threads=3).si_per_frame, result.si_per_frame)


def test_ten_bits_count_on_the_scale_of_eight(vector_path, tmp_path):
    path = encode(tmp_path / "clip.mkv", numbered_frames(2), "ffv1", pixels="yuv420p10le")
    si, ti = slow_si_ti([frame.luma() / 4 for frame in open_video(path)])
    assert (si_ti(path).si, si_ti(path).ti) == pytest.approx((max(si), max(ti)), rel=1e-5)


def test_an_even_slope_and_a_lone_frame():
    result = si_ti(np.add.outer(np.arange(40), np.arange(50)).astype(np.uint8))
    assert result.si == 0
    assert math.isnan(result.ti)


def test_a_camera_may_reuse_its_array():
    luma = numbered_frames(3)[..., 0]

    def camera(buffer):
        for frame in luma:
            buffer[...] = frame
            yield buffer

    assert si_ti(camera(luma[0].copy())).ti == si_ti(luma).ti > 0
