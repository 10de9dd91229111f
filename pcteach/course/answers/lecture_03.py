"""Exercises of lecture 3: multiscale majority."""

import math
from typing import Any

import numpy as np
from scipy import stats

from pcteach import perceptron
from pcteach.course import Exercise
from pcteach.reference.majority import vote


def one_round(G: np.ndarray, S: np.ndarray, m_i: int) -> np.ndarray:
    voters = np.argsort(-np.abs(S))[:m_i]
    return np.sign(-np.sign(S[voters]) @ G[voters])


def push(m: int) -> float:
    return math.comb(m - 1, (m - 1) // 2) / 2 ** (m - 1)


def my_majority(
    G: np.ndarray, v: np.ndarray, rounds: list[tuple[int, int]], symmetric: bool
) -> np.ndarray:
    def sgn(values: np.ndarray) -> np.ndarray:
        return np.where(values == 0, v[0], np.sign(values))

    x, S = v, G[:, : len(v)] @ v
    for n_i, m_i in rounds:
        block = G[:, len(x) : len(x) + n_i]
        voters = np.argsort(-np.abs(S) if symmetric else S, kind="stable")[:m_i]
        direction = -sgn(S[voters]) if symmetric else np.ones(m_i, int)
        signs = sgn(direction @ block[voters])
        x, S = np.append(x, signs), S + block @ signs
    return x


def vote_with_abstention(G: np.ndarray, S: np.ndarray, chunk_size: int = 200) -> np.ndarray:
    direction = -np.sign(S)
    for start in range(0, G.shape[1], chunk_size):
        block = G[:, start : start + chunk_size]
        direction[direction * S >= 0] = 0  # a row abstains once its sum has reached 0
        S = S + block @ np.where(direction @ block >= 0, 1, -1)
    return S


def count_solved_instances() -> dict[str, int]:
    rng, solved = np.random.default_rng(0), {"constant votes": 0, "abstention": 0}
    schedule = perceptron.Schedule.paper(10**6, 11)
    for _ in range(40):
        problem = perceptron.random_instance(10**6, 11, rng=rng)
        run = perceptron.multiscale_majority(problem, schedule=schedule, record=True, rng=rng)
        remaining_columns = problem.to_numpy(np.int8)[:, schedule.blocks[0] :]
        S = vote_with_abstention(remaining_columns, np.asarray(run.history)[0])
        solved["constant votes"] += run.solved
        solved["abstention"] += not problem.is_violated(S).any()
    return solved


def _generate_round_case(m: int, m_i: int) -> tuple[Any, ...]:
    """Use powers of 2 for |S|, so that weighting the votes by S gives a different result."""
    rng = np.random.default_rng([m, m_i])
    S = rng.permutation(2 ** np.arange(m)) * rng.choice([-1, 1], m)
    return rng.choice([-1, 1], (m, 40)), S, m_i


def _compute_push_by_enumeration(m: int) -> float:
    """Average the gain over the voter's entry and the total of the other m - 1 entries."""
    positive_counts = np.arange(m)
    other_totals, probabilities = (
        2 * positive_counts - (m - 1),
        stats.binom.pmf(positive_counts, m - 1, 0.5),
    )
    return (
        sum(entry * np.where(entry + other_totals >= 0, 1, -1) @ probabilities for entry in (1, -1))
        / 2
    )


def _generate_run_case(
    m: int, schedule: perceptron.Schedule, first_sign: int, symmetric: bool
) -> tuple[Any, ...]:
    rng = np.random.default_rng([m, schedule.n])
    v = np.append(first_sign, rng.choice([-1, 1], schedule.blocks[0] - 1))
    rounds = list(zip(schedule.blocks[1:], schedule.voters, strict=True))
    return rng.choice([-1, 1], (m, schedule.n)), v, rounds, symmetric


def _run_kernel(
    G: np.ndarray, v: np.ndarray, rounds: list[tuple[int, int]], symmetric: bool
) -> np.ndarray:
    blocks, voters = tuple(n_i for n_i, _ in rounds), tuple(m_i for _, m_i in rounds)
    schedule = perceptron.Schedule((len(v), *blocks), voters)
    problem = perceptron.Perceptron(G, symmetric=symmetric)
    return perceptron.multiscale_majority(problem, start=v, schedule=schedule).x


EXERCISES = {
    "3.1": Exercise(
        hint="In units of $\\sqrt n$, what are the mean and the variance of a row sum?",
        solution=r"""
            Each row sum is $\sqrt n$ times a normal variable of mean $\sqrt{2/\pi\alpha}$ and
            variance about 1, so about $m \Psi(\sqrt{2/\pi\alpha}) \approx m\, e^{-1/\pi\alpha}$
            rows are violated. This is below 1 when $\alpha < 1/(\pi \ln m)$. One vote can store
            about $n / (\pi \ln n)$ patterns, but no fixed density.
        """,
    ),
    "3.2": Exercise(
        cases=[
            _generate_round_case(m, m_i)
            for m in (1, 3, 6, 9, 14)
            for m_i in (1, 3, 5, 9)
            if m_i <= m
        ],
        truth=vote,
        hint="""
            Rank the rows by $|S_r|$. A row with a positive sum votes against its own entries. Does
            a row with a larger $|S_r|$ get a heavier vote?
        """,
        solution="The size of a row's sum decides whether it votes; then only its sign counts.",
        code=[one_round],
    ),
    "3.3": Exercise(
        cases=[(m,) for m in (1, 2, 3, 4, 5, 7, 10, 101, 1000)],
        truth=_compute_push_by_enumeration,
        hint="The voter decides when the others' total is 0 (odd $m$) or $-1$ (even $m$).",
        solution="""
            The push is the chance that the voter decides. It is 1/2 for three voters, and 3/8 for
            both four and five: the fourth is a burden, and the fifth is free.
        """,
        code=[push],
        claims=lambda _: {
            "1/2 for three voters": push(3) == 1 / 2,
            "3/8 for both four and five": push(4) == push(5) == 3 / 8,
        },
    ),
    "3.4": Exercise(
        cases=[
            _generate_run_case(m, schedule, first_sign, symmetric)
            for m, schedule in [
                (3, perceptron.Schedule((3, 5, 3), (3, 1))),
                (2, perceptron.Schedule((4,), ())),  # a schedule with R = 0 voting rounds
                (6, perceptron.Schedule((2, 8, 6, 4), (6, 4, 2))),  # row sums of 0, and tied votes
                (40, perceptron.Schedule.practical(201, 40)),
                (151, perceptron.Schedule.practical(1001, 151)),
            ]
            for symmetric in (True, False)
            for first_sign in (1, -1)
        ],
        truth=_run_kernel,
        hint="""
            Keep the row sums of the columns filled so far, for all rows and not only the voters.
            `np.argsort(..., kind="stable")` leaves equal entries in the order of their indices,
            but reversing its result does not.
        """,
        solution="It is one round in a loop, with the row sums carried along.",
        code=[my_majority],
    ),
    "3.5": Exercise(
        hint="""
            With `record=True`, `run.history[0]` holds the row sums after block 0. To make a row
            abstain, set its direction to 0.
        """,
        solution="""
            Abstention solves at least nine instances in ten, and more than the constant votes do.
            No row can stall or overshoot by much, so only the noise of the unsteered columns is
            left. But a row's vote now depends on its entries in the same block, which would make a
            proof harder.
        """,
        code=[vote_with_abstention, count_solved_instances],
        claims=lambda solved: {
            "at least nine instances in ten": solved["abstention"] >= 36,
            "more than the constant votes do": solved["abstention"] > solved["constant votes"],
        },
    ),
}
