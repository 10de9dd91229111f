"""Walking the web."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import integrate, stats

from pcteach import perceptron
from pcteach.course import Exercise


def flip_costs(G: np.ndarray, x: np.ndarray, phi: Callable) -> np.ndarray:
    S = G @ x
    up, down = phi(S + 2) - phi(S), phi(S - 2) - phi(S)
    return np.sum(up + down) / 2 - x * ((up - down) / 2 @ G)


def get_away(G: np.ndarray, x: np.ndarray, bound: int, rng: np.random.Generator) -> list[int]:
    def phi(S: np.ndarray) -> np.ndarray:
        potential = -np.log(np.cos(np.pi * S.clip(-bound, bound) / (2 * bound + 4)))
        return np.where(abs(S) <= bound, potential, 1000)

    start, x, flips = x, x.copy(), []
    while np.sum(x != start) < len(x) / 3:
        delta = 1.6 * flip_costs(G, x, phi) - 0.5 * x * start
        acceptance = np.exp(-delta.clip(min=0))
        j = rng.choice(len(x), p=acceptance / acceptance.sum())
        x[j] *= -1
        flips.append(j)
    return flips


def measure_diameter_drops() -> dict[int, tuple[float, float]]:
    """For each n: the median largest drop of diameter/n, and the share of webs that are unique."""
    rng, results = np.random.default_rng(0), {}
    for n in 16, 25:
        drops, web_counts = [], []
        for _ in range(15):
            G = perceptron.random_instance(n, 3 * n, rng=rng).to_numpy()
            diameters = [
                perceptron.clusters(perceptron.Perceptron(G[:m])).diameters
                for m in range(n, 3 * n + 1)
            ]
            drops.append(-np.diff([values.max(initial=0) for values in diameters]).min() / n)
            web_counts += [np.sum(values == n) for values in diameters if n in values]
        results[n] = float(np.median(drops)), float(np.mean(np.equal(web_counts, 1)))
    return results


@dataclass
class _LimitedPotential:
    """A potential φ that raises once it has been evaluated at more than `max_evaluations` sums."""

    function: Callable
    max_evaluations: int
    evaluation_count: int = 0

    def __call__(self, S: np.ndarray) -> np.ndarray:
        self.evaluation_count += np.size(S)
        if self.evaluation_count > self.max_evaluations:
            raise RuntimeError(
                f"phi may be evaluated at {self.max_evaluations} row sums in total, got "
                f"{self.evaluation_count}; evaluate it per row, not per row and flip"
            )
        return self.function(S)


def _compute_costs_by_brute_force(
    G: np.ndarray, x: np.ndarray, phi: _LimitedPotential
) -> np.ndarray:
    neighbours = x * (1 - 2 * np.eye(len(x), dtype=int))
    return np.array([phi.function(G @ y).sum() - phi.function(G @ x).sum() for y in neighbours])


def _draw_signs(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).choice([-1, 1], shape)


def _create_walk_case(n: int) -> tuple[Any, ...]:
    problem = perceptron.planted_instance(n, round(0.8 * n), kappa=0.7, rng=n).with_kappa(1)
    return problem.to_numpy(), problem.planted, int(problem.wall) - 1, np.random.default_rng(n)


def _check_flip_sequence(flips: Any, G: np.ndarray, x: np.ndarray, bound: int, rng: Any) -> str:
    problem = perceptron.Perceptron(G, kappa=bound / math.sqrt(len(x)))
    try:
        path = perceptron.check_path(problem, x, flips)
    except ValueError as error:
        return f"{error}."
    if not path.certified:
        return f"the point after {path.flips_inside + 1} flips is not a solution."
    if path.distance < len(x) / 3:
        return (
            f"the path must end at distance {math.ceil(len(x) / 3)} or more, got {path.distance}."
        )
    return ""


def _compute_quartic_variance() -> float:
    normalisation = integrate.quad(lambda s: (1 - s**2) ** 2, -1, 1)[0]
    return 16 * integrate.quad(lambda s: (2 * s) ** 2, -1, 1)[0] / normalisation


EXERCISES = {
    "13.1": Exercise(
        hint=r"Use $p = u^2$, and normalise $u \propto 1 - S^2/L^2$ first.",
        solution=r"""
            With $u = c\,(1 - S^2/L^2)$ we need $c^2 = 15/(16 L)$. Then $\int u'^2 = 8c^2/(3L) =
            5/(2L^2)$, so $\sigma^2 = 16 m \int u'^2 = 40\,\alpha/\kappa^2$, against
            $4\pi^2 = 39.5$ for the cosine. The share accepted is 0.0016, against 0.0017: the exact
            shape hardly matters. What matters is that $p$ vanishes faster than linearly at the
            bound. If it vanishes linearly, $p'^2/p$ behaves like one over the slack, and its
            integral grows like $\ln L$. So $\sigma^2$ grows like $\ln n$, and the share falls like
            a power of $n$, as it does at $\gamma = 1$.
        """,
        claims=lambda _: {
            r"= 40\,\alpha/\kappa^2": math.isclose(_compute_quartic_variance(), 40),
            "0.0016, against 0.0017": np.allclose(
                2 * stats.norm.sf(np.sqrt([_compute_quartic_variance(), 4 * np.pi**2]) / 2),
                [0.0016, 0.0017],
                atol=5e-5,
            ),
        },
    ),
    "13.2": Exercise(
        cases=[
            (_draw_signs(m, n), _draw_signs(n), _LimitedPotential(function, 10 * (m + n)))
            for m, n in [(1, 1), (3, 7), (9, 9), (20, 6), (60, 50)]
            for function in (np.square, lambda S: np.exp(-S / 3), np.abs)
        ],
        truth=_compute_costs_by_brute_force,
        absolute=1e-9,
        hint=r"Row $r$ goes down if $G_{rj} x_j = +1$. Its change is a linear function of that.",
        solution=r"""
            Row $r$ changes by $\varphi_r^-$ if $G_{rj} x_j = +1$ and by $\varphi_r^+$ otherwise,
            which is $(\varphi_r^+ + \varphi_r^-)/2 - G_{rj} x_j (\varphi_r^+ - \varphi_r^-)/2$.
            Add over the rows.
        """,
        code=[flip_costs],
    ),
    "13.3": Exercise(
        cases=[_create_walk_case(n) for n in (144, 145, 150, 160, 170)],
        judge=_check_flip_sequence,
        hint="Use the potential, and a gentle force away from the start. Exercise 13.2 helps.",
        solution="""
            With the cost of every flip known, we need not simulate the rejected attempts: we draw
            the next flip in proportion to its acceptance probability. This is kinetic Monte Carlo.
        """,
        code=[flip_costs, get_away],
    ),
    "13.4": Exercise(
        hint="`perceptron.clusters(perceptron.Perceptron(G[:m]))` has the `diameters`.",
        solution="""
            It falls in large steps: at both sizes, the most harmful row typically takes away more
            than a fifth of $n$ at once. When there is a web, it is the only one in over nine cases
            out of ten. Both findings fit an abrupt and unique web, but two small sizes cannot show
            a limit.
        """,
        code=[measure_diameter_drops],
        claims=lambda result: {
            "more than a fifth of $n$ at once": all(drop > 0.2 for drop, _ in result.values()),
            "over nine cases out of ten": all(share > 0.9 for _, share in result.values()),
        },
    ),
}
