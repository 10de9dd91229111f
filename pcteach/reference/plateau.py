"""Tabu search on cliques: additions, swaps along a plateau, and perturbations."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.types import Bools

TABU_TENURE = 10  # a removed vertex is tabu until this many more have been removed
WIDE_PLATEAU_RATIO = 0.75  # a plateau is wide above this many possible swaps per member


def choose_vertex(mask: Bools, rng: Generator) -> int | None:
    """Return a uniformly random vertex at which `mask` is true, or None if there is none."""
    vertices = np.flatnonzero(mask)
    return int(vertices[int(rng.random() * len(vertices))]) if len(vertices) else None


def search_plateaus(
    adjacent: Bools, swap_limits: Iterator[int], rng: Generator
) -> Iterator[list[int]]:
    """Yield the clique after each step, which adds a vertex and removes its non-neighbours.

    A perturbation forces a least visited vertex in. The clique then grows if it can, and otherwise
    swaps one member (or else two) for a vertex that is not tabu. The next perturbation comes when
    no move is left, or the swap attempts reach the current value of `swap_limits`.

    >>> cliques = search_plateaus(~np.eye(3, dtype=bool), iter([0]), np.random.default_rng(0))
    >>> [len(next(cliques)) for _ in range(3)]
    [1, 2, 3]
    """
    clique, tabu_list, swaps_left = list[int](), deque[int](maxlen=TABU_TENURE), 0
    visit_counts, missing = np.zeros((2, len(adjacent)), int)  # missing edges to the clique
    while True:
        swaps_left = swaps_left or next(swap_limits)
        visit_counts[clique] += 1
        v, previous_missing = choose_vertex(visit_counts == visit_counts.min(), rng), missing
        visit_counts[v] += 1
        while v is not None:
            tabu_list.extend(sorted(u for u in clique if not adjacent[v, u]))
            clique = [u for u in clique if adjacent[v, u]] + [v]
            yield clique
            missing = (~adjacent[clique]).sum(axis=0)
            v = choose_vertex(missing == 0, rng)
            if v is None and swaps_left:
                allowed = ~np.isin(np.arange(len(adjacent)), [*clique, *tabu_list])
                swaps = allowed & (missing == 1)
                if not swaps.any():
                    swaps = allowed & (missing == 2)
                elif swaps.sum() > WIDE_PLATEAU_RATIO * len(clique):
                    swaps &= previous_missing > 1  # only swaps that the perturbation enabled
                v, swaps_left = choose_vertex(swaps, rng), swaps_left - 1
