"""Does it scale?"""

import math
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

from pcteach import clique, experiments
from pcteach.course import Exercise


def honest_median(times: np.ndarray, found: np.ndarray) -> float:
    return np.sort(np.where(found, times, math.inf))[(len(times) - 1) // 2]


def measure_seconds(solver: Callable[..., Any], graph: clique.Graph, **options: float) -> float:
    start = time.perf_counter()
    found = solver(graph, 40, rng=100, **options).found
    return time.perf_counter() - start if found else math.inf


def measure_median_seconds() -> dict[str, float]:
    graphs = [clique.planted_graph(2000, 40, rng=seed) for seed in range(12)]
    return {
        "bayes_mc": median(measure_seconds(clique.bayes_mc, graph, beta=0.3) for graph in graphs),
        "fixed_size_mc": median(measure_seconds(clique.fixed_size_mc, graph) for graph in graphs),
        "find_clique": median(measure_seconds(clique.find_clique, graph) for graph in graphs),
    }


def measure_growth_rates() -> dict[str, np.ndarray]:
    """Return, for each chain and each j, the fraction of starts from j members that grow."""
    N, K, rng = 4000, 63, np.random.default_rng(0)
    bayes = clique.bayes_rates(np.arange(K + 1), N, K, beta=0.3)
    chains = {"with removals": bayes, "without": clique.Rates(bayes.add, 0 * bayes.remove)}
    successes = {name: np.zeros(11) for name in chains}
    for _ in range(20):
        graph = clique.planted_graph(N, K, rng=rng)
        for j in np.repeat(range(11), 10):
            start = rng.choice(np.asarray(graph.planted), j, replace=False)
            for name, rates in chains.items():
                run = clique.run_chain(graph, K, rates, start=start, max_moves=200, rng=rng)
                # No clique of the random background graph has over 20 vertices.
                successes[name][j] += len(run.vertices) > 20
    return {name: count / 200 for name, count in successes.items()}


def kaplan_meier_median(times: np.ndarray, found: np.ndarray) -> float:
    survival = 1.0
    for t in np.unique(times[found]):
        survival *= 1 - np.sum(found & (times == t)) / np.sum(times >= t)
        if survival <= 0.5 + 1e-9:
            return t
    return math.inf


def _sample_runs(count: int, timeout: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    times = np.random.default_rng(count).exponential(100, count).round(1)
    return np.minimum(times, timeout), times < timeout


def _create_runs(times: list[float], found: list[int]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(times, dtype=float), np.array(found, dtype=bool)


def _compute_median(times: np.ndarray, found: np.ndarray) -> float:
    return experiments.censored_median(times, found).value


_EQUAL_TIMEOUT_CASES = [
    _create_runs([7, 9, 1, 4, 2], [1, 1, 1, 1, 1]),
    _create_runs([8, 2, 6, 4], [1, 1, 1, 1]),
    _create_runs([9, 5, 9, 3], [0, 1, 0, 1]),  # exactly half of the runs finish
    _create_runs([9, 9, 1], [0, 0, 1]),
    _create_runs([9, 9], [0, 0]),
    _create_runs([3], [1]),
    _sample_runs(30, 120),
    _sample_runs(101, 150),
    _sample_runs(300, 40),
]


def _check_growth_claims(successes: dict[str, np.ndarray]) -> dict[str, bool]:
    reversible, greedy = successes["with removals"], successes["without"]
    return {
        "the first seed that grows in most runs": np.argmax(greedy > 0.5)
        == round(math.log2(4000 / 63)),
        "four members sometimes do": 0.03 < greedy[4] < 0.3,
        "eight nearly always": greedy[8] > 0.9,
        "two members are worth next to nothing": reversible[2] < 0.05,
        "seeds of four to six grow more often": all(reversible[4:7] > greedy[4:7]),
        "five members are about": 0.4 < reversible[5] < 0.7,
    }


EXERCISES = {
    "10.1": Exercise(
        hint=r"Write $\log_2 t$ in terms of $L = \log_2 N$, and differentiate.",
        solution=r"""
            With $L = \log_2 N$ we have $\log_2 t = L^2/8$, so the slope is $L/4 = 2.5$. It doubles
            at $N = 2^{20}$, where the adjacency matrix has $2^{40}$ bits, or 137 GB. No desktop
            experiment will tell this law from a polynomial beyond doubt.
        """,
        claims=lambda _: {"137 GB": round(2**40 / 8e9) == 137},
    ),
    "10.2": Exercise(
        cases=_EQUAL_TIMEOUT_CASES,
        truth=_compute_median,
        hint="Give the unfinished runs an infinite time, and keep them in the count.",
        solution="Of 4 or of 3 sorted times, the second is the first by which half have finished.",
        code=[honest_median],
    ),
    "10.3": Exercise(
        cases=[
            _create_runs([5, 1, 9, 2, 7], [1, 0, 1, 0, 1]),
            _create_runs([2, 6, 1, 8, 4, 3], [0, 1, 1, 1, 1, 0]),
            _create_runs([4, 9, 4, 4], [0, 1, 1, 0]),  # timeouts tie with a success
            _create_runs([1, 2, 3, 9], [0, 0, 0, 1]),
            _sample_runs(40, np.linspace(10, 300, 40)),
            _sample_runs(200, np.linspace(5, 150, 200)),
            *_EQUAL_TIMEOUT_CASES,
        ],
        truth=_compute_median,
        hint="""
            Go through the distinct times of success in rising order. A run that timed out at
            exactly $t$ was still being watched at $t$. Allow for rounding near 1/2.
        """,
        solution="""
            A run that times out leaves the denominator from then on, so it counts neither as a
            success nor as a failure. This assumes that running out of budget says nothing about
            how much longer the run would have needed.
        """,
        code=[kaplan_meier_median],
    ),
    "10.4": Exercise(
        hint="""
            `clique.run_chain` takes `start=` and any `clique.Rates`. Begin with the tables of
            `clique.bayes_rates`, and set `remove` to 0 for the second chain.
        """,
        solution=r"""
            Here $j^* = 6$. Without removals, the first seed that grows in most runs has $j^*$
            members, as the argument says. The step is not sharp: four members sometimes do, and
            eight nearly always.

            Removals cut both ways. They can melt a seed, and two members are worth next to nothing.
            But they also undo wrong picks, which gives the seed more tries. Near $j^*$ that matters
            more: with removals, seeds of four to six grow more often, and five members are about
            an even bet. So the argument finds the size of the seed to within one member.
        """,
        code=[measure_growth_rates],
        claims=_check_growth_claims,
    ),
    "10.5": Exercise(
        hint="Make the graphs before you start the clock, and count a failure as an infinite time.",
        solution="""
            All three solve most graphs, and the seconds depend on your machine. On ours, the
            fixed-size chain's lead shrank to a factor of about two, and `find_clique` beat both.
            That chain makes every attempt and updates $N$ counts at each move, while BayesMC skips
            its rejections and handles 64 vertices at a time.
        """,
        code=[measure_seconds, measure_median_seconds],
        claims=lambda medians: {"All three solve most graphs": max(medians.values()) < math.inf},
    ),
}
