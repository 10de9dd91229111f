"""Correct answers with other algorithms and return types than the model answers."""

import itertools

import numpy as np
from scipy.special import softmax

from pcteach import clique


def marginals(cliques, N, K, beta):
    probabilities = softmax(-beta * clique.energy([len(members) for members in cliques], N, K))
    psi = [0.0] * N
    for members, probability in zip(cliques, probabilities, strict=True):
        for v in members:
            psi[v] += probability
    return psi


def transition_matrix(cliques, N, K, beta):
    add, remove = clique.bayes_rates(np.arange(N + 1), N, K, beta=beta)
    P = [[0.0] * len(cliques) for _ in cliques]
    for (a, members), v in itertools.product(enumerate(cliques), range(N)):
        proposed = tuple(sorted(set(members) ^ {v}))
        probability = (remove if v in members else add)[len(members)] * (proposed in cliques)
        if probability:
            P[a][cliques.index(proposed)] += probability / N
        P[a][a] += (1 - probability) / N
    return P


def escape_sweeps(N, K, c, beta):
    add, remove = clique.bayes_rates(np.arange(K + 2), N, K, beta=beta)
    class_sizes = c, K - c, 1
    states = [s for s in np.ndindex(c + 1, K - c + 1, 2) if not (s[1] and s[2]) and sum(s) < K]
    P = np.eye(len(states))
    for (a, state), kind in itertools.product(enumerate(states), range(3)):
        for step, multiplicity, table in (
            (1, class_sizes[kind] - state[kind], add),
            (-1, state[kind], remove),
        ):
            new = tuple(count + step * (k == kind) for k, count in enumerate(state))
            if new in states:
                P[a, states.index(new)] += multiplicity * table[sum(state)] / N
            if new in states or new == (c, K - c, 0):
                P[a, a] -= multiplicity * table[sum(state)] / N
    attempts = np.linalg.inv(np.eye(len(P)) - P).sum(axis=1)
    return attempts[states.index((c, 0, 1))] / N
