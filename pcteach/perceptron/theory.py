"""The first moment: the expected number of solutions."""

import math

import numpy as np
from scipy.special import betainc, gammaln, log_ndtr, logsumexp

from pcteach._utils.validation import check_flag, check_integer
from pcteach.perceptron.checks import MAX_SIDE, check_kappa, compute_row_sum_limits


def compute_log_normal_probability(kappa: float, symmetric: bool) -> float:
    """Return ln P(|z| ≤ κ) or ln P(z ≥ κ), for a standard normal z."""
    x = check_kappa(kappa, symmetric) / math.sqrt(2)
    if not symmetric:
        return float(log_ndtr(-kappa))
    if x == 0:
        return -math.inf
    return math.log(math.erf(x)) if x < 1 else math.log1p(-math.erfc(x))


def _compute_log_row_probability(n: int, kappa: float, symmetric: bool, gaussian: bool) -> float:
    """Return ln P. A row that agrees with x in k coordinates has sum 2k - n, and k is binomial."""
    if check_flag("gaussian", gaussian):
        return compute_log_normal_probability(kappa, symmetric)
    lower, upper = compute_row_sum_limits(n, kappa, symmetric)
    k_min, k_max = max((n + lower + 1) // 2, 0), min((n + upper) // 2, n)
    if k_min > k_max:
        return -math.inf
    lower_tail = betainc(n - k_min + 1, k_min, 0.5) if k_min > 0 else 0.0
    violation_probability = 2 * lower_tail if symmetric else lower_tail
    if violation_probability < 0.5:
        return math.log1p(-violation_probability)
    # Sum a small probability in log space, up to 40 standard deviations (20√n) from `k_min`.
    k = np.arange(k_min, min(k_max, k_min + 20 * math.isqrt(n) + 20) + 1)
    return float(logsumexp(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) - n * math.log(2)))


def row_probability(
    n: int, *, kappa: float = 1.0, symmetric: bool = True, gaussian: bool = False
) -> float:
    """Compute the probability P that a fixed point satisfies one pattern of `random_instance`.

    Parameters
    ----------
    n : int
        The number of weights.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.

    Returns
    -------
    float
        The exact probability, from the binomial or, with `gaussian`, the normal distribution.

    Examples
    --------
    >>> round(row_probability(4, kappa=1.0), 6)  # only the sums -4 and 4 fail
    0.875
    """
    return math.exp(
        _compute_log_row_probability(check_integer("n", n, 1, MAX_SIDE), kappa, symmetric, gaussian)
    )


def log_expected_solutions(
    n: int, m: int, *, kappa: float = 1.0, symmetric: bool = True, gaussian: bool = False
) -> float:
    """Compute ln E[Z] = n ln 2 + m ln P, where Z is the solution count of a random instance.

    Parameters
    ----------
    n : int
        The number of weights.
    m : int
        The number of patterns.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.

    Returns
    -------
    float
        The logarithm of the first moment, with P from `row_probability`. It is -∞ if no sum of n
        signs satisfies the bound.

    Examples
    --------
    >>> round(log_expected_solutions(10_001, 10_000))
    3115
    """
    n, m = check_integer("n", n, 1, MAX_SIDE), check_integer("m", m)
    log_p = _compute_log_row_probability(n, kappa, symmetric, gaussian)
    return n * math.log(2) + (m * log_p if m else 0.0)


def expected_solutions(
    n: int, m: int, *, kappa: float = 1.0, symmetric: bool = True, gaussian: bool = False
) -> float:
    """Compute the first moment E[Z] = 2ⁿ Pᵐ, the mean solution count of a random instance.

    Parameters
    ----------
    n : int
        The number of weights.
    m : int
        The number of patterns.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.

    Returns
    -------
    float
        The exact mean. Outside the range of a float it is ∞ or 0; use `log_expected_solutions`
        there.

    Examples
    --------
    >>> round(expected_solutions(4, 2), 6)  # 16 · (7/8)²
    12.25
    """
    logarithm = log_expected_solutions(n, m, kappa=kappa, symmetric=symmetric, gaussian=gaussian)
    with np.errstate(over="ignore", under="ignore"):
        return float(np.exp(logarithm))
