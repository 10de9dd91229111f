"""The cavity method."""

import math

import numpy as np
from scipy import special, stats

from pcteach import perceptron
from pcteach.course import Exercise


def compute_amp_means(G: np.ndarray) -> np.ndarray:
    h, g = np.zeros(G.shape[1]), np.zeros(len(G))
    for _ in range(200):
        a = np.tanh(h)
        V = np.sum(1 - a**2)
        omega = G @ a - V * g
        left, centre, right = (special.log_ndtr((omega + d) / math.sqrt(V)) for d in (-1, 0, 1))
        new_g, A = (right - left) / 2, -np.sum(right - 2 * centre + left)
        h, g = (h + G.T @ new_g + A * a) / 2, (g + new_g) / 2
    return np.tanh(h)


def compute_overlap(alpha: float, kappa: float) -> float:
    z = np.linspace(-8, 8, 801)
    weights, q = stats.norm.pdf(z) * (z[1] - z[0]), 0.0
    for _ in range(100):
        u = (kappa - math.sqrt(q) * z) / math.sqrt(1 - q)
        q_hat = alpha / (1 - q) * weights @ np.exp(-(u**2) - 2 * special.log_ndtr(-u)) / math.tau
        q = weights @ np.tanh(math.sqrt(q_hat) * z) ** 2
    return q


def estimate_log_count(G: np.ndarray, rng: np.random.Generator, size: int = 2000) -> float:
    """Sequential Monte Carlo: add one row at a time to a population of uniform solutions."""
    (m, n), members = G.shape, np.arange(size)
    X, log_count = rng.choice([-1, 1], (size, n)), n * math.log(2)
    for r in range(m):
        survivors = np.flatnonzero(X @ G[r] >= 0)
        log_count += math.log(len(survivors) / size)
        X, rows = X[rng.choice(survivors, size)], G[: r + 1]
        S = X @ rows.T
        for j in np.tile(np.arange(n), 3):  # decorrelate the copies by flips that violate no row
            new_S = S - 2 * X[:, [j]] * rows[:, j]
            moved = members[(new_S.min(axis=1) >= 0) & (rng.random(size) < 0.7)]
            X[moved, j], S[moved] = -X[moved, j], new_S[moved]
    return log_count


def compare_log_counts() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    problems = [
        perceptron.random_instance(100, 30, kappa=0, symmetric=False, rng=rng) for _ in range(5)
    ]
    return {
        "AMP": np.array([100 * perceptron.run_amp(problem).entropy for problem in problems]),
        "Monte Carlo": np.array([estimate_log_count(p.to_numpy(), rng) for p in problems]),
        "annealed": np.array(perceptron.log_expected_solutions(100, 30, kappa=0, symmetric=False)),
    }


def _create_problem(G: np.ndarray) -> perceptron.Perceptron:
    return perceptron.Perceptron(G, kappa=0, symmetric=False)


EXERCISES = {
    "15.1": Exercise(
        hint=r"In the SBP, $p(w)$ is an even function of $w$. What is $L'(0)$?",
        solution=r"""
            At $q = 0$ every row has $w = 0$. Since $p$ is even, $L'(0) = 0$, so $\hat q = 0$ and
            the next $q$ is 0 again. Formula (3) becomes $\ln 2 + \alpha \ln p(0)$ with
            $p(0) = \mathbb P(|z| \le \kappa)$, which is the annealed entropy. It vanishes at
            $\alpha = 1.816$ for $\kappa = 1$, the capacity of lecture 1.
        """,
        claims=lambda _: {
            r"$\alpha = 1.816$": abs(
                perceptron.solve_replica_equations(1.816, kappa=1, symmetric=True).entropy
            )
            < 1e-3
        },
    ),
    "15.2": Exercise(
        cases=[(0.0, 0.0), (0.3, 0.0), (0.8, 0.0), (0.2, 1.0), (1.5, -0.5), (0.4, 0.4)],
        truth=lambda alpha, kappa: perceptron.solve_replica_equations(alpha, kappa=kappa).overlap,
        tolerance=1e-3,
        hint=r"""
            Replace each average by a sum over a grid of $z$ from -8 to 8. Compute
            $\varphi(u)/\Psi(u)$ from logarithms, with `scipy.special.log_ndtr`, to avoid 0/0.
        """,
        solution="The overlap rises with each iteration, and stops at the smallest fixed point.",
        code=[compute_overlap],
    ),
    "15.3": Exercise(
        cases=[
            (np.random.default_rng([m, n]).choice([-1, 1], (m, n)),)
            for m, n in [(1, 51), (10, 51), (30, 101), (50, 101), (60, 201), (120, 201)]
        ],
        truth=lambda G: perceptron.run_amp(_create_problem(G)).means,
        tolerance=0,
        absolute=0.02,
        hint=r"""
            Start from $h = 0$ and $g = 0$. In each iteration compute $a$, $V$ and $\omega$, then
            the new $g$, $A$ and $h$, and move half-way to the new values. Keep both Onsager terms.
        """,
        solution="Exact derivatives in place of the finite differences are also accepted.",
        code=[compute_amp_means],
    ),
    "15.4": Exercise(
        hint="""
            Keep 2,000 points that satisfy the rows so far. The fraction that satisfies the next row
            estimates the ratio of two counts. Copy the survivors, and let them flip weights.
        """,
        solution=r"""
            There are about $10^{22}$ solutions. On each instance the two estimates of $\ln Z$ agree
            to within 1, while $\ln Z$ itself varies by more than that between instances. The
            annealed value is the same for all, and is higher than their average.
        """,
        code=[estimate_log_count, compare_log_counts],
        claims=lambda logs: {
            "about $10^{22}$ solutions": abs(logs["AMP"].mean() / math.log(10) - 22) < 1,
            "to within 1": abs(logs["AMP"] - logs["Monte Carlo"]).max() < 1,
            "varies by more than that": np.ptp(logs["AMP"]) > 1,
            "higher than their average": logs["annealed"] > logs["AMP"].mean(),
        },
    ),
}
