"""The README and the guides: their links, commands and Python, and the reference."""

import functools
import inspect
import re
import runpy
import shlex
import textwrap
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from ecogaze.cli import group

ROOT = Path(__file__).parents[1]
REFERENCE = SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "make_reference.py")))
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
# A tutorial's blocks are one program, and those of other pages stand alone.
BLOCKS = {
    f"{page.stem.replace('-', '_')}_{number}": code
    for page in REFERENCE.GUIDES
    for blocks in [REFERENCE.python_blocks(page)]
    for number, code in enumerate(["".join(blocks)] if "tutorial" in page.stem else blocks)
}
# What the pages take as given.
GIVEN = """
import numpy as np
from numpy.typing import NDArray

import ecogaze

gaze: ecogaze.Gaze
people: ecogaze.Gaze
simulated: ecogaze.Gaze
clips: list[ecogaze.dataset.Clip]
paths: list[str]
camera: list[NDArray[np.uint8]]
frames: list[NDArray[np.uint8]]
maps: list[NDArray[np.float32]]
image: NDArray[np.uint8]
picture: NDArray[np.uint8]
volume: NDArray[np.float32]
one_map: NDArray[np.float32]
small_map: NDArray[np.float32]
prediction: NDArray[np.float32]
truth: NDArray[np.float32]
points: NDArray[np.float64]
x: NDArray[np.float64]
"""
MISSPELT = [
    'ecogaze.read_gaze("a.asc", start_mesage="ON")',
    'ecogaze.readers.read_recording("a.asc", sise=(8, 6))',
    'ecogaze.open_trial("a.asc", "a.mp4", placment="fit")',
    'ecogaze.dataset.open_dataset("clips", eyes="left")',
    'ecogaze.scoring.score_video("itti-koch", gaze, sigma=4)',
    'ecogaze.scoring.score_clips(clips, "itti-koch", metric="all")',
    'ecogaze.scoring.write_ground_truth(clips, "truth", round=True)',
    "ecogaze.studies.center_bias(clips, center_sigma=0.2)",
    'ecogaze.studies.eyes(clips, point="samples")',
    'ecogaze.studies.conditions(clips, map_from="samples")',
    'ecogaze.rendering.overlay("a.mp4", gaze, "b.mp4", cfr=20)',
    'ecogaze.rendering.stage_panel("a.mp4", sead=1)',
    'ecogaze.batch.simulate(paths, "out", observer=3)',
    "gaze.replace(pixels_per_degree=30)",
]


def test_mypy_passes_the_pages_and_catches_misspelt_options(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(ROOT)
    for name, code in (BLOCKS | {"misspelt": "\n".join(MISSPELT)}).items():
        body = textwrap.indent(code, "    ")
        (tmp_path / f"page_{name}.py").write_text(f"{GIVEN}\ndef page() -> None:\n{body}", "utf-8")
    report, failure, _ = api.run(["--no-error-summary", *map(str, tmp_path.glob("*.py"))])
    errors = [line for line in (report + failure).splitlines() if ": note: " not in line]
    assert "\n".join(line for line in errors if "page_misspelt" not in line) == ""
    assert sum("Unexpected keyword argument" in line for line in errors) == len(MISSPELT)


CALLED = {name: f for name, f in REFERENCE.guides_calls().items() if inspect.isfunction(f)}


@pytest.mark.parametrize("name", sorted(CALLED))
def test_a_call_in_the_guides_has_a_full_docstring(name):
    function = CALLED[name]
    signature = inspect.signature(function)
    takes, returns = bool(signature.parameters), signature.return_annotation is not None
    sections = set(re.findall(r"(\w+)\n-{3,}", inspect.getdoc(function)))
    assert {"Examples", *["Parameters"] * takes, *["Returns"] * returns} <= sections


def test_the_reference_keeps_every_word_of_every_docstring():
    page = "\n".join(REFERENCE.paragraphs()).replace("```pycon", "")
    words = " ".join(re.findall(r"\w+", page))
    for module in REFERENCE.modules():
        for name, value in REFERENCE.definitions(module).items():
            assert " ".join(re.findall(r"\w+", value.__doc__)) in words, name
    assert page.index("# ecogaze.simulate\n") < page.index("## The other names")


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors_of(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken, anchors = [], functools.cache(anchors_of)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", prose_of(ROOT / "README.md")))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize("page", REFERENCE.GUIDES, ids=lambda page: page.name)
def test_the_commands_on_a_page_have_the_options_that_it_gives_them(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
    for line in re.findall(r"(?:^|\| )ecogaze (.*)", blocks.replace("\\\n", ""), re.M):
        command, words = group, shlex.split(line, comments=True)
        if words[:2] in (["batch", "score"], ["batch", "study"]):
            continue  # these take the options of two commands
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line
