"""Where algorithms stop."""

import math

import numpy as np
from scipy import stats

from pcteach import perceptron
from pcteach.course import Exercise


def pull(omega: float | np.ndarray, V: float) -> np.ndarray:
    u = -omega / math.sqrt(V)
    return np.exp(stats.norm.logpdf(u) - stats.norm.logsf(u)) / math.sqrt(V)


def online_rule(G: np.ndarray) -> list[int]:
    lam, S, x = 1.5 / math.sqrt(len(G)), np.zeros(len(G)), []
    for column in G.T:
        plus, minus = (np.cosh(lam * (S + sign * column)).sum() for sign in (1, -1))
        x.append(-1 if minus < plus - 1e-9 else 1)
        S += x[-1] * column
    return x


def count_violations_by_rule() -> dict[str, int]:
    rng, n = np.random.default_rng(0), 1001
    totals = {"online": 0, "time-dependent": 0, "BP": 0}
    for _ in range(5):
        problem = perceptron.random_instance(n, 450, kappa=0, symmetric=False, rng=rng)
        S = np.zeros(problem.m)
        for j, column in enumerate(problem.to_numpy().T):
            S += column if column @ pull(S, n - j) >= 0 else -column
        totals["time-dependent"] += int(np.sum(S < 0))
        totals["online"] += perceptron.online_potential(problem).violations
        totals["BP"] += perceptron.reinforced_bp(problem, rng=rng).violations
    return totals


def _differentiate_log_probability(omega: float, V: float) -> float:
    left, right = stats.norm.logsf(0, [omega - 1e-4, omega + 1e-4], math.sqrt(V))
    return (right - left) / 2e-4


EXERCISES = {
    "6.1": Exercise(
        hint="Which way does a flip move a tight row, and how likely is each way?",
        solution=r"""
            A flip moves each tight row inwards or outwards with probability about $1/2$, and is
            free only if all $k$ move inwards. That leaves about $n 2^{-k}$ free flips, which is
            below 1 once $k > \log_2 n \approx 10$. A typical solution has of order $\alpha\sqrt n$
            tight rows, which outgrows $\log_2 n$ at every fixed density. Its neighbours at
            $\alpha = 0.1$ are an effect of small $n$.
        """,
        claims=lambda _: {r"\log_2 n \approx 10": round(math.log2(1001)) == 10},
    ),
    "6.2": Exercise(
        cases=[(0.0, 1.0), (10.0, 400.0), (-30.0, 100.0), (2.0, 0.5), (-500.0, 100.0), (-9.0, 2.0)],
        truth=_differentiate_log_probability,
        tolerance=1e-5,
        hint=r"""
            The derivative of $\Psi$ is minus the normal density. Mind the factor $1/\sqrt V$.
            Logarithms avoid 0/0.
        """,
        solution=r"Far on the wrong side the row pulls like a spring, with strength $-\omega/V$.",
        code=[pull],
        claims=lambda _: {r"with strength $-\omega/V$": abs(pull(-500, 100) - 5) < 0.01},
    ),
    "6.3": Exercise(
        cases=[
            (np.random.default_rng([m, n]).choice([-1, 1], (m, n)),)
            for m, n in [(1, 1), (1, 6), (25, 40), (31, 40), (45, 20), (101, 301)]
        ],
        truth=lambda G: perceptron.online_potential(perceptron.Perceptron(G)).x,
        hint="Keep the row sums. Rounding can hide a tie, so prefer -1 only if it wins by 1e-9.",
        solution="This takes the same signs as the vote of the pulls, by the addition formula.",
        code=[online_rule],
    ),
    "6.4": Exercise(
        hint="Your function from Exercise 6.2 gives the pulls, if it takes an array of centres.",
        solution="""
            The new rule removes more than half of the violations, but not all. BP, which can look
            at a column again, leaves none.
        """,
        code=[pull, count_violations_by_rule],
        claims=lambda totals: {
            "more than half of the violations, but not all": 0
            < totals["time-dependent"]
            < totals["online"] / 2,
            "leaves none": totals["BP"] == 0,
        },
    ),
    "6.5": Exercise(
        hint="A common solution of two matrices is a solution of one matrix with $2m$ rows.",
        solution=r"""
            Stack the matrices. They have a common solution up to half the capacity, which is
            $\alpha = 0.908$. Below that, the geometry of the solutions does not force an answer to
            move at all, and step 1 has no such proof. With $t$ matrices the threshold is
            $1.816/t$. So at any density, the answers for enough independent matrices cannot all be
            the same, or very close: larger tuples carry step 1 to lower densities.
        """,
        claims=lambda _: {r"$\alpha = 0.908$": round(perceptron.capacity(1) / 2, 3) == 0.908},
    ),
}
