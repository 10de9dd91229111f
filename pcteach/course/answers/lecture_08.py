"""Exercises of lecture 8, the β mismatch."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from pcteach import clique
from pcteach.course import Exercise
from pcteach.experiments import censored_median
from pcteach.reference import chain


def bayes_chain(
    adjacent: np.ndarray, K: int, beta: float, start: list[int], rng: np.random.Generator
) -> Iterator[set[int]]:
    N, vertices = len(adjacent), set(start)
    while True:
        v = int(rng.random() * N)
        other_vertices = list(vertices - {v})
        if adjacent[v, other_vertices].all():
            r = K / (N - K) * 2.0 ** len(other_vertices)
            if rng.random() < r ** (-beta if v in vertices else beta):
                vertices ^= {v}
        yield vertices


def flat_rates(graph: clique.Graph) -> clique.Rates:
    subsets = (itertools.combinations(range(graph.n), s) for s in range(graph.n + 1))
    counts = np.trim_zeros(np.array([sum(map(graph.is_clique, sets)) for sets in subsets]))
    ratio = counts[:-1] / counts[1:]  # ratio[s] = add(s) / remove(s + 1)
    return clique.Rates(np.append(np.minimum(1, ratio), 0), np.append(0, np.minimum(1, 1 / ratio)))


def compare_schedules() -> dict[str, float]:
    N, K, rng = 2000, 60, np.random.default_rng(0)
    cooling = [(beta, 20.0) for beta in np.linspace(0.1, 1, 10).tolist()]
    schedules = {"fixed": [(0.2, 1e20)], "once": [*cooling, (1, 1e20)], "repeated": cooling}
    times: dict[str, list[float]] = {name: [] for name in schedules}
    for _ in range(40):
        graph = clique.planted_graph(N, K, rng=rng)
        for name, schedule in schedules.items():
            run = None
            for beta, sweeps in itertools.cycle(schedule):
                rates = clique.bayes_rates(range(K), N, K, beta=beta)
                run = clique.run_chain(graph, K, rates, start=run, max_sweeps=sweeps, rng=rng)
                if run.found:
                    times[name].append(run.sweeps)
                    break
    return {name: float(np.median(sweeps)) for name, sweeps in times.items()}


def remove_blocking_vertex(adjacent: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    missing = ~adjacent[vertices]
    lacks_one_edge = missing.sum(axis=0) == 1
    return np.delete(vertices, missing[:, lacks_one_edge].sum(axis=1).argmax())


def measure_sweeps_with_eviction() -> list[float]:
    N, K, rng, times = 2000, 60, np.random.default_rng(0), []
    for _ in range(15):
        graph = clique.planted_graph(N, K, rng=rng)
        adjacent, start, sweeps = graph.to_numpy(bool), None, 0.0
        while sweeps < 1e7:
            run = clique.bayes_mc(graph, K, beta=1, start=start, max_sweeps=5000, rng=rng)
            sweeps += run.sweeps
            if run.found:
                break
            start = remove_blocking_vertex(adjacent, run.vertices)
        times.append(sweeps if run.found else math.inf)  # a censored run ranks last
    return times


def _create_chain_case(N: int, K: int, beta: float, start_size: int) -> tuple[object, ...]:
    graph = clique.planted_graph(N, K, rng=N)
    start = np.asarray(graph.planted)[:start_size].tolist()
    return graph.to_numpy(bool), K, beta, start, np.random.default_rng(K)


def _run_reference_chain(
    adjacent: np.ndarray, K: int, beta: float, start: list[int], rng: np.random.Generator
) -> Iterator[set[int]]:
    N = len(adjacent)
    add, remove = clique.bayes_rates(range(N + 1), N, K, beta=beta)
    return map(set, chain.metropolis(adjacent, add, remove, rng, start))


def _check_flat_histogram(rates: clique.Rates, graph: clique.Graph) -> str:
    def measure_time_shares(tables: clique.Rates) -> np.ndarray:
        run = clique.run_chain(graph, 1, tables, stop=False, max_moves=200_000, rng=0)
        return np.trim_zeros(run.sweeps_at_size / run.sweeps, "b")

    size_count = len(measure_time_shares(clique.Rates(np.ones(graph.n + 1), np.ones(graph.n + 1))))
    shares = measure_time_shares(rates)
    if len(shares) == size_count and np.allclose(shares, 1 / size_count, rtol=0.1):
        return ""
    return (
        f"the shares of time at sizes 0, 1, ... are {shares.round(3)}, "
        f"but each of the {size_count} sizes must have {1 / size_count:.3f}."
    )


def _check_trap_claims(_: None) -> dict[str, bool]:
    escape, rng = math.exp(clique.log_odds(54, 2000, 100)), np.random.default_rng(0)
    graphs = (clique.planted_graph(2000, 100, rng=rng) for _ in range(60))
    runs = [clique.bayes_mc(g, 100, beta=1, max_sweeps=1e30, rng=rng) for g in graphs]
    median = censored_median([run.sweeps for run in runs], [run.found for run in runs]).value
    return {
        r"2^{54} \approx 10^{15}": round(math.log10(escape), 1) == 15,
        "Real runs agree to within a factor of ten": 0.1 < median / escape < 10,
        r"\approx 0.2$": round(math.log(1000) / math.log(escape), 2) == 0.2,
    }


EXERCISES = {
    "8.1": Exercise(
        hint="The outsider was adjacent to about $j = 8$ members when it was let in.",
        solution=r"""
            With $j \approx 8$ the trap holds $c \approx (100 + 8)/2 = 54$ members, so
            $t \approx (100/1900) \cdot 2^{54} \approx 10^{15}$ sweeps. Real runs agree to within a
            factor of ten. Taking $c = 50$ would give a sixteenth of it. We need
            $\beta = \ln 1000 / \ln 10^{15} \approx 0.2$. Since $\ln t$ grows like
            $\beta K \ln 2 / 2$, $\beta$ must fall like $1/K$.
        """,
        claims=_check_trap_claims,
    ),
    "8.2": Exercise(
        cases=[
            _create_chain_case(10, 5, 1.0, 0),
            _create_chain_case(12, 3, 0.5, 0),
            _create_chain_case(30, 8, 0.3, 0),
            _create_chain_case(20, 6, 0.0, 2),  # every possible move is accepted
            _create_chain_case(40, 7, 1.0, 7),  # the chain must continue from size K
            _create_chain_case(8, 6, 2.0, 1),
            _create_chain_case(200, 20, 0.3, 4),
        ],
        truth=_run_reference_chain,
        steps=1000,
        hint="""
            A vertex that leaves a clique of size $s$ undoes an addition to one of size $s - 1$. A
            vertex of the clique is not adjacent to itself.
        """,
        solution="""
            In both directions the rate depends on the number of *other* vertices in the clique, so
            one branch serves for both. A random number is always below a ratio above 1, which
            takes care of the minimum.
        """,
        code=[bayes_chain],
    ),
    "8.3": Exercise(
        cases=[
            (clique.planted_graph(10, 5, rng=0),),
            (clique.planted_graph(12, 7, rng=1),),
            (clique.planted_graph(9, 1, rng=2),),
            (clique.Graph(1 - np.eye(6, dtype=int)),),  # every set is a clique
            (clique.Graph(np.zeros((5, 5), int)),),  # no pair is a clique
        ],
        judge=_check_flat_histogram,
        hint="""
            Count the cliques of each size with `graph.is_clique`. What weight must one clique have,
            if all those of its size are to weigh 1 together? Then use detailed balance.
        """,
        solution=r"""
            Give a clique of size $s$ the weight $1/Z_s$, where $Z_s$ counts the cliques of that
            size. Detailed balance asks for $\text{add}(s) / \text{remove}(s + 1) = Z_s / Z_{s+1}$,
            and Metropolis's choice does the rest. In a large graph we cannot count the cliques:
            merely to know whether $Z_s$ is 0 is the problem that we set out to solve.
        """,
        code=[flat_rates],
    ),
    "8.4": Exercise(
        hint="""
            Loop over pairs of a β and a number of sweeps, until `run.found`. Give all the calls one
            `Generator`, since one seed would repeat the same random numbers.
        """,
        solution=r"""
            Cooling once is over a thousand times slower than the fixed $\beta$. The warm stages are
            too short to find the clique, and the cold chain then walks into a trap as usual.
            Cooling again and again is within a factor of three of the fixed $\beta$, with no
            tuning. It is the reheating that helps.
        """,
        code=[compare_schedules],
        claims=lambda medians: {
            "over a thousand times slower": medians["once"] > 1000 * medians["fixed"],
            "within a factor of three": 1 / 3 < medians["repeated"] / medians["fixed"] < 3,
        },
    ),
    "8.5": Exercise(
        hint="""
            List the vertices that are adjacent to all of the clique but one. Run the chain in
            segments, with `start=` and `max_sweeps=`.
        """,
        solution="""
            In a trap, the members that are shut out all miss one and the same vertex of the clique.
            So evict the vertex that alone keeps most others out. Most runs then end within ten
            million sweeps, and a typical one takes about a million. Heat is still far better, since
            it also helps among the chance cliques.
        """,
        code=[remove_blocking_vertex, measure_sweeps_with_eviction],
        claims=lambda times: {
            "Most runs then end within ten million sweeps": np.mean(np.less(times, 1e7)) > 0.7,
            "takes about a million": 2e5 < np.median(times) < 5e6,
        },
    ),
}
