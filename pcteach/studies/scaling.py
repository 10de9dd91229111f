"""How the time to find a planted clique depends on N and K, and on the sampler."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pcteach import clique
from pcteach._utils.types import Floats
from pcteach.experiments.runner import grid
from pcteach.experiments.statistics import Estimate, censored_median
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row, Table, split_into_curves
from pcteach.studies.mismatch import run_recovery

MAX_SWEEPS_PER_VERTEX = 300  # BayesMC times out after this many times N sweeps
# The best β falls roughly like 1/K, so these values of βK bracket it at every size.
BETA_TIMES_K = (9, 4, 6, 13, 19, 28)
GAMMAS = (2, 1.6, 1.4, 1.2, 1, 0.9, 0.8, 0.7)  # the values of γ = K/√N


def measure_recovery_time(rng: Generator, n: int, k: int, beta: float) -> Row:
    """Run BayesMC on a new graph, with a timeout proportional to `n`."""
    row = run_recovery(rng, n, k, beta, max_sweeps=MAX_SWEEPS_PER_VERTEX * n)
    return row | {"sweeps": round(row["sweeps"], 1)}


def run_tuning_trial(rng: Generator, n: int, k: int, chain: str, value: float) -> Row:
    """Run `chain` on a new graph: "bayes" at β = `value`, or "jerrum" at λ = `value`."""
    graph, max_moves = clique.planted_graph(n, k, rng=rng), 10**6
    if chain == "bayes":
        run = clique.bayes_mc(graph, k, beta=value, max_moves=max_moves, rng=rng)
    else:
        run = clique.jerrum_mc(graph, k, fugacity=value, max_moves=max_moves, rng=rng)
    return {"found": run.found, "sweeps": round(run.sweeps, 1), "moves": run.moves}


def compare_samplers(rng: Generator, n: int, k: int) -> Row:
    """Run five samplers on one new graph. The study sampler_tuning chose β and λ."""
    graph, max_moves, max_sweeps = clique.planted_graph(n, k, rng=rng), 10**7, 1.5e7 / n
    runs: dict[str, clique.Run] = {
        "bayes": clique.bayes_mc(graph, k, beta=11 / k, max_moves=max_moves, rng=rng),
        "jerrum": clique.jerrum_mc(graph, k, fugacity=k / 10, max_moves=max_moves, rng=rng),
        "tempering": clique.parallel_tempering(graph, k, max_moves=max_moves, rng=rng),
        "matched": clique.fixed_size_mc(graph, k, size=k, max_sweeps=max_sweeps, rng=rng),
        "doubled": clique.fixed_size_mc(graph, k, size=2 * k, max_sweeps=max_sweeps, rng=rng),
    }
    row: Row = {}
    for name, run in runs.items():
        row |= {f"{name}_found": run.found, f"{name}_moves": run.moves}
        row[f"{name}_sweeps"] = round(run.sweeps, 1)
    return row


def compare_tempering_with_bp(rng: Generator, n: int, k: int) -> Row:
    """Run parallel tempering and BP on a new graph, and count the planted vertices found."""
    graph = clique.planted_graph(n, k, rng=rng)
    run = clique.parallel_tempering(graph, k, max_moves=5 * 10**7, progress=False, rng=rng)
    bp = clique.belief_propagation(graph, k, tolerance=1e-4, max_iterations=100, rng=rng)
    members = len(np.intersect1d(run.vertices, np.asarray(graph.planted)))
    return {"found": run.found, "members": members, "moves": run.moves, "bp_found": bp.found}


def run_fixed_size_trial(rng: Generator, n: int, k: int, size: int, beta_ratio: float) -> Row:
    """Run the fixed-size chain on a new graph, at `beta_ratio` times `glass_beta`."""
    graph, beta = clique.planted_graph(n, k, rng=rng), beta_ratio * clique.glass_beta(n, size)
    run = clique.fixed_size_mc(graph, k, size=size, beta=beta, max_sweeps=300, rng=rng)
    return {"found": run.found, "sweeps": round(run.sweeps, 1)}


def compare_replica_exchange(rng: Generator, n: int, k: int) -> Row:
    """Run tempering, its replicas without exchanges, and one BayesMC chain on a new graph."""
    graph, max_sweeps = clique.planted_graph(n, k, rng=rng), 4 * 10**6
    tempering = clique.parallel_tempering(graph, k, max_sweeps=max_sweeps, progress=False, rng=rng)
    single = clique.bayes_mc(graph, k, beta=11 / k, max_sweeps=max_sweeps, progress=False, rng=rng)

    # Independent replicas all stop at the first success, so each runs only up to the least time
    # so far. The order does not affect that minimum; starting near 11/k saves work.
    replica_count = len(tempering.betas)
    min_sweeps, is_found = max_sweeps / replica_count, False
    for beta in sorted(tempering.betas, key=lambda beta: abs(beta - 11 / k)):
        run = clique.bayes_mc(graph, k, beta=beta, max_sweeps=min_sweeps, progress=False, rng=rng)
        if run.found:
            min_sweeps, is_found = run.sweeps, True
    return {
        "tempering_found": tempering.found,
        "tempering_sweeps": round(tempering.sweeps, 1),
        "independent_found": is_found,
        "independent_sweeps": round(replica_count * min_sweeps, 1),
        "single_found": single.found,
        "single_sweeps": round(single.sweeps, 1),
    }


class Optimum(NamedTuple):
    """The best β, and the median time there."""

    beta: float
    time: Estimate


def optimum(table: Table) -> Optimum:
    """Find the β with the least median time, in a `table` of runs at one N and K.

    The runs of each pair of adjacent β values are pooled, because the minimum of many noisy
    medians is biased low, and pooling reduces the noise.

    >>> times = {0.1: 9.0, 0.2: 2.0, 0.8: 2.0, 1.0: 50.0}
    >>> best = optimum(Table([{"beta": b, "sweeps": t, "found": True} for b, t in times.items()]))
    >>> round(best.beta, 3), best.time.value
    (0.4, 2.0)
    """
    if len(curves := split_into_curves(table, "beta")) > 1:
        first, second, *_ = curves
        raise ValueError(
            f"table must vary only beta, got rows with {first} and with {second}; "
            "select one curve with table.where()"
        )
    groups, candidates = table.by("beta"), []
    if len(groups) < 2:
        raise ValueError(f"table must have two or more values of beta, got {list(groups)}")
    for lower_beta, upper_beta in itertools.pairwise(groups):
        pooled = Table(groups[lower_beta].rows + groups[upper_beta].rows)
        time = censored_median(pooled["sweeps"], pooled["found"])
        tie_break = pooled["sweeps"].mean()
        candidates.append(
            (time.value, tie_break, Optimum(math.sqrt(lower_beta * upper_beta), time))
        )
    return min(candidates)[-1]


def good_betas(table: Table) -> Floats:
    """Return the β values in `table` whose median time is at most twice that of `optimum`.

    There are none if the best time is itself unknown, because most runs timed out.
    """
    limit = 2 * optimum(table).time.value
    medians = {b: censored_median(g["sweeps"], g["found"]) for b, g in table.by("beta").items()}
    return np.array([beta for beta, median in medians.items() if median.value <= limit < math.inf])


def _create_points(
    sizes: Mapping[int, Sequence[int]], products: Sequence[float] = BETA_TIMES_K
) -> list[Row]:
    return [
        {"n": n, "k": k, "beta": round(product / k, 4)}
        for n in sizes
        for k in sizes[n]
        for product in products
    ]


def _choose_clique_sizes(n: int, min_gamma: float) -> dict[int, list[int]]:
    return {n: [round(gamma * math.sqrt(n)) for gamma in GAMMAS if gamma >= min_gamma]}


_SMALL_N_POINTS = _create_points(
    _choose_clique_sizes(500, 0.7)
    | _choose_clique_sizes(1000, 0.7)
    | _choose_clique_sizes(2000, 0.7)
    | _choose_clique_sizes(4000, 0.8)
)
# Omit βK = 4, where the chain contains all K members only a fraction exp(-K/16) of the time.
_LARGE_N_POINTS = _create_points(
    _choose_clique_sizes(8000, 1) | _choose_clique_sizes(16000, 1),
    [b for b in BETA_TIMES_K if b > 4],
)
# The range extends until the time increases at both ends; the lower end of βK is lower for small K.
_PHASE_DIAGRAM_POINTS = _create_points({3000: [70, 60, 54]}, [*BETA_TIMES_K, 2.5, 3, 40])
_PHASE_DIAGRAM_POINTS += _create_points({3000: [48, 44, 40]}, [*BETA_TIMES_K, 2, 3, 40])
_TUNING_POINTS = grid(n=2000, k=40, chain="bayes", value=[0.3, 0.07, 0.12, 0.2, 0.4, 0.5, 0.7, 1.0])
_TUNING_POINTS += grid(
    n=2000, k=40, chain="jerrum", value=[2.0, 4.0, 8.0, 16.0, 50.0, 200.0, 2000.0]
)
_TEMPERING_POINTS = grid(n=500, k=[22, 20, 18, 16, 14]) + grid(n=1000, k=[26, 22, 20, 18, 16])
_TEMPERING_POINTS += grid(n=2000, k=[34, 30, 26, 22])

STUDIES = [
    Study("scaling_small", measure_recovery_time, _SMALL_N_POINTS, repeats=24, seed=1001),
    Study("scaling_large", measure_recovery_time, _LARGE_N_POINTS, repeats=14, seed=1002),
    Study("best_temperature", measure_recovery_time, _PHASE_DIAGRAM_POINTS, repeats=24, seed=1003),
    Study("sampler_tuning", run_tuning_trial, _TUNING_POINTS, repeats=80, seed=1005),
    Study(
        "sampler_race",
        compare_samplers,
        grid(n=2000, k=[60, 52, 45, 40, 36, 32]),
        repeats=60,
        seed=1004,
    ),
    Study("tempering_reach", compare_tempering_with_bp, _TEMPERING_POINTS, repeats=20, seed=1006),
    Study(
        "tempering_control",
        compare_replica_exchange,
        grid(n=500, k=[22, 18, 16, 14]) + grid(n=1000, k=[32, 26, 22, 20]),
        repeats=50,
        seed=1007,
    ),
    Study(
        "fixed_size_tuning",
        run_fixed_size_trial,
        grid(n=1000, k=30, size=[30, 60], beta_ratio=[0.7, 0.0, 0.4, 0.55, 0.85, 1.0]),
        repeats=60,
        seed=1008,
    ),
]
