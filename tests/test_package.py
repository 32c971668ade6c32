"""The package as a whole: its layers, names and docstring examples."""

import ast
import doctest
import graphlib
import importlib
import importlib.util
import inspect
import typing
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import ecogaze
from ecogaze.batch.simulation import SimulationKeywords
from ecogaze.readers.options import ReadingKeywordsWithEye
from ecogaze.scoring.settings import SettingKeywords

ROOT = Path(ecogaze.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(ROOT.rglob("*.py"))
}
LAYERS = {
    "model": {"model", "saliency"},
    "analysis": {"readers", "events", "density", "metrics", "mixture", "scanpaths",
                 "likeness", "dataset", "quality"},
    "work": {"fitting", "studies", "reports", "rendering", "batch", "scoring", "comparison",
             "calibration", "prediction", "demo", "areas", "viewer"},
    "cli": {"cli"},
}  # fmt: skip
MAY_IMPORT = {
    "base": {"base"},
    "model": {"base", "model"},
    "analysis": {"base", "analysis"},
    "work": {"base", "model", "analysis", "work"},
    "cli": {"base", "model", "analysis", "work", "cli"},
}


def layer_of(module):
    part = [*module.split("."), ""][1]
    return next((layer for layer, parts in LAYERS.items() if part in parts), "base")


def imports_of(module):
    """Yield the modules that one imports anywhere: in functions, for typing, or by a lazy stub."""
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    sources = [each for each in (path, path.with_suffix(".pyi")) if each.exists()]
    for node in (n for each in sources for n in ast.walk(ast.parse(each.read_text("utf-8")))):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for member in (f"{origin}.{name.name}" for name in node.names):
                if not member.startswith("ecogaze._core") and origin in MODULES:
                    yield member if member in MODULES else origin


def test_imports_go_one_way():
    upward = [
        (module, name)
        for module in MODULES.keys() - {"ecogaze"}
        for name in imports_of(module)
        if layer_of(name) not in MAY_IMPORT[layer_of(module)]
    ]
    assert upward == []


@pytest.mark.parametrize("depth", [2, None], ids=["packages", "modules"])
def test_imports_have_no_cycle(depth):
    def unit(module):
        return ".".join(module.split(".")[:depth])

    graph = graphlib.TopologicalSorter()
    for module in MODULES:
        graph.add(unit(module), *{unit(name) for name in imports_of(module)} - {unit(module)})
    graph.prepare()  # raises CycleError, which lists the cycle


def test_a_class_name_has_one_meaning():
    names = Counter(
        node.name.lstrip("_")
        for path in MODULES.values()
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert {name for name, count in names.items() if count > 1} == set()


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        (ReadingKeywordsWithEye, ecogaze.readers.Options),
        (SettingKeywords, ecogaze.scoring.Settings),
    ],
)
def test_typed_keywords_are_the_options(keywords, options):
    assert typing.get_type_hints(keywords) == typing.get_type_hints(options)


def test_a_batch_takes_the_arguments_of_simulate():
    own = {"source", "threads", "progress"}
    assert (
        set(SimulationKeywords.__annotations__)
        == inspect.signature(ecogaze.simulate).parameters.keys() - own
    )


def test_every_public_name_is_documented():
    public = {name: getattr(ecogaze, name) for name in ecogaze.__all__}
    assert [name for name, value in public.items() if not value.__doc__] == []


@pytest.mark.parametrize(
    "module", [name for name, path in MODULES.items() if ">>>" in path.read_text(encoding="utf-8")]
)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = {"ecogaze": ecogaze, "np": np}
    failed, attempted = doctest.testmod(importlib.import_module(module), extraglobs=usual)
    assert (failed, attempted > 0) == (0, True)
