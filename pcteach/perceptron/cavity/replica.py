"""The replica-symmetric equations: the entropy and overlap of a typical instance for n → ∞.

The rows' total message to a weight is normal with variance r, which lecture 15 calls q-hat. The
equations give the overlap q from r, and then the one density α at which both are a fixed point. So
the fixed points form a curve with the parameter r, and both public functions search along it.
"""

__lazy_modules__ = ["scipy.optimize"]  # scipy.optimize is slow to import

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr

from pcteach._utils.validation import check_flag, check_number
from pcteach.perceptron.theory import compute_log_normal_probability

MAX_KAPPA = 10
MIN_LOG_R, MAX_LOG_R = -70, 9  # this range of ln r brackets the capacity at every κ up to MAX_KAPPA
# Exceeds ln r of the last fixed point with q < 1, at every κ up to MAX_KAPPA.
_MAX_TEACHER_LOG_R = 2.5
_MIN_STEP = 0.02  # the minimum step in ln r, which locates the last fixed point to about 10⁻⁵ in α
# The trapezoidal rule for an average over a standard normal variable.
_Z, _STEP = np.linspace(-16, 16, 8001, retstep=True)
_WEIGHTS = _STEP * np.exp(-(_Z**2) / 2) / math.sqrt(2 * math.pi)


class ReplicaSolution(NamedTuple):
    """A fixed point of the replica-symmetric equations.

    Attributes
    ----------
    alpha
        The constraint density m/n.
    entropy
        The limit of ln(number of solutions) / n. A negative value cannot be the true entropy.
    overlap
        The typical value q of x · y / n for two random solutions.
    """

    alpha: float
    entropy: float
    overlap: float


def compute_fixed_point(log_r: float, kappa: float, teacher: bool) -> ReplicaSolution:
    """Return the fixed point of the asymmetric model at which the fields have variance r."""
    r = math.exp(log_r)
    h = math.sqrt(r) * _Z + teacher * r  # a teacher's weights are taken to be +1
    q = _WEIGHTS @ np.tanh(h) ** 2
    u = (kappa - math.sqrt(q) * _Z) / math.sqrt(1 - q)  # a row's bound, standardised
    log_P = log_ndtr(-u)
    # A teacher satisfies every row, which reweights a row by P over its mean.
    log_weight = teacher * (log_P - log_ndtr(-kappa))
    alpha = r * (1 - q) / (_WEIGHTS @ np.exp(log_weight - u**2 - 2 * log_P) / (2 * math.pi))
    terms = np.logaddexp(h, -h) + alpha * np.exp(log_weight) * log_P
    entropy = -r * (1 + q if teacher else 1 - q) / 2 + _WEIGHTS @ terms
    return ReplicaSolution(float(alpha), float(entropy), float(q))


def solve_replica_equations(
    alpha: float, *, kappa: float = 0.0, symmetric: bool = False, teacher: bool = False
) -> ReplicaSolution:
    """Return the replica-symmetric entropy and overlap: the fixed point reached from q = 0.

    In the symmetric model q stays 0, and the entropy is the annealed one. In the asymmetric model
    no fixed point with q < 1 exists at large α, and the overlap is then 1. With a teacher this
    means that the teacher is found, and the entropy is 0. Without one, the entropy is -∞; this is
    reported once q would exceed 0.99, which is beyond the capacity.

    Parameters
    ----------
    alpha : float
        The constraint density m/n.
    kappa : float
        The margin κ, from -10 to 10. It must be positive in the symmetric model.
    symmetric : bool
        Whether the model is the symmetric one.
    teacher : bool
        Whether the patterns are drawn given that a planted vector satisfies them, as in
        `teacher_student_instance` and `planted_instance`. Otherwise they are independent of any
        vector: the storage problem of `random_instance`.

    Returns
    -------
    ReplicaSolution
        The entropy per weight and the overlap.

    See Also
    --------
    capacity : The density at which the entropy of the storage problem vanishes.
    run_amp : The same quantities for one instance.

    Examples
    --------
    >>> solution = solve_replica_equations(0.7)
    >>> round(solution.entropy, 3), round(solution.overlap, 3)
    (0.135, 0.463)
    >>> solve_replica_equations(1.5, teacher=True).overlap
    1.0
    """
    alpha, teacher = check_number("alpha", alpha, 0), check_flag("teacher", teacher)
    kappa = check_number("kappa", kappa, -MAX_KAPPA, MAX_KAPPA)
    if check_flag("symmetric", symmetric) and kappa <= 0:
        raise ValueError(f"kappa must be positive in the symmetric model, got {kappa}")
    get_fixed_point = partial(compute_fixed_point, kappa=kappa, teacher=teacher)
    if symmetric or alpha <= get_fixed_point(MIN_LOG_R).alpha:
        annealed_entropy = math.log(2) + alpha * compute_log_normal_probability(kappa, symmetric)
        return ReplicaSolution(alpha, annealed_entropy, 0.0)

    def compute_step(log_r: float) -> float:
        """Return the change of ln r in one iteration of the equations at `alpha`."""
        return math.log(alpha / get_fixed_point(log_r).alpha)

    # The iteration slows down near a fixed point, so step past it and find it as a bracketed root.
    previous = log_r = float(MIN_LOG_R)
    while (step := compute_step(log_r)) > 0:
        previous, log_r = log_r, log_r + max(step, _MIN_STEP)
        if log_r > (_MAX_TEACHER_LOG_R if teacher else MAX_LOG_R):
            return ReplicaSolution(alpha, 0.0 if teacher else -math.inf, 1.0)
    return get_fixed_point(brentq(compute_step, previous, log_r))._replace(alpha=alpha)


def capacity(kappa: float, *, symmetric: bool = True) -> float:
    """Compute the density m/n above which a large random instance has no solution.

    In the symmetric model this is ``-ln 2 / ln P(|z| ≤ κ)``, where the first moment vanishes
    (Aubin, Perkins and Zdeborová, arXiv 1901.00314). In the asymmetric model it is the prediction
    of Krauth and Mézard (1989), where the replica-symmetric entropy vanishes.

    Parameters
    ----------
    kappa : float
        The margin κ, at most 10, and at least 0 (symmetric) or -10 (asymmetric).
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

    Returns
    -------
    float
        The capacity α_c.

    See Also
    --------
    solve_replica_equations : The entropy that vanishes at this density.

    Examples
    --------
    >>> round(capacity(1.0), 4), round(capacity(0.0, symmetric=False), 3)
    (1.8159, 0.833)
    """
    symmetric = check_flag("symmetric", symmetric)
    kappa = check_number("kappa", kappa, 0 if symmetric else -MAX_KAPPA, MAX_KAPPA)
    if symmetric:
        return -math.log(2) / compute_log_normal_probability(kappa, symmetric)

    get_fixed_point = partial(compute_fixed_point, kappa=kappa, teacher=False)
    log_r = brentq(lambda log_r: get_fixed_point(log_r).entropy, MIN_LOG_R, MAX_LOG_R, xtol=1e-9)
    return get_fixed_point(log_r).alpha
