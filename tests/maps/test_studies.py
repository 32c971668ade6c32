import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from scipy import stats

import ecogaze
from ecogaze import density, metrics, studies
from ecogaze.dataset import open_dataset
from ecogaze.studies.inference import independent_groups, tukey_test

SMALL = {"size": (96, 64), "fps": 10, "px_per_degree": 8}


def frames_of(clip, condition=None, eye=None):
    gaze = clip.gaze(condition, eye)
    maps = density.frame_maps(gaze, clip.clock(gaze), rounded=True)
    return zip(maps, density.frame_points(gaze, maps.clock, points="fixations"), strict=True)


def reasons(study):
    return {each.title: each.reason for each in study.sections if each.reason}


def test_eyes_of_one_video(binocular):
    clip = open_dataset(binocular, **SMALL)[0]
    study = studies.eyes([clip])
    pairs = pl.DataFrame(study.tables["pairs"]).rows_by_key(
        ["first", "second"], named=True, unique=True
    )
    assert len(pairs) == 15
    assert "two or more videos" in reasons(study)["Differences between pairs"]
    assert pairs["dominant", "left"]["cc"] == pytest.approx(1)
    apart = pl.DataFrame(study.tables["distances"])
    distances = [
        apart.filter(first=one, second=other)["distance_deg"].item()
        for one, other in [("left", "right"), ("left", "both"), ("binocular", "both")]
    ]
    assert distances == pytest.approx([1, 0.5, 0.5])
    expected = [
        {
            "cc": metrics.cc(one, other),
            "sim": metrics.sim(one, other),
            "ig_first": metrics.info_gain(one, its, other),
            "ig_second": metrics.info_gain(other, theirs, one),
            **{
                name: (getattr(metrics, name)(one, theirs) + getattr(metrics, name)(other, its)) / 2
                for name in ("nss", "auc_judd", "auc_borji")
            },
        }
        for (one, its), (other, theirs) in zip(
            frames_of(clip, eye="left"), frames_of(clip, eye="both"), strict=True
        )
    ]
    for name in expected[0]:
        assert pairs["left", "both"][name] == pytest.approx(
            np.mean([row[name] for row in expected])
        )


def test_the_mixed_choices_of_eye_are_those_of_the_recording(binocular, tmp_path):
    for path in binocular.glob("Set_clip0_*"):
        table = np.loadtxt(path, delimiter=",")
        table[:, 10] = 1 + ("subj_2" in path.name)
        np.savetxt(tmp_path / path.name, table, "%d", ",")
    clip = open_dataset(tmp_path, **SMALL)[0]
    for row in pl.DataFrame(studies.eyes([clip]).tables["videos"]).rows(named=True):
        frames = zip(*(frames_of(clip, eye=row[key]) for key in ("first", "second")), strict=True)
        expected = [
            (metrics.sim(one, other), (metrics.nss(one, theirs) + metrics.nss(other, its)) / 2)
            for (one, its), (other, theirs) in frames
        ]
        assert (row["sim"], row["nss"]) == pytest.approx(np.mean(expected, axis=0), abs=1e-5)


@pytest.mark.parametrize(("videos", "levels"), [(2, 2), (3, 15), (43, 6)])
def test_the_papers_tests_are_scipys(videos, levels):
    values = np.random.default_rng(videos).normal(np.linspace(0, 2, levels), 1, (videos, levels))
    assert independent_groups(values) == pytest.approx(stats.f_oneway(*values.T))
    error, freedom = np.sqrt(values.var(0, ddof=1).mean() / videos), levels * (videos - 1)
    law, ranges = stats.studentized_range(levels, freedom), np.array([0, 1, 4, 9])
    tails, least = tukey_test(values, -ranges * error)
    assert [*tails, 0.05] == pytest.approx(law.sf([*ranges, least / error]), abs=1e-8)


def test_eyes_without_dominance_have_six_pairs_and_tests(binocular, cli, tmp_path):
    for path in binocular.iterdir():
        _, clip, _, observer, *_ = path.stem.split("_")
        table = np.loadtxt(path, delimiter=",")[:, [1, 3, 4, 5, 6, 7, 8]]
        np.savetxt(tmp_path / f"{clip}_o{observer}.csv", table, "%d", ",")
    report = tmp_path / "out" / "eyes.html"
    assert (
        cli(
            "study", "eyes", tmp_path, "--size", "96x64", "--fps", 10, "--sigma-px", 5, "-o", report
        ).status
        == 0
    )
    tables = {n: pl.read_csv(report.with_suffix(f".{n}.csv")) for n in studies.TABLES["eyes"]}
    groups = [each["sim"] for each in tables["videos"].partition_by("first", "second")]
    anova, tukey = (tables[name].filter(score="sim") for name in ("anova", "tukey"))
    assert (len(groups), len(tukey), anova["videos"][0]) == (6, 15, 3)
    assert anova["f_as_in_paper"][0] == pytest.approx(stats.f_oneway(*groups).statistic)
    assert tukey["p_as_in_paper"][0] == pytest.approx(stats.tukey_hsd(*groups).pvalue[0, 1])
    assert tukey["p"][0] == pytest.approx(min(15 * stats.ttest_rel(*groups[:2]).pvalue, 1))


def test_center_bias(folder):
    clips = open_dataset(folder)
    with ThreadPoolExecutor(2) as executor:
        study = studies.center_bias(clips, centre_sigma=0.2, executor=executor)
    row = pl.DataFrame(study.tables["videos"]).filter(video=clips[1].name, condition="task")
    prior = density.centre_prior((96, 64), 0.2)
    expected = [
        (
            *(metric(prior, each) for metric in (metrics.cc, metrics.sim, metrics.kl)),
            metrics.kl(each, prior),
            metrics.info_gain(each, points, prior),
        )
        for each, points in frames_of(clips[1], "task")
    ]
    found = row.select("cc", "sim", "kl", "kl_reversed", "info_gain").row(0)
    assert found == pytest.approx(np.mean(expected, axis=0))
    each = [study.maps[clip.name, "free"] for clip in clips]
    assert study.maps["/", "free"] == pytest.approx(np.mean(each, axis=0), abs=1e-8)


def test_centrality_calls_central_gaze_central(tmp_path):
    random, size = np.random.default_rng(0), (96, 64)
    shares = {"a": random.normal(0.5, 0.04, (2000, 2)), "b": random.random((2000, 2))}
    shares["c"] = random.random((2000, 2)).round() * 0.9 + 0.05
    for name, points in shares.items():
        time_s, names = np.tile(np.arange(100) / 100, 20), np.arange(20).repeat(100)
        gaze = ecogaze.Gaze(time_s, *(points * size).T, names, size=size, fps=10)
        ecogaze.write_gaze(gaze, tmp_path / f"{name}.csv")
    videos = studies.center_bias(open_dataset(tmp_path)).tables["videos"]
    assert list(videos)[3:6] == ["centrality", "low", "high"]
    assert videos["centrality"] == pytest.approx([0.87, 0, -0.68], abs=0.03)
    assert videos["low"][1] < 0 < videos["high"][1]


def test_the_design_says_whether_a_name_is_one_person(folder, binocular, cli, tmp_path):
    assert studies.conditions(open_dataset(folder)).tables["spread"]["observers"][0] == 5
    cli("study", "conditions", folder, "--design", "between", "-o", tmp_path / "r.html")
    assert pl.read_csv(tmp_path / "r.spread.csv")["observers"][0] == 10
    tree = shutil.copytree(binocular, tmp_path / "tree")
    for path in binocular.iterdir():
        shutil.copy(path, tree / path.name.replace("FV", "TASK"))
    for design, observers in [(None, 6), ("within", 3)]:
        tables = studies.conditions(open_dataset(tree, **SMALL), design=design).tables
        assert tables["spread"]["observers"][0] == observers


@pytest.mark.parametrize("jitter_s", [0, 0.0004])
def test_absent_rows_are_lost_and_gaze_off_the_stimulus_is_not(tmp_path, jitter_s):
    random, row = np.random.default_rng(0), np.arange(1000)
    kept = {"all": row >= 0, "early": row < 200, "late": row >= 800, "off": row >= 0}
    kept |= {"hole": abs(row - 499.5) > 400, "some": random.permutation(row) < 200}
    time_s = row / 250 + random.uniform(0, jitter_s, 1000)
    lines = [
        f"{name},{time_s[n]},{20 if name == 'off' and n < 300 else 100},50"
        for name, rows in kept.items()
        for n in row[rows]
    ]
    (tmp_path / "a.csv").write_text("\n".join(["observer,time_s,x,y", *lines]))
    clips = open_dataset(tmp_path, **SMALL, display=(200, 100), placement="centred")
    lost = studies.stimuli(clips).tables["lost"]
    assert lost["lost_share"] == pytest.approx([0, 0.8, 0.8, 0, 0.8, 0.8], abs=0.005)
    assert lost["off_frame_share"] == pytest.approx([0, 0, 0, 0.3, 0, 0])


def test_conditions(folder):
    clips = open_dataset(folder)
    tables = studies.conditions(clips, between=("free", "task")).tables
    assert tables["spread"]["videos_higher"][0] == 3
    assert (tables["agreement"]["difference"] < 0).all()
    assert tables["buttons"]["difference"] == [1]
    assert set(tables["presses"]["time_s"]) == {0.52}
    assert tables["fixations"]["mean_task"][:2] == pytest.approx([2.5, 0.38], rel=0.15)
    points = density.frame_points(clips[0].gaze("task"), clips[0].clock())
    dispersion = np.mean([np.sqrt(xy.var(axis=0).sum()) for xy in points]) / np.hypot(96, 64)
    assert tables["videos"]["dispersion"][1] == pytest.approx(dispersion)
    assert "frame 50" in reasons(studies.conditions(clips[:1], frame=50))["One frame"]
    with pytest.raises(ValueError, match="one of free, task"):
        studies.conditions(clips, between=("free", "work"))


@pytest.mark.parametrize(
    "text",
    [
        "observer,age,sex\np0,20,f\np1,30.5,F\np2,,m\n",
        "People\n\nSex;Age;Participant\nf;20;P0\nF;30,5;P1\n;;\nm;;P2\n",
        "observer,age,sex\np0,20,f\np1,30.5,F\np2,N/A,m\n",
        "observer;age;sex\np0;20;f\np1;30,5;F\np2;thirty;m\n",
    ],
)
def test_stimuli(folder, tmp_path, text):
    (tmp_path / "people.csv").write_text(text)
    clips = open_dataset(folder)
    tables = studies.stimuli(clips, attributes=tmp_path / "people.csv").tables
    assert tables["videos"]["si"][0] == ecogaze.si_ti(clips[0].video_path).si
    assert (tables["groups"]["frames"], tables["groups"]["duration_s"]) == (
        [36],
        pytest.approx([3.6]),
    )
    people = dict(zip(tables["observers"]["statistic"], tables["observers"]["free"], strict=True))
    assert (people["observers"], people["age mean"], people["sex: f"]) == (5, 25.25, 2)
    assert tables["lost"]["lost_share"].tolist() == [0.25] + [0] * 9


def test_sections_without_data_give_their_reasons(binocular, folder):
    clips = open_dataset(binocular, **SMALL)
    study = studies.stimuli(clips)
    assert set(reasons(study)) == {"Spatial and temporal information", "First frames"}
    assert study.tables["observers"]["statistic"].tolist() == ["observers", "dominant_eye: left"]
    assert list(reasons(studies.conditions(clips))) == ["Two conditions"]
    assert "two eyes" in reasons(studies.eyes(open_dataset(folder)))["Pairs"]


@pytest.mark.parametrize("name", ["center-bias", "conditions", "stimuli"])
def test_a_report_names_a_bad_clip_and_escapes_names(cli, folder, tmp_path, name):
    clips = shutil.copytree(folder, tmp_path / "clips")
    (clips / "a.mp4").write_text("no video")
    done = cli("study", name, clips, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (done.status, "a.mp4" in done.err, "Left out" in page) == (1, True, True)
    assert ("<i>" in page, "$&lt;i&gt;c$" in page, "data:image/png" in page) == (False, True, True)
    written = {path.suffixes[0][1:] for path in tmp_path.glob("*.csv")}
    assert written == set(studies.TABLES[name])


def test_the_real_samples_of_eyetrackuav1(shared):
    pairs = studies.eyes(open_dataset(shared / "formats" / "eyetrackuav1")).tables["pairs"]
    assert (len(pairs["cc"]), pairs["second"][pairs["cc"].argmin()]) == (6, "right")


@pytest.mark.parametrize("name", studies.TABLES)
@pytest.mark.parametrize("rows", ["0,,,,\n0.1,,,,\n", "0,5,5,,\n", "0,5,5,6,6\n"])
def test_next_to_no_gaze_still_gives_a_report(cli, tmp_path, name, rows):
    for condition in ("free", "task"):
        (tmp_path / f"a.{condition}.csv").write_text(
            "time_s,left_x,left_y,right_x,right_y\n" + rows
        )
    done = cli("study", name, tmp_path, "--size", "20x10", "--fps", 10, "-o", tmp_path / "r.html")
    assert done.status == 0, done.err
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Not shown" in page or (name == "center-bias" and "5,5" in rows)


def test_words_among_numbers_are_counted_beside_their_statistics(folder):
    given = {"Participant": ["p0", "p1", "p2", "p3"], "Age": [20.0, "30", "3O", np.nan]}
    table = studies.stimuli(open_dataset(folder), attributes=given).tables["observers"]
    people = dict(zip(table["statistic"], table["free"], strict=True))
    assert (people["age n"], people["age mean"], people["age: 3o"]) == (2, 25, 1)
    assert "age: nan" not in people
