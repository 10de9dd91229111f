"""The distance that `connect` reaches from a solution of the SBP, for lectures 5 and 13."""

import numpy as np
from numpy.random import Generator

from pcteach import perceptron
from pcteach._utils.types import Ints
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row
from pcteach.kernels import walkers


def walk_to_antipode(rng: Generator, n: int, alpha: float, start_kappa: float) -> Row:
    """Solve a new instance at margin `start_kappa`, then search for a path to -x at κ = 1.

    If the solver's result is not a solution at κ = 1, every distance is 0.
    """
    problem = perceptron.random_instance(n, round(alpha * n), rng=rng)
    run = perceptron.reinforced_bp(problem.with_kappa(start_kappa), rng=rng)
    walked = 0
    if problem.is_solution(run.x):
        walked = perceptron.connect(problem, run.x, -run.x, rng=rng).distance
    return {
        "started": run.solved,
        "crossed": walked == n,
        "walked": walked,
        "greedy": perceptron.greedy_path(problem, run.x).distance,
        "straight": perceptron.straight_path(problem, run.x).flips_inside,
    }


def count_tight_rows(problem: perceptron.Perceptron, x: Ints) -> int:
    """Count the rows of a symmetric problem whose slack at x is less than 2."""
    return int(np.sum(abs(problem.row_sums(x)) + 2 > problem.upper))


def measure_move_rate(
    problem: perceptron.Perceptron, x: Ints, beta: float, rng: Generator, sweeps: int = 300
) -> float:
    """Return the accepted flips per sweep of a walker with no force, after `sweeps` of burn-in.

    The result is the mean of two walkers, which start at the solutions x and -x.
    """
    points, forces = np.array([x, -x]), np.zeros(sweeps)
    for _ in "burn-in", "measurement":
        first, second = points
        moves = walkers.walk_to_meet(problem._constraints, first, second, beta, forces, 10**7, rng)
        np.multiply.at(points, tuple(moves.T), -1)
    return len(moves) / (2 * sweeps)


def measure_walk_distance(rng: Generator, n: int, beta: float, max_sweeps: int) -> Row:
    """Walk towards -x at α = κ = 1, and average the tight rows over 30 points of the path."""
    problem = perceptron.random_instance(n, n, rng=rng)
    x = perceptron.reinforced_bp(problem.with_kappa(0.91), rng=rng).x
    path = perceptron.connect(problem, x, -x, beta=beta, max_sweeps=max_sweeps, rng=rng)
    steps = np.linspace(0, len(path.flips), 30).astype(int)
    tight_counts = [count_tight_rows(problem, path.point(step)) for step in steps]
    return {"walked": path.distance, "tight": round(float(np.mean(tight_counts)), 2)}


def measure_crossing_sweeps(rng: Generator, n: int, alpha: float, max_sweeps: int) -> Row:
    """Find the smallest budget, in whole attempts, with which `connect` joins x to -x at κ = 1.

    The start is solved at κ = 0.91. Every budget uses the same seed, so it extends the previous
    run by one attempt. A run that does not cross is censored at `max_sweeps`.
    """
    problem = perceptron.random_instance(n, round(alpha * n), rng=rng)
    x = perceptron.reinforced_bp(problem.with_kappa(0.91), rng=rng).x
    seed, sweeps, crossed = int(rng.integers(2**32)), 0, False
    while not crossed and sweeps < max_sweeps:
        sweeps = min(3 * sweeps + 32, max_sweeps)  # the attempts take 32, 96, 288, ... sweeps
        crossed = perceptron.connect(problem, x, -x, max_sweeps=sweeps, rng=seed).certified
    return {"crossed": crossed, "sweeps": sweeps}


_DENSITIES = [0.8, 0.9, 1.0, 1.05, 1.1]

STUDIES = [
    Study(
        "web_crossing",
        walk_to_antipode,
        grid(n=[401, 1001], alpha=[*_DENSITIES, 1.2], start_kappa=0.93)
        + grid(n=4001, alpha=_DENSITIES, start_kappa=0.93),
        repeats=12,
        seed=1301,
    ),
    # At these sizes, rounding to odd row sums gives every n the same two margins, 0.9 and 1.
    Study(
        "web_distance",
        walk_to_antipode,
        grid(n=[401, 1601, 3601, 6401], alpha=1.2, start_kappa=0.91),
        repeats=8,
        seed=1302,
    ),
    # The sizes of the next two studies have an effective κ within 0.003 of 1.
    Study(
        "web_sweeps",
        measure_crossing_sweeps,
        grid(n=[197, 401], alpha=[0.6, 0.7, *_DENSITIES, 1.15], max_sweeps=314_912)
        + grid(n=901, alpha=[0.6, 0.7, *_DENSITIES], max_sweeps=104_960),
        repeats=7,
        seed=1303,
    ),
    Study(
        "web_strength",
        measure_walk_distance,
        grid(n=401, beta=[0.0, 0.5, 1.0, 1.6, 2.2, 3.0, 4.0], max_sweeps=[3872, 34_976]),
        repeats=7,
        seed=1304,
    ),
]
