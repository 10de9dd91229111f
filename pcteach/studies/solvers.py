"""The success rate of the perceptron solvers against the density, for lecture 6."""

from numpy.random import Generator

from pcteach import perceptron
from pcteach._utils.validation import check_choice
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row
from pcteach.perceptron.result import Attempt

SOLVERS = ("multiscale majority", "online potential", "simulated annealing", "reinforced BP")


def standard_instance(
    n: int, alpha: float, symmetric: bool, rng: Generator
) -> perceptron.Perceptron:
    """Generate a random instance with the usual margin: κ = 1 if symmetric, else κ = 0."""
    kappa = 1.0 if symmetric else 0.0
    return perceptron.random_instance(
        n, round(alpha * n), kappa=kappa, symmetric=symmetric, rng=rng
    )


def solve(solver: str, problem: perceptron.Perceptron, rng: Generator) -> Attempt:
    """Run one of `SOLVERS` with its default settings."""
    check_choice("solver", solver, SOLVERS)
    if solver == "multiscale majority":
        return perceptron.multiscale_majority(problem, rng=rng)
    if solver == "online potential":
        return perceptron.online_potential(problem)
    if solver == "simulated annealing":
        return perceptron.simulated_annealing(problem, rng=rng)
    return perceptron.reinforced_bp(problem, rng=rng)


def run_solver_trial(rng: Generator, solver: str, symmetric: bool, n: int, alpha: float) -> Row:
    """Run `solver` on a new instance."""
    run = solve(solver, standard_instance(n, alpha, symmetric, rng), rng)
    return {"solved": run.solved, "violations": run.violations}


def _create_points(symmetric: bool, densities: tuple[list[float], ...]) -> list[Row]:
    return [
        point
        for solver, alphas in zip(SOLVERS, densities, strict=True)
        for point in grid(solver=solver, symmetric=symmetric, n=[251, 1001, 4001], alpha=alphas)
    ]


def _create_density_range(count: int) -> list[float]:
    return [k / 20 for k in range(1, count + 1)]


_ASYMMETRIC_DENSITIES = (
    _create_density_range(7),
    _create_density_range(9),
    _create_density_range(14),
    [0.1, 0.3, 0.5, 0.6, 0.7, 0.73, 0.75, 0.77, 0.8],
)
_SYMMETRIC_DENSITIES = (
    _create_density_range(10),
    _create_density_range(13),
    _create_density_range(20)[1::2],
    [0.2, 0.6, 1.0, 1.3, 1.5, 1.55, 1.6, 1.7],
)

STUDIES = [
    Study(
        "solvers_asymmetric",
        run_solver_trial,
        _create_points(False, _ASYMMETRIC_DENSITIES),
        repeats=20,
        seed=61,
    ),
    Study(
        "solvers_symmetric",
        run_solver_trial,
        _create_points(True, _SYMMETRIC_DENSITIES),
        repeats=20,
        seed=62,
    ),
]
