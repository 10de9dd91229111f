"""State evolution: the distribution of the beliefs at β = 1 as N → ∞."""

import math
from dataclasses import dataclass

import numpy as np

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_integer, check_number


@dataclass(frozen=True, eq=False)
class StateEvolution:
    """The normal distribution of Γ = ln(√N ψ/(1 - ψ)). Entry t is the value after t iterations.

    Attributes
    ----------
    variance : ndarray of float
        The variance of Γ, the same for members and outsiders.
    member_mean : ndarray of float
        The mean of Γ for a member of the clique.
    outsider_mean : ndarray of float
        The mean of Γ for any other vertex.
    """

    variance: Floats
    member_mean: Floats
    outsider_mean: Floats


def state_evolution(gamma: float, iterations: int) -> StateEvolution:
    """Predict parallel belief propagation from the prior, for β = 1, p = 1/2 and K = γ√N.

    The variance follows x ← γ² eˣ from 0, and the means are ln γ ± x/2. The variance stays finite
    exactly when γ² ≤ 1/e; otherwise it soon overflows, and is reported as infinite. The result is
    due to Deshpande and Montanari (arXiv 1304.7047).

    Parameters
    ----------
    gamma : float
        The ratio γ = K/√N.
    iterations : int
        The number of iterations, at most 10⁷.

    Returns
    -------
    StateEvolution
        The variance and the means at the start and after each iteration.

    Examples
    --------
    >>> state_evolution(0.5, 3).variance.round(3)
    array([0.   , 0.25 , 0.321, 0.345])
    >>> float(state_evolution(0.7, 20).variance[-1])
    inf
    """
    gamma = check_number("gamma", gamma, 1e-9, 1e9)
    variance = np.zeros(check_integer("iterations", iterations, 0, 10**7) + 1)
    with np.errstate(over="ignore"):
        for t in range(1, len(variance)):
            variance[t] = gamma**2 * np.exp(variance[t - 1])
    return StateEvolution(variance, math.log(gamma) + variance / 2, math.log(gamma) - variance / 2)
