"""Exercises of lecture 7, the planted clique."""

import math
from collections import Counter

import numpy as np

from pcteach import clique
from pcteach.course import Exercise


def count_cliques(adjacent: np.ndarray) -> list[int]:
    counts: Counter[int] = Counter()

    def extend_clique(size: int, candidates: np.ndarray) -> None:
        counts[size] += 1
        for index, v in enumerate(candidates):
            later_candidates = candidates[index + 1 :]
            extend_clique(size + 1, later_candidates[adjacent[v, later_candidates]])

    extend_clique(0, np.arange(len(adjacent)))
    return [counts[size] for size in range(len(counts))]


def magnet(adjacent: np.ndarray, K: int, p: float) -> tuple[float, np.ndarray]:
    N, g = len(adjacent), math.log(1 / p) / 4
    return g, g * adjacent.sum(axis=1) - math.log((N - K) / K) / 2


def measure_success_by_known_members() -> np.ndarray:
    N, K, rng = 2000, 24, np.random.default_rng(0)
    is_recovered = np.zeros((30, 6))
    for row in is_recovered:
        graph = clique.planted_graph(N, K, rng=rng)
        adjacent, members = graph.to_numpy(bool), np.asarray(graph.planted)
        for j in range(len(row)):
            is_candidate = adjacent[members[:j]].all(axis=0)
            scores = adjacent[is_candidate].sum(axis=0)
            for _ in range(10):
                guess = np.argsort(-scores * is_candidate)[: K - j]
                scores = adjacent[guess].sum(axis=0)
                scores[guess] += 1
            row[j] = set(guess) == set(members[j:])
    return is_recovered.mean(axis=0)


def _create_adjacency(N: int, K: int, p: float = 0.5) -> np.ndarray:
    return clique.planted_graph(N, K, p=p, rng=N).to_numpy(bool)


def _enumerate_cliques(adjacent: np.ndarray) -> list[np.ndarray]:
    """Return, for each size, the indicator vectors of all cliques of that size."""
    x, cliques_by_size = np.zeros((1, len(adjacent))), []
    # Only a neighbour with a higher index may be added, so that each clique occurs once.
    conflicts = np.tril(np.ones(adjacent.shape)) + ~adjacent
    while len(x):
        cliques_by_size.append(x)
        parents, added_vertices = np.nonzero(x @ conflicts == 0)
        x = x[parents] + np.eye(len(adjacent))[added_vertices]
    return cliques_by_size


def _check_energy(answer: tuple[float, np.ndarray], adjacent: np.ndarray, K: int, p: float) -> str:
    (g, b), N = answer, len(adjacent)
    x = np.vstack(_enumerate_cliques(adjacent))
    sigma = 2 * x - 1
    ising = -g * (sigma @ np.triu(adjacent) * sigma).sum(axis=1) - sigma @ np.asarray(b)
    H = clique.energy(x.sum(axis=1), N, K, p=p)
    for row, actual, expected in zip(x, ising - ising[0], H - H[0], strict=True):
        if not abs(actual - expected) < 1e-6:
            return (
                f"from the empty clique to {np.flatnonzero(row).tolist()} your energy changes by "
                f"{actual:.7f}, but H changes by {expected:.7f}."
            )
    return ""


EXERCISES = {
    "7.1": Exercise(
        hint="A set of $s$ vertices is now a clique with probability $p^{s(s-1)/2}$.",
        solution=r"""
            The expected count is about $(N p^{s/2})^s$, which passes 1 at
            $s = 2 \ln N / \ln(1/p)$. A member gains $K(1 - p)$ neighbours and the standard
            deviation is $\sqrt{Np(1-p)}$, so $\gamma = K\sqrt{(1-p)/(pN)}$. A dense graph hides a
            clique better on both counts.
        """,
    ),
    "7.2": Exercise(
        cases=[
            (_create_adjacency(5, 3),),
            (np.zeros((1, 1), bool),),
            (np.zeros((4, 4), bool),),
            (~np.eye(7, dtype=bool),),
            (_create_adjacency(14, 6),),
            (_create_adjacency(25, 1, 0.7),),
            (_create_adjacency(80, 1),),
        ],
        truth=lambda adjacent: [len(x) for x in _enumerate_cliques(adjacent)],
        hint="""
            Grow each clique from a smaller one, and carry along the vertices that could still
            join. To meet every clique only once, add its vertices in increasing order.
        """,
        solution="""
            The work is proportional to the number of cliques, and not to that of subsets. The
            counts follow the first moment closely at small sizes, and scatter at the largest.
        """,
        code=[count_cliques],
    ),
    "7.3": Exercise(
        cases=[
            (_create_adjacency(N, K, p), K, p)
            for N, K, p in [(8, 3, 0.5), (12, 6, 0.5), (14, 4, 0.8), (30, 5, 0.1), (9, 8, 0.3)]
        ],
        judge=_check_energy,
        hint="By what factor does a clique explain one of its edges better than the empty set?",
        solution=r"""
            An edge inside the clique was certain, where it would have had the probability $p$. So
            $\ln(1/p)$ replaces $\ln 2$, and nothing else changes.
        """,
        code=[magnet],
    ),
    "7.4": Exercise(
        hint=r"With $j$ names, about $N / 2^j$ outsiders are left, and $K - j$ members.",
        solution=r"""
            With 0 to 5 names, $(K - j) / \sqrt{N / 2^j}$ is 0.5, 0.7, 1.0, 1.3, 1.8 and 2.4. The
            method begins to work a little above 1, so we expect to need three or four. In fact it
            nearly always fails with one name or none, and nearly always works with four or more.
        """,
        code=[measure_success_by_known_members],
        claims=lambda shares: {
            "0.5, 0.7, 1.0, 1.3, 1.8 and 2.4": np.allclose(
                [(24 - j) / math.sqrt(2000 / 2**j) for j in range(6)],
                [0.5, 0.7, 1.0, 1.3, 1.8, 2.4],
                atol=0.05,
            ),
            "nearly always fails with one name or none": shares[:2].max() < 0.2,
            "nearly always works with four or more": shares[4:].min() > 0.8,
        },
    ),
}
