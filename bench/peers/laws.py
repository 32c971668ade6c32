"""Stable laws and Student-t mixtures in NumPy."""

import numpy as np
from scipy import special


def stable_draws(alpha, beta, count):
    random = np.random.default_rng(1)
    angle, wait = random.uniform(-np.pi / 2, np.pi / 2, count), random.standard_exponential(count)
    lean = beta * np.tan(np.pi * alpha / 2)
    turned = alpha * angle + np.arctan(lean)
    spread = (np.cos(angle - turned) / wait) ** ((1 - alpha) / alpha) / np.cos(angle) ** (1 / alpha)
    return (1 + lean**2) ** (0.5 / alpha) * np.sin(turned) * spread


def stable_fit(x):
    """α and γ by three rounds of Koutrouvelis' two regressions, unweighted."""
    low, location, high = np.quantile(x, [0.28, 0.5, 0.72])
    scale, t = (high - low) / 1.654, np.arange(1, 13) * np.pi / 25
    for _ in range(3):
        phases = np.outer(np.float32(t), np.float32((x - location) / scale))
        observed = np.cos(phases).mean(axis=1) + 1j * np.sin(phases).mean(axis=1)
        alpha, intercept = np.polyfit(np.log(t), np.log(-np.log(abs(observed))), 1)
        terms = np.column_stack([t, t**alpha - t])
        location += scale * np.linalg.lstsq(terms, np.unwrap(np.angle(observed)))[0][0]
        scale *= np.exp(intercept / alpha)
    return alpha, scale


def student_t_locations(x, components):
    """Expectation-maximisation from one start, until a pass gains under 2e-7 a value."""
    locations = np.quantile(x, (np.arange(components) + 0.5) / components)[:, None]
    variances, degrees, weights = x.var() / components**2, 10.0, 1 / components
    last = -np.inf
    while True:
        ratios = 1 + (x - locations) ** 2 / (variances * degrees)
        logs, half = np.log(ratios), (degrees + 1) / 2
        heights = special.poch(degrees / 2, 0.5) * weights / np.sqrt(variances * degrees)
        shares = heights * np.exp(-half * logs)
        total = shares.sum(axis=0)
        if (fit := np.log(total).mean()) - last < 2e-7:
            return locations.ravel()
        shares /= total
        pulls = shares / ratios * (2 * half / degrees)
        counts, pulled = shares.sum(axis=1, keepdims=True), pulls.sum(axis=1, keepdims=True)
        locations = pulls @ x[:, None] / pulled
        variances = np.vecdot(pulls, (x - locations) ** 2)[:, None] / pulled
        # Solves log(ν / 2) − ψ(ν / 2) = gap by the series' first two terms.
        mean_log = np.vecdot(shares, logs)[:, None] / counts
        gap = pulled / counts + mean_log - special.digamma(half) + np.log(degrees / 2) - 1
        degrees = (1 + np.sqrt(1 + 4 * gap / 3)) / (2 * gap)
        weights, last = counts / len(x), fit
