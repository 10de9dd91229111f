"""Depth-first search of nested neighbourhoods, ordered by approximate message passing (AMP)."""

from collections.abc import Generator

import numpy as np

from pcteach._utils.types import Bools, Floats, Ints

AMP_ITERATIONS = 4
MAX_PRIOR = 0.5  # upper bound on K / N
# The expansion in ψ fails for a large ψ, so ψ is capped by both of these.
MAX_BELIEF, MAX_BELIEF_TO_PRIOR = 0.3, 4
BRANCHING_EXPONENT = 0.75  # a budget of b times the cost of one branch is split into b^0.75 parts


def compute_fields(adjacent: Bools, K: int, iterations: int = AMP_ITERATIONS) -> Floats:
    """Return each vertex's log-likelihood ratio h for being in a K-clique, up to a constant.

    AMP is belief propagation with ln f expanded for small ψ, which leaves one ψ for each vertex.

    >>> adjacent = np.zeros((6, 6), bool)
    >>> adjacent[3:, 3:] = ~np.eye(3, dtype=bool)  # three isolated vertices, and a triangle
    >>> np.flatnonzero(compute_fields(adjacent, 3) > 0)
    array([3, 4, 5])
    """
    N, A = len(adjacent), adjacent.astype(float)
    h, p = A.sum(axis=1), A.sum() / max(N * (N - 1), 1)
    if not 0 < p < 1:
        return h
    prior, variance = min(K / N, MAX_PRIOR), (1 - p) / p  # the variance of an entry of A / p
    cap = min(MAX_BELIEF_TO_PRIOR * prior, MAX_BELIEF)
    psi, previous_psi = np.full(N, min(prior, cap)), np.zeros(N)
    for _ in range(iterations):
        onsager_term = variance * psi[psi < cap].sum() * previous_psi
        h = A @ psi / p - onsager_term
        h -= h.mean()
        log_ratio = np.minimum(h - variance * (psi @ psi) / 2, 50)  # bounded so that exp is finite
        previous_psi, psi = psi, np.minimum(prior * np.exp(log_ratio), cap)
    return h


def search_neighbourhoods(
    adjacent: Bools, K: int, budget: float, target_size: int
) -> Generator[list[int], None, bool]:
    """Yield cliques depth first: branch on the vertex of largest field, and keep its neighbours.

    A subgraph of n vertices costs n² of `budget`, which each node divides among its branches. The
    first branch is always followed. Return whether the search for `target_size` was exhaustive.

    >>> adjacent = np.zeros((6, 6), bool)
    >>> adjacent[3:, 3:] = ~np.eye(3, dtype=bool)
    >>> list(search_neighbourhoods(adjacent, 3, budget=0, target_size=3))
    [[3], [3, 4], [3, 4, 5]]
    """

    def sort_by_field(vertices: Ints, k: int) -> Ints:
        h = compute_fields(adjacent[np.ix_(vertices, vertices)], max(k, 1))
        return vertices[np.argsort(-h, kind="stable")]

    total_cost = cutoff_count = 0
    stack = [(list[int](), sort_by_field(np.arange(len(adjacent)), K), 0, budget, -1)]
    while stack:
        clique, candidates, rank, cost_limit, previous_cutoff_count = stack.pop()
        if cutoff_count == previous_cutoff_count:  # the last branch was exhausted: exclude it
            candidates, rank = np.delete(candidates, rank - 1), rank - 1
        v, s = int(candidates[rank]), len(clique)
        neighbours = candidates[adjacent[v, candidates]]
        remaining, cost = max(cost_limit - total_cost, 0), 1 + len(neighbours) ** 2
        branch_count = min((remaining / cost) ** BRANCHING_EXPONENT, len(candidates))
        child_limit, total_cost = total_cost + remaining / max(branch_count, 2), total_cost + cost
        if rank + 1 < len(candidates) and s + len(candidates) >= target_size:
            if total_cost < cost_limit:
                stack.append((clique, candidates, rank + 1, cost_limit, cutoff_count))
            else:
                cutoff_count += 1
        yield [*clique, v]
        if len(neighbours) >= max(target_size - s - 1, 1):
            stack.append(([*clique, v], sort_by_field(neighbours, K - s - 1), 0, child_limit, -1))
    return cutoff_count == 0
