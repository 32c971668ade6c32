"""Each tutorial, run from top to bottom in an empty folder."""

import contextlib
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import ecogaze

DOCS = Path(__file__).parents[1] / "docs"
DECIMAL = r"(\d+\.\d+)"


def is_among(line, said, tolerance):
    """Whether a page's line was printed. `...` is any text, and decimals need only be close."""
    parts = re.split(DECIMAL, line)
    pattern = DECIMAL.join(map(re.escape, parts[::2])).replace(re.escape("..."), ".*")
    found = filter(None, (re.fullmatch(pattern, each) for each in said))
    shown = np.array(parts[1::2], float)
    return any(np.allclose(np.array(m.groups(), float), shown, 0, tolerance) for m in found)


@pytest.fixture
def follow(cli, capsys, monkeypatch, tmp_path):
    """Runs a page's commands and Python, checks the output that it shows, and returns its names."""

    def command(line):
        line, _, piped = line.partition(" < ")
        program, *arguments = shlex.split(line)
        assert program == "ecogaze"
        with Path(piped).open() if piped else contextlib.nullcontext(sys.stdin) as stream:
            monkeypatch.setattr(sys, "stdin", stream)
            outcome = cli(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome.out + outcome.err

    def follow(name, tolerance):
        page, names, said = (DOCS / name).read_text("utf-8").replace("\\\n", ""), {}, ""
        for kind, code in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
            if kind == "sh":
                said = "".join(map(command, code.splitlines()))
            elif kind == "python":
                exec(code, names)
                said = capsys.readouterr().out
            elif kind == "text":
                for line in code.splitlines():
                    assert is_among(line, said.replace("\\", "/").splitlines(), tolerance), said
        return names

    monkeypatch.chdir(tmp_path)
    return follow


def test_predict_and_simulate(follow):
    # Another processor's rounding gives other paths, and so another sample of 30 observers.
    shares = follow("tutorial-predict.md", tolerance=0.25)["shares"]
    assert shares["dwell_share"][0] > 3 * shares["dwell_share_by_centre"][0]
    for name in ("heat.mp4", "gaze.mp4"):
        assert len(ecogaze.open_video(name).clock()) == 240


def test_analyse_an_experiment(follow):
    follow("tutorial-experiment.md", tolerance=0)
    trials = pl.read_csv("trials.csv")
    columns = "observer", "stimulus", "motion", "area", "first_look_s", "dwell_s"
    page = (DOCS / "tutorial-experiment.md").read_text("utf-8")
    for row in trials[columns].head(2).rows():
        assert " | ".join(map(str, row)) in page
    targets = trials.filter(pl.col("area") != "middle")
    late_s = targets["first_look_s"] - np.where(targets["motion"] == "still", 0.8, 0.3)
    assert late_s.is_between(0, 0.302).all()
    np.testing.assert_allclose(targets["dwell_s"] + targets["first_look_s"], 2.9)
    assert pl.read_csv("shares.csv")["looked_share"].to_list() == [1] * 6


def test_embed(follow):
    follow("tutorial-embed.md", tolerance=0.05)
    times_s = np.unique(ecogaze.read_gaze("gaze.csv").time_s)
    assert times_s[-1] == pytest.approx(239 / 30)
    assert np.diff(times_s).max() > 1.5 / 30
