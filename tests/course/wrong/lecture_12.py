"""Plausible wrong answers, which the checkers must reject."""

import numpy as np


def make_backward_search(exceeds_threshold, min_round=1):
    def trouble_began(S, theta):
        first_rounds = {}
        for r, row_sums in enumerate(S.T):
            is_beyond, u = exceeds_threshold(row_sums, theta), len(S)
            while u > min_round and is_beyond[u - 1]:
                u -= 1
                first_rounds[r] = u
        return first_rounds

    return trouble_began


def find_first_exceedance(S, theta):
    is_beyond = (np.sign(S[-1]) * S > theta[:, None])[1:]
    return {r: 1 + is_beyond[:, r].argmax() for r in np.flatnonzero(is_beyond[-1]).tolist()}


WRONG = {
    "12.4": [
        make_backward_search(lambda row_sums, theta: abs(row_sums) > theta),
        make_backward_search(lambda row_sums, theta: row_sums > theta),
        make_backward_search(lambda row_sums, theta: np.sign(row_sums[-1]) * row_sums >= theta),
        make_backward_search(
            lambda row_sums, theta: np.sign(row_sums[-1]) * row_sums > theta, min_round=0
        ),
        find_first_exceedance,
    ],
}
