"""Plausible wrong answers, which the checkers must reject."""

import numpy as np
from scipy import stats


def compute_hazard(u):
    return np.exp(stats.norm.logpdf(u) - stats.norm.logsf(u))


def create_rule(potential, tie=1):
    def online_rule(G):
        S, x = np.zeros(len(G)), []
        for column in G.T:
            default, opposite = (potential(S + sign * column, *G.shape) for sign in (tie, -tie))
            x.append(-tie if opposite < default - 1e-9 else tie)
            S += x[-1] * column
        return x

    return online_rule


WRONG = {
    "6.2": [
        lambda omega, V: compute_hazard(-omega / V**0.5),
        lambda omega, V: compute_hazard(omega / V**0.5) / V**0.5,
        lambda omega, V: compute_hazard(-omega / V) / V,
        lambda omega, V: stats.norm.pdf(omega / V**0.5) / V**0.5,
    ],
    "6.3": [
        create_rule(lambda S, m, n: np.cosh(1.5 * S / m**0.5).sum(), tie=-1),
        create_rule(lambda S, m, n: np.cosh(1.5 * S / n**0.5).sum()),
        create_rule(lambda S, m, n: np.sum(S**2)),
        create_rule(lambda S, m, n: abs(S).max()),
    ],
}
