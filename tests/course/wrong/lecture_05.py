"""Plausible wrong answers, which the checkers must reject."""

import math

import numpy as np
from scipy import special

from pcteach.course.answers.lecture_05 import compute_sum_distribution


def compute_error_with_overflow(n, d):
    with np.errstate(all="ignore"):
        p, q = (special.comb(k, np.arange(k + 1)) / np.float64(2) ** k for k in (d, n - d))
        return (
            p
            @ (
                abs(compute_sum_distribution(d)[0][:, None])
                > abs(compute_sum_distribution(n - d)[0])
            )
            @ q
        )


def compute_one_sided_error(n, d):
    (a, p), (b, q) = compute_sum_distribution(d), compute_sum_distribution(n - d)
    return p @ (a[:, None] > abs(b)) @ q


def create_entropy_function(normalised=True, strict=False, logarithm_first=True):
    def mean_local_entropy(n, m, d, planted_bound, bound):
        (a, p), (b, q) = compute_sum_distribution(d), compute_sum_distribution(n - d)
        before, after = abs(b + a[:, None]) <= planted_bound, abs(b - a[:, None]) <= bound - strict
        P = p @ (before & after) @ q / (p @ before @ q if normalised else 1)
        with np.errstate(all="ignore"):
            power = m * np.log(P) if logarithm_first else np.log(P**m)
        return (math.log(math.comb(n, d)) + power) / n

    return mean_local_entropy


WRONG = {
    "5.2": [
        lambda n, d: math.acos(1 - 2 * d / n) / math.pi,
        compute_error_with_overflow,
        compute_one_sided_error,
    ],
    "5.3": [
        create_entropy_function(normalised=False),
        create_entropy_function(strict=True),
        create_entropy_function(logarithm_first=False),
    ],
}
