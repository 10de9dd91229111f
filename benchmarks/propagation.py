"""Belief propagation and the fixed-size chain against their reference versions."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import clique

SEED = FRESH_SEEDS[0]


def measure_convergence(n: int, k: int) -> Measurement:
    times, found = [], 0
    for seed in FRESH_SEEDS:
        graph = clique.planted_graph(n, k, rng=seed)
        solve = partial(clique.belief_propagation, graph, k, rng=seed + 100)
        (kernel_seconds, kernel_result), (reference_seconds, reference_result) = (
            time_call(solve),
            time_call(partial(solve, backend="reference")),
        )
        assert not kernel_result.converged or np.allclose(
            kernel_result.marginals, reference_result.marginals, atol=1e-6
        )
        times.append((kernel_seconds, reference_seconds))
        found += kernel_result.found
    seconds, reference_seconds = np.median(times, axis=0)
    workload, note = f"BP to its fixed point, N = {n:,}, K = {k}", f"{found} of {len(times)} found"
    return Measurement(workload, seconds, "NumPy reference", reference_seconds, note)


def measure_iteration(n: int, update: str) -> Measurement:
    graph = clique.planted_graph(n, 20, rng=SEED)
    solve = partial(clique.belief_propagation, graph, 20, init="prior", update=update, tolerance=0)
    seconds, results = [], []
    for backend in ("cython", "reference"):
        setup_seconds = min(
            time_call(partial(solve, max_iterations=1, backend=backend))[0] for _ in range(2)
        )
        total, result = time_call(partial(solve, max_iterations=21, backend=backend))
        seconds.append((total - setup_seconds) / (result.iterations - 1))
        results.append(result.log_odds)
    assert np.allclose(*results, rtol=1e-6)
    note = f"{seconds[0] / (n * n) * 1e9:.2f} ns a message"
    return Measurement(
        f"One {update} BP iteration, N = {n:,}", seconds[0], "NumPy reference", seconds[1], note
    )


def measure_memory(n: int, k: int, update: str) -> Measurement:
    tracemalloc.start()
    graph = clique.planted_graph(n, k, rng=SEED)
    seconds, bp = time_call(lambda: clique.belief_propagation(graph, k, update=update, rng=SEED))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(bp.vertices, graph.planted)
    note = f"peak {peak / 1e6:.0f} MB with the graph, {bp.iterations} iterations"
    return Measurement(f"BP to its fixed point, {update}, N = {n:,}, K = {k}", seconds, note=note)


def measure_fixed_size_chain(n: int, k: int, sweeps: int) -> Measurement:
    graph = clique.planted_graph(n, 2, rng=SEED)  # no k-clique, so the run reaches max_sweeps
    solve = partial(clique.fixed_size_mc, graph, k, max_sweeps=sweeps, rng=SEED)
    (seconds, kernel_result), (reference_seconds, reference_result) = (
        time_call(solve),
        time_call(partial(solve, backend="reference")),
    )
    assert (
        np.array_equal(kernel_result.members, reference_result.members)
        and kernel_result.sweeps == sweeps
    )
    workload = f"Fixed-size chain, N = {n:,}, M = {2 * k}, {sweeps} sweeps"
    return Measurement(
        workload,
        seconds,
        "reference",
        reference_seconds,
        f"{seconds / sweeps / n * 1e9:.0f} ns an attempt",
    )


def run_benchmarks() -> Iterator[Measurement]:
    yield measure_convergence(300, 25)
    yield measure_convergence(3000, 70)
    for update in ("sequential", "parallel"):
        yield measure_iteration(3000, update)
        yield measure_memory(10_000, 120, update)
    yield measure_fixed_size_chain(2000, 40, 300)
