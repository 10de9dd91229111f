"""Markov chains on the cliques of a graph: Metropolis, kinetic Monte Carlo and replica exchange.

`adjacent` is the N × N boolean matrix, false on the diagonal. An attempt picks one of the N
vertices. If the clique has size s, a member is removed with probability ``remove[s]``, and a vertex
adjacent to every member is added with probability ``add[s]``.

Each generator updates one list in place, so copy a yielded state to keep it.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.types import Bools, Floats


def metropolis(
    adjacent: Bools, add: Floats, remove: Floats, rng: Generator, start: Iterable[int] = ()
) -> Iterator[list[int]]:
    """Yield the clique after each attempt of the Metropolis algorithm.

    >>> triangle, rng = ~np.eye(3, dtype=bool), np.random.default_rng(0)
    >>> chain = metropolis(triangle, [1, 1, 1, 1], [0, 0, 0, 0], rng)
    >>> [len(next(chain)) for _ in range(6)]
    [1, 2, 3, 3, 3, 3]
    """
    clique = list(start)
    while True:
        v, s = int(rng.random() * len(adjacent)), len(clique)
        if v in clique:
            if rng.random() < remove[s]:
                clique.remove(v)
        elif adjacent[v, clique].all() and rng.random() < add[s]:
            clique.append(v)
        yield clique


def geometric(q: float, rng: Generator) -> float:
    """Draw the number of attempts up to the first success of probability q, by inverse transform.

    >>> rng = np.random.default_rng(0)
    >>> round(sum(geometric(0.1, rng) for _ in range(10_000)) / 10_000)
    10
    """
    u = 1 - rng.random()
    if not 0 < q < 1:
        return 1.0 if q >= 1 else math.inf
    return float(np.floor(math.log(u) / math.log1p(-q))) + 1  # P(more than w) = (1 - q)^w


def rejection_free(
    adjacent: Bools, add: Floats, remove: Floats, rng: Generator,
    start: Iterable[int] = (), until: float = 1e100,
) -> Iterator[tuple[float, list[int]]]:  # fmt: skip
    """Yield the clock, in attempts, and the clique after each move of kinetic Monte Carlo.

    This is the process of `metropolis`, with each run of rejections drawn at once.

    >>> triangle, rng = ~np.eye(3, dtype=bool), np.random.default_rng(0)
    >>> [len(clique) for clock, clique in rejection_free(triangle, [1] * 4, [0] * 4, rng)]
    [1, 2, 3]
    """
    clique, clock = list(start), 0.0
    while clock < until:
        s, candidates = len(clique), np.flatnonzero(adjacent[clique].all(axis=0))
        add_rate, remove_rate = len(candidates) * add[s], s * remove[s]
        clock += geometric((add_rate + remove_rate) / len(adjacent), rng)
        if clock > until:
            return
        if rng.random() < add_rate / (add_rate + remove_rate):
            clique.append(int(candidates[int(rng.random() * len(candidates))]))
        else:
            clique[int(rng.random() * s)] = clique[-1]  # overwrite a random member with the last
            clique.pop()
        yield clock, clique


def tempering(
    advance: Callable[[int, list[int]], list[int]], betas: Floats, H: Floats, rng: Generator,
    start: Iterable[int] = (),
) -> Iterator[list[list[int]]]:  # fmt: skip
    """Yield the clique of every replica before each round of replica exchange.

    ``advance(i, clique)`` runs a chain at ``betas[i]``. ``H[s]`` is the energy at size s.

    >>> triangle, rng, betas = ~np.eye(3, dtype=bool), np.random.default_rng(0), [9.0, 0.0]
    >>> def advance(i, clique):
    ...     chain = metropolis(triangle, [1] * 4, [math.exp(-betas[i])] * 4, rng, clique)
    ...     return [next(chain) for _ in range(30)][-1]
    >>> cold, hot = next(tempering(advance, betas, [0, -1, -2, -3], rng))
    >>> sorted(cold)
    [0, 1, 2]
    """
    cliques = [list(start) for _ in betas]
    while True:
        cliques = [advance(i, clique) for i, clique in enumerate(cliques)]
        yield cliques
        for i in range(len(betas) - 1):
            energy_gap = H[len(cliques[i])] - H[len(cliques[i + 1])]
            if rng.random() < math.exp(min(0.0, (betas[i] - betas[i + 1]) * energy_gap)):
                cliques[i], cliques[i + 1] = cliques[i + 1], cliques[i]
