"""Marginals and the entropy of one perceptron, by approximate message passing."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress, report_progress
from pcteach._utils.types import Floats
from pcteach._utils.validation import check_integer, check_number, check_type
from pcteach.adapters import amp as adapter
from pcteach.kernels import amp as kernel
from pcteach.perceptron.checks import check_reals
from pcteach.perceptron.model import Perceptron
from pcteach.reference.amp import MIN_VARIANCE

MAX_FIELD = 1e6  # tanh(h) already rounds to ±1 at |h| = 20


@dataclass(frozen=True, eq=False)
class AmpRun:
    """The result of `run_amp`.

    Attributes
    ----------
    means
        The estimated mean of each weight over the solutions, from -1 to 1.
    entropy
        The Bethe entropy per weight, which estimates ln(number of solutions) / n. It is negative
        where the method fails, as above the capacity, and it is NaN unless `converged`.
    iterations
        The number of iterations.
    converged
        Whether the iteration reached a fixed point.
    """

    means: Floats = field(repr=False)
    entropy: float
    iterations: int
    converged: bool

    @property
    def overlap(self) -> float:
        """The mean of the squared `means`, which estimates x · y / n for two random solutions."""
        return float(np.mean(self.means**2))


def find_fixed_point(
    problem: Perceptron, get_field: Callable[[Floats], Floats | float], damping: float,
    tolerance: float, max_iterations: int, backend: Backend,
) -> AmpRun:  # fmt: skip
    """Validate the options of the iteration, and run it until the fields stop changing."""
    damping = check_number("damping", damping, 0, 0.999)
    tolerance = check_number("tolerance", tolerance, 0, 0.1)
    max_iterations = check_integer("max_iterations", max_iterations, 1)
    iterate_amp = kernel.iterate_amp if problem._is_cython(backend) else adapter.iterate_amp
    if problem.symmetric and problem.wall == 0:  # every row has probability 0, so ln P is -∞
        return AmpRun(np.zeros(problem.n), math.nan, 0, False)

    states = iterate_amp(problem._constraints, get_field, damping)
    (fields, entropy), iterations, converged = next(states), 0, False
    while iterations < max_iterations and not converged:
        with np.errstate(all="ignore"):  # a diverging run overflows, and is stopped below
            new_fields, new_entropy = next(states)
        if not math.isfinite(new_entropy):
            break
        change = np.max(np.abs(new_fields - fields) / (1 + np.abs(fields)))
        converged = bool(max(change, abs(new_entropy - entropy)) <= tolerance * (1 - damping))
        fields, entropy, iterations = new_fields, new_entropy, iterations + 1
        report_progress(iterations)

    means = np.tanh(fields)
    if converged and np.sum(1 - means**2) < MIN_VARIANCE:
        # The means are one point. Unless it is a solution, only the floor on V ended a divergence.
        entropy, converged = 0.0, problem.is_solution(np.where(means < 0, -1, 1))
    return AmpRun(means, entropy if converged else math.nan, iterations, converged)


def run_amp(
    problem: Perceptron,
    *,
    field: ArrayLike = 0.0,
    damping: float = 0.5,
    tolerance: float = 1e-6,
    max_iterations: int = 1000,
    progress: bool = True,
    backend: Backend = "cython",
) -> AmpRun:
    """Estimate the mean of each weight and the number of solutions by approximate message passing.

    The method assumes that the entries of each row are independent, with mean 0 and equal variance.
    An iteration costs O(mn). In the symmetric model without a field every mean is 0.

    Parameters
    ----------
    problem : Perceptron
        The instance, of either model, with signs or real patterns.
    field : ArrayLike
        An external field b, as one number or one for each weight. It gives a solution x the weight
        exp(b · x), and `means` and `entropy` are those of this distribution.
    damping : float
        The weight of the old value in each update, from 0 to 0.999.
    tolerance : float
        The run has converged when an undamped update would change no field h by more than this
        multiple of 1 + |h|.
    max_iterations : int
        The limit on the number of iterations.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        The kernel works on the packed signs, and the reference on a dense copy of G.

    Returns
    -------
    AmpRun
        The means, the entropy per weight, and whether the run converged.

    See Also
    --------
    pcteach.reference.amp.iterate_amp : The algorithm in plain Python.
    pcteach.kernels.amp.iterate_amp : Its kernel.
    solve_replica_equations : The limit of the entropy and overlap for large n.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> amp = run_amp(random_instance(1001, 500, kappa=0, symmetric=False, rng=0))
    >>> amp.converged, round(amp.entropy, 1)
    (True, 0.3)
    """
    check_type("problem", problem, Perceptron)
    external_field = check_reals("field", field).clip(-MAX_FIELD, MAX_FIELD)
    if external_field.shape not in ((), (problem.n,)):
        raise ValueError(
            f"field must be a number or have shape ({problem.n},), got shape {external_field.shape}"
        )
    with Progress("AMP", max_iterations, progress):
        return find_fixed_point(
            problem, lambda h: external_field, damping, tolerance, max_iterations, backend
        )
