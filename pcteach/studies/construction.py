"""The success rate of multiscale majority, and the tree path against the number of rounds."""

from numpy.random import Generator

from pcteach import perceptron
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row
from pcteach.studies.solvers import standard_instance


def run_majority(rng: Generator, n: int, alpha: float, symmetric: bool) -> Row:
    """Run multiscale majority on a new instance, with κ = 1 (symmetric) or κ = 0 (asymmetric)."""
    problem = standard_instance(n, alpha, symmetric, rng)
    return {"solved": perceptron.multiscale_majority(problem, rng=rng).solved}


def run_tree_path(rng: Generator, rounds: int) -> Row:
    """Build a tree path at n = 201, m = 5, κ = 1, with the schedule truncated to `rounds`.

    The columns of the rounds that are dropped go to round 0.
    """
    full_schedule = perceptron.Schedule.for_path(201, 5)
    blocks = full_schedule.blocks[1 : rounds + 1]
    schedule = perceptron.Schedule((201 - sum(blocks), *blocks), full_schedule.voters[:rounds])
    path = perceptron.tree_path(
        perceptron.random_instance(201, 5, rng=rng), schedule=schedule, rng=rng
    )
    return {
        "certified": path.certified,
        "complete": path.complete,
        "flips": len(path.flips),
        "outside": int((path.margins < 0).sum()),
    }


_DENSITIES = [0.02, 0.05, 0.1, 0.14, 0.16, 0.18, 0.2, 0.22, 0.24, 0.26, 0.28, 0.3, 0.35, 0.4]
_SIZES = [1001, 4001, 16001, 64001]

STUDIES = [
    Study(
        "majority_success",
        run_majority,
        grid(n=[1001, 4001, 16001], alpha=_DENSITIES, symmetric=[True, False]),
        repeats=50,
        seed=301,
    ),
    Study(
        "majority_fixed_density",
        run_majority,
        [
            *grid(
                n=[*_SIZES, 200_001], alpha=0.15, symmetric=[True, False]
            ),  # up to 750 MB per run
            *grid(n=_SIZES, alpha=0.2, symmetric=[True, False]),
        ],
        repeats=40,
        seed=302,
    ),
    Study("path_by_rounds", run_tree_path, grid(rounds=range(12)), repeats=100, seed=401),
]
