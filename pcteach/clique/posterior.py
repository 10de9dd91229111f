"""The posterior of the planted clique model, as an energy on cliques."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_integer, check_number

_EPSILON = 1e-12


def clip_probability(probability: float) -> float:
    """Clip `probability` into (0, 1), so that logarithms stay finite if K = N or p is 0 or 1."""
    return min(max(probability, _EPSILON), 1 - _EPSILON)


def _check_model(n: int, k: int, p: float) -> tuple[float, float]:
    """Validate the model's parameters, and return the clipped prior k/n and edge probability."""
    n = check_integer("n", n, 1)
    prior = check_integer("k", k, 1, n) / n
    return clip_probability(prior), clip_probability(check_number("p", p, 0, 1))


def log_odds(size: ArrayLike, n: int, k: int, *, p: float = 0.5) -> Floats:
    """Compute ln r(s) = H(s) - H(s + 1), the log posterior odds of one more vertex.

    Parameters
    ----------
    size : array_like of int
        The clique sizes s.
    n, k : int
        The numbers of vertices and of planted members.
    p : float
        The edge probability.

    Returns
    -------
    ndarray of float
        The log-odds at each size.

    Examples
    --------
    >>> log_odds([0, 5, 6], 2000, 50).round(2)
    array([-3.66, -0.2 ,  0.5 ])
    """
    prior, p = _check_model(n, k, p)
    return math.log(prior / (1 - prior)) - np.asarray(size, dtype=np.float64) * math.log(p)


def energy(size: ArrayLike, n: int, k: int, *, p: float = 0.5) -> Floats:
    """Compute the energy H of a clique of size s, whose posterior weight is exp(-H).

    H(s) = -s ln(K/N) - (N - s) ln(1 - K/N) - s(s - 1)/2 ln(1/p). A set that is not a clique has the
    weight 0.

    Parameters
    ----------
    size : array_like of int
        The clique sizes s.
    n, k : int
        The numbers of vertices and of planted members.
    p : float
        The edge probability.

    Returns
    -------
    ndarray of float
        The energy at each size.

    Examples
    --------
    >>> energy([0, 6, 50], 2000, 50).round(1)
    array([  50.6,   62.2, -615.3])
    """
    prior, p = _check_model(n, k, p)
    s = np.asarray(size, dtype=np.float64)
    return -s * math.log(prior) - (n - s) * math.log1p(-prior) + s * (s - 1) / 2 * math.log(p)
