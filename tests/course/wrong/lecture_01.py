"""Plausible wrong answers, which the checkers must reject."""

import itertools
import math

import numpy as np


def create_first_moment(is_allowed):
    def first_moment(n, m, kappa):
        row_count = sum(
            math.comb(n, k) for k in range(n + 1) if is_allowed(2 * k - n, kappa * n**0.5)
        )
        return 2**n * (row_count / 2**n) ** m

    return first_moment


def create_counter(is_allowed):
    def count_asymmetric(G, kappa):
        points = np.array(list(itertools.product([-1, 1], repeat=G.shape[1])))
        return is_allowed(points @ G.T, kappa, *G.shape).sum()

    return count_asymmetric


WRONG = {
    "1.2": [
        create_first_moment(lambda S, bound: abs(S) < bound),
        create_first_moment(lambda S, bound: bound >= S),
        lambda n, m, kappa: 2**n * math.erf(kappa / 2**0.5) ** m,
    ],
    "1.3": [
        create_counter(lambda S, kappa, m, n: np.all(kappa * n**0.5 < S, axis=1)),
        create_counter(lambda S, kappa, m, n: np.all(kappa * m**0.5 <= S, axis=1)),
        create_counter(lambda S, kappa, m, n: np.all(kappa <= S, axis=1)),
        create_counter(lambda S, kappa, m, n: np.any(kappa * n**0.5 <= S, axis=1)),
    ],
}
