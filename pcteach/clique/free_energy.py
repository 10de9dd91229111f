"""The cliques of a planted graph with p = 1/2, counted by their members and outsiders."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_integer, check_number
from pcteach.clique.posterior import energy
from pcteach.clique.rates import MAX_BETA

MAX_N = 10**10  # for a larger N, rounding errors in ln N! dominate the log binomial coefficients


def check_sizes(n: int, k: int) -> tuple[int, int]:
    n = check_integer("n", n, 1, MAX_N)
    return n, check_integer("k", k, 1, n)


def _check_counts(name: str, value: ArrayLike) -> Floats:
    counts = np.asarray(value)
    if counts.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number or an array of numbers, got {value!r}")
    if not np.all(np.isfinite(counts) & (counts >= 0) & (counts == np.round(counts))):
        raise ValueError(f"{name} must be non-negative integers, got {counts}")
    return counts.astype(np.float64)


def _compute_log_binomial(n: int, chosen: Floats) -> Floats:
    # The result is -inf if chosen > n.
    return gammaln(n + 1) - gammaln(chosen + 1) - gammaln(n - chosen + 1)


def log_clique_count(members: ArrayLike, outsiders: ArrayLike, n: int, k: int) -> Floats:
    """Compute ln of the expected number of cliques of a given composition, for p = 1/2.

    Parameters
    ----------
    members, outsiders : array_like of int
        The numbers of planted and of other vertices in a clique. The arrays are broadcast.
    n, k : int
        The numbers of vertices and of planted members.

    Returns
    -------
    ndarray of float
        The logarithm of the expected count.

    Examples
    --------
    >>> np.exp(log_clique_count([2, 1, 0], [0, 1, 2], 10, 4)).round(1)
    array([ 6. , 12. ,  7.5])
    """
    n, k = check_sizes(n, k)
    j, o = _check_counts("members", members), _check_counts("outsiders", outsiders)
    random_pair_count = j * o + o * (o - 1) / 2
    return (
        _compute_log_binomial(k, j)
        + _compute_log_binomial(n - k, o)
        - random_pair_count * math.log(2)
    )


def free_energy_map(
    members: ArrayLike, outsiders: ArrayLike, n: int, k: int, *, beta: float
) -> Floats:
    """Compute the annealed free energy F = βH - ln(expected number of cliques), for p = 1/2.

    Parameters
    ----------
    members, outsiders : array_like of int
        The numbers of planted and of other vertices in a clique. The arrays are broadcast.
    n, k : int
        The numbers of vertices and of planted members.
    beta : float
        The inverse temperature.

    Returns
    -------
    ndarray of float
        F relative to the empty clique, or infinity where less than one clique is expected.

    Examples
    --------
    >>> free_energy_map([0, 0, 6, 50, 0], [0, 10, 4, 0, 30], 2000, 50, beta=0.2).round(1)
    array([   0. ,  -28.3,  -21.8, -133.2,    inf])
    """
    log_count = log_clique_count(members, outsiders, n, k)
    beta = check_number("beta", beta, 0, MAX_BETA)
    H = energy(np.add(members, outsiders, dtype=np.float64), n, k) - energy(0, n, k)
    return np.where(log_count > -1e-9, beta * H - log_count, np.inf)
