import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from perceptron_cases import draw_scheduled_problem, run_paper_algorithm
from support import assert_interruptible

from pcteach import perceptron
from pcteach.perceptron import Schedule, multiscale_majority, random_instance


@given(draw_scheduled_problem(max_block_size=80, max_rows=12, max_rounds=4))
def test_majority_matches_the_paper_definition(case):
    problem, schedule, v = case
    run = multiscale_majority(problem, start=v, schedule=schedule, record=True)
    assert run.x.tolist() == run_paper_algorithm(problem, schedule, v)
    partial_sums = np.cumsum(problem.to_numpy() * run.x, axis=1)
    assert np.array_equal(run.history, partial_sums[:, schedule.edges[1:] - 1].T)
    assert (run.violations, run.solved) == (problem.violations(run.x), problem.is_solution(run.x))


@given(draw_scheduled_problem(max_block_size=700, max_rows=600, max_rounds=6))
def test_majority_back_ends_agree(case):
    problem, schedule, v = case
    kernel, reference = (
        multiscale_majority(problem, start=v, schedule=schedule, record=True, backend=backend)
        for backend in ("cython", "reference")
    )
    assert np.array_equal(kernel.x, reference.x) and np.array_equal(
        kernel.history, reference.history
    )


@given(draw_scheduled_problem(max_block_size=12, max_rows=10, max_rounds=5, symmetric=True))
def test_negating_start_negates_the_result(case):
    problem, schedule, v = case
    x = multiscale_majority(problem, start=v, schedule=schedule).x
    assert np.array_equal(multiscale_majority(problem, start=-x, schedule=schedule).x, -x)


@pytest.mark.parametrize(("n", "m"), [(200, 20), (200, 21), (201, 20), (201, 21)])
@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_negation_symmetry_holds_at_every_parity(n, m, backend):
    problem = random_instance(n, m, rng=0)
    for schedule in (None, Schedule((100, 60, n - 160), (m, 4), (1, 2))):
        x = multiscale_majority(problem, schedule=schedule, rng=1).x
        opposite = multiscale_majority(problem, start=-x, schedule=schedule, backend=backend).x
        assert np.array_equal(opposite, -x)


@pytest.mark.slow
@pytest.mark.parametrize(("m", "kappa", "symmetric"), [(801, 1, True), (601, 0, False)])
def test_default_schedule_solves_90_percent(m, kappa, symmetric):
    rng, solved = np.random.default_rng(2024), 0
    for _ in range(200):
        problem = random_instance(4001, m, kappa=kappa, symmetric=symmetric, rng=rng)
        solved += problem.is_solution(multiscale_majority(problem, rng=rng).x)
    assert solved >= 180


def test_peak_memory_is_close_to_the_bitset_size():
    tracemalloc.start()
    run = multiscale_majority(random_instance(100_001, 10_000, rng=0), rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert run.solved and peak < 1.2 * 100_001 * 10_000 / 8


def test_ctrl_c_stops_majority():
    problem = random_instance(20_000, 20_000, rng=0)
    schedule = Schedule([1] * 20_000, [10_001] * 19_999)
    assert_interruptible(lambda: multiscale_majority(problem, schedule=schedule), delay=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": Schedule((5, 5), (1,))}, "add up to n=9, got 10"),
        ({"schedule": Schedule((5, 4), (5,))}, "voters must be at most m=3, got 5"),
        ({"schedule": Schedule((5, 4), (1,), (1,))}, "empty in the asymmetric model"),
        ({"schedule": [5, 4]}, "must be a Schedule"),
        ({"start": [1, 1, 1]}, "start must have shape"),
        ({"start": [0]}, "got 0; convert"),
        ({"record": 1}, "True or False"),
        ({"backend": "c"}, "backend"),
    ],
)
def test_majority_rejects_invalid_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        multiscale_majority(perceptron.random_instance(9, 3, symmetric=False), **options)
