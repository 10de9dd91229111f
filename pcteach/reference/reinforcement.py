"""Belief propagation for the perceptron, as approximate message passing, with reinforcement.

Weight j has a field h_j and a mean a_j = tanh h_j. Row r sends the message g_r = ∂ ln P / ∂ω_r.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import log_ndtr

from pcteach._utils.types import Floats
from pcteach.reference.rows import room

VARIANCE_OFFSET = 1  # added to V, which would otherwise be 0 when every mean is ±1
# Adaptive damping: the means oscillate if successive changes have a mean product below -threshold.
OSCILLATION_THRESHOLD = 0.002016
STEP_DECREASE, STEP_INCREASE = 0.5, 1.1  # the step's factor with and without oscillation


def log_chance(omega: Floats, V: float, wall: float | Floats, symmetric: bool) -> Floats:
    """Return ln P, the log probability that a row sum distributed as N(ω, V) is feasible.

    >>> np.exp(log_chance(np.zeros(1), V=4, wall=2, symmetric=True)).round(4)
    array([0.6827])
    """
    near = log_ndtr(room(omega, wall, symmetric) / math.sqrt(V))  # satisfies the nearer bound
    if not symmetric:
        return near
    far = log_ndtr((-wall - abs(omega)) / math.sqrt(V))  # violates the farther bound
    return near + np.log(-np.expm1(far - near))


def compute_row_messages(
    omega: Floats, V: float, bound: float | Floats, symmetric: bool
) -> tuple[Floats, Floats, float]:
    """Return ln P, g = (ln P)' and A = -Σ (ln P)'', by finite differences with step 1.

    >>> compute_row_messages(np.zeros(1), V=100, bound=0, symmetric=False)[1].round(2)
    array([0.08])
    """
    left, centre, right = (log_chance(omega + d, V, bound, symmetric) for d in (-1, 0, 1))
    return centre, (right - left) / 2, -np.sum(right - 2 * centre + left)


def reinforced_bp(
    G: Floats, kappa: float | Floats, rhos: Iterable[float], bias: Floats, symmetric: bool = True
) -> Iterator[Floats]:
    """Yield the means a at the start of each iteration, with one iteration per reinforcement ρ.

    >>> *_, a = reinforced_bp(np.array([[1, -1, 1]]), 0, [0.5] * 9, np.zeros(3), symmetric=False)
    >>> np.sign(a)
    array([ 1., -1.,  1.])
    """
    (m, n), step = G.shape, 1.0
    h, g, bound = bias, np.zeros(m), kappa * math.sqrt(n)
    a = change = np.tanh(h)
    for rho in rhos:
        yield a
        V = VARIANCE_OFFSET + np.sum(1 - a**2)
        omega = G @ a - V * g  # V g is the Onsager term
        _, g, A = compute_row_messages(omega, V, bound, symmetric)
        h = (1 - step) * h + step * (G.T @ g + A * a + rho * h + bias)
        a, change, last_change = np.tanh(h), np.tanh(h) - a, change
        is_oscillating = change @ last_change < -OSCILLATION_THRESHOLD * n
        step = STEP_DECREASE * step if is_oscillating else min(STEP_INCREASE * step, 1)
