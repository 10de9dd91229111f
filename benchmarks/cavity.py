"""`run_amp` against the same iteration on a dense float32 matrix, in time and peak memory."""

import statistics
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import perceptron
from pcteach.reference.amp import iterate_amp


class Float32Matrix:
    """A dense matrix whose products run in float32 BLAS, without converting the matrix."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix, self.shape = matrix, matrix.shape

    @property
    def T(self) -> Float32Matrix:
        return Float32Matrix(self.matrix.T)

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        return self.matrix @ vector.astype(np.float32)


def run_numpy_amp(G: Any, iteration_count: int) -> np.ndarray:
    states = iterate_amp(Float32Matrix(G), 0, lambda h: 0, symmetric=False)
    return np.tanh(next(islice(states, iteration_count, None))[0])


def measure_peak_bytes(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure_size(n: int, alpha: float) -> Measurement:
    """Both start from the packed problem. NumPy's peak includes its matrix; its time does not."""
    times = []
    for seed in FRESH_SEEDS[:5]:
        model = {"kappa": 0, "symmetric": False, "rng": seed}
        problem = perceptron.random_instance(n, round(alpha * n), **model)
        G, run_kernel = problem.to_numpy(np.float32), partial(perceptron.run_amp, problem)
        seconds, run = time_call(run_kernel)
        numpy_seconds, means = time_call(partial(run_numpy_amp, G, run.iterations))
        assert run.converged and np.allclose(run.means, means, atol=1e-3)
        times.append((seconds, numpy_seconds))
    peak = measure_peak_bytes(run_kernel)
    numpy_peak = G.nbytes + measure_peak_bytes(partial(run_numpy_amp, G, 2))
    note = f"peak {peak / 1e6:.3g} MB against {numpy_peak / 1e6:.3g} MB"
    seconds, numpy_seconds = map(statistics.median, zip(*times, strict=True))
    workload = f"run_amp, ABP κ = 0, n = {n:,}, α = {alpha}"
    return Measurement(workload, seconds, "float32 NumPy", numpy_seconds, note)


def run_benchmarks() -> Iterator[Measurement]:
    for n in 101, 1001, 10_001:
        yield measure_size(n, 0.6)
