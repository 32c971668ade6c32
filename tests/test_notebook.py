"""Figures, results and progress bars in a real Jupyter kernel."""

import re

import pytest

SETUP = """
import time, numpy as np, ecogaze
frames = np.random.default_rng(0).integers(0, 256, (40, 48, 64), np.uint8)
run, people = (ecogaze.simulate(frames, 8, seed, "paper", fps=30) for seed in (1, 2))
comparison = ecogaze.comparison.compare(run.gaze, people.gaze, names=("<i>a", "b"))
def slowly():
    for frame in frames[:15]:
        time.sleep(0.1)
        yield frame
"""
FIGURES = [
    "ecogaze.rendering.scanpath_plot(run.gaze, frames)",
    "ecogaze.rendering.scanpath_plot(run.gaze, frames[0])",
    "ecogaze.rendering.stage_panel(frames, fps=30)",
    "ecogaze.rendering.order_plot(frames, fps=30)",
]
PAGES = ["comparison", "ecogaze.comparison.comparison_report(comparison)"]
BAR, QUIET = (f"_ = ecogaze.simulate(slowly(), fps=30, progress={on})" for on in (True, False))


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    pytest.importorskip("ipykernel")
    nbclient, v4 = pytest.importorskip("nbclient"), pytest.importorskip("nbformat").v4
    cells = [v4.new_code_cell(code) for code in (SETUP, *FIGURES, *PAGES, BAR, QUIET, "run")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        nbclient.execute(v4.new_notebook(cells=cells), timeout=300)
    return {cell.source: cell.outputs for cell in cells}


@pytest.mark.parametrize("code", FIGURES)
def test_a_figure_shows_once(outputs, code):
    [shown] = outputs[code]
    assert shown.data["image/png"].startswith("iVBOR")


@pytest.mark.parametrize("code", PAGES)
def test_a_result_shows_its_tables_with_names_as_text(outputs, code):
    html = outputs[code][-1].data["text/html"]
    assert "skill" in html
    assert "<i>" not in html


def test_a_bar_moves_on_request(outputs):
    drawn = "".join(each.text for each in outputs[BAR])
    assert len(set(re.findall(r"simulating: (\d+)frame", drawn))) > 2
    assert outputs[QUIET] == []


def test_a_run_is_brief(outputs):
    assert len(outputs["run"][0].data["text/plain"]) < 200
