"""The binary perceptron."""

import itertools
import math

import numpy as np

from pcteach import perceptron
from pcteach.course import Exercise


def first_moment(n: int, m: int, kappa: float) -> float:
    bound = kappa * math.sqrt(n)
    row_count = sum(math.comb(n, k) for k in range(n + 1) if abs(2 * k - n) <= bound)
    return 2**n * (row_count / 2**n) ** m


def count_asymmetric(G: np.ndarray, kappa: float) -> int:
    n = G.shape[1]
    points = np.array(list(itertools.product([-1, 1], repeat=n)))
    return np.all(points @ G.T >= kappa * math.sqrt(n), axis=1).sum()


def compute_mean_counts_by_quartile() -> dict[str, np.ndarray]:
    rng, means = np.random.default_rng(0), {}
    for name, kappa, symmetric in ("SBP", 1, True), ("ABP", 0, False):
        problems = [
            perceptron.random_instance(15, 11, kappa=kappa, symmetric=symmetric, rng=rng)
            for _ in range(1000)
        ]
        problems.sort(key=lambda problem: np.sum(problem.to_numpy().sum(axis=0) ** 2))
        counts = [perceptron.count_solutions(problem) for problem in problems]
        means[name] = np.reshape(counts, (4, -1)).mean(axis=1)
    return means


def _create_sign_matrix(m: int, n: int) -> np.ndarray:
    return np.random.default_rng([m, n]).choice([-1, 1], (m, n))


def _compute_abp_mean(n: int, m: int) -> float:
    return perceptron.expected_solutions(n, m, kappa=0, symmetric=False)


EXERCISES = {
    "1.1": Exercise(
        hint="Negating a row negates its sum. Which sums can a row of $n$ signs have?",
        solution=r"""
            For odd $n$ the sum is never 0 and is as likely to be positive as negative, so
            $P = 1/2$ exactly, and $\mathbb E[Z] = 2^{n - m}$, which is 1 for $n = m = 5$. For
            $n = 4$ the sums $0, 2, 4$ arise in $6 + 4 + 1$ of the 16 rows, so $P = 11/16$. In the
            SBP the solutions come in pairs $x$ and $-x$.
        """,
        claims=lambda _: {
            "$P = 1/2$ exactly": math.isclose(_compute_abp_mean(7, 1) / 2**7, 1 / 2),
            "which is 1 for $n = m = 5$": math.isclose(_compute_abp_mean(5, 5), 1),
            "$P = 11/16$": math.isclose(_compute_abp_mean(4, 1) / 2**4, 11 / 16),
        },
    ),
    "1.2": Exercise(
        cases=[
            (4, 2, 1.0),  # a row sum equals the bound
            (9, 5, 1.0),
            (20, 20, 0.5),
            (21, 30, 1.3),
            (36, 36, 1.0),
            (10, 3, 0.0),  # only the sum 0 is allowed
            (9, 2, 0.2),  # no sum is allowed
            (6, 4, 3.0),  # every sum is allowed
            (7, 0, 1.0),
            (101, 150, 1.0),  # 2^n does not fit in 64 bits
        ],
        truth=lambda n, m, kappa: perceptron.expected_solutions(n, m, kappa=kappa),
        hint=r"""
            A row with $k$ agreements has the sum $2k - n$, and a sum of exactly $\kappa \sqrt n$ is
            allowed.
        """,
        solution="Count the rows that one point satisfies, and divide by all $2^n$ to get $P$.",
        code=[first_moment],
    ),
    "1.3": Exercise(
        cases=[
            (_create_sign_matrix(m, n), kappa)
            for m, n in [(1, 1), (2, 4), (3, 9), (5, 8), (4, 11), (12, 6)]
            for kappa in (0.0, 1.0, -0.5)
        ],
        truth=lambda G, kappa: perceptron.count_solutions(
            perceptron.Perceptron(G, kappa=kappa, symmetric=False)
        ),
        hint="List the cube with `itertools.product`, one point a row.",
        solution="""
            The time doubles with each weight. If $n = 15$ takes 10 ms, then $n = 50$ takes more
            than ten years.
        """,
        code=[count_asymmetric],
        claims=lambda _: {"more than ten years": 0.01 * 2**35 > 10 * 365.25 * 24 * 3600},
    ),
    "1.4": Exercise(
        hint="`problem.to_numpy().sum(axis=0)` is the sum of the rows.",
        solution="""
            In the ABP the quarter that leans most has over ten times as many solutions as the
            quarter that leans least. In the SBP the four means agree to within 20%.
        """,
        code=[compute_mean_counts_by_quartile],
        claims=lambda means: {
            "over ten times as many": means["ABP"][-1] > 10 * means["ABP"][0],
            "agree to within 20%": means["SBP"].max() < 1.2 * means["SBP"].min(),
        },
    ),
}
