"""Plausible wrong answers, which the checkers must reject."""

import math

import numpy as np


def make_round(sort_key, direction):
    def vote(G, S, m_i):
        voters = np.argsort(sort_key(S))[-m_i:]
        return np.sign(direction(S[voters]) @ G[voters])

    return vote


def argsort_stable(keys):
    return np.argsort(keys, kind="stable")


def make_majority(
    sort_indices=argsort_stable, tie=lambda v: v[0], discards_sums=False, always_symmetric=False
):
    def run_majority(G, v, rounds, symmetric):
        def compute_sign(values):
            return np.where(values == 0, tie(v), np.sign(values))

        x, S, symmetric = v, G[:, : len(v)] @ v, symmetric or always_symmetric
        for n_i, m_i in rounds:
            block = G[:, len(x) : len(x) + n_i]
            voters = sort_indices(-abs(S) if symmetric else S)[:m_i]
            signs = compute_sign(
                (-compute_sign(S[voters]) if symmetric else np.ones(m_i)) @ block[voters]
            )
            x, S = np.append(x, signs), block @ signs + (0 if discards_sums else S)
        return x

    return run_majority


WRONG = {
    "3.2": [
        make_round(abs, lambda S: -S),
        make_round(abs, np.sign),
        make_round(lambda S: S, lambda S: -np.sign(S)),
        make_round(lambda S: -abs(S), lambda S: -np.sign(S)),
        lambda G, S, m_i: np.sign(-np.sign(S) @ G),
    ],
    "3.3": [
        lambda m: math.sqrt(2 / (math.pi * m)),
        lambda m: m % 2 * math.comb(m - 1, m // 2) / 2 ** (m - 1),
        lambda m: math.comb(m, m // 2) / 2**m,
    ],
    "3.4": [
        make_majority(sort_indices=lambda keys: argsort_stable(-keys)[::-1]),
        make_majority(tie=lambda v: 1),
        make_majority(tie=lambda v: 0),
        make_majority(discards_sums=True),
        make_majority(always_symmetric=True),
    ],
}
