import numpy as np
import pytest

import ecogaze

SIZE, FPS, FRAMES = (96, 64), 10, 12


def watch(rng, observers=5, scatter_px=2.0, rate_hz=50):
    """Observers of a target that jumps every 0.4 s."""
    time_s = np.arange(FRAMES * rate_hz // FPS) / rate_hz
    targets = np.array([(20, 20), (75, 40), (30, 50)])
    places = targets + rng.normal(0, scatter_px, (observers, 3, 2))
    x, y = places[:, (time_s / 0.4 + 1e-9).astype(int)].reshape(-1, 2).T
    names = np.repeat([f"p{number}" for number in range(observers)], len(time_s))
    return ecogaze.Gaze(np.tile(time_s, observers), x, y, names, size=SIZE, fps=FPS)


@pytest.fixture
def gaze():
    return watch(np.random.default_rng(1))


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Three videos, each watched freely and with a task that scatters gaze and has a button."""
    root, rng = tmp_path_factory.mktemp("clips"), np.random.default_rng(2)
    for name in ("a", "b", "$<i>c$"):
        frames = rng.integers(0, 256, (FRAMES, *SIZE[::-1], 3), np.uint8)
        ecogaze.video.write_video(root / f"{name}.mp4", frames, FPS)
        free, task = watch(rng), watch(rng, scatter_px=7)
        free = free.replace(
            x=np.where((free.observer == "p0") & (free.time_s < 0.3), np.nan, free.x)
        )
        ecogaze.write_gaze(free, root / f"{name}.free.csv")
        button = (abs(task.time_s - 0.55) < 0.04).astype(int)
        ecogaze.write_gaze(task.replace(columns={"button": button}), root / f"{name}.task.csv")
    return root


@pytest.fixture(scope="session")
def binocular(tmp_path_factory):
    """EyeTrackUAV2 files in which the right eye is 8 px from the left, which is dominant."""
    root, rng = tmp_path_factory.mktemp("eyes"), np.random.default_rng(3)
    for video in range(3):
        for observer, (_, rows) in enumerate(watch(rng, 3, 4, rate_hz=1000).by_observer(), 1):
            left, time_ms = np.floor(rows.points), np.arange(len(rows)) + 1
            eyes, ones = (
                (left, left + np.array([8, 0]), left + np.array([4, 0])),
                np.ones(len(rows)),
            )
            table = np.column_stack(
                [time_ms // 100 + 1, time_ms, time_ms, *eyes, 0 * ones, ones, left]
            )
            name = f"Set_clip{video}_subj_{observer}_FV_OrigRes_DomEye.csv"
            np.savetxt(root / name, table, "%d", ",")
    return root
