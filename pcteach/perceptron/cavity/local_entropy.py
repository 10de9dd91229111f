"""The entropy of the solutions at a given distance from a point, at sizes beyond enumeration."""

__lazy_modules__ = ["scipy.optimize"]  # scipy.optimize is slow to import

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.types import Floats, Ints
from pcteach._utils.validation import check_integer, check_type
from pcteach.perceptron.cavity.amp import find_fixed_point
from pcteach.perceptron.checks import check_reals
from pcteach.perceptron.model import Perceptron

# The tolerance on the fields; the entropy is stationary, so its error is far smaller.
_TOLERANCE = 1e-4


def _create_distance_field(x: Ints, distance: float) -> Callable[[Floats], Floats]:
    """Return the function that finds the field γx which puts the means at `distance` from x."""
    overlap = 1 - 2 * distance

    def get_field(h: Floats) -> Floats:
        aligned = h * x
        # tanh is increasing, so the root lies between those for the largest and the smallest entry.
        low, high = math.atanh(overlap) - np.array([aligned.max() + 1, aligned.min() - 1])
        if not high - low < 1e6:  # the iteration has diverged
            return np.full(len(x), np.nan)
        return x * brentq(lambda gamma: np.tanh(aligned + gamma).mean() - overlap, low, high)

    return get_field


def estimate_local_entropy(
    problem: Perceptron,
    x: ArrayLike,
    distances: ArrayLike,
    *,
    damping: float = 0.8,
    max_iterations: int = 1000,
    progress: bool = True,
    backend: Backend = "cython",
) -> Floats:
    """Estimate ln(number of solutions at each distance from x) / n by message passing.

    This is `run_amp` in a field γx, where each iteration chooses γ so that the mean distance from x
    is the requested one. Each distance is a separate run.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    x : ArrayLike
        The reference point, n signs. It need not be a solution.
    distances : ArrayLike
        Hamming distances as fractions of n, from 0 to 1.
    damping : float
        The weight of the old value in each update, from 0 to 0.999.
    max_iterations : int
        The limit on the number of iterations at each distance.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        As in `run_amp`.

    Returns
    -------
    Floats
        The entropy per weight, in the shape of `distances`. It is NaN where there is no valid
        estimate: where the iteration does not converge, or gives a negative entropy. Either
        happens where no solution lies at that distance, but NaN does not prove that none does.

    See Also
    --------
    local_entropy : The exact value for small n.
    planted_local_entropy : The exact annealed value around a planted solution.
    pcteach.reference.amp.iterate_amp : The algorithm in plain Python.
    pcteach.kernels.amp.iterate_amp : Its kernel.

    Examples
    --------
    >>> from pcteach.perceptron import planted_instance
    >>> problem = planted_instance(2001, 2401, rng=0)
    >>> estimate_local_entropy(problem, problem.planted, [0.005, 0.3]).round(1)
    array([nan, 0.2])
    """
    check_type("problem", problem, Perceptron)
    point, fractions = problem.check_point(x), check_reals("distances", distances)
    max_iterations = check_integer("max_iterations", max_iterations, 1)
    if (invalid := fractions[(fractions < 0) | (fractions > 1)]).size:
        raise ValueError(f"distances must be fractions of n, from 0 to 1, got {invalid[0]:g}")

    entropies = np.full(fractions.shape, np.nan)
    with Progress("local entropy", fractions.size * max_iterations, progress) as bar:
        for index, distance in np.ndenumerate(fractions):
            if min(distance, 1 - distance) * problem.n < 0.5:  # the shell is the point x or -x
                entropy = 0 if problem.is_solution(point if distance < 0.5 else -point) else np.nan
            else:
                get_field = _create_distance_field(point, distance)
                entropy = find_fixed_point(
                    problem, get_field, damping, _TOLERANCE, max_iterations, backend
                ).entropy
            entropies[index] = entropy if entropy >= 0 else np.nan
            bar.offset += max_iterations
    return entropies
