"""The fixtures that hold each benchmark to its target, and the saved run."""

import dataclasses
import json
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

import ecogaze
import timing

SAVED = Path(__file__).with_name("saved.json")
_RESULTS = {}

os.environ["POLARS_MAX_THREADS"] = "1"  # read once, as Polars loads


@pytest.fixture(autouse=True)
def one_core():
    """Figures are per core unless a benchmark asks for more."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    with ecogaze.runtime.use_threads(1), threadpool_limits(1, "blas"):
        yield
    cv2.setNumThreads(before)


@pytest.fixture
def judge(request):
    """Return a function that records a result, and fails the benchmark if it misses its target."""

    def record(result, why):
        _RESULTS[f"{request.path.stem}::{request.node.name}"] = result, why
        if not result.margin >= 1:
            pytest.fail(f"missed: {result}. {why}", pytrace=False)

    return record


@pytest.fixture
def versus(judge):
    """Return a function that times `ours` beside `peers`, which maps names to callables.

    Ours must be `target` times as fast as the fastest peer, or take at most 1.3 times as long as
    `reading`, a callable that only reads the input. `per` divides our time, where one call does the
    peer's job that many times. `why` is the known reason for a miss, which still fails.
    """

    def run(ours, peers, target=2.0, per=1, *, reading=None, why=""):
        judge(timing.race(ours, peers, target, per, reading), why)

    return run


@pytest.fixture
def figure(judge):
    """Return a function that holds a value to a limit. Give a callable to let it measure again."""

    def run(value, unit, at_most, *, why=""):
        judge(timing.gauge(value if callable(value) else lambda: value, unit, at_most), why)

    return run


def pytest_addoption(parser):
    parser.addoption("--save", action="store_true", help="make this run the saved one")


def pytest_terminal_summary(terminalreporter, config):
    saved = json.loads(SAVED.read_text()) if SAVED.exists() else {}
    terminalreporter.section("against the peers (times faster), the targets and the saved run")
    for name, (result, why) in _RESULTS.items():
        verdict = "met" if result.margin >= 1 else f"MISSED {why}".strip()
        if saved.get(name, {}).get("margin"):
            verdict += f"; {result.margin / saved[name]['margin']:.2f}x the saved run"
        terminalreporter.write_line(f"{name.partition('::')[2]}: {result} {verdict}")
    missed = [name for name, (result, _) in _RESULTS.items() if not result.margin >= 1]
    new = [name for name in missed if saved.get(name, {}).get("margin", 1) >= 1]
    terminalreporter.section(f"{len(missed)} of {len(_RESULTS)} missed, {len(new)} of them anew")
    terminalreporter.write_line("\n".join(new))
    if config.getoption("--save"):
        if not config.option.keyword and all(Path(each).is_dir() for each in config.args):
            saved.clear()  # a whole run also forgets the benchmarks that are gone
        for name, (result, why) in _RESULTS.items():
            saved[name] = dataclasses.asdict(result) | {"margin": result.margin, "why": why}
        rounded = json.loads(
            json.dumps(saved), parse_float=lambda text: float(f"{float(text):.4g}")
        )
        SAVED.write_text(json.dumps(rounded, indent=1) + "\n")
