"""Multiscale majority, the tree walk and the greedy path, against their NumPy references."""

import statistics
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import perceptron


def _compare_backends(workload: str, calls: list[Callable[..., Any]], *fields: str) -> Measurement:
    """Return the median times of the calls, whose results must agree in `fields`."""
    kernel_runs = [time_call(partial(call, backend="cython")) for call in calls]
    reference_runs = [time_call(partial(call, backend="reference")) for call in calls]
    for (_, actual), (_, expected) in zip(kernel_runs, reference_runs, strict=True):
        for name in fields:
            actual_value, expected_value = getattr(actual, name), getattr(expected, name)
            if not np.array_equal(actual_value, expected_value):
                raise AssertionError(
                    f"{workload}: the kernel's {name} must equal the reference's "
                    f"{expected_value!r}, got {actual_value!r}"
                )
    seconds, reference = (
        statistics.median(t for t, _ in runs) for runs in (kernel_runs, reference_runs)
    )
    success_count = sum(getattr(result, fields[0]) for _, result in kernel_runs)
    note = f"{success_count} of {len(calls)} {fields[0]}"
    return Measurement(workload, seconds, "NumPy reference", reference, note)


def _measure_large_instance() -> Measurement:
    def generate_and_solve_instance() -> bool:
        problem = perceptron.random_instance(100_001, 10_000, rng=FRESH_SEEDS[0])
        return problem.is_solution(perceptron.multiscale_majority(problem, rng=FRESH_SEEDS[1]).x)

    seconds, solved = time_call(generate_and_solve_instance)
    tracemalloc.start()
    generate_and_solve_instance()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    note = f"{'solved' if solved else 'not solved'}; peak {peak / 1e6:.0f} MB of arrays"
    return Measurement("generate, solve and check, n = 100,001, α = 0.1", seconds, note=note)


def _measure_crossing(n: int, alpha: float) -> Measurement:
    """Return the median time to connect x to -x. A failure counts as infinite."""
    seconds = []
    for seed in FRESH_SEEDS:
        problem = perceptron.random_instance(n, round(alpha * n), rng=seed)
        x = perceptron.reinforced_bp(problem.with_kappa(0.93), rng=seed + 100).x
        elapsed, path = time_call(partial(perceptron.connect, problem, x, -x, rng=seed + 200))
        seconds.append(elapsed if path.certified else np.inf)
    note = f"{np.isfinite(seconds).sum()} of {len(seconds)} certified"
    return Measurement(
        f"connect x to -x, n = {n:,}, α = {alpha}", statistics.median(seconds), note=note
    )


def run_benchmarks() -> Iterator[Measurement]:
    def generate_instances(n: int, m: int) -> Iterator[tuple[perceptron.Perceptron, int]]:
        return ((perceptron.random_instance(n, m, rng=s), s + 100) for s in FRESH_SEEDS)

    for n in (1001, 10_001):
        calls = [
            partial(perceptron.multiscale_majority, problem, rng=seed)
            for problem, seed in generate_instances(n, n // 10)
        ]
        yield _compare_backends(f"multiscale majority, n = {n:,}, α = 0.1", calls, "solved", "x")
    yield _measure_large_instance()

    for n, m in [(101, 3), (151, 4)]:
        calls = [partial(perceptron.tree_path, p, rng=seed) for p, seed in generate_instances(n, m)]
        yield _compare_backends(
            f"tree path, n = {n}, m = {m}", calls, "certified", "flips", "margins"
        )

    calls = [
        partial(perceptron.greedy_path, p, perceptron.multiscale_majority(p, rng=seed).x)
        for p, seed in generate_instances(2001, 200)
    ]
    yield _compare_backends("greedy path, n = 2,001, α = 0.1", calls, "certified", "distance")

    calls = [
        partial(perceptron.connect, p, x := perceptron.reinforced_bp(p, rng=seed).x, -x, rng=seed)
        for p, seed in generate_instances(201, 100)
    ]
    yield _compare_backends("connect x to -x, n = 201, α = 0.5", calls, "certified", "distance")
    yield _measure_crossing(1001, 1.0)
    yield _measure_crossing(4001, 0.8)
