"""The straight and the greedy path: baselines for the tree path."""

__lazy_modules__ = ["pcteach.kernels"]

import math

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.validation import check_flag, check_number, check_type
from pcteach.adapters import greedy as adapter
from pcteach.kernels import greedy as kernel
from pcteach.perceptron.construction.flip_path import FlipPath, check_path
from pcteach.perceptron.model import Perceptron


def straight_path(
    problem: Perceptron,
    start: ArrayLike,
    end: ArrayLike | None = None,
    *,
    backend: Backend = "cython",
) -> FlipPath:
    """Flip the coordinates in which two points differ, in ascending order.

    It takes O(mn) time. The row sums move like random walks, so the path rarely consists of
    solutions.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n,)
        The first point.
    end : array_like of shape (n,) or None
        The last point. None means ``-start``.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        The path, with every point checked.

    See Also
    --------
    pcteach.reference.paths.heights : The algorithm in plain Python.
    pcteach.kernels.paths.heights : The compiled kernel.

    Examples
    --------
    >>> straight_path(Perceptron([[1, 1, 1, 1]], kappa=1.0), [1, 1, -1, -1]).margins.tolist()
    [2, 0, -2, 0, 2]
    """
    check_type("problem", problem, Perceptron)
    x = problem.check_point(start, "start")
    flips = np.flatnonzero(x != (-x if end is None else problem.check_point(end, "end")))
    return check_path(problem, x, flips, backend=backend)


def greedy_path(
    problem: Perceptron,
    start: ArrayLike,
    *,
    sharpness: float = 6.0,
    stay_inside: bool = True,
    progress: bool = True,
    backend: Backend = "cython",
) -> FlipPath:
    """Move towards the antipode, always by the flip that minimises a potential.

    Each coordinate is flipped at most once. The potential is Σ cosh(λS) over the row sums S, or Σ
    exp(-λS) in the asymmetric model. A flip costs O(mn). This heuristic is not from the paper and
    has no guarantee.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n,)
        The first point.
    sharpness : float
        λ√n, from 0.01 to 1000. A larger value gives more weight to the rows with the least slack.
    stay_inside : bool
        Whether to stop before the first point that is not a solution. If False, the path continues
        to ``-start``.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        The path, with every point checked.

    See Also
    --------
    pcteach.reference.greedy.greedy_flips : The algorithm in plain Python.
    pcteach.kernels.greedy.greedy_flips : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import multiscale_majority, random_instance
    >>> problem = random_instance(501, 50, rng=0)
    >>> path = greedy_path(problem, multiscale_majority(problem, rng=1).x)
    >>> path.certified, path.distance
    (True, 501)
    """
    check_type("problem", problem, Perceptron)
    x = problem.check_point(start, "start")
    lam = check_number("sharpness", sharpness, 0.01, 1000) / math.sqrt(problem.n) / problem.scale
    min_height = problem.lower if check_flag("stay_inside", stay_inside) else -math.inf
    greedy_flips = kernel.greedy_flips if problem._is_cython(backend) else adapter.greedy_flips
    with Progress("greedy path", problem.n, progress):
        flips, heights = greedy_flips(problem._constraints, x, lam, min_height)
    return FlipPath._from_heights(problem, x, flips, heights)
