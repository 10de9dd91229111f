"""Plausible wrong answers, which the checkers must reject."""

import itertools

import numpy as np

from pcteach import clique
from pcteach.reference import chain


def create_chain(compute_rates):
    def bayes_chain(adjacent, K, beta, start, rng):
        N = len(adjacent)
        add, remove = compute_rates(K / (N - K), 2.0 ** np.arange(N + 1), beta)
        return chain.metropolis(adjacent, add, remove, rng, start)

    return bayes_chain


def run_from_empty_clique(adjacent, K, beta, start, rng):
    N = len(adjacent)
    return chain.metropolis(adjacent, *clique.bayes_rates(range(N + 1), N, K, beta=beta), rng)


def create_flat_rates(compute_rates):
    def flat_rates(graph):
        subsets = (itertools.combinations(range(graph.n), s) for s in range(graph.n + 1))
        counts = np.trim_zeros(np.array([sum(map(graph.is_clique, sets)) for sets in subsets]))
        add, remove = np.minimum(1, compute_rates(counts[:-1] / counts[1:]))
        return clique.Rates(np.append(add, 0), np.append(0, remove))

    return flat_rates


WRONG = {
    "8.2": [
        create_chain(
            lambda odds, likelihood_ratio, beta: (
                (odds * likelihood_ratio) ** beta,
                (odds * likelihood_ratio) ** -beta,
            )
        ),
        create_chain(
            lambda odds, likelihood_ratio, beta: (
                odds * likelihood_ratio**beta,
                1 / odds / (likelihood_ratio / 2) ** beta,
            )
        ),
        create_chain(
            lambda odds, likelihood_ratio, beta: (
                likelihood_ratio,
                (odds * likelihood_ratio / 2) ** -beta,
            )
        ),
        run_from_empty_clique,
    ],
    "8.3": [
        create_flat_rates(lambda ratio: (1 / ratio, ratio)),
        create_flat_rates(lambda ratio: (ratio, np.ones(len(ratio)))),
        create_flat_rates(lambda ratio: (ratio**0.5, ratio**-0.5)),
        lambda graph: clique.Rates(0.5, 0.5),
    ],
}
