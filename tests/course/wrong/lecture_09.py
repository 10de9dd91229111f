"""Plausible wrong answers, which the checkers must reject."""

import numpy as np


def create_iteration(cavity=True, transpose=True, include_diagonal=False, tempered_prior=True):
    def bp_iteration(A, psi, K, beta):
        f = 1 + (2**beta * A - 1) * (psi.T if transpose else psi)
        if not include_diagonal:
            np.fill_diagonal(f, 1)
        prior = (K / (len(A) - K)) ** (beta if tempered_prior else 1)
        odds = prior * f.prod(axis=1, keepdims=True) / (f if cavity else np.ones_like(f))
        return odds / (1 + odds)

    return bp_iteration


def create_free_energy(pair_weight=0.5, marginals=False, divide=True):
    def bethe(A, psi, K, beta):
        diagonal = psi.diagonal()
        pairs = 1 + (2**beta * A - 1) * (np.outer(diagonal, diagonal) if marginals else psi * psi.T)
        np.fill_diagonal(pairs, 1)
        vertices = (1 - K / len(A)) ** beta / (1 - diagonal)
        return (pair_weight * np.log(pairs).sum() - np.log(vertices).sum()) / (
            beta if divide else 1
        )

    return bethe


WRONG = {
    "9.2": [
        create_iteration(cavity=False),
        create_iteration(transpose=False),
        create_iteration(include_diagonal=True),
        create_iteration(tempered_prior=False),
    ],
    "9.3": [
        create_free_energy(pair_weight=1),
        create_free_energy(marginals=True),
        create_free_energy(divide=False),
    ],
}
