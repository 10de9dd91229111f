"""Small random perceptrons with schedules, and direct transcriptions of the paper's definitions."""

import math

import numpy as np
from hypothesis import strategies as st

from pcteach import perceptron


@st.composite
def draw_scheduled_problem(draw, max_block_size, max_rows, max_rounds, symmetric=None):
    """Draw a problem, a valid schedule for it, and signs for round 0."""
    symmetric = draw(st.booleans()) if symmetric is None else symmetric
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    m, rounds = draw(st.integers(1, max_rows)), rng.integers(max_rounds + 1)
    weighted = [i for i in range(1, rounds + 1) if symmetric and rng.random() < 0.4]
    schedule = perceptron.Schedule(
        rng.integers(1, max_block_size + 1, rounds + 1), rng.integers(1, m + 1, rounds), weighted
    )
    kappa = draw(st.floats(0 if symmetric else -2, 2))
    problem = perceptron.random_instance(schedule.n, m, kappa=kappa, symmetric=symmetric, rng=rng)
    return problem, schedule, rng.choice([-1, 1], schedule.blocks[0]).tolist()


def compute_paper_round(problem, schedule, i, prefix):
    """Compute A_i(prefix) entry by entry, on lists."""
    G, voters, first = problem.to_numpy().tolist(), schedule.voters[i - 1], len(prefix)
    S = [sum(g * x for g, x in zip(row, prefix, strict=False)) for row in G]

    def compute_sign(value):
        return prefix[0] if value == 0 else 1 if value > 0 else -1

    def compute_weight(r, j):
        if not problem.symmetric:
            return G[r][first + j - 1]
        if i in schedule.weighted and j > math.floor(abs(S[r]) * math.sqrt(math.pi * voters / 2)):
            return -compute_sign(S[r])
        return -compute_sign(S[r]) * G[r][first + j - 1]

    order = sorted(range(problem.m), key=lambda r: (-abs(S[r]) if problem.symmetric else S[r], r))
    return [
        compute_sign(sum(compute_weight(r, j) for r in order[:voters]))
        for j in range(1, schedule.blocks[i] + 1)
    ]


def run_paper_algorithm(problem, schedule, v):
    x = list(v)
    for i in range(1, schedule.rounds + 1):
        x += compute_paper_round(problem, schedule, i, x)
    return x


def replay_path(problem, path):
    """Return every point of `path` and its margin, computed with plain NumPy."""
    signs = np.ones((len(path.flips) + 1, problem.n), np.int8)
    signs[0] = path.start
    signs[np.arange(1, len(signs)), path.flips] = -1
    points = np.multiply.accumulate(signs, dtype=np.int8)
    sums = points.astype(np.float32) @ problem.to_numpy(np.float32).T
    upper_slacks = problem.upper - sums if problem.symmetric else np.inf
    return points, np.minimum(sums - problem.lower, upper_slacks).min(1)
