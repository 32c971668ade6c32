import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl
import pytest

import ecogaze
import slow_maps
from ecogaze import FrameClock, Gaze, density, metrics, scoring
from ecogaze.dataset import open_dataset


def in_frame(gaze, frame):
    return gaze.take(FrameClock.regular(10, 12).frame_of(gaze.time_s) == frame)


@pytest.mark.parametrize("sigma", [1.5, 5, 60])
def test_each_predictor_against_the_definitions(sigma, vector_path):
    rng, size = np.random.default_rng(4), (150, 90)
    observer = np.repeat(range(6), 7)
    points = rng.uniform(40, 80, (6, 2))[observer] + rng.normal(0, 4, (42, 2))
    gaze = Gaze(np.zeros(42), *points.T, observer, size=size, fps=10)
    prediction, prior = rng.random(size[::-1], np.float32), density.centre_prior(size)
    found = scoring.score_video(
        prediction, gaze, sigma_px=sigma, metrics=scoring.METRICS, other_points=points / size
    ).means
    truth = slow_maps.density(points, size, sigma)
    for name, values in [("prediction", prediction), ("centre", prior)]:
        expected = slow_maps.scores(values, truth, points, prior, points)
        assert found[name] == pytest.approx(
            expected | {"emd": metrics.emd(values, truth)}, abs=1e-5
        )

    left_out = []
    for own in (observer == number for number in range(6)):
        others = slow_maps.density(points[~own], size, sigma)
        scores = slow_maps.scores(others, truth, points[own], None, points)
        mixed = slow_maps.unit(slow_maps.stretched(others)) * 5 / 6 + 1 / others.size / 6
        gains = np.log2(mixed / (slow_maps.EPS + slow_maps.unit(slow_maps.stretched(prior))))
        left_out.append(
            scores | {"info_gain": gains[slow_maps.fixated(truth, points[own])[0]].mean()}
        )
    for name in ("nss", "auc_judd", "auc_borji", "auc_shuffled", "info_gain"):
        expected = np.mean([each[name] for each in left_out])
        assert found["others"][name] == pytest.approx(expected, abs=1e-4), name
        each = [slow_maps.scores(truth, truth, own, prior, points) for own in np.split(points, 6)]
        midway = (max(expected, found["centre"][name]) + np.mean([s[name] for s in each])) / 2
        assert found["ceiling"][name] == pytest.approx(midway, abs=1e-4), name


def test_the_others_maps_are_half_against_half():
    points, size = [(20, 20), (26, 20)], (60, 40)
    gaze = Gaze([0, 0], *np.transpose(points), [1, 2], size=size, fps=10)
    one, other = (slow_maps.density(point, size, 4) for point in points)
    found = scoring.score_video(one, gaze, sigma_px=4).means["others"]
    expected = metrics.cc(one, other), metrics.sim(one, other), metrics.kl(one + one.mean(), other)
    assert (found["cc"], found["sim"], found["kl"]) == pytest.approx(expected, abs=1e-5)


def test_the_ceiling_of_kl_is_everyone_against_each_half():
    points, size = [(20, 20), (40, 30)], (130, 70)
    gaze = Gaze([0, 0], *np.transpose(points), [1, 2], size=size, fps=10)
    both, *halves = (slow_maps.density(each, size, 6) for each in (points, *points))
    expected = np.mean([metrics.kl(both, half) for half in halves])
    found = scoring.score_video(both, gaze, sigma_px=6).means["ceiling"]["kl"]
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("observers", [2, 5, 30])
@pytest.mark.parametrize("sigma_px", [2, 8])
def test_not_even_the_true_density_beats_the_ceiling(observers, sigma_px):
    size, frames = (128, 96), 150
    x, y = (np.random.default_rng(0).normal(0.5, 0.12, (frames * observers, 2)) * size).T
    time_s, names = np.repeat(np.arange(frames), observers), np.tile(range(observers), frames)
    gaze, blob = Gaze(time_s, x, y, names, size=size, fps=1), density.centre_prior(size, 0.12)
    wanted = "cc", "sim", "kl", "emd", "nss", "auc_judd", "info_gain"
    means = scoring.score_video(blob, gaze, sigma_px=sigma_px, metrics=wanted).means
    for name in wanted:
        margin = (means["ceiling"][name] - means["prediction"][name]) * (-1) ** (
            name in ("kl", "emd")
        )
        assert margin > -0.03 * abs(means["prediction"][name]), name


def test_chance_stays_below_the_ceiling_of_real_gaze(shared):
    (clip,) = [each for each in open_dataset(shared / "clips/sfu") if each.name == "city"]
    for chance in ("itti-koch", *(density.centre_prior(clip.size, s) for s in (0.1, 0.18))):
        means = scoring.score_video(chance, clip.trial()).means
        for name, ceiling in means["ceiling"].items():
            gaps = [ceiling - means[each][name] for each in ("prediction", "centre")]
            assert max(gaps) < 0 if name == "kl" else min(gaps) > 0, name


def test_shuffled_auc_takes_its_negatives_from_other_stimuli(tmp_path):
    (tmp_path / "maps").mkdir()
    for name, x in [("a", 20), ("b", 70)]:
        points = np.random.default_rng(x).normal((x, 30), 3, (40, 2))
        gaze = Gaze(np.zeros(40), *points.T, np.arange(40) // 4, size=(96, 64), fps=10)
        ecogaze.write_gaze(gaze, tmp_path / f"data/{name}.csv")
        density.write_map(perfect := ecogaze.density_map(gaze), tmp_path / f"maps/{name}.npy")
    clips = open_dataset(tmp_path / "data")
    together = scoring.score_clips(clips, tmp_path / "maps", metrics="auc_shuffled")
    assert together.means["prediction"]["auc_shuffled"] > 0.95
    alone = scoring.score_video(perfect, gaze, metrics="auc_shuffled")
    assert np.isnan(alone.means["prediction"]["auc_shuffled"])
    assert "needs other stimuli" in "".join(alone.notes)


def test_one_person_has_no_ceiling_even_with_both_eyes():
    both = {"size": (60, 40), "fps": 10, "columns": {"eye_of": [3, 3]}}
    gaze = Gaze([0, 0], [20, 21], [9, 9], ["3:left", "3:right"], **both)
    assert np.isnan([*scoring.score_video(np.eye(9), gaze).means["ceiling"].values()]).all()


def test_every_form_of_prediction(gaze, tmp_path):
    maps = density.frame_maps(gaze, FrameClock.regular(10, 12))
    for name in ("maps.npy", "maps.mp4", "images"):
        density.write_maps(maps, tmp_path / name)
    ecogaze.write_gaze(gaze, tmp_path / "gaze.csv")

    def in_one_array():
        reused = np.empty_like(maps[0])
        for each in maps:
            reused[:] = each
            yield reused

    paths = [tmp_path / name for name in ("maps.npy", "maps.mp4", "images", "gaze.csv")]
    for prediction in (gaze, maps, in_one_array(), *paths):
        found = scoring.score_video(prediction, gaze, ceiling=False, threads=3)
        assert found.scores["prediction"]["cc"].min() > 0.999


def test_empty_and_constant_frames_are_counted_not_scored(gaze):
    gaze = gaze.replace(x=np.where(np.floor(gaze.time_s * 10) == 2, np.nan, gaze.x))
    maps = np.random.default_rng(1).random((12, 8, 12))
    maps[5] = 0.3
    found = scoring.score_video(maps, gaze, threads=1)
    scores, row = found.scores["prediction"], {k: v[0] for k, v in found.per_video().items()}
    assert np.flatnonzero(np.isnan(scores["cc"])).tolist() == [2, 5]
    assert np.flatnonzero(np.isnan(scores["kl"])).tolist() == [2]
    assert (row["frames"], row["empty_frames"], row["constant_frames"]) == (12, 1, 1)
    assert row["nss"] == pytest.approx(np.nanmean(scores["nss"]))
    assert scoring.score_video(maps, gaze, threads=4).means == found.means


@pytest.mark.parametrize(("count", "words"), [(11, "only 11 maps"), (13, "more maps")])
def test_maps_must_match_the_frames(gaze, count, words):
    with pytest.raises(ValueError, match=words):
        scoring.score_video(np.ones((count, 8, 9)), gaze, np.zeros((12, 64, 96), np.uint8))


def test_a_dataset_in_other_processes(folder):
    clips = open_dataset(folder)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        found = scoring.score_clips(clips, "spectral-residual", executor=executor)
    assert found.means == scoring.score_clips(clips, "spectral-residual").means
    assert found.means["ceiling"]["nss"] > found.means["centre"]["nss"]


def test_score_command(cli, folder, tmp_path):
    recording, video, output = folder / "a.free.csv", folder / "a.mp4", tmp_path / "s.csv"
    done = cli("score", "itti-koch", recording, "--video", video, "-o", output)
    assert (done.status, "ceiling" in done.out, "frame diagonal" in done.err) == (0, True, True)
    frames, means = pl.read_csv(output), pl.read_csv(tmp_path / "s.videos.csv")
    assert means["cc"].to_list() == pytest.approx(
        [frames[name].mean() for name in ("cc", "centre_cc", "ceiling_cc", "others_cc")]
    )
    assert "is an input" in cli("score", "itti-koch", recording, "-o", recording).err
    assert "needs the video" in cli("score", "itti-koch", recording).err
    assert "nor one of" in cli("score", "ity", recording).err


def test_a_missing_prediction_fails_only_its_video(cli, folder, tmp_path):
    (tmp_path / "model").mkdir()
    for name in "ab":
        shutil.copy(folder / f"{name}.task.csv", tmp_path / "model" / f"{name}.csv")
    done = cli("score", tmp_path / "model", folder, "-o", tmp_path / "s.csv")
    assert (done.status, "no prediction named $<i>c$" in done.err) == (1, True)
    assert set(pl.read_csv(tmp_path / "s.csv")["video"]) == {"a", "b"}


def test_density_command(cli, folder, tmp_path):
    given = "density", folder / "a.free.csv", "--video", folder / "a.mp4", "--sigma-px", 3
    assert cli(*given, "-o", tmp_path / "all.npy", "--overlay", tmp_path / "o.mp4").status == 0
    assert cli(*given, "-o", tmp_path / "mean.npy", "--average").status == 0
    maps, gaze = np.load(tmp_path / "all.npy"), ecogaze.read_gaze(folder / "a.free.csv")
    assert maps[7] == pytest.approx(slow_maps.density(in_frame(gaze, 7).points, gaze.size, 3))
    assert np.load(tmp_path / "mean.npy") == pytest.approx(maps.mean(axis=0), abs=1e-8)
    assert len(ecogaze.open_video(tmp_path / "o.mp4").clock()) == 12
    assert "is an input" in cli(*given, "-o", folder / "a.mp4").err


def test_density_and_score_of_a_still(cli, tmp_path):
    (tmp_path / "g.csv").write_text("time_s,x,y\n0,10,10\n5,30,20\n")
    given = tmp_path / "g.csv", "--size", "40x30", "--sigma-px", 2
    assert "--fps" in cli("density", *given, "-o", tmp_path / "maps").err
    assert cli("density", *given, "-o", tmp_path / "map.png").status == 0
    assert cli("score", tmp_path / "map.png", *given).out.split()[6] == "1.0000"


def test_density_of_a_dataset(cli, folder, tmp_path):
    assert cli("density", folder, "-o", tmp_path / "out", "--frames", "png").status == 0
    averages = [np.load(path) for path in (tmp_path / "out" / "averages").glob("*.npy")]
    assert np.load(tmp_path / "out" / "average.npy") == pytest.approx(
        np.mean(averages, 0), abs=1e-8
    )
    assert len(list((tmp_path / "out" / "frames").rglob("*.png"))) == 36


def test_gaze_on_a_trackers_clock_is_refused(cli, tmp_path):
    (tmp_path / "g.csv").write_text("time_s,x,y\n100000,5,5\n100001,6,6\n")
    given = "density", tmp_path / "g.csv", "--size", "8x8", "--fps", 30, "-o", tmp_path / "m.npy"
    assert "--from-first-sample" in cli(*given).err
    assert "31 frames" in cli(*given, "--from-first-sample").out


def test_a_model_that_stopped_after_one_map_is_not_taken_for_a_still(tmp_path):
    gaze = Gaze(np.arange(10) / 10, [9] * 10, [9] * 10, size=(32, 24), fps=10)
    one = density.centre_prior((32, 24))
    density.write_map(one, tmp_path / "0.png")
    for stopped in (tmp_path, iter([one])):
        with pytest.raises(ValueError, match="10 frames, but the prediction has only 1 "):
            scoring.score_video(stopped, gaze)
    means = scoring.score_video(tmp_path / "0.png", gaze, metrics="all").means
    assert tuple(means["prediction"]) == scoring.METRICS


def test_gaze_that_misses_its_video_is_named(cli, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    ecogaze.video.write_video(data / "a.mp4", np.zeros((2, 24, 32), np.uint8), 10)
    for condition in ("free", "task"):
        (data / f"a.{condition}.csv").write_text("time_s,x,y\n0,5,5\n0.1,90,5\n0.5,5,5\n")
    density.write_map(density.centre_prior((32, 24)), tmp_path / "map.png")
    for command in [
        ("score", tmp_path / "map.png", data),
        ("density", data, "-o", tmp_path / "truth"),
        ("study", "center-bias", data, "-o", tmp_path / "centre.html"),
        ("study", "conditions", data, "-o", tmp_path / "conditions.html"),
    ]:
        said = cli(*command).err
        assert "33% of the gaze of a" in said
        assert "outside the video's time" in said
        assert "off the frame" in said


def test_maps_never_replace_the_video_beside_a_recording(cli, tmp_path):
    (tmp_path / "a.gaze.csv").write_text("time_s,x,y\n0,5,5\n")
    (video := tmp_path / "a.mp4").write_text("footage")
    done = cli("density", tmp_path / "a.gaze.csv", "--size", "32x24", "--fps", 10, "-o", video)
    assert "no earlier output of ecogaze density" in done.err
    assert video.read_text() == "footage"
