"""Recovering a planted clique: `find_clique` against tabu search and a spectral method.

Each starts from the graph in its own format, and gets the same timeout. Every answer is verified.
"""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import dimod
import numpy as np
from dwave.samplers import TabuSampler
from scipy.sparse.linalg import eigsh
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import clique

SIZES = [(500, 20), (1000, 22), (2000, 40), (2000, 28), (2000, 22), (5000, 45)]
TIMEOUT = 3.0  # seconds
Solver = Callable[[], np.ndarray]


def refine_guess(adjacent: np.ndarray, guess: np.ndarray, k: int) -> np.ndarray:
    """Repeatedly keep the k vertices with most neighbours in the guess."""
    for _ in range(8):
        guess = np.argpartition(-adjacent[guess].sum(axis=0), k)[:k]
        if adjacent[np.ix_(guess, guess)].all():
            break
    return guess


def create_pcteach_solver(graph: clique.Graph, adjacent: np.ndarray, k: int, seed: int) -> Solver:
    return lambda: clique.find_clique(graph, k, time_limit=TIMEOUT, rng=seed).vertices


def create_tabu_solver(graph: clique.Graph, adjacent: np.ndarray, k: int, seed: int) -> Solver:
    """Configure TabuSampler with its best settings: a low non-edge penalty and an empty start."""
    qubo = dimod.BinaryQuadraticModel(0.35 * np.triu(~adjacent) - np.eye(graph.n), "BINARY")
    empty = (np.zeros((1, graph.n), np.int8), range(graph.n))
    options = {"energy_threshold": 0.01 - k, "timeout": int(1000 * TIMEOUT), "seed": seed}

    def run_tabu_search() -> np.ndarray:
        sample = TabuSampler().sample(qubo, initial_states=empty, **options).first.sample
        return refine_guess(adjacent, np.array([v for v, chosen in sample.items() if chosen]), k)

    return run_tabu_search


def create_spectral_solver(graph: clique.Graph, adjacent: np.ndarray, k: int, seed: int) -> Solver:
    """Try the leading eigenvector of each vertex's neighbourhood, by descending degree."""
    signs = np.where(adjacent, np.float32(1), np.float32(-1))

    def run_spectral_search() -> np.ndarray:
        deadline = time.perf_counter() + TIMEOUT
        for vertex in np.argsort(-graph.degrees):
            neighbours = np.flatnonzero(adjacent[vertex])
            block = signs[neighbours].take(neighbours, axis=1)
            vector = eigsh(block, k=1, which="LA", v0=block.sum(axis=0), tol=1e-2)[1][:, 0]
            guess = refine_guess(adjacent, neighbours[np.argsort(-np.abs(vector))[:k]], k)
            if adjacent[np.ix_(guess, guess)].all() or time.perf_counter() > deadline:
                break
        return guess

    return run_spectral_search


def measure_solver(create_solver: Callable[..., Solver], n: int, k: int) -> tuple[float, int]:
    """Return the median time, with a failure counted as TIMEOUT, and the number of failures."""
    times, failure_count = [], 0
    for seed in FRESH_SEEDS:
        graph = clique.planted_graph(n, k, rng=seed)
        adjacent = graph.to_numpy(bool) | np.eye(n, dtype=bool)
        seconds, vertices = time_call(create_solver(graph, adjacent, k, seed + 100))
        solved = len(vertices) == k and graph.is_clique(vertices)
        times.append(seconds if solved else max(seconds, TIMEOUT))
        failure_count += not solved
    return statistics.median(times), failure_count


def measure_frontier(n: int, k: int, timeout: float = 2) -> Measurement:
    """Time a size that neither peer solves, on 200 graphs because the variance is high."""
    times = []
    for seed in range(FRESH_SEEDS[0], FRESH_SEEDS[0] + 200):
        graph = clique.planted_graph(n, k, rng=seed)
        options = {"time_limit": timeout, "progress": False, "rng": seed}
        seconds, search = time_call(partial(clique.find_clique, graph, k, **options))
        times.append(seconds if search.found else math.inf)
    note = f"{sum(t < 1 for t in times)} of {len(times)} within 1 s"
    note += f"; {times.count(math.inf)} not within {timeout} s"
    return Measurement(f"N = {n}, K = {k}", statistics.median(times), note=note)


def run_benchmarks() -> Iterator[Measurement]:
    for n, k in SIZES:
        seconds, failure_count = measure_solver(create_pcteach_solver, n, k)
        for name, peer in (
            ("dwave-samplers tabu", create_tabu_solver),
            ("neighbourhood spectral", create_spectral_solver),
        ):
            peer_seconds, peer_failure_count = measure_solver(peer, n, k)
            note = f"failed: {failure_count} and {peer_failure_count} of {len(FRESH_SEEDS)}"
            is_lower_bound = 2 * peer_failure_count >= len(FRESH_SEEDS)
            yield Measurement(
                f"N = {n}, K = {k}", seconds, name, peer_seconds, note, is_lower_bound
            )
    yield measure_frontier(5000, 30)
