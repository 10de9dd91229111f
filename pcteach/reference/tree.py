"""The traversal of the leaves of the interpolation tree of Abbe, Li and Sly.

A prefix T holds the first few blocks of a point. The list A holds the remaining rounds, each as
the function that maps a prefix to its next block.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np

from pcteach._utils.types import Floats, Ints
from pcteach.reference.majority import Rounds, vote

Round = Callable[[Ints], Ints]


def round_functions(
    G: Floats, rounds: Rounds, symmetric: bool = True, weighted: Collection[int] = ()
) -> list[Round]:
    """Return the functions A₁, ..., A_R of the rounds of multiscale majority.

    >>> (A_1,) = round_functions(np.ones((1, 4)), [(2, 1)])
    >>> A_1(np.array([1, 1]))
    array([-1, -1])
    """

    def compute_block(i: int, n_i: int, m_i: int, T: Ints) -> Ints:
        S, block = G[:, : len(T)] @ T, G[:, len(T) : len(T) + n_i]
        return vote(block, S, m_i, symmetric, i in weighted, tie=T[0])

    return [partial(compute_block, i, n_i, m_i) for i, (n_i, m_i) in enumerate(rounds, start=1)]


def interpolate(a: Ints, b: Ints, k: int) -> Ints:
    """Return I(a, b, k): a, flipped at the first k indices where it differs from b.

    >>> interpolate(np.array([1, 1, 1, 1]), np.array([-1, 1, -1, -1]), 2)
    array([-1,  1, -1,  1])
    """
    mixture = a.copy()
    mixture[np.flatnonzero(a != b)[:k]] *= -1
    return mixture


def bridge(A: list[Round], T: Ints, a: Ints, b: Ints) -> Iterator[Ints]:
    """Yield the point after each flip, while the block after the prefix T changes from a to b.

    With an empty prefix and b = -a, this is the whole path from A(v) to A(-v).

    >>> A, v = round_functions(np.ones((1, 3)), [(1, 1)]), np.array([1, 1])
    >>> [x.tolist() for x in bridge(A, v[:0], v, -v)]
    [[1, 1, 1], [-1, 1, 1], [-1, -1, 1]]
    """
    for k in range(np.count_nonzero(a != b)):
        child, successor = (np.append(T, interpolate(a, b, i)) for i in (k, k + 1))
        yield from cross(A, child, successor)


def cross(A: list[Round], T: Ints, T_next: Ints) -> Iterator[Ints]:
    """Yield the point after each flip, from the first leaf under T to the first under T_next.

    >>> A = round_functions(np.ones((1, 2)), [(1, 1)])
    >>> [x.tolist() for x in cross(A, np.array([1]), np.array([-1]))]
    [[1, 1], [-1, 1]]
    """
    if not A:  # T is a leaf
        yield T_next
        return
    a, b = A[0](T), A[0](T_next)
    yield from bridge(A[1:], T, a, b)
    yield from cross(A[1:], np.append(T, b), np.append(T_next, b))
