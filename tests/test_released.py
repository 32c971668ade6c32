"""What a release documented still imports, and what it wrote still opens whole."""

import importlib
import inspect
import json
import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import ecogaze

DATA = Path(__file__).parent / "data"
RELEASED = DATA / "released"
TABLES = sorted([*RELEASED.rglob("*.csv"), *RELEASED.rglob("*.parquet")])
PARAMETERS = sorted(RELEASED.rglob("own_*.json"))


def named(path):
    return str(path.relative_to(RELEASED))


@pytest.mark.parametrize("entry", (DATA / "reference-0.1.0.txt").read_text("utf-8").splitlines())
def test_a_documented_name_imports_and_keeps_its_arguments(entry):
    path, _, arguments = entry.partition("(")
    module, _, name = path.rpartition(".")
    value = getattr(importlib.import_module(module), name)
    assert callable(value)
    if arguments:
        now = list(inspect.signature(value).parameters)
        flat = re.sub(r"\(.*?\)", "", arguments[:-1])
        positional, _, _ = flat.partition("*")
        by_place, every = (re.findall(r"(?:^|, )(\w+)", text) for text in (positional, flat))
        assert (now[: len(by_place)], set(every) - set(now)) == (by_place, set())


@pytest.mark.parametrize("path", TABLES, ids=named)
def test_a_gaze_file_opens_whole(path):
    gaze, record = ecogaze.read_gaze(path), json.loads(path.with_suffix(".json").read_text())
    stored = pl.read_csv(path) if path.suffix == ".csv" else pl.read_parquet(path)
    assert gaze.to_polars().fill_nan(None).to_dicts() == stored.fill_nan(None).to_dicts()
    facts = {name: getattr(gaze, name) for name in ("fps", "px_per_degree", "pixel_aspect")}
    kept = {"size": list(gaze.size), **facts, **gaze.metadata}
    assert kept == {k: v for k, v in record.items() if k not in ("kind", "format", "table")}


@pytest.mark.parametrize("path", PARAMETERS, ids=named)
def test_a_parameter_file_opens_whole(path, tmp_path):
    def numbers(value):
        if isinstance(value, dict | list):
            parts = value.values() if isinstance(value, dict) else value
            return {number for part in parts for number in numbers(part)}
        return {value} if isinstance(value, float) else set()

    ecogaze.model.save_parameters(ecogaze.model.load_parameters(path), tmp_path / "again.json")
    before, after = (json.loads(each.read_text()) for each in (path, tmp_path / "again.json"))
    assert (after["model"], numbers(before) - numbers(after)) == (before["model"], set())


@pytest.mark.parametrize("path", sorted(RELEASED.rglob("*.mean_gaze.txt")), ids=named)
def test_a_calibration_still_looks_where_it_did(path):
    parameters = path.with_name(path.name.replace(".mean_gaze.txt", ".json"))
    gaze = ecogaze.simulate(path.with_name("scene.mp4"), 2000, 1, parameters=parameters).gaze
    mean = gaze.points.reshape(2000, -1, 2).mean(axis=0)
    assert np.hypot(*(mean - np.loadtxt(path)).T).mean() < 1.5


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/batch")), ids=named)
def test_a_batch_folder_is_taken_up_again(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "batch")
    video = Path(shutil.copy(folder.with_name("scene.mp4"), tmp_path))
    receipt = copy / ".ecogaze-batch/scene.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"video": str(video)}))
    old = ecogaze.read_gaze(copy / "scene.csv")
    settings = {"observers": len(old.observers), "seed": old.metadata["seed"], "workers": 1}
    (outcome,) = ecogaze.batch.simulate([video], copy, **settings).outcomes
    assert (outcome.error, outcome.output) == (None, copy / "scene.csv")
    assert ecogaze.read_gaze(outcome.output).time_s.tolist() == old.time_s.tolist()


def test_every_released_file_is_among_those_opened():
    opened = {*TABLES, *(path.with_suffix(".json") for path in TABLES), *PARAMETERS}
    for pattern in ("*.mean_gaze.txt", "scene.mp4", ".ecogaze-batch/scene.json"):
        opened |= set(RELEASED.rglob(pattern))
    assert {path for path in RELEASED.rglob("*") if path.is_file()} == opened
