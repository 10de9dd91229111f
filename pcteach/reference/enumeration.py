"""Exhaustive enumeration of the solutions of a small perceptron."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import room

# Both back ends abort the enumeration if a sampled estimate of the solution count exceeds the
# limit by this many standard errors.
CONFIDENCE_SIGMAS = 5


def solutions(G: Floats, kappa: float | Floats, symmetric: bool = True) -> Iterator[Ints]:
    """For each second half of x, yield the solutions that end in it, as the rows of an array.

    As in meet in the middle, the row sums of all first halves are computed once and reused.

    >>> np.vstack(list(solutions(np.array([[1, 1, 1, 1], [1, 1, -1, -1]]), kappa=0)))
    array([[-1,  1, -1,  1],
           [ 1, -1, -1,  1],
           [-1,  1,  1, -1],
           [ 1, -1,  1, -1]])
    """
    m, n = G.shape
    half, bounds = n // 2, np.full(m, kappa * math.sqrt(n))
    first_halves = np.array(list(product((-1, 1), repeat=half)), int)
    first_sums = G[:, :half] @ first_halves.T
    for second_half in product((-1, 1), repeat=n - half):
        second_sums = G[:, half:] @ second_half
        feasible = np.arange(len(first_halves))
        for r in range(m):
            S_r = first_sums[r, feasible] + second_sums[r]
            feasible = feasible[room(S_r, bounds[r], symmetric) >= 0]
            if len(feasible) == 0:
                break
        yield np.hstack([first_halves[feasible], np.tile(second_half, (len(feasible), 1))])


def count_solutions(blocks: Iterable[Ints]) -> int:
    """Count the rows of the arrays that `solutions` yields, without storing them.

    >>> count_solutions(solutions(np.array([[1, 1, 1, 1]]), kappa=0))
    6
    """
    return sum(len(block) for block in blocks)
