"""Simulated annealing on the weights of a perceptron."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import room


def energy(S: Floats, wall: float | Floats, symmetric: bool) -> int:
    """Return the total constraint violation, in steps of 2: one flip changes S by ±2.

    >>> energy(np.array([-7, 1, 5]), 3, symmetric=True)
    3
    """
    return int(np.ceil(-room(S, wall, symmetric) / 2).clip(min=0).sum())


def anneal(
    G: Floats,
    kappa: float | Floats,
    x: Ints,
    betas: Iterable[float],
    rng: Generator,
    symmetric: bool = True,
) -> Iterator[tuple[Ints, int]]:
    """Yield x and its energy after each Metropolis attempt, with one sweep of n attempts per β.

    >>> ones = np.ones(4, int)
    >>> [E for x, E in anneal(np.ones((1, 4)), 0, ones, [9.0], np.random.default_rng(0))]
    [1, 0, 0, 0]
    """
    n, x = len(x), x.copy()
    S, bound = G @ x, kappa * math.sqrt(n)
    E = energy(S, bound, symmetric)
    for beta in betas:
        for _ in range(n):
            j = int(rng.random() * n)
            new_S = S - 2 * x[j] * G[:, j]
            delta_E = energy(new_S, bound, symmetric) - E
            if delta_E <= 0 or rng.random() < math.exp(-beta * delta_E):
                x[j], S, E = -x[j], new_S, E + delta_E
            yield x, E
