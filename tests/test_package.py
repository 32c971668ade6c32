"""The package as a whole: its layers, names and docstring examples."""

import ast
import doctest
import importlib
import importlib.util
from pathlib import Path

import numpy as np
import pytest

import ecogaze

ROOT = Path(ecogaze.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(ROOT.rglob("*.py"))
}
LAYERS = {
    "model": {"model", "saliency"},
    "analysis": {"readers", "events", "density", "metrics", "mixture", "scanpaths", "siti",
                 "likeness", "dataset"},
    "work": {"fitting", "studies", "reports", "rendering", "batch", "scoring", "comparison",
             "calibration", "demo"},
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
    package = module if MODULES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{name.name}" for name in node.names)


def test_imports_go_one_way():
    upward = [
        (module, name)
        for module in MODULES
        for name in imports_of(module)
        if name.startswith("ecogaze.") and layer_of(name) not in MAY_IMPORT[layer_of(module)]
    ]
    assert upward == []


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
