"""Plausible wrong answers, which the checkers must reject."""

import numpy as np


def create_flip_costs(sign=1, constant=True, with_x=True):
    def flip_costs(G, x, phi):
        S = G @ x
        up, down = phi(S + 2) - phi(S), phi(S - 2) - phi(S)
        return constant * np.sum(up + down) / 2 - sign * x**with_x * ((up - down) / 2 @ G)

    return flip_costs


def sample_uniform_walk(G, x, bound, rng):
    flips = []
    for j in rng.integers(len(x), size=50 * len(x)):
        if abs(G @ x - 2 * x[j] * G[:, j]).max() <= bound:
            x[j] *= -1
            flips.append(j)
    return flips


def find_initially_free_flips(G, x, bound, rng):
    return np.flatnonzero(abs((G @ x)[:, None] - 2 * G * x).max(axis=0) <= bound)


WRONG = {
    "13.2": [
        create_flip_costs(sign=-1),
        create_flip_costs(constant=False),
        create_flip_costs(with_x=False),
    ],
    "13.3": [sample_uniform_walk, find_initially_free_flips, lambda G, x, bound, rng: [0] * len(x)],
}
