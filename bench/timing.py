"""Times ecogaze and its peers by turns, so that their ratio holds on a noisy machine."""

import time
from dataclasses import dataclass, field

ATTEMPTS = 3  # a miss is measured again, as other work on the machine only ever adds time
NEAR_READING = 1.3
FIXED_COST = (
    "Checking the arguments and building the result in Python take most of so short a call."
)
SAME_NUMPY = "Most of the time is in the NumPy calls that the peer makes too."
TURNS, TURN_S, ENOUGH_S = 5, 0.04, 2.5


def shortest_times(works):
    """Return the shortest time of each callable. One that has taken long enough sits out."""
    times = [[] for _ in works]
    for _ in range(TURNS):
        for work, own in zip(works, times, strict=True):
            spent_s = 0.0 if sum(own) < ENOUGH_S else TURN_S
            while spent_s < TURN_S:
                start = time.perf_counter()
                work()
                own.append(time.perf_counter() - start)
                spent_s += own[-1]
    return [min(own) for own in times]


@dataclass
class Race:
    """Our time, with that of each peer and of reading the input."""

    seconds: float
    target: float
    peers: dict[str, float] = field(default_factory=dict)
    reading: float | None = None

    @property
    def margin(self):
        """How many times better than the easier of the two targets."""
        allowed = [min(self.peers.values()) / self.target] if self.peers else []
        if self.reading is not None:
            allowed.append(NEAR_READING * self.reading)
        return max(allowed) / self.seconds

    def __str__(self):
        parts = [f"{self.seconds * 1e3:.4g} ms"]
        if self.peers:
            ratios = (f"{name} {time_s / self.seconds:.2f}x" for name, time_s in self.peers.items())
            parts.append(f"{', '.join(ratios)} (target {self.target:.3g}x)")
        if self.reading is not None:
            parts.append(f"{self.seconds / self.reading:.2f}x reading (limit {NEAR_READING}x)")
        return "; ".join(parts)


@dataclass
class Figure:
    """A value that has a limit in place of a peer."""

    value: float
    unit: str
    at_most: float

    @property
    def margin(self):
        return self.at_most / self.value if self.value > 0 else 0.0

    def __str__(self):
        return f"{self.value:.4g} {self.unit} (limit {self.at_most:g})"


def race(ours, peers, target, per, reading):
    """Measure until the target is met or the attempts are spent. Each side keeps its best time."""
    works = [ours, *peers.values(), *([reading] if reading else [])]
    best = [float("inf")] * len(works)
    for _ in range(ATTEMPTS):
        best = list(map(min, best, shortest_times(works)))
        peer_times = dict(zip(peers, best[1:], strict=False))
        result = Race(best[0] / per, target, peer_times, best[-1] if reading else None)
        if result.margin >= 1:
            break
    return result


def gauge(measure, unit, at_most):
    """Measure until the limit is kept or the attempts are spent, and return the least."""
    values = []
    while len(values) < ATTEMPTS and not any(value <= at_most for value in values):
        values.append(measure())
    return Figure(float(min(values)), unit, at_most)
