"""Plausible wrong answers, which the checkers must reject."""

import numpy as np

from pcteach import perceptron


def create_candidate_lister(ufunc, bit_order="little", drop_padding=True):
    def list_candidates(bits, members):
        flags = np.unpackbits(
            ufunc.reduce(bits[members], axis=0).view(np.uint8), bitorder=bit_order
        )
        return np.flatnonzero(flags[: len(bits)] if drop_padding else flags).tolist()

    return list_candidates


def count_set_bits(words):
    return np.bitwise_count(words).sum(axis=1, dtype=int)


def count_solutions(G, kappa, symmetric=True):
    return perceptron.count_solutions(perceptron.Perceptron(G, kappa=kappa, symmetric=symmetric))


def count_without_first_point(G, kappa):
    is_solution = perceptron.Perceptron(G, kappa=kappa).is_solution(np.ones(G.shape[1]))
    return count_solutions(G, kappa) - is_solution


WRONG = {
    "11.2": [
        create_candidate_lister(np.bitwise_and, drop_padding=False),
        create_candidate_lister(np.bitwise_and, bit_order="big"),
        create_candidate_lister(np.bitwise_or),
    ],
    "11.3": [
        # Mutation: unsigned integer underflow.
        lambda rows, x, n: n - 2 * np.bitwise_count(rows ^ x).sum(axis=1),
        lambda rows, x, n: 2 * count_set_bits(~(rows ^ x)) - n,  # Mutation: count the padding bits.
        lambda rows, x, n: 2 * count_set_bits(rows & x) - n,
    ],
    "11.4": [
        count_without_first_point,
        lambda G, kappa: count_solutions(G, kappa - 1e-6),  # excludes sums equal to the bound
        lambda G, kappa: count_solutions(G, -kappa, symmetric=False),  # omits the absolute value
    ],
}
