"""The online potential rule: each weight is assigned irrevocably when its column is read."""

from collections.abc import Iterator

import numpy as np

from pcteach._utils.types import Floats
from pcteach.reference.rows import pulls


def online_signs(G: Floats, lam: float, symmetric: bool = True) -> Iterator[int]:
    """Yield each weight: the sign that gives the lower potential, or +1 in a tie.

    >>> list(online_signs(np.array([[1, 1, -1, -1]]), lam=1.0))
    [1, -1, 1, -1]
    """
    S = np.zeros(len(G))
    for column in G.T:
        x_j = 1 if column @ pulls(S, lam, symmetric) >= 0 else -1
        S += x_j * column
        yield x_j
