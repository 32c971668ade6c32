"""Every command on a short and a long clip, after start-up. They have no peer, so the figure is
the time for each second of footage, and the limit is real time."""

import pytest

import ecogaze
from ecogaze.cli import main
from inputs import footage

COMMANDS = [
    "simulate {video} -o {out}.csv",
    "batch {video} -o {out} --workers 1",
    "convert {gaze} -o {out}.csv",
    "events {gaze} -o {out}.csv",
    "density {gaze} --video {video} -o {out}.npy",
    "score spectral-residual {gaze} --video {video} -o {out}.csv",
    "render {gaze} --video {video} -o {out}.mp4",
    "fit {gaze} --classify -o {out}.json",
    "compare {gaze} {gaze} --video {video} -o {out}.html",
    "study center-bias {folder} -o {out}.html",
    "study stimuli {folder} -o {out}.html",
]


@pytest.fixture(scope="module", params=[5, 40], ids=lambda seconds: f"{seconds}s")
def recorded(request, tmp_path_factory):
    """A 320x240 clip with 20 observers at 250 Hz."""
    folder, seconds = tmp_path_factory.mktemp("clip"), request.param
    video, gaze = folder / "clip.mp4", folder / "clip.gaze.csv"
    ecogaze.video.write_video(video, footage((320, 240), 30 * seconds), 30)
    watched = ecogaze.simulate(video, 20, 1, rate_hz=250).gaze
    ecogaze.write_gaze(watched.replace(columns={}), gaze)
    return {"folder": folder, "video": video, "gaze": gaze}, seconds


@pytest.mark.parametrize("command", COMMANDS, ids=lambda text: text.partition(" {")[0])
def test_command(figure, benchmark, recorded, tmp_path, command):
    paths, seconds = recorded
    outputs = (tmp_path / f"out{number}" for number in range(2))

    def run():
        output = next(outputs)
        main([word.format(out=output, **paths) for word in command.split()])

    benchmark.pedantic(run, warmup_rounds=1)
    assert any(tmp_path.glob("out1*"))
    figure(benchmark.stats.stats.min / seconds, "of real time", at_most=1)
