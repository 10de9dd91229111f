"""Exercises of lecture 14, why the wrong temperature wins."""

import math

import numpy as np

from pcteach import clique
from pcteach.clique import prediction
from pcteach.course import Exercise
from pcteach.reference.descent import descent


def climb_time(up: list[float], down: list[float], start: int) -> float:
    step_times = [0.0]
    for u, d in zip(up, down, strict=True):
        step_times.append((1 + d * step_times[-1]) / u)
    return sum(step_times[start + 1 :])


def search_time(n: int, k: int, beta: float) -> float:
    J = prediction.gate(n, k)
    F = clique.free_energy_map(np.arange(J + 1)[:, None], np.arange(60), n, k, beta=beta)
    states = [(j, o) for j, o in np.argwhere(np.isfinite(F)).tolist()]
    R = np.zeros((len(states), len(states)))
    for x, state in enumerate(states):
        for target, log_rate in prediction.moves(n, k, beta, *state).items():
            if target in states:
                log_survival = prediction.log_lasting(n, k, beta, *min(state, target))
                R[x, states.index(target)] = math.exp(log_rate + log_survival)
    transient_count = sum(j < J for j, _ in states)  # absorbing states come last
    system = np.diag(R.sum(axis=1)) - R
    system = system[:transient_count, :transient_count]
    return np.linalg.solve(system, np.ones(transient_count))[0]


def measure_median_trap_size() -> float:
    rng, trap_sizes = np.random.default_rng(0), []
    for _ in range(40):
        graph = clique.planted_graph(2000, 60, rng=rng)
        moves = clique.bayes_mc(graph, 60, beta=0.6, max_sweeps=1e12, history=True, rng=rng).history
        assert moves is not None and graph.planted is not None
        j = np.cumsum(moves.step * np.isin(moves.vertex, graph.planted))
        trap_sizes.append(j[moves.size > j].max())
    return float(np.median(trap_sizes))


def measure_descent_success() -> dict[int, float]:
    rng, shares = np.random.default_rng(0), {}
    for k in 14, 22, 34:
        success_count = 0
        for _ in range(30):
            graph = clique.planted_graph(500, k, rng=rng)
            *_, in_set = descent(graph.to_numpy(bool), 4, range(500))
            success_count += in_set.sum() == k and graph.is_clique(np.flatnonzero(in_set))
        shares[k] = success_count / 30
    return shares


def _solve_passage_time(up: list[float], down: list[float], start: int) -> float:
    system = np.diag(np.add(up, down)) - np.diag(up[:-1], 1) - np.diag(down[1:], -1)
    return np.append(np.linalg.solve(system, np.ones(len(up))), 0)[start]


def _compute_local_exponent(n: int, p: float) -> float:
    return math.log(n, 1 / p) / 4


EXERCISES = {
    "14.1": Exercise(
        hint="Each toss now succeeds with probability $p$. Take logarithms to the base $1/p$.",
        solution=r"""
            $\Omega = \binom Kj \binom{N-K}{o} p^{jo + \binom o2}$, so $\log_{1/p} \Omega \approx
            \theta Lj + Lo - jo - o^2/2$, just as before. The basin is at $(0, L)$, the saddle at
            $((1 - \theta)L, \theta L)$, and $\log_{1/p} t \approx (1 - \theta)^2 L^2/2$. The local
            exponent is its derivative in $L$, which is $L/4$ for $\theta = 1/2$.
            That is 5 for $p = 1/2$ and 2.5 for
            $p = 1/4$: a sparser graph has smaller chance cliques, and needs a smaller seed.
        """,
        claims=lambda _: {
            "5 for $p = 1/2$": math.isclose(_compute_local_exponent(2**20, 1 / 2), 5),
            "2.5 for": math.isclose(_compute_local_exponent(2**20, 1 / 4), 2.5),
        },
    ),
    "14.2": Exercise(
        cases=[
            ([2.0], [0.0], 0),
            ([3.0, 2.0, 1.0], [0.0, 0.0, 0.0], 0),  # no downward transitions
            ([1.0] * 6, [0.0] + [1.0] * 5, 0),
            ([1.0] * 6, [0.0] + [1.0] * 5, 4),  # states below start are reachable
            ([0.5, 4.0, 0.1, 2.0], [0.0, 3.0, 0.2, 7.0], 1),
            ([20.0 - j for j in range(20)], [0.3 * j for j in range(20)], 8),
            ([1.0, 1.0], [0.0, 1.0], 2),  # start is the absorbing state
        ],
        truth=_solve_passage_time,
        hint=r"Find every $\tau_i$ from state 0 on, even if the chain starts higher.",
        solution=r"The states below `start` enter the recursion for $\tau$, but not the sum.",
        code=[climb_time],
    ),
    "14.3": Exercise(
        cases=[(8, 8, 0.1), (30, 4, 0.5), (100, 15, 0.0), (200, 20, 1.0), (500, 22, 0.4)],
        truth=lambda n, k, beta: math.exp(clique.predict_recovery(n, k, beta=beta).log_search),
        hint=r"""
            Multiply the equation by $R_x$, to get $R_x t_x - \sum_y R_{xy} t_y = 1$. A move to the
            gate counts in $R_x$ but not in the sum. Both directions of a move take the survival
            probability of the smaller clique.
        """,
        solution="""
            The rows of the matrix sum to 0, except next to the gate, and the answer hangs on that
            tiny deficit. At $N = 10^9$ the time is over $10^{28}$, so the rate of escape is far
            below the rounding of the diagonal, whose relative error is $10^{-16}$.
        """,
        code=[search_time],
    ),
    "14.4": Exercise(
        hint="The function `record_path` of the lecture gives $j$ and $o$ after each move.",
        solution=r"""
            Our $c$ is $11 + 49/2 = 35.5$. The real median is one to three members smaller. At
            $\beta = 1$ that makes our trap two to eight times too long, which is the size of the
            error in Figure 14.7. An outsider is sure to be adjacent only to the members held when
            it joined, and is adjacent to about half of all the others. Our $c$ has it join at the
            gate, which is later than it typically does.
        """,
        code=[measure_median_trap_size],
        claims=lambda median: {"one to three members smaller": 1 <= 35.5 - median <= 3},
    ),
    "14.5": Exercise(
        hint="`*_, in_set = descent(...)` keeps the last state.",
        solution=r"""
            It hardly ever succeeds at $K = 14 \approx \sqrt{N/e}$, only sometimes at
            $K = 22 \approx \sqrt N$, and nearly always at $K = 34$. So at this size it stops well
            short of that threshold. The theorem promises the power of $N$, and not the constant.
        """,
        code=[measure_descent_success],
        claims=lambda shares: {
            "hardly ever succeeds": shares[14] <= 0.2,
            "only sometimes": 0 < shares[22] < 0.7,
            "nearly always": shares[34] >= 0.85,
        },
    ),
}
