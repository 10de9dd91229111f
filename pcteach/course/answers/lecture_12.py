"""Exercises of lecture 12: the proof, step by step."""

import itertools
import math

import numpy as np
from scipy import stats

from pcteach.course import Exercise
from pcteach.reference.majority import vote


def trouble_began(S: np.ndarray, theta: np.ndarray) -> dict[int, int]:
    i, first_rounds = len(S) - 1, {}
    for r, row_sums in enumerate(S.T):
        # Test the threshold in the direction of the final row sum.
        is_beyond = np.sign(row_sums[i]) * row_sums > theta
        if is_beyond[i]:
            u = i
            while u > 1 and is_beyond[u - 1]:
                u -= 1
            first_rounds[r] = u
    return first_rounds


def fit_distance_exponent() -> float:
    rng, sizes, mean_distances = np.random.default_rng(0), [1000, 4000, 16_000], []
    for n in sizes:
        m, m_i, distances = n // 10, n // 20 + 1, []
        n_i = round(math.sqrt(math.pi * m_i * n / 2) / 2)
        block: np.ndarray = 2 * rng.integers(2, size=(m, n_i), dtype=np.int8) - 1
        for _ in range(40):
            S: np.ndarray = 2 * rng.binomial(n, 0.5, m) - n
            S_successor = S + rng.choice([-2, 2], m)
            distances.append(np.sum(vote(block, S, m_i) != vote(block, S_successor, m_i)))
        mean_distances.append(np.mean(distances))
    return np.polyfit(np.log(sizes), np.log(mean_distances), 1)[0]


def _generate_row_sums(i: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    return np.random.default_rng([i, m]).integers(-9, 10, (i + 1, m)), np.arange(i + 1)


def _is_covariance_correct(m_i: int) -> bool:
    columns = np.array(list(itertools.product([-1, 1], repeat=m_i)))
    gains = columns * np.sign(columns.sum(axis=1, keepdims=True))
    p = stats.binom.pmf(m_i // 2, m_i - 1, 0.5)
    return np.allclose(np.cov(gains.T, bias=True), np.eye(m_i) - p**2)


EXERCISES = {
    "12.1": Exercise(
        hint="What is $x_j^2$?",
        solution=r"""
            Since $x_j^2 = 1$, the product of two gains is the product of two independent entries,
            and has mean 0. Each gain has mean $p_i$, so the covariance is $-p_i^2$, and each
            variance is $1 - p_i^2$. The total has the variance $m_i - m_i^2 p_i^2$, whose ratio to
            $m_i$ tends to $1 - 2/\pi \approx 0.36$. For independent rows it would tend to 1. So the
            dependence is weak for a pair, but not for the whole group.
        """,
        claims=lambda _: {
            "the covariance is $-p_i^2$": all(map(_is_covariance_correct, [3, 5, 9])),
            r"\approx 0.36": round(1 - 1001 * stats.binom.pmf(500, 1000, 0.5) ** 2, 2) == 0.36,
        },
    ),
    "12.2": Exercise(
        hint="Find $w^2/L$ as a power of $n$ in each half of the proof. The smaller one decides.",
        solution=r"""
            A row is out of range with a probability whose exponent is of order $n^{2\eta}$. The
            last block has at most $n^{0.995 + \eta}$ columns, so its exponent is of order
            $n^{0.005 - \eta}$. The smaller of the two is largest at $\eta = 1/600$, and then any
            $\varepsilon < 1/300$ will do. The paper's choice is nearly the best.

            With a constant factor, our bound on the chance that a row is out of range no longer
            falls with $n$, so it cannot pay even for the $m$ rows, let alone for the leaves. In a
            plain round every voter would be pushed by $\frac12 n^{0.002} \sqrt n$, far beyond the
            opposite bound.
        """,
        claims=lambda _: {
            r"largest at $\eta = 1/600$": max(range(30), key=lambda k: min(2 * k, 30 - k)) / 6000
            == 1 / 600
        },
    ),
    "12.3": Exercise(
        hint=r"""
            Let $u$ be the earliest round from which the row has stayed below the thresholds. No
            drift is negative. For the last part, which factor does a column of block 0 contribute
            in the proof of Lemma 1?
        """,
        solution=r"""
            Let the row be below the threshold after each of the rounds $u, \dots, i$, with
            $u \ge 1$ as small as possible. It votes in rounds $u + 1, \dots, i$. If $u \ge 2$, it
            entered round $u$ at $\theta_{u-1}$ or above, and no drift is negative, so
            $$ -(\xi_r(u) + \dots + \xi_r(i))
            \ge \theta_{u-1} - \theta_i + \mu_{u+1} + \dots + \mu_i . $$
            If $u = 1$ it has voted in every round, since all rows vote in the first. That is the
            reason $u = 0$: the noise of blocks 0 to $i$ is below
            $\theta_i - \mu_1 - \dots - \mu_i$.

            At $i = 1$ this has $w = 9.5 \sqrt n$ and $L \approx n$. So $w^2/4L \approx 22.6$, while
            (1) asks for $\ln(30 / \Psi(7)) \approx 30.8$. But in block 0 the terms are fair and
            independent signs, and a column contributes only $e^{\lambda^2 \lVert c \rVert^2/2}$. So
            $L$ may be replaced by $n_0/2 + n_1$. As $\alpha \to 0$ that tends to $n/2$, and the
            left side to 45.1.
        """,
        claims=lambda _: {
            r"\approx 22.6": round(9.5**2 / 4, 1) == 22.6,
            r"\approx 30.8": round(math.log(30 / stats.norm.sf(7)), 1) == 30.8,
            "left side to 45.1": round(9.5**2 / 2, 1) == 45.1,
        },
    ),
    "12.4": Exercise(
        cases=[
            # The sum exceeds theta in every round.
            (np.array([[9], [9], [9]]), np.array([0, 4, 6])),
            (np.array([[1], [-9], [9]]), np.array([0, 4, 6])),  # the sum changes sign
            (np.array([[1], [9], [2], [9]]), np.array([0, 4, 6, 7])),  # the sum crosses theta twice
            (np.array([[1, 1], [4, 5], [-7, 6]]), np.array([0, 4, 6])),  # a row sum equals theta
            (np.array([[5, -5], [0, 1]]), np.array([0, 4])),  # no row sum exceeds theta[i]
            _generate_row_sums(1, 6),
            _generate_row_sums(4, 30),
            _generate_row_sums(6, 50),
        ],
        truth=trouble_began,
        hint="Multiply a row's sums by the sign of its last one, and walk back from round $i$.",
        solution="A row that changes sides starts afresh: until then it was pushed the other way.",
        code=[trouble_began],
    ),
    "12.5": Exercise(
        hint="`pcteach.reference.majority.vote(block, S, m_i)` computes a plain round.",
        solution=r"""
            The fitted exponent lies between 0.65 and 0.95. It is well above $1/2$, so the distance
            between the two answers outgrows the width of the band.
        """,
        code=[fit_distance_exponent],
        claims=lambda exponent: {"between 0.65 and 0.95": 0.65 < exponent < 0.95},
    ),
}
