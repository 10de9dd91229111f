"""The chain on cliques, per sweep, in whole searches for K = 50 among N = 2000."""

import statistics
import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import clique


def measure_seconds_per_sweep(beta: float, max_sweeps: float, **options: Any) -> float:
    seconds_per_sweep = []
    for seed in FRESH_SEEDS:
        graph = clique.planted_graph(2000, 50, rng=seed)
        search = partial(clique.bayes_mc, graph, 50, beta=beta, max_sweeps=max_sweeps, **options)
        seconds, result = time_call(partial(search, rng=seed + 100))
        assert graph.is_clique(result.vertices)
        seconds_per_sweep.append(seconds / result.sweeps)
    return statistics.median(seconds_per_sweep)


def run_benchmarks() -> Iterator[Measurement]:
    metropolis_seconds = {
        beta: measure_seconds_per_sweep(beta, 1e4, method="metropolis") for beta in (0.3, 1)
    }
    reference_seconds = measure_seconds_per_sweep(0.3, 50, method="metropolis", backend="reference")
    yield Measurement(
        "a sweep, attempt by attempt, β = 0.3",
        metropolis_seconds[0.3],
        "its reference",
        reference_seconds,
    )
    for beta, seconds in metropolis_seconds.items():
        workload = f"a sweep, rejection-free, β = {beta}"
        yield Measurement(
            workload, measure_seconds_per_sweep(beta, 1e12), "compiled, attempt by attempt", seconds
        )

    tracemalloc.start()
    seconds, _ = time_call(lambda: clique.planted_graph(20_000, 100, rng=0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Measurement(
        "`planted_graph`, N = 20,000", seconds, note=f"peak allocation {peak / 1e6:.0f} MB"
    )
