"""The Metropolis chain on sets of M vertices, whose energy is their number of missing edges."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.types import Bools, Ints

CLEAN_UP_ROUNDS = 3


def swap_chain(adjacent: Bools, start: Ints, beta: float, rng: Generator) -> Iterator[Ints]:
    """Yield the set, updated in place, after each Metropolis attempt to swap one vertex.

    >>> adjacent = np.zeros((6, 6), bool)
    >>> adjacent[:3, :3] = ~np.eye(3, dtype=bool)  # a triangle, and three isolated vertices
    >>> chain = swap_chain(adjacent, [3, 4, 5], 20.0, np.random.default_rng(0))
    >>> sorted([next(chain) for _ in range(200)][-1].tolist())
    [0, 1, 2]
    """
    inside, outside = np.array(start), np.delete(np.arange(len(adjacent)), start)
    degrees = adjacent[inside].sum(axis=0)  # each vertex's number of neighbours in the set
    while True:
        i, j = int(rng.random() * len(inside)), int(rng.random() * len(outside))
        old, new = inside[i], outside[j]
        delta_E = degrees[old] - (degrees[new] - adjacent[old, new])
        if delta_E <= 0 or rng.random() < math.exp(-beta * delta_E):
            inside[i], outside[j] = new, old
            degrees = degrees + adjacent[new] - adjacent[old]
        yield inside


def clean_up(adjacent: Bools, members: Ints, K: int, rounds: int = CLEAN_UP_ROUNDS) -> Ints:
    """Replace `members`, `rounds` times, by the K vertices with the most neighbours among them.

    >>> adjacent = np.zeros((6, 6), bool)
    >>> adjacent[3:, 3:] = ~np.eye(3, dtype=bool)
    >>> clean_up(adjacent, [0, 3, 4], 3)
    array([3, 4, 5])
    """
    for _ in range(rounds):
        degrees = adjacent[members].sum(axis=0)
        degrees[members] += 1  # a member counts as its own neighbour
        members = np.sort(np.argsort(-degrees, kind="stable")[:K])  # ties go to low indices
    return members
