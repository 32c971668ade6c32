"""Times ecogaze and its peer in one run, so that the ratio holds on a noisy machine."""

import json
import time
from pathlib import Path
from typing import NamedTuple

import pytest

import ecogaze

SAVED = Path(__file__).with_name("saved.json")
_RESULTS = {}


class Result(NamedTuple):
    text: str
    margin: float  # how many times better than the target


def best_time(work, clock, budget_s=1.0):
    """Return the shortest of as many runs as fit the budget; at least one."""
    times, deadline = [], time.perf_counter() + budget_s
    while not times or time.perf_counter() < deadline:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


@pytest.fixture(autouse=True)
def one_core():
    """Figures are per core unless a benchmark asks for more."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    with ecogaze.runtime.use_threads(1):
        yield
    cv2.setNumThreads(before)


@pytest.fixture
def versus(benchmark, request):
    """Return a function that times `ours` and each of `peers`, and records their ratios.

    `peers` maps names to callables. `target` is the least wanted ratio of the fastest peer's time
    to ours. `per` divides our time, where one call does the peer's job that many times.
    """

    def run(ours, peers, target=2.0, per=1):
        once = best_time(ours, time.perf_counter, 0)
        benchmark.pedantic(ours, rounds=max(1, min(200, int(1.0 / once))))
        our_time = min(once, benchmark.stats.stats.min) / per
        peer_times = {name: best_time(peer, time.perf_counter) for name, peer in peers.items()}
        ratios = {name: peer_time / our_time for name, peer_time in peer_times.items()}
        benchmark.extra_info.update(seconds=our_time, ratios=ratios, target=target)
        listed = ", ".join(f"{peer} {ratio:.2f}x" for peer, ratio in ratios.items())
        text = f"{our_time * 1e3:.4g} ms; {listed}; target {target:.3g}x"
        _RESULTS[request.node.nodeid] = Result(text, min(ratios.values()) / target)

    return run


@pytest.fixture
def figure(request):
    """Return a function that records a figure which has a limit in place of a peer."""

    def record(value, unit, at_most):
        text = f"{value:.4g} {unit}; limit {at_most:g} {unit}"
        _RESULTS[request.node.nodeid] = Result(text, at_most / value)

    return record


def pytest_addoption(parser):
    parser.addoption("--save", action="store_true", help="make this run the saved one")


def pytest_terminal_summary(terminalreporter, config):
    saved = json.loads(SAVED.read_text()) if SAVED.exists() else {}
    terminalreporter.section("against the peers (times faster), the targets and the saved run")
    for name, result in _RESULTS.items():
        verdict = "met" if result.margin >= 1 else "MISSED"
        if name in saved:
            verdict += f"; {result.margin / saved[name]['margin']:.2f}x the saved run"
        terminalreporter.write_line(f"{name.partition('::')[2]}: {result.text} {verdict}")
    if config.getoption("--save"):
        for name, result in _RESULTS.items():
            saved[name] = {"text": result.text, "margin": float(f"{result.margin:.4g}")}
        SAVED.write_text(json.dumps(saved, indent=1, sort_keys=True) + "\n")
