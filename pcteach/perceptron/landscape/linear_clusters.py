"""A path that reverses a fraction of the signs of a solution with positive slack."""

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.validation import check_integer, check_type
from pcteach.perceptron.construction import FlipPath, Schedule, tree_path
from pcteach.perceptron.model import Perceptron

_ROUNDS = ((0.4, 9), (0.15, 1))  # empirical: block size relative to round 0, and voter count


def peak_path(
    problem: Perceptron,
    start: ArrayLike,
    distance: int,
    *,
    max_flips: int = 10**7,
    progress: bool = True,
    backend: Backend = "cython",
) -> FlipPath:
    """Reverse the first `distance` signs of a solution along a small interpolation tree.

    This is our reconstruction of the clusters of linear size of Abbe, Li and Sly (arXiv
    2111.03084), not their construction. Those signs are round 0 of `tree_path`, two short rounds of
    votes repair the rows with the least slack, and the other weights stay fixed. For other rounds,
    call ``tree_path(free=...)``.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n,)
        The first point.
    distance : int
        The number of signs to reverse, from 1 to n.
    max_flips : int
        The maximum length, up to 10⁸. A longer path is truncated and is not `certified`.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        The path. If it is `certified`, the cluster of `start` has diameter at least `distance`.

    See Also
    --------
    pcteach.reference.tree.bridge : The algorithm in plain Python.
    pcteach.kernels.tree.bridge : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import planted_instance
    >>> problem = planted_instance(1001, 1001, kappa=0.3, rng=0).with_kappa(1.0)
    >>> path = peak_path(problem, problem.planted, 10)
    >>> path.certified, path.distance >= 10
    (True, True)
    """
    check_type("problem", problem, Perceptron)
    x = problem.check_point(start, "start")
    blocks, voters = [check_integer("distance", distance, 1, problem.n)], []
    for fraction, max_voters in _ROUNDS:
        if block_size := min(round(fraction * blocks[0]), problem.n - sum(blocks)):
            blocks.append(block_size)
            voters.append(min(max_voters, problem.m))
    schedule = Schedule(tuple(blocks), tuple(voters))
    return tree_path(
        problem, start=x, schedule=schedule, free=np.arange(schedule.n), max_flips=max_flips,
        progress=progress, backend=backend,
    )  # fmt: skip
