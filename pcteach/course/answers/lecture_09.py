"""Belief propagation."""

import math

import numpy as np
from scipy.special import expit, logit

from pcteach import clique
from pcteach.course import Exercise
from pcteach.reference import propagation


def bp_iteration(A: np.ndarray, psi: np.ndarray, K: int, beta: float) -> np.ndarray:
    f = 1 + (2**beta * A - 1) * psi.T  # f[i, k] is f(k→i)
    np.fill_diagonal(f, 1)
    odds = (K / (len(A) - K)) ** beta * f.prod(axis=1, keepdims=True) / f
    return odds / (1 + odds)


def bethe(A: np.ndarray, psi: np.ndarray, K: int, beta: float) -> float:
    z_vertex = (1 - K / len(A)) ** beta / (1 - psi.diagonal())
    z_pair = (1 + (2**beta * A - 1) * psi * psi.T)[np.triu_indices(len(A), 1)]
    return (np.log(z_pair).sum() - np.log(z_vertex).sum()) / beta


def count_guesses(graph: clique.Graph, K: int) -> float:
    A = graph.to_numpy(bool)
    beliefs = clique.belief_propagation(graph, K, init="prior", max_iterations=15)
    for count, vertex in enumerate(np.argsort(-beliefs.log_odds)[:25], start=1):
        neighbours = clique.Graph(A[A[vertex]][:, A[vertex]])
        if clique.belief_propagation(neighbours, K - 1, init="prior", max_iterations=15).found:
            return count
    return math.inf


def measure_guess_counts() -> list[float]:
    return sorted(count_guesses(clique.planted_graph(2000, 31, rng=i), 31) for i in range(11))


def _create_case(
    N: int, K: int, beta: float, max_psi: float
) -> tuple[np.ndarray, np.ndarray, int, float]:
    rng = np.random.default_rng([N, K])
    A = clique.planted_graph(N, K, rng=rng).to_numpy(int)
    return A, rng.uniform(0, max_psi, (N, N)), K, beta


_CASES = [
    _create_case(3, 2, 1.0, 1),
    _create_case(2, 1, 1.0, 1),  # the cavity product is empty
    _create_case(5, 2, 0.5, 1),
    _create_case(6, 1, 1.4, 0.5),
    _create_case(8, 7, 0.2, 1),
    _create_case(40, 6, 0.7, 0.3),
    _create_case(200, 14, 1.0, 0.14),
]


def _run_reference_iteration(A: np.ndarray, psi: np.ndarray, K: int, beta: float) -> np.ndarray:
    return expit(next(propagation.propagate(A == 1, K, beta, logit(psi), parallel=True)))


def _iterate_linear_variance(gamma: float) -> float:
    x = 0.0
    for _ in range(2000):
        x = gamma**2 * (1 + x)
    return x


EXERCISES = {
    "9.1": Exercise(
        hint=r"""
            A normal variable with mean 1 and variance $\mu^2$ has the mean square $1 + \mu^2$. Only
            the members move the mean of a member's sum.
        """,
        solution=r"""
            An outsider's sum has $N$ terms of mean 0 and variance $1/N$, so it is standard normal
            again. A member's sum has $K$ terms with the sign $+$, each of mean $\mu/\sqrt N$, so
            $\mu \leftarrow \gamma\mu$. The lead grows only for $\gamma > 1$, that is
            $K > \sqrt N$. Multiplying by a matrix again and again is the power method, so this is
            the eigenvector of lecture 7.

            For an outsider, $1 + \mu m$ has the mean square $1 + \mu^2$, so we divide by its root.
            A member then sends $(1 + \mu^2)/\sqrt{1 + \mu^2}$ on average, and the next $\mu$ is
            $\gamma$ times that. So $x = \mu^2$ follows
            $x \leftarrow \gamma^2 (1 + x)$, whose fixed point $\gamma^2 / (1 - \gamma^2)$ is finite
            for $\gamma < 1$: the threshold has not moved. BP gains the factor $\sqrt e$ by putting
            $e^x$ for $1 + x$. It listens much harder to the few vertices that are probably members.
        """,
        claims=lambda _: {
            r"$\gamma^2 / (1 - \gamma^2)$": math.isclose(
                _iterate_linear_variance(0.9), 0.81 / 0.19
            ),
            "the threshold has not moved": _iterate_linear_variance(0.99)
            < 50
            < _iterate_linear_variance(1.01),
        },
    ),
    "9.2": Exercise(
        cases=_CASES,
        truth=_run_reference_iteration,
        hint="""
            Vertex `i` hears column `i` of `psi`. Put its factors in row `i` of a matrix `f`, with 1
            on the diagonal. The prior odds are raised to β too.
        """,
        solution="""
            The product of row `i` of `f` is all that `i` hears. Dividing by `f[i, j]` takes out
            what `j` said, and on the diagonal it takes out nothing. That division makes an
            iteration cost $N^2$ operations instead of $N^3$.
        """,
        code=[bp_iteration],
    ),
    "9.3": Exercise(
        cases=_CASES,
        truth=lambda A, psi, K, beta: propagation.free_energy(A == 1, K, beta, logit(psi)),
        hint="`psi * psi.T` holds the products. Count each pair once, and no vertex with itself.",
        solution="The vertices need only the diagonal of `psi`, and the pairs need only the rest.",
        code=[bethe],
    ),
    "9.4": Exercise(
        hint="""
            With `A = graph.to_numpy(bool)`, the neighbours of `v` form
            `clique.Graph(A[A[v]][:, A[v]])`. Fifteen iterations from `init="prior"` are enough.
        """,
        solution=r"""
            With no ranking, each guess is a member with probability $K/N$, so the median wait for
            one is about $(N/K) \ln 2 = 45$ guesses. With the ranking, the median is under half of
            that, though some graphs need far more. It is the small overlap $q_2$ of the
            hybrid-hard phase, put to work.
        """,
        code=[count_guesses, measure_guess_counts],
        claims=lambda counts: {
            "45$ guesses": round(2000 / 31 * math.log(2)) == 45,
            "the median is under half of": np.median(counts) < 45 / 2,
        },
    ),
}
