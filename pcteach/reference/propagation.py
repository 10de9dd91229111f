"""Belief propagation for the planted clique, at the inverse temperature β.

The message ψ(i→j) is kept as its log-odds, ``h[i, j]`` = ln(ψ/(1 - ψ)): in a large clique ψ is so
close to 1 that a float would lose 1 - ψ. The diagonal ``h[i, i]`` holds the marginals.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import log_expit

from pcteach._utils.types import Bools, Floats


def log_factor(h: Floats, adjacent: Bools, beta: float, p: float = 0.5) -> Floats:
    """Return ln f = ln(1 - ψ + wψ), where the weight w is p^-β for an edge and 0 otherwise.

    >>> np.exp(log_factor(np.zeros(2), np.array([True, False]), 1.0))  # ψ = 1/2
    array([1.5, 0.5])
    """
    log_w, log_psi = np.where(adjacent, -beta * math.log(p), -np.inf), log_expit(h)
    return np.logaddexp(log_psi - h, log_w + log_psi)  # 1 - ψ = ψ exp(-h)


def propagate(
    adjacent: Bools, K: float, beta: float, h: Floats,
    p: float = 0.5, damping: float = 0.0, parallel: bool = False,
) -> Iterator[Floats]:  # fmt: skip
    """Yield the messages h, updated in place, after each sum-product update of every vertex.

    >>> edge = np.array([[False, True], [True, False]])  # the weights are 1, 1, 1 and 2
    >>> h = next(propagate(edge, 1, 1.0, np.zeros((2, 2))))
    >>> 1 / (1 + np.exp(-h.diagonal()))
    array([0.6, 0.6])
    """
    N = len(adjacent)
    while True:
        incoming = h.copy() if parallel else h
        for i in range(N):
            log_f = log_factor(incoming[:, i], adjacent[i], beta, p)  # entry k is ln f(k→i)
            log_f[i] = 0
            log_odds = beta * math.log(K / (N - K)) + log_f.sum()
            log_odds = (1 - damping) * log_odds + damping * h[i, i]
            h[i] = log_odds - log_f  # the cavity message i→j excludes the factor from j
        yield h


def free_energy(adjacent: Bools, K: float, beta: float, h: Floats, p: float = 0.5) -> float:
    """Return the Bethe free energy at a fixed point h, from its vertex terms and its pair terms.

    >>> edge = np.array([[False, True], [True, False]])
    >>> h = next(propagate(edge, 1, 1.0, np.zeros((2, 2))))
    >>> round(math.exp(-free_energy(edge, 1, 1.0, h)), 6)  # (1 + 1 + 1 + 2) / 4
    1.25
    """
    N, pair_terms = len(adjacent), 0.0
    vertex_terms = N * beta * math.log((N - K) / N) - log_expit(-h.diagonal()).sum()
    for i in range(N):
        # 1 + (w - 1) ψ(i→j) ψ(j→i) = 1 - ψ(i→j) + ψ(i→j) f(j→i), for all j < i
        log_f = log_factor(h[:i, i], adjacent[i, :i], beta, p)
        pair_terms += np.logaddexp(log_expit(-h[i, :i]), log_expit(h[i, :i]) + log_f).sum()
    return float(pair_terms - vertex_terms) / beta
