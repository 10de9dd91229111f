"""The time that BayesMC takes to recover a planted clique, from theory alone (lecture 14).

The chain is reduced to the state (j, o): its clique has j planted members and o outsiders. A run
has three stages. The *search* ends at the *gate*, an absorbing boundary at j = log₂N. A run that
arrives with an outsider is delayed in a metastable state, the *trap*. The *filling* is a
birth-death chain that adds the remaining members.
"""

__lazy_modules__ = ["scipy.optimize"]  # slow to import

import math
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import bisect, minimize_scalar

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_number
from pcteach.clique.first_passage import first_passage
from pcteach.clique.free_energy import check_sizes, free_energy_map
from pcteach.clique.posterior import log_odds
from pcteach.clique.rates import MAX_BETA

LN2 = math.log(2)
# `filling` ignores removals before this many final steps. If they mattered there, the time would
# exceed e^10000 sweeps.
LAST_STEPS = 10_000


@dataclass(frozen=True)
class Prediction:
    """A predicted run. Times are natural logarithms of sweeps, so that none overflows.

    Attributes
    ----------
    log_median : float
        The median time to recovery.
    log_search : float
        The mean first-passage time to the gate, where the clique has log₂N planted members.
    log_trap : float
        The mean time to remove an outsider from a typical metastable state.
    log_filling : float
        The mean time from the gate to all K members.
    trap_chance : float
        The probability of reaching the gate with an outsider.
    """

    log_median: float
    log_search: float
    log_trap: float
    log_filling: float
    trap_chance: float


def gate(n: int, k: int) -> int:
    """Return the member count at which at most one outsider is expected to be adjacent to all."""
    return min(k, max(1, math.ceil(math.log2(n))))


def log_acceptance(s: ArrayLike, n: int, k: int, beta: float) -> tuple[Floats, Floats]:
    """Return ln add(s) and ln remove(s), as logarithms because the rates can underflow."""
    log_r = log_odds(s, n, k)
    return np.minimum(0, beta * log_r), np.minimum(0, -beta * (log_r - LN2))


def moves(n: int, k: int, beta: float, j: int, o: int) -> dict[tuple[int, int], float]:
    """Return ln of the rate per sweep to each neighbour of (j, o), averaged over the edges."""
    s = j + o
    log_add, log_remove = log_acceptance(s, n, k, beta)
    transitions = [
        ((j + 1, o), (k - j) / 2**o, log_add),
        ((j, o + 1), (n - k - o) / 2**s, log_add),
        ((j - 1, o), j, log_remove),
        ((j, o - 1), o, log_remove),
    ]
    return {state: math.log(count) + float(log_p) for state, count, log_p in transitions if count}


def log_lasting(n: int, k: int, beta: float, j: int, o: int) -> float:
    """Return ln of the probability that a removal which led to (j, o) is not reversed next."""
    log_exit_rate = np.logaddexp.reduce(list(moves(n, k, beta, j, o).values()))
    return log_exit_rate - np.logaddexp(log_exit_rate, log_acceptance(j + o, n, k, beta)[0])


def search(n: int, k: int, beta: float) -> dict[tuple[int, int], Floats]:
    """Map each (j, o) to ln of its mean time to the gate, and of P(o = 0) and P(o > 0) there."""
    J, sizes = gate(n, k), np.arange(3 * n.bit_length() + 2)
    is_feasible = np.isfinite(free_energy_map(sizes[: J + 1, None], sizes, n, k, beta=beta))
    states = [(j, o) for j, o in np.argwhere(is_feasible).tolist() if j < J]
    column = {
        (J, o): min(o, 1) for o in np.flatnonzero(is_feasible[J]).tolist()
    }  # absorbing states
    column |= {state: 2 + x for x, state in enumerate(states)}
    log_survival = {state: log_lasting(n, k, beta, *state) for state in states}

    log_rates = np.full((len(states), 2 + len(states)), -np.inf)
    for x, state in enumerate(states):
        for target, log_rate in moves(n, k, beta, *state).items():
            if target in column:  # min selects the smaller of the two cliques
                log_rates[x, column[target]] = log_rate + log_survival[min(state, target)]
    return dict(zip(states, first_passage(log_rates, exits=2), strict=True))


def filling(n: int, k: int, beta: float, log_step: float) -> float:
    """Return ln of the mean time from the gate J to k members, by the birth-death recursion.

    `log_step` is ln of the mean time to return from J - 1 members to J.
    """
    J = gate(n, k)
    start, log_total = max(J, k - LAST_STEPS), -math.inf
    if start > J:  # before `start`, each of the k - j missing members is added at rate 1
        log_total, log_step = math.log(math.log1p((start - J) / LAST_STEPS)), -math.inf
    j = np.arange(start, k)
    log_add, log_remove = log_acceptance(j, n, k, beta)
    for log_up, log_down in zip(np.log(k - j) + log_add, np.log(j) + log_remove, strict=True):
        log_step = np.logaddexp(0, log_down + log_step) - log_up
        log_total = np.logaddexp(log_total, log_step)
    return float(log_total)


def mixture_median(log_fast: float, log_slow: float, slow_chance: float) -> float:
    """Return ln of the median of a mixture of two exponential distributions, by bisection."""

    def compute_excess_survival(log_t: float) -> float:
        ratios = np.exp(np.minimum(log_t - np.array([log_fast, log_slow]), 10))  # exp(-e^10) is 0
        return np.dot([1 - slow_chance, slow_chance], np.exp(-ratios)) - 1 / 2

    return bisect(compute_excess_survival, log_fast - 1, log_slow + 1, maxiter=200)


def predict_recovery(n: int, k: int, *, beta: float) -> Prediction:
    """Predict the duration of each stage of a `bayes_mc` run, for edge probability 1/2.

    Parameters
    ----------
    n, k : int
        The numbers of vertices and of planted members.
    beta : float
        The inverse temperature.

    Returns
    -------
    Prediction
        The times, as natural logarithms of sweeps.

    See Also
    --------
    predicted_sweeps : The median time alone, in sweeps.

    Examples
    --------
    >>> cold = predict_recovery(2000, 60, beta=1.0)
    >>> round(cold.log_search), round(cold.log_trap), round(cold.log_filling)
    (13, 21, 1)
    """
    n, k = check_sizes(n, k)
    beta = check_number("beta", beta, 0, MAX_BETA)
    J, passage = gate(n, k), search(n, k, beta)
    log_search, _, log_chance = passage[0, 0].tolist()
    log_step = passage[J - 1, 0][0] + log_lasting(n, k, beta, J - 1, 0)
    log_filling = filling(n, k, beta, log_step)
    c = J + (k - J) / 2  # the expected number of members adjacent to the outsider
    log_trap = -float(log_acceptance(c + 1, n, k, beta)[1]) if c < k else -math.inf

    log_direct, trap_chance = np.logaddexp(log_search, log_filling), min(1.0, math.exp(log_chance))
    log_median = mixture_median(log_direct, np.logaddexp(log_direct, log_trap), trap_chance)
    return Prediction(log_median, log_search, log_trap, log_filling, trap_chance)


def predicted_sweeps(n: int, k: int, *, beta: float) -> float:
    """Predict the median time that `bayes_mc` needs to recover the planted clique, for p = 1/2.

    The theory needs no graph. It is an approximation, whose accuracy docs/recovery.md gives.

    Parameters
    ----------
    n, k : int
        The numbers of vertices, at most 10¹⁰, and of planted members.
    beta : float
        The inverse temperature.

    Returns
    -------
    float
        The median number of sweeps, or ``inf`` if it exceeds 10³⁰⁸.

    See Also
    --------
    predict_recovery : The logarithm of this time, and of each stage's time.

    Examples
    --------
    >>> [f"{predicted_sweeps(2000, 50, beta=beta):.0e}" for beta in (0.02, 0.2, 1.0)]
    ['9e+08', '2e+03', '3e+07']
    """
    log_median = predict_recovery(n, k, beta=beta).log_median
    return math.exp(log_median) if log_median < math.log(sys.float_info.max) else math.inf


def predicted_best_beta(n: int, k: int) -> float:
    """Find the inverse temperature that minimises `predicted_sweeps`.

    Parameters
    ----------
    n, k : int
        The numbers of vertices and of planted members.

    Returns
    -------
    float
        The best β from 1/k to 1, to about 2%.

    Examples
    --------
    >>> round(predicted_best_beta(2000, 50), 1)
    0.3
    """
    n, k = check_sizes(n, k)
    best = minimize_scalar(
        lambda log_beta: predict_recovery(n, k, beta=math.exp(log_beta)).log_median,
        bounds=(-math.log(k), 0),
        options={"xatol": 0.02},
    )
    return math.exp(best.x)
