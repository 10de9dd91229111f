"""The multiscale majority algorithm of Abbe, Li and Sly.

sgn(0) is defined as the first coordinate of x, so that in the symmetric model negating v negates
the output. The rows with the least slack vote, and equal slacks are ordered by row index.
"""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import room

Rounds = Sequence[tuple[int, int]]  # the column count n_i and voter count m_i of rounds 1 to R


def vote(
    block: Floats, S: Floats, m_i: int, symmetric: bool = True, weighted: bool = False, tie: int = 1
) -> Ints:
    """Return the majority vote on each column of `block`, given the row sums S before it.

    >>> vote(np.array([[1, -1], [1, 1], [-1, 1]]), S=np.array([5, 0, -1]), m_i=1)
    array([-1,  1])
    """

    def sgn(values: Floats) -> Ints:
        return np.where(values == 0, tie, np.sign(values)).astype(int)

    voters = np.argsort(room(S, 0, symmetric), kind="stable")[:m_i]
    direction = -sgn(S[voters]) if symmetric else np.ones(m_i)
    entries = block[voters]
    if weighted:  # a voter uses its first ell entries, enough to bring its sum to 0
        ell = np.floor(abs(S[voters]) * math.sqrt(math.pi * m_i / 2))
        entries = np.where(np.arange(block.shape[1]) < ell[:, None], entries, 1)
    return sgn(direction @ entries)


def multiscale_majority(
    G: Floats, v: Ints, rounds: Rounds, symmetric: bool = True, weighted: Collection[int] = ()
) -> Iterator[tuple[Ints, Floats]]:
    """Yield the weights assigned so far and their row sums, after round 0, 1, ..., R.

    >>> for x, S in multiscale_majority(np.ones((1, 4), int), np.array([1, 1]), [(2, 1)]):
    ...     print(x, S)
    [1 1] [2]
    [ 1  1 -1 -1] [0]
    """
    x, S = v, G[:, : len(v)] @ v
    yield x, S
    for i, (n_i, m_i) in enumerate(rounds, start=1):
        block = G[:, len(x) : len(x) + n_i]
        signs = vote(block, S, m_i, symmetric, i in weighted, tie=v[0])
        x, S = np.append(x, signs), S + block @ signs
        yield x, S
