"""Plausible wrong answers, which the checkers must reject."""

import math

import numpy as np

from pcteach import clique
from pcteach.clique import prediction


def create_climb_time(recursion, from_zero=True):
    def climb_time(up, down, start):
        tau, total = 0, 0
        for i in range(0 if from_zero else start, len(up)):
            tau = recursion(up[i], down[i], tau)
            total += tau * (i >= start)
        return total

    return climb_time


def create_search_time(log_survival, in_moves=False):
    def search_time(n, k, beta):
        J = prediction.gate(n, k)
        F = clique.free_energy_map(np.arange(J + 1)[:, None], np.arange(30), n, k, beta=beta)
        states = [tuple(state) for state in np.argwhere(np.isfinite(F)).tolist()]
        R = np.zeros((len(states), len(states)))
        for x, state in enumerate(states):
            for target, log_rate in prediction.moves(n, k, beta, *state).items():
                if target in states:
                    R[x, states.index(target)] = math.exp(
                        log_rate + log_survival(n, k, beta, state, target)
                    )
        transient_count, total = sum(j < J for j, _ in states), R.sum(axis=1)
        step_costs = total[:transient_count] if in_moves else np.ones(transient_count)
        return np.linalg.solve(
            (np.diag(total) - R)[:transient_count, :transient_count], step_costs
        )[0]

    return search_time


WRONG = {
    "14.2": [
        create_climb_time(lambda u, d, tau: 1 / u),
        create_climb_time(lambda u, d, tau: (1 + d * tau) / (u + d)),
        create_climb_time(lambda u, d, tau: (1 + d * tau) / u, from_zero=False),
    ],
    "14.3": [
        create_search_time(lambda n, k, beta, a, b: 0),
        create_search_time(lambda n, k, beta, a, b: prediction.log_lasting(n, k, beta, *a)),
        create_search_time(
            lambda n, k, beta, a, b: prediction.log_lasting(n, k, beta, *min(a, b)), True
        ),
    ],
}
