import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecogaze
from clips import encode, numbered_frames
from ecogaze import batch
from ecogaze.dataset import open_dataset

SETTINGS = {"observers": 2, "seed": 5, "model": "paper"}
OPTIONS = [f"--{name}={value}" for name, value in SETTINGS.items()]


def make_videos(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
    return [encode(folder / name, numbered_frames(4 + n)) for n, name in enumerate(names)]


def serial(video, folder, **changes):
    ecogaze.write_gaze(ecogaze.simulate(video, **SETTINGS | changes).gaze, folder / "serial.csv")
    return (folder / "serial.csv").read_bytes()


def run(videos, folder, **changes):
    with ThreadPoolExecutor(2) as threads:
        return batch.simulate(videos, folder, executor=threads, **SETTINGS | changes).outcomes


def statuses(videos, folder, **changes):
    return [outcome.status for outcome in run(videos, folder, **changes)]


def test_bad_videos_are_reported_and_the_rest_equal_a_serial_run(cli, tmp_path):
    first, cut, last = make_videos(tmp_path, "first.mp4", "cut.mkv", "läst.avi")
    cut.write_bytes(cut.read_bytes()[:-900])
    out = tmp_path / "out"
    result = cli("batch", first, cut, tmp_path / "gone.mp4", last, "-o", out, *OPTIONS)
    assert (result.status, result.out) == (1, f"{out}: 2 done, 0 kept, 2 failed\n")
    assert result.err.splitlines()[0].startswith(f"ecogaze: {cut}: is cut short; read")
    assert result.err.splitlines()[1] == f"ecogaze: {tmp_path}/gone.mp4: No such file or directory"
    assert sorted(path.name for path in out.glob("*.csv")) == ["first.csv", "läst.csv"]
    for video in (first, last):
        assert (out / f"{video.stem}.csv").read_bytes() == serial(video, tmp_path)


def test_a_rerun_keeps_only_what_still_stands(tmp_path):
    videos, out = make_videos(tmp_path, *(f"{n}.take.mkv" for n in range(4))), tmp_path / "out"
    outputs = [outcome.output for outcome in run(videos, out)]
    assert statuses(videos, out) == ["kept"] * 4

    outputs[0].write_bytes(outputs[0].read_bytes()[:60])
    outputs[1].with_suffix(".json").unlink()
    before = videos[2].stat()
    videos[2].write_bytes(videos[2].read_bytes().replace(b"Lavf", b"Lavg"))
    os.utime(videos[2], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert statuses(videos, out) == ["done", "done", "done", "kept"]
    assert outputs[0].read_bytes() == serial(videos[0], tmp_path)

    assert statuses(videos[:1], out, threads=2) == ["kept"]
    for change in ({"seed": 6}, {"observers": 3}, {"fps": 10}, {"saliency": "surprise"}):
        assert statuses(videos[:1], out, **change) == ["done"]
        assert outputs[0].read_bytes() == serial(videos[0], tmp_path, **change)


def test_a_changed_parameter_file_counts_as_other_settings(tmp_path):
    videos, file = make_videos(tmp_path, "clip.mp4"), tmp_path / "parameters.json"
    for points, status in [(40, "done"), (40, "kept"), (41, "done")]:
        file.write_text(f'{{"model": "paper", "patches": {{"points": {points}}}}}')
        assert statuses(videos, tmp_path / "out", parameters=file) == [status]


def test_equal_names_do_not_collide_in_one_run_or_across_two(tmp_path):
    videos = make_videos(tmp_path, "a/clip.mp4", "b/CLIP.mp4", "a/clip.mkv", "a/other.mp4")
    together = run([*videos, videos[0]], tmp_path / "together")
    assert [o.output.stem for o in together] == ["a_clip_mp4", "b_CLIP", "clip_mkv", "other"]
    apart = [run([video], tmp_path / "apart")[0] for video in videos]
    assert [o.output.stem for o in apart] == ["clip", "CLIP_mp4", "clip_mkv", "other"]
    for video, *outcomes in zip(videos, together, apart, strict=True):
        assert {o.output.read_bytes() for o in outcomes} == {serial(video, tmp_path)}
    assert statuses(videos, tmp_path / "apart") == ["kept"] * 4


def test_a_recording_beside_its_video_is_not_lost(tmp_path):
    videos = make_videos(tmp_path, "clip.mp4")
    (tmp_path / "clip.csv").write_text("a recording")
    (tmp_path / "clip.json").write_text("its notes")
    assert statuses(videos, tmp_path) + statuses(videos, tmp_path) == ["done", "kept"]
    assert (tmp_path / "clip.csv").read_text() == "a recording"
    assert (tmp_path / "clip.json").read_text() == "its notes"
    assert (tmp_path / "clip_mp4.csv").read_bytes() == serial(videos[0], tmp_path)
    (out := tmp_path / "out").mkdir()
    (out / "clip.csv").write_text("a recording")
    assert run(videos, out, force=True)[0].output == out / "clip.csv"
    assert (out / "clip.csv.old").read_text() == "a recording"


@pytest.mark.parametrize("second", ["day2", "day1"])
def test_another_video_of_the_same_name_loses_no_result(tmp_path, second):
    (first,), out = make_videos(tmp_path, "day1/GOPR0001.mp4"), tmp_path / "out"
    result = run([first], out)[0].output.read_bytes()
    first.parent.rename(tmp_path / "archive")
    (tmp_path / second).mkdir()
    other = encode(tmp_path / second / first.name, numbered_frames(7))
    assert run([other], out)[0].output.read_bytes() == serial(other, tmp_path)
    assert result in {path.read_bytes() for path in out.glob("GOPR0001.csv*")}
    if second == "day2":
        assert statuses([tmp_path / "archive" / first.name, other], out) == ["kept", "kept"]


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
@pytest.mark.parametrize("whole", [True, False])
def test_a_folder_can_be_copied_or_moved(tmp_path, carry, whole):
    (video,) = make_videos(tmp_path, "project/a.mp4")
    run([video], tmp_path / "project/out")
    carry(tmp_path / ("project" if whole else "project/out"), tmp_path / "new")
    video, out = (
        (tmp_path / "new/a.mp4", tmp_path / "new/out") if whole else (video, tmp_path / "new")
    )
    assert statuses([video], out) == ["kept"]
    (out / "a.csv").chmod(0o600)
    mode = (out / "a.csv").stat().st_mode
    assert statuses([video], out, seed=6) == ["done"]
    assert [path.name for path in out.glob("*.csv*")] == ["a.csv"]
    assert (out / "a.csv").read_bytes() == serial(video, tmp_path, seed=6)
    assert (out / "a.csv").stat().st_mode == mode


def test_another_deep_model_makes_another_job(shallow_model):
    def job(saliency="deep"):
        return batch.fingerprints.job_fingerprint("job", [saliency])

    jobs, plain = set(), job("surprise")
    for seed in (1, 2, 1):
        shallow_model(8, seed)
        jobs.add(job())
    assert (len(jobs), job("surprise")) == (2, plain)


@pytest.mark.parametrize("option", ["--observers=0", "--saliency=nonsense", "--workers=0"])
def test_bad_settings_are_refused_once_before_any_work(cli, tmp_path, option):
    result = cli("batch", "a.mp4", "b.mp4", "-o", tmp_path / "out", option)
    assert (result.status, len(result.err.splitlines())) == (1, 1)
    assert not list(tmp_path.iterdir())


def test_a_worker_that_dies_fails_only_its_own_job():
    with batch.Processes(1, threads=3) as processes:
        jobs = [(os._exit, 7), (int, "x"), (os.getenv, "OMP_NUM_THREADS"), (print, "noise")]
        died, raised, threads, printed = (processes.submit(*job) for job in jobs)
    assert "status 7" in str(died.exception())
    assert isinstance(raised.exception(), ValueError)
    assert (threads.result(), printed.result()) == ("3", None)


@pytest.mark.parametrize(("cores", "videos", "workers", "threads"), [(8, 3, 3, 2), (2, 9, 2, 1)])
def test_workers_share_the_cores(monkeypatch, cores, videos, workers, threads):
    made = []
    monkeypatch.setattr(
        batch.executors, "Processes", lambda *a: made.append(a) or ThreadPoolExecutor()
    )
    with (
        ecogaze.runtime.use_threads(cores),
        batch.executors.choose_executor(None, None, None, videos),
    ):
        assert made == [(workers, threads)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_rerun_completes_a_killed_batch(tmp_path, stop):
    first, out = encode(tmp_path / "0.mp4", numbered_frames(25)), tmp_path / "out"
    videos = [tmp_path / f"{n}.mp4" for n in range(12)]
    for video in videos[1:]:
        video.write_bytes(first.read_bytes())
    command = [sys.executable, "-c", "from ecogaze.cli import main; main()", "batch", *videos]
    with subprocess.Popen(
        [*command, "-o", out, "--workers=2", *OPTIONS], stderr=subprocess.PIPE
    ) as process:
        while not (out / "3.csv").exists():
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(getattr(signal, stop))
        # The workers hold this pipe too, so it closes only once they have all gone.
        assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert set(statuses(videos, out)) == {"kept", "done"}
    assert {(out / f"{n}.csv").read_bytes() for n in range(12)} == {serial(first, tmp_path)}
    assert len(list(out.iterdir())) == 2 * 12 + 1


@pytest.mark.filterwarnings("ignore")
def test_a_dask_scheduler_with_two_workers(cli, dataset, tmp_path):
    distributed = pytest.importorskip("distributed")
    videos, out = make_videos(tmp_path, "a.mp4", "b.mp4", "c.mp4", "bad.mp4"), tmp_path / "out"
    videos[3].write_text("no video")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        arguments = ["batch", *videos, "-o", out, "--scheduler", cluster.scheduler_address]
        first, again = cli(*arguments, *OPTIONS), cli(*arguments, *OPTIONS)
        assert cluster.scheduler.n_tasks == 8
        scoring = ["score", "spectral-residual", dataset, "-o", tmp_path / "scores"]
        assert "2 done" in cli("batch", *scoring, "--scheduler", cluster.scheduler_address).out
    assert (first.status, first.out) == (1, f"{out}: 3 done, 0 kept, 1 failed\n")
    assert "bad.mp4: is not a video" in first.err
    assert "3 kept" in again.out
    for video in videos[:3]:
        assert (out / f"{video.stem}.csv").read_bytes() == serial(video, tmp_path)


def test_a_record_that_is_broken_or_foreign_is_made_anew(tmp_path):
    def job():
        with ThreadPoolExecutor(1) as threads, batch.resuming(tmp_path, executor=threads) as jobs:
            clock = jobs.submit(ecogaze.FrameClock.regular, 10, 2).result()
        return clock.edges_s.tolist(), jobs.batch().outcomes[0].status

    assert [job(), job()] == [([0, 0.1, 0.2], "done"), ([0, 0.1, 0.2], "kept")]
    [record] = tmp_path.glob(".ecogaze-batch/*")
    for content in (record.read_bytes()[:-9], pickle.dumps(os.getcwd)):
        record.write_bytes(content)
        assert job() == ([0, 0.1, 0.2], "done")


@pytest.fixture
def dataset(tmp_path):
    for video in make_videos(tmp_path, "set/a.mp4", "set/b.mp4"):
        gaze = ecogaze.simulate(video, 4, 1, "paper", px_per_degree=10).gaze
        ecogaze.write_gaze(gaze, video.with_suffix(".gaze.csv"))
    return tmp_path / "set"


def test_scores_and_studies_are_kept_until_their_inputs_change(dataset, tmp_path):
    prediction = tmp_path / "prediction.npy"

    def analyse(executor):
        clips = open_dataset(dataset)
        scores = ecogaze.scoring.score_clips(clips, str(prediction), executor=executor)
        bias = ecogaze.studies.center_bias(clips, points="samples", executor=executor)
        stimuli = ecogaze.studies.stimuli(clips, executor=executor)
        return [scores.per_frame(), bias.tables, stimuli.tables]

    def rerun():
        with ThreadPoolExecutor(2) as pool, batch.resuming(tmp_path, executor=pool) as jobs:
            np.testing.assert_equal(analyse(jobs), analyse(None))
        return " ".join(outcome.status for outcome in jobs.batch().outcomes)

    np.save(prediction, np.arange(48.0).reshape(6, 8))
    assert rerun() == "done done done done done done"
    assert rerun() == "kept kept kept kept kept kept"
    np.save(prediction, np.arange(48.0).reshape(8, 6))
    encode(dataset / "b.mp4", numbered_frames(5)[::-1])
    assert rerun() == "done done kept done kept done"
    described = dataset / "a.gaze.json"
    described.write_text(json.dumps(json.loads(described.read_text()) | {"px_per_degree": 5}))
    assert rerun() == "done kept done kept done kept"


@pytest.mark.parametrize(
    ("words", "name", "table"),
    [
        (["score", "spectral-residual"], "scores.csv", "scores.videos.csv"),
        (["study", "stimuli"], "report.html", "report.videos.csv"),
    ],
)
def test_the_command_scores_and_studies(cli, dataset, tmp_path, words, name, table):
    out, plain = tmp_path / "out", tmp_path / "plain"
    assert cli(*words, dataset, "-o", plain / name).status == 0
    for counts in ("2 done, 0 kept", "0 done, 2 kept"):
        assert counts in cli("batch", *words, dataset, "-o", out, "--workers", 1).out
        assert (out / table).read_bytes() == (plain / table).read_bytes()


def test_a_folder_of_videos_stands_for_them(tmp_path):
    make_videos(tmp_path, "set/b.mp4", "set/a.mkv")
    (tmp_path / "set/a.jpg").touch()
    outcomes = run([tmp_path / "set"], tmp_path / "out")
    assert [outcome.output.name for outcome in outcomes] == ["a.csv", "b.csv"]


def test_a_result_that_was_edited_is_set_aside(tmp_path):
    videos, out = make_videos(tmp_path, "a.mp4"), tmp_path / "out"
    run(videos, out)
    run(videos, out, seed=6)
    assert not list(out.glob("*.old"))
    (out / "a.csv").write_text("my own work")
    assert statuses(videos, out) == ["done"]
    assert (out / "a.csv.old").read_text() == "my own work"
