"""The perceptron's solvers against HiGHS, and against message passing in plain NumPy."""

import math
import statistics
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.special import erfcx
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import perceptron
from pcteach.studies.solvers import standard_instance

HIGHS_TIMEOUT = 3.0
SCHEDULE_LENGTHS = (48, 192, 768, 3072)

Solver = Callable[[np.ndarray, int], np.ndarray | None]  # Solves Gx ≥ 0 with G stored as float32.


def solve_with_highs(G: np.ndarray, seed: int) -> np.ndarray | None:
    """Solve for feasibility in y = (x + 1)/2. An objective or presolving makes HiGHS slower."""
    n = G.shape[1]
    rows = LinearConstraint(G, np.ceil(G.sum(axis=1) / 2))
    options = {"presolve": False, "time_limit": HIGHS_TIMEOUT}
    y = milp(np.zeros(n), constraints=rows, integrality=1, bounds=Bounds(0, 1), options=options).x
    return None if y is None else np.where(y > 0.5, 1, -1)


def solve_with_numpy_bp(G: np.ndarray, seed: int) -> np.ndarray | None:
    """Run reinforced_bp's algorithm and schedules in float32, with BLAS for the products."""
    rng, (m, n) = np.random.default_rng(seed), G.shape
    for length in SCHEDULE_LENGTHS:
        bias = rng.normal(0, 0.5 / math.sqrt(length), n).astype(np.float32)
        h, g = bias, np.zeros(m, np.float32)
        ramp = np.linspace(min(0.8, 60 / length), 1 + 3 / math.sqrt(length), length)
        for t, rho in enumerate(ramp.tolist()):
            a = np.tanh(h)
            if t % 4 == 3 and (G @ np.sign(a)).min() >= 0:  # each test is a matrix product
                return np.sign(a)
            deviation = math.sqrt(n + 1 - a @ a)
            u = np.clip(deviation * g - G @ a / deviation, -8, 8)
            mean = math.sqrt(2 / math.pi) / erfcx(u / math.sqrt(2))
            g = mean / deviation
            h = g @ G + (mean @ (mean - u) / deviation**2) * a + bias + rho * h
    return None


def generate_instances(
    n: int, alpha: float, symmetric: bool
) -> Iterator[tuple[perceptron.Perceptron, int]]:
    for seed in FRESH_SEEDS:
        yield standard_instance(n, alpha, symmetric, np.random.default_rng([seed, n])), seed


def is_solution(problem: perceptron.Perceptron, x: np.ndarray | None) -> bool:
    if x is None or np.any(np.abs(x) != 1):
        return False
    sums = problem.to_numpy(np.float32) @ x.astype(np.float32)
    return bool(problem.lower <= sums.min() and sums.max() <= problem.upper)


def measure_solver(solver: str, n: int, alpha: float, symmetric: bool = False) -> Measurement:
    """Return the median time over all runs. A failure counts as infinite."""
    seconds = []
    for problem, seed in generate_instances(n, alpha, symmetric):
        options = {} if solver == "online_potential" else {"rng": seed}
        elapsed, run = time_call(lambda p=problem, o=options: getattr(perceptron, solver)(p, **o))
        assert run.solved == is_solution(problem, run.x)
        seconds.append(elapsed if run.solved else math.inf)
    workload = f"{solver}, {'SBP κ = 1' if symmetric else 'ABP κ = 0'}, n = {n}, α = {alpha}"
    note = f"solved {np.isfinite(seconds).sum()} of {len(seconds)}"
    return Measurement(workload, statistics.median(seconds), note=note)


def compare_with_peer(name: str, peer: Solver, n: int, alpha: float) -> Measurement:
    """The peer's time excludes building its dense matrix, and its failures are not penalised."""
    measurement, seconds, success_count = measure_solver("reinforced_bp", n, alpha), [], 0
    for problem, seed in generate_instances(n, alpha, False):
        G = problem.to_numpy(np.float32)
        elapsed, x = time_call(lambda G=G, seed=seed: peer(G, seed))
        seconds.append(elapsed)
        success_count += is_solution(problem, x)
    return measurement._replace(
        alternative=name,
        alternative_seconds=statistics.median(seconds),
        note=f"{measurement.note}; the alternative {success_count}",
        is_lower_bound=2 * success_count <= len(seconds),
    )


def measure_memory(n: int, alpha: float) -> Measurement:
    problem = standard_instance(n, alpha, False, np.random.default_rng(FRESH_SEEDS[0]))
    tracemalloc.start()
    seconds, run = time_call(lambda: perceptron.reinforced_bp(problem, rng=0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert run.solved and problem.is_solution(run.x)
    note = f"one run; {peak / 1e6:.0f} MB besides the {problem.bits.nbytes / 1e6:.0f} MB of G"
    return Measurement(f"reinforced_bp, ABP κ = 0, n = {n}, α = {alpha}", seconds, note=note)


def run_benchmarks() -> Iterator[Measurement]:
    yield compare_with_peer("HiGHS", solve_with_highs, 1001, 0.3)
    for n, alpha in [(1001, 0.3), (1001, 0.6), (1001, 0.7), (4001, 0.73)]:
        yield compare_with_peer("the same algorithm in NumPy", solve_with_numpy_bp, n, alpha)
    yield measure_solver("reinforced_bp", 1001, 1.5, symmetric=True)
    yield measure_solver("reinforced_bp", 4001, 1.55, symmetric=True)
    yield measure_solver("online_potential", 4001, 0.2)
    yield measure_solver("simulated_annealing", 1001, 0.25)
    yield measure_memory(40_001, 0.5)
