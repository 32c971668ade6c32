"""Times ecogaze and its peer in one run, so that the ratio holds on a noisy machine."""

import time

import pytest

import ecogaze

_RESULTS = []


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
        _RESULTS.append((request.node.name, our_time, ratios, target))

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("times faster than the peers")
    for name, seconds, ratios, target in _RESULTS:
        peers = ", ".join(f"{peer} {ratio:.2f}x" for peer, ratio in ratios.items())
        verdict = "met" if min(ratios.values()) >= target else "MISSED"
        line = f"{name}: {seconds * 1e3:.4g} ms; {peers}; target {target:.3g}x {verdict}"
        terminalreporter.write_line(line)
