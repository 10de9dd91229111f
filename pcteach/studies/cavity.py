"""The local entropy around the points that solvers return, for lecture 15."""

from numpy.random import Generator

from pcteach import perceptron
from pcteach.experiments import Study, grid
from pcteach.experiments.table import Row
from pcteach.studies.solvers import solve, standard_instance

DISTANCES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
SIZES = [1025, 4097]  # odd values of n for which effective_kappa is 1 in the symmetric model


def measure_local_entropy(
    rng: Generator, source: str, symmetric: bool, n: int, alpha: float
) -> Row:
    """Estimate the local entropy around a solver's best point, or around a planted solution."""
    if source == "typical":
        problem = perceptron.planted_instance(n, round(alpha * n), rng=rng)
        assert problem.planted is not None
        x = problem.planted
    else:
        problem = standard_instance(n, alpha, symmetric, rng)
        x = solve(source, problem, rng).x
    entropies = perceptron.estimate_local_entropy(problem, x, DISTANCES).round(4).tolist()
    columns = {f"entropy_{d}": entropy for d, entropy in zip(DISTANCES, entropies, strict=True)}
    return {"violations": problem.violations(x), **columns}


_DENSITIES = {
    ("multiscale majority", True): [0.1, 0.2, 0.25, 0.3],
    ("multiscale majority", False): [0.1, 0.15, 0.2, 0.25],
    ("reinforced BP", True): [1.0, 1.3, 1.5, 1.55, 1.6, 1.65],
    ("reinforced BP", False): [0.5, 0.65, 0.72, 0.74, 0.76, 0.78],
    ("typical", True): [0.3, 1.0, 1.5],
}
_POINTS = [
    point
    for (source, symmetric), alphas in _DENSITIES.items()
    for point in grid(source=source, symmetric=symmetric, n=SIZES, alpha=alphas)
]

STUDIES = [Study("solver_local_entropy", measure_local_entropy, _POINTS, repeats=8, seed=151)]
