"""The greedy path from x to its antipode -x."""

from collections.abc import Iterator

import numpy as np

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import pulls


def greedy_flips(G: Floats, x: Ints, lam: float, symmetric: bool = True) -> Iterator[int]:
    """Yield each coordinate once, always the one whose flip minimises the potential.

    Flipping j changes Σ cosh(λS), or Σ exp(-λS), by a constant plus a positive multiple of
    x_j Σ_r G_rj pulls(S)_r. (For real patterns, this holds to first order in λ.)

    >>> list(greedy_flips(np.array([[1, -1, 1]]), np.array([1, 1, 1]), lam=1.0))
    [0, 1, 2]
    """
    S, flipped = G @ x, np.zeros(len(x), bool)
    while not flipped.all():
        cost = x * (pulls(S, lam, symmetric) @ G)
        j = int(np.where(flipped, np.inf, cost).argmin())
        S, flipped[j] = S - 2 * x[j] * G[:, j], True
        yield j
