"""Koutrouvelis' regression estimate of an α-stable law.

With φ the characteristic function, log(-log|φ(t)|) is linear in log t, which gives α and γ; the
phase of φ is then linear in β and δ. The values are standardised by each estimate and the two
regressions repeated. Each is weighted by the covariance of its errors under the latest estimate.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Doubles
from .._base.standardise import standardise

MIN_ALPHA = 0.1

_ROUNDS = 3
_FREQUENCIES = 12
_CHUNK = 4096
# Errors at neighbouring frequencies are almost fully correlated. Weights that relied on that would
# magnify any departure of real data from a stable law.
_RIDGE = 0.02


@dataclass(frozen=True)
class StableLaw:
    """The law ``scipy.stats.levy_stable(alpha, beta, loc=delta, scale=gamma)``, in its S1 form."""

    alpha: float
    beta: float
    gamma: float
    delta: float


def fit(x: ArrayLike) -> StableLaw:
    """Estimate α, β, γ and δ from at least 10 finite values (Koutrouvelis 1980, 1981).

    β has no effect at α = 2, where it is given as 0, and is poorly determined close to there.
    In the S1 form, δ runs far from the bulk of a skewed law as α nears 1.

    Parameters
    ----------
    x
        The values, in any order. They may not all be equal.

    Returns
    -------
    StableLaw
        In SciPy's S1 form; γ and δ are in the unit of `x`.

    Examples
    --------
    >>> law = fit(np.random.default_rng(1).normal(5, 2**0.5, 10_000))
    >>> round(law.alpha, 1), round(law.gamma, 1), round(law.delta, 1)
    (2.0, 1.0, 5.0)
    """
    values, centre, spread = standardise(x, tail=0.28)
    # The rounds use the S0 location, which stays in the bulk of the values for every α.
    alpha, beta, scale, location = 1.5, 0.0, 1.0, 0.0
    # |φ| falls to exp(-decay); the last frequency must stay clear of the noise of 1/√n.
    decays = np.geomspace(0.04, min(1.8, math.log(len(values)) / 3), _FREQUENCIES)
    for _ in range(_ROUNDS):
        t = decays ** (1 / max(alpha, 0.4))
        observed = _characteristic_function((values - location) / scale, t)
        size_errors, phase_errors = _error_covariances(t, min(alpha, 1.95), beta)
        alpha, stretch = _fit_size(t, np.abs(observed), size_errors / np.outer(decays, decays))
        beta, shift = _fit_phase(t * stretch, np.unwrap(np.angle(observed)), alpha, phase_errors)
        scale *= stretch
        location += scale * shift

    gamma = spread * scale
    lean = 2 / math.pi * math.log(gamma) if alpha == 1 else math.tan(math.pi * alpha / 2)
    return StableLaw(alpha, beta, gamma, centre + spread * location - beta * gamma * lean)


def _characteristic_function(values: Doubles, t: Doubles) -> NDArray[np.complex128]:
    total = np.zeros(len(t), np.complex128)
    for start in range(0, len(values), _CHUNK):
        # float32 has vectorised sines, and its error is far below that of sampling.
        phases = np.outer(t.astype(np.float32), values[start : start + _CHUNK].astype(np.float32))
        total += np.cos(phases).sum(axis=1) + 1j * np.sin(phases).sum(axis=1)
    return total / len(values)


def _skew_phase(t: Doubles, alpha: float) -> Doubles:
    """Return the phase of φ for β = 1 and scale 1, at S0 location 0."""
    log_t = np.log(np.abs(t), where=t != 0, out=np.zeros_like(t))
    if alpha == 1:
        return -2 / math.pi * t * log_t
    phase: Doubles = math.tan(math.pi * alpha / 2) * t * np.expm1((alpha - 1) * log_t)
    return phase


def _error_covariances(t: Doubles, alpha: float, beta: float) -> tuple[Doubles, Doubles]:
    """Return n times the covariances of the real and of the imaginary part of log φ's estimate."""

    def log_phi(at: Doubles) -> NDArray[np.complex128]:
        return -(np.abs(at) ** alpha) + 1j * beta * _skew_phase(at, alpha)

    own = log_phi(t)
    of_sums = np.exp(log_phi(t[:, None] + t) - own[:, None] - own).real
    of_differences = np.exp(log_phi(t[:, None] - t) - own[:, None] - own.conj()).real
    return (of_differences + of_sums) / 2 - 1, (of_differences - of_sums) / 2


def _fit_size(t: Doubles, sizes: Doubles, errors: Doubles) -> tuple[float, float]:
    """Return α and the scale."""
    response = np.log(-np.log(sizes.clip(1e-6, 1 - 1e-6)))
    alpha, intercept = _regress(response, np.log(t), np.ones(len(t)), errors, MIN_ALPHA, 2)
    # Values that are mostly equal have no stable scale; the limit keeps theirs finite.
    return alpha, math.exp(min(max(intercept / alpha, -5), 5))


def _fit_phase(t: Doubles, phases: Doubles, alpha: float, errors: Doubles) -> tuple[float, float]:
    """Return β and the S0 location, in units of the scale."""
    limit = 0 if alpha == 2 else 1
    return _regress(phases, _skew_phase(t, alpha), t, errors, -limit, limit)


def _regress(
    response: Doubles, bounded: Doubles, free: Doubles, errors: Doubles, low: float, high: float
) -> tuple[float, float]:
    """Return two regressors' generalised least-squares coefficients, the first within bounds."""
    whiten = np.linalg.inv(np.linalg.cholesky(errors + _RIDGE * np.diag(errors.diagonal())))
    response, bounded, free = whiten @ response, whiten @ bounded, whiten @ free
    first = np.linalg.lstsq(np.column_stack([bounded, free]), response)[0][0]
    first = float(min(max(first, low), high)) + 0.0
    return first, float(free @ (response - first * bounded) / (free @ free))
