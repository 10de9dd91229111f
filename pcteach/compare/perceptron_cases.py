"""The inputs on which the perceptron's kernels are compared with their references."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pcteach import perceptron
from pcteach._utils.backend import Backend
from pcteach.compare.case import SAME_ANSWER, Case


def _bind_instance(
    function: Callable[..., Any], n: int, m: int, **options: Any
) -> Callable[[], Callable[..., Any]]:
    return lambda: partial(function, perceptron.random_instance(n, m, rng=0), **options)


def _bind_solutions(function: Callable[..., Any], m: int) -> Callable[[], Callable[..., Any]]:
    return lambda: partial(function, perceptron.solutions(perceptron.random_instance(25, m, rng=0)))


def _create_loop_erasure_call() -> Callable[..., Any]:
    flips = np.random.default_rng(0).integers(20, size=300_000)
    return perceptron.FlipPath(np.ones(20, int), flips, np.zeros(len(flips) + 1)).without_loops


def _create_path_check_call() -> Callable[..., Any]:
    problem, flips = perceptron.random_instance(1001, 500, rng=0), np.arange(20_000) % 997
    return partial(perceptron.check_path, problem, np.ones(1001), flips)


def _create_greedy_call() -> Callable[..., Any]:
    problem = perceptron.random_instance(1501, 150, rng=0)
    x = perceptron.multiscale_majority(problem, rng=1).x

    def run_backend(backend: Backend) -> tuple[bool, int, float]:
        path = perceptron.greedy_path(problem, x, backend=backend)
        return path.certified, path.distance, path.margins.mean()

    return run_backend


def _create_online_call() -> Callable[..., Any]:
    problem = perceptron.random_instance(5001, 999, rng=0)

    def run_backend(backend: Backend) -> tuple[bool, Any]:
        run = perceptron.online_potential(problem, backend=backend)
        return run.solved, run.x[:100]

    return run_backend


def _create_reinforcement_call() -> Callable[..., Any]:
    problem = perceptron.random_instance(1001, 600, kappa=0, symmetric=False, rng=0)

    def run_backend(backend: Backend) -> tuple[bool, Any]:
        solve = partial(perceptron.reinforced_bp, problem, rng=1, backend=backend)
        return solve().solved, solve(schedule=[0.3] * 4).means

    return run_backend


def _create_amp_call() -> Callable[..., Any]:
    problem = perceptron.random_instance(2001, 1000, kappa=0, symmetric=False, rng=0)

    def run_backend(backend: Backend) -> tuple[bool, float, Any]:
        run = perceptron.run_amp(problem, backend=backend)
        return run.converged, run.entropy, run.means

    return run_backend


def _create_connect_call() -> Callable[..., Any]:
    problem = perceptron.random_instance(201, 100, rng=0)
    x = perceptron.reinforced_bp(problem, rng=1).x

    def run_backend(backend: Backend) -> tuple[bool, Any]:
        path = perceptron.connect(problem, x, -x, rng=2, backend=backend)
        return path.certified, path.flips[:10]

    return run_backend


def _create_merge_tree_call() -> Callable[..., Any]:
    heights = perceptron.heights(np.random.default_rng(0).normal(size=(12, 15)))
    return partial(perceptron.merge_tree, perceptron.corners(15), heights)


def _create_distance_call() -> Callable[..., Any]:
    points = perceptron.solutions(perceptron.random_instance(25, 25, rng=0))
    return partial(perceptron.distance_counts, points, points[:200])


def _create_diameter_call() -> Callable[..., Any]:
    return perceptron.clusters(perceptron.random_instance(25, 28, rng=0)).measure_diameters


def _has_succeeded(result: tuple[Any, ...]) -> bool:
    """Return the first item of `result`, which is `solved`, `certified` or `converged`."""
    return bool(result[0])


CASES = {
    "majority.multiscale_majority": Case(
        _bind_instance(perceptron.multiscale_majority, 10001, 1000, rng=1)
    ),
    "tree.bridge": Case(_bind_instance(perceptron.tree_path, 101, 3, max_flips=3000, rng=1)),
    "paths.heights": Case(_create_path_check_call, SAME_ANSWER),
    "paths.erase_loops": Case(_create_loop_erasure_call, SAME_ANSWER),
    "greedy.greedy_flips": Case(
        _create_greedy_call, "both arrive; mean slack to 5%", 0.05, _has_succeeded
    ),
    "walkers.walk_to_meet": Case(
        _create_connect_call, "both arrive; same first flips", is_success=_has_succeeded
    ),
    "enumeration.count_solutions": Case(
        _bind_instance(perceptron.count_solutions, 23, 23), SAME_ANSWER
    ),
    "enumeration.solutions": Case(_bind_instance(perceptron.solutions, 23, 23), SAME_ANSWER),
    "components.clusters": Case(_bind_solutions(perceptron.clusters, 28), SAME_ANSWER),
    "components.merges": Case(_create_merge_tree_call),
    "distances.distance_counts": Case(_create_distance_call, SAME_ANSWER),
    "distances.count_pair_distances": Case(
        _bind_solutions(perceptron.overlap_counts, 32), SAME_ANSWER
    ),
    "distances.compute_diameters": Case(_create_diameter_call, SAME_ANSWER),
    "reinforcement.reinforced_bp": Case(
        _create_reinforcement_call, "both solve; early means to 0.1", 0.1, _has_succeeded
    ),
    "amp.iterate_amp": Case(
        _create_amp_call, "both converge; same fixed point", 1e-4, _has_succeeded
    ),
    "annealing.anneal": Case(
        _bind_instance(perceptron.simulated_annealing, 1001, 700, max_sweeps=20, rng=1)
    ),
    "online.online_signs": Case(
        _create_online_call, "both solve; same first 100 signs", is_success=_has_succeeded
    ),
}
