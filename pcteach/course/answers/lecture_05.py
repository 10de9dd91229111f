"""Tall peaks and learning."""

import math

import numpy as np
from scipy import stats

from pcteach import perceptron
from pcteach.course import Exercise


def compute_sum_distribution(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of a sum of `count` fair signs, and their probabilities."""
    return np.arange(-count, count + 1, 2), stats.binom.pmf(np.arange(count + 1), count, 0.5)


def exact_error(n: int, d: int) -> float:
    (a, pmf_a), (b, pmf_b) = compute_sum_distribution(d), compute_sum_distribution(n - d)
    return pmf_a @ (abs(a[:, None]) > abs(b)) @ pmf_b


def mean_local_entropy(n: int, m: int, d: int, planted_bound: int, bound: int) -> float:
    (a, pmf_a), (b, pmf_b) = compute_sum_distribution(d), compute_sum_distribution(n - d)
    before, after = abs(b + a[:, None]) <= planted_bound, abs(b - a[:, None]) <= bound
    P_d = (pmf_a @ (before & after) @ pmf_b) / (pmf_a @ before @ pmf_b)
    return (math.log(math.comb(n, d)) + m * math.log(P_d)) / n


def find_max_monotone_density() -> float:
    n, monotone_densities = 1600, []  # at this size, each of the margins below is an even row sum
    for planted_kappa in np.arange(70, 101, 5) / 100:
        alpha = perceptron.capacity(planted_kappa)
        curve = perceptron.planted_local_entropy(n, round(alpha * n), planted_kappa=planted_kappa)
        # Compare only even distances, to exclude the parity effect.
        if np.all(np.diff(curve[: n // 2 : 2]) > 0):
            monotone_densities.append(alpha)
    return max(monotone_densities)


def _compute_error_by_counting(n: int, d: int) -> float:
    """Count the inputs on which the teacher's sum is positive and the student's is not."""
    cumulative = np.cumsum(np.array([0, *(math.comb(n - d, j) for j in range(n - d + 1))], object))
    input_count = 0
    for i in range(d + 1):  # agreements with the teacher in the d coordinates; j counts the others
        min_j, max_j = max(n // 2 + 1 - i, 0), min(n // 2 - d + i, n - d)
        input_count += (
            math.comb(d, i) * (cumulative[max_j + 1] - cumulative[min_j]) if min_j <= max_j else 0
        )
    return 2 * input_count / 2**n


def _compute_expected_entropy(n: int, m: int, d: int, planted_bound: int, bound: int) -> float:
    margins = {"kappa": bound / math.sqrt(n), "planted_kappa": planted_bound / math.sqrt(n)}
    return perceptron.planted_local_entropy(n, m, symmetric=True, **margins)[d]


def _compute_blind_distance(n: float) -> float:
    return 0.1**2 / (8 * math.log(1.2 * n))


EXERCISES = {
    "5.1": Exercise(
        hint=r"Set the unluckiest row's move, $2\sqrt{2 \delta n \ln m}$, equal to the slack.",
        solution=r"""
            The slack is $0.1\sqrt n$, so the ball has that diameter: a share $0.1/\sqrt n$ of
            $n$, which is 0.00125 at $n = 6400$ and $10^{-5}$ at $n = 10^8$. A blind path stops
            when $2\sqrt{2 \delta n \ln m} = 0.1\sqrt n$, at $\delta = 0.01/(8 \ln m)$. That is
            0.00014 and 0.00007. So the blind path wins in the end, as $n/\ln n$ must beat
            $\sqrt n$. At $n = 6400$ its estimate is less than one flip, inside the ball: the
            normal tail is no guide there. Both are tiny beside the walk's $0.1 n$.
        """,
        claims=lambda _: {
            "0.00125 at $n = 6400$": math.isclose(0.1 / math.sqrt(6400), 0.00125),
            "0.00014 and 0.00007": [round(_compute_blind_distance(n), 5) for n in (6400, 1e8)]
            == [14e-5, 7e-5],
            "less than one flip": 6400 * _compute_blind_distance(6400) < 1,
        },
    ),
    "5.2": Exercise(
        cases=[(1, 1), (5, 0), (5, 1), (9, 2), (13, 6), (15, 11), (15, 15), (1001, 100), (2001, 7)],
        truth=_compute_error_by_counting,
        hint="""
            Let $a$ be the sum over the $d$ coordinates and $b$ the sum over the rest, and compare
            the signs of $b + a$ and $b - a$. A float cannot hold $2^{2001}$; `scipy.stats.binom`
            can give the probabilities.
        """,
        solution=r"""
            The signs of $b + a$ and $b - a$ differ when $\lvert a \rvert > \lvert b \rvert$. At
            $n = 1001$ and $d = 100$ the answer is within 0.001 of the limit $\arccos(q)/\pi$.
        """,
        code=[compute_sum_distribution, exact_error],
        claims=lambda _: {
            "within 0.001 of the limit": abs(exact_error(1001, 100) - math.acos(801 / 1001) / np.pi)
            < 0.001
        },
    ),
    "5.3": Exercise(
        cases=[
            (9, 4, 0, 3, 3),
            (9, 4, 1, 3, 3),
            (16, 16, 3, 2, 4),
            (16, 5, 16, 0, 4),
            (25, 18, 7, 3, 5),
            (400, 400, 2, 20, 20),
            (400, 4000, 150, 12, 20),  # the mean count is too small for a float
        ],
        truth=_compute_expected_entropy,
        absolute=1e-9,
        hint="""
            Make a table of all pairs $(a, b)$ with their probabilities. Take logarithms before you
            raise anything to the power $m$.
        """,
        solution="Both probabilities in $P_d$ are sums over one table of the pairs $(a, b)$.",
        code=[compute_sum_distribution, mean_local_entropy],
    ),
    "5.4": Exercise(
        hint=r"""
            The strictest margin $\kappa'$ with solutions at density $\alpha$ is that whose
            capacity is $\alpha$. So scan $\kappa'$, and take `perceptron.capacity` of it.
        """,
        solution=r"""
            On this grid the curve rises throughout for an $\alpha$ of about 1.38, and no longer at
            the next value, about 1.5. The solver of lecture 6 gets beyond that. So the guess lands
            in the right region, well below the capacity, but too low. The solution with the most
            slack need not have the most neighbours, and a mean count need not be the typical one.
        """,
        code=[find_max_monotone_density],
        claims=lambda alpha: {
            "of about 1.38": abs(alpha - 1.38) < 0.005,
            "the next value, about 1.5": abs(perceptron.capacity(0.9) - 1.5) < 0.03,
        },
    ),
}
