"""The online potential rule: one pass over the columns, without backtracking."""

__lazy_modules__ = ["pcteach.kernels"]

import math

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.validation import check_number, check_type
from pcteach.adapters import online as adapter
from pcteach.kernels import online as kernel
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.result import Attempt


def online_potential(
    problem: Perceptron,
    *,
    sharpness: float = 1.5,
    progress: bool = True,
    backend: Backend = "cython",
) -> Attempt:
    """Assign the weights in order, each with the sign that gives the lower potential.

    The potential is Σ cosh(λS) over the partial row sums S, or Σ exp(-λS) in the asymmetric model.
    The rule is deterministic, and weight j depends only on the columns up to j. The cost is O(mn).

    Parameters
    ----------
    problem : Perceptron
        The instance.
    sharpness : float
        λ√m, from 0.001 to 1000. A larger value gives more weight to the rows with the least slack.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    Attempt
        The point `x`, whether it is `solved`, and its `violations`.

    See Also
    --------
    pcteach.reference.online.online_signs : The algorithm in plain Python.
    pcteach.kernels.online.online_signs : The compiled kernel.

    References
    ----------
    Bansal and Spencer, arXiv 1903.06898.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> online_potential(random_instance(1001, 80, rng=0))
    Attempt(solved=True, violations=0)
    """
    check_type("problem", problem, Perceptron)
    lam = check_number("sharpness", sharpness, 0.001, 1000) / math.sqrt(problem.m) / problem.scale
    online_signs = kernel.online_signs if problem._is_cython(backend) else adapter.online_signs
    with Progress("online rule", problem.n, progress):
        x = online_signs(problem._constraints, lam)
    return Attempt(x, problem.violations(x))
