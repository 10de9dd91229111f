"""Exact enumeration, clusters and overlaps against NumPy and SciPy."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import perceptron
from pcteach._utils.types import Bits, Ints


def count_with_half_tables(problem: perceptron.Perceptron) -> int:
    """Tabulate the row sums of each half of x in float32, and add them in blocks of 2¹³."""
    patterns, low = problem.to_numpy(np.float32), 13
    low_sums = patterns[:, :low] @ perceptron.corners(low).T
    high_sums = perceptron.corners(problem.n - low) @ patterns[:, low:].T
    sums, total = np.empty_like(low_sums), 0
    # The other half of the solutions are the antipodes.
    for high in high_sums[: len(high_sums) // 2]:
        np.abs(np.add(low_sums, high[:, None], out=sums), out=sums)
        total += np.count_nonzero(sums.max(axis=0) <= problem.upper)
    return 2 * total


def label_with_scipy(points: Ints) -> Ints:
    n, signs = points.shape[1], np.zeros((len(points), 64), np.bool_)
    np.greater(points, 0, out=signs[:, :n])
    codes = np.packbits(signs, bitorder="little").view(np.uint64)
    sources, targets = [], []
    for bit in np.uint64(1) << np.arange(n, dtype=np.uint64):
        source_indices = np.flatnonzero(codes & bit == 0)
        neighbour_codes = codes[source_indices] | bit
        target_indices = np.searchsorted(codes, neighbour_codes).clip(max=len(codes) - 1)
        is_edge = codes[target_indices] == neighbour_codes
        sources.append(source_indices[is_edge])
        targets.append(target_indices[is_edge])
    ends = np.concatenate(sources), np.concatenate(targets)
    graph = coo_array((np.ones(len(ends[0]), np.int8), ends), shape=(len(codes), len(codes)))
    return connected_components(graph, directed=False)[1]


def count_pairs_with_numpy(codes: Bits, n: int) -> Ints:
    distances = (np.bitwise_count(codes[:i] ^ code) for i, code in enumerate(codes))
    return sum(np.bincount(row, minlength=n + 1) for row in distances)


def measure_counting() -> Iterator[Measurement]:
    for n in 20, 30:
        problems = [perceptron.random_instance(n, n, rng=seed) for seed in FRESH_SEEDS]
        pcteach_timing = [
            time_call(lambda p=p: perceptron.count_solutions(p, threads=1)) for p in problems
        ]
        peer_timing = [time_call(lambda p=p: count_with_half_tables(p)) for p in problems]
        assert [count for _, count in pcteach_timing] == [count for _, count in peer_timing]
        seconds, peer_seconds = (
            float(np.median([t for t, _ in run])) for run in (pcteach_timing, peer_timing)
        )
        workload = f"Count solutions, SBP κ = 1, n = m = {n}"
        yield Measurement(workload, seconds, "NumPy half-tables", peer_seconds)

    problem = perceptron.random_instance(40, 40, rng=FRESH_SEEDS[0])
    one_thread_seconds, count = time_call(
        lambda: perceptron.count_solutions(problem, threads=1, progress=False)
    )
    two_thread_seconds, threaded_count = time_call(
        lambda: perceptron.count_solutions(problem, threads=2, progress=False)
    )
    assert count == threaded_count
    yield Measurement(
        "Count solutions, n = m = 40", one_thread_seconds, note=f"one instance, {count:,} solutions"
    )
    yield Measurement(
        "The same on two threads", two_thread_seconds, "one thread", one_thread_seconds
    )


def measure_labelling() -> Iterator[Measurement]:
    """Both sides start from the matrix that `solutions` returns."""
    times, counts = [], []
    for seed in FRESH_SEEDS:
        points = perceptron.solutions(perceptron.random_instance(36, 39, rng=seed))
        pcteach_timing, clusters = time_call(partial(perceptron.clusters, points))
        peer_timing, labels = time_call(partial(label_with_scipy, points))
        pairs = labels.astype(np.int64) * len(points) + clusters.labels
        assert len(np.unique(pairs)) == labels.max() + 1 == len(clusters.sizes)
        times.append((pcteach_timing, peer_timing))
        counts.append(len(points))
    tracemalloc.start()
    perceptron.clusters(points)
    note = f"peak {tracemalloc.get_traced_memory()[1] / len(points):.0f} bytes a solution"
    tracemalloc.stop()
    workload = f"Label the clusters of {np.median(counts) / 1e6:.1f} million solutions, n = 36"
    seconds, peer_seconds = np.median(times, axis=0)
    yield Measurement(workload, seconds, "searchsorted, connected_components", peer_seconds, note)


def measure_overlaps() -> Iterator[Measurement]:
    clusters = perceptron.clusters(perceptron.random_instance(28, 20, rng=FRESH_SEEDS[0]))
    points, codes = clusters.points[:30_000], clusters.codes[:30_000]
    seconds, (_, pairs) = time_call(lambda: perceptron.overlap_counts(points))
    peer_seconds, expected = time_call(lambda: count_pairs_with_numpy(codes, 28))
    assert np.array_equal(pairs, expected)
    workload = f"Overlaps of all pairs of {len(codes):,} solutions"
    yield Measurement(workload, seconds, "NumPy bitwise_count, bincount", peer_seconds)


def run_benchmarks() -> Iterator[Measurement]:
    yield from measure_counting()
    yield from measure_labelling()
    yield from measure_overlaps()
