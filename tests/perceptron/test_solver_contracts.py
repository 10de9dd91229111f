"""The contract of all three solvers: back end agreement, violation counts, errors and Ctrl-C."""

import dataclasses
import math
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_interruptible

from pcteach import kernels, perceptron
from pcteach.perceptron import online_potential, reinforced_bp, simulated_annealing

SOLVERS = [
    pytest.param(partial(reinforced_bp, max_iterations=120, rng=1), id="reinforced"),
    pytest.param(online_potential, id="online"),
    pytest.param(partial(simulated_annealing, max_sweeps=5, rng=1), id="annealing"),
]
DIMENSIONS = st.integers(1, 140) | st.sampled_from([1, 2, 63, 64, 65, 127, 128])


@st.composite
def draw_problem(draw):
    n, m, symmetric = draw(DIMENSIONS), draw(DIMENSIONS), draw(st.booleans())
    kappa = draw(st.floats(0 if symmetric else -2, 2) | st.just(1e6))
    positive_fraction = draw(st.sampled_from([0.5, 0.5, 0.8, 1]))
    patterns = np.random.default_rng(draw(st.integers(0, 99))).random((m, n)) < positive_fraction
    return perceptron.Perceptron(np.where(patterns, 1, -1), kappa=kappa, symmetric=symmetric)


def assert_results_equal(first, second):
    for name, value in dataclasses.asdict(first).items():
        np.testing.assert_array_equal(value, getattr(second, name), err_msg=name, strict=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("backend", ["cython", "reference"])
@pytest.mark.parametrize("solver", SOLVERS)
@given(problem=draw_problem())
def test_violation_count_matches_the_matrix_product(solver, backend, problem):
    run = solver(problem, backend=backend)
    sums = problem.to_numpy() @ run.x
    assert set(run.x) <= {-1, 1}
    assert run.violations == np.sum((sums < problem.lower) | (sums > problem.upper))


@given(draw_problem())
def test_annealing_agrees_bit_for_bit(problem):
    run = partial(simulated_annealing, problem, max_sweeps=5, rng=1)
    assert_results_equal(run(), run(backend="reference"))


QUANTISED_KERNELS_SCRIPT = """
from pcteach.perceptron import *
for m, kappa, symmetric in (240, 0, False), (500, 1, True):
    problem = random_instance(301, m, kappa=kappa, symmetric=symmetric, rng=0)
    run = reinforced_bp(problem, max_iterations=1000, rng=1)
    print(run.history.tolist(), run.means.tolist(), online_potential(problem).x.tolist())
    print(greedy_path(problem, run.x, stay_inside=False).flips.tolist())
"""


@pytest.mark.slow
def test_instruction_levels_give_identical_results_on_long_runs():
    command = [sys.executable, "-c", QUANTISED_KERNELS_SCRIPT]
    environments = [os.environ | {"PCTEACH_LEVEL": level} for level in kernels.LEVELS]
    assert len({subprocess.check_output(command, env=env) for env in environments}) == 1


def test_annealing_agrees_for_energy_changes_beyond_the_cache():
    problem = perceptron.Perceptron(np.ones((200, 9)), kappa=0)
    run = partial(simulated_annealing, problem, schedule=[0.004] * 30, rng=1)
    assert_results_equal(run(), run(backend="reference"))


@pytest.mark.parametrize("solver", [reinforced_bp, simulated_annealing])
def test_schedules_may_be_read_only_strided_or_integers(solver):
    problem, schedule = perceptron.random_instance(31, 90, rng=0), np.ones(20)
    schedule.flags.writeable = False
    for variant in (schedule[::2], schedule[:10], [1] * 10):
        assert_results_equal(
            solver(problem, schedule=variant, rng=1), solver(problem, schedule=[1.0] * 10, rng=1)
        )


@pytest.mark.parametrize("solver", SOLVERS)
def test_solvers_reject_a_plain_matrix_and_an_unknown_back_end(solver):
    with pytest.raises(TypeError, match="must be a Perceptron"):
        solver(np.ones((3, 5)))
    with pytest.raises(ValueError, match="backend"):
        solver(perceptron.random_instance(5, 3, rng=0), backend="numpy")


@pytest.mark.parametrize(
    "solver, options, message",
    [
        (reinforced_bp, {"max_iterations": 0}, "max_iterations"),
        (reinforced_bp, {"max_iterations": 1e12}, "max_iterations"),
        (reinforced_bp, {"schedule": []}, "shape"),
        (reinforced_bp, {"schedule": 0.5}, "shape"),
        (reinforced_bp, {"schedule": [0.5, math.nan]}, "got nan"),
        (reinforced_bp, {"schedule": [2]}, "between 0 and 1"),
        (reinforced_bp, {"schedule": ["slow"]}, "numbers"),
        (reinforced_bp, {"schedule": [0], "max_iterations": 1}, "max_iterations must be None"),
        (online_potential, {"sharpness": 0}, "sharpness"),
        (online_potential, {"sharpness": math.nan}, "sharpness"),
        (simulated_annealing, {"max_sweeps": 2.5}, "whole number"),
        (simulated_annealing, {"schedule": [-1]}, "got -1"),
        (simulated_annealing, {"schedule": [1], "max_sweeps": 1}, "max_sweeps must be None"),
        (simulated_annealing, {"start": [1, 1]}, "shape"),
        (simulated_annealing, {"start": [0] * 5}, "only"),
    ],
)
def test_solvers_reject_invalid_options(solver, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        solver(perceptron.random_instance(5, 3, rng=0), **options)


@pytest.mark.parametrize(
    "solver, n, m",
    [
        (partial(reinforced_bp, schedule=np.zeros(10**6)), 1001, 3000),
        (partial(reinforced_bp, max_iterations=10**7), 11, 100),
        (partial(simulated_annealing, max_sweeps=10**6), 1001, 3000),
        (online_potential, 100_001, 20_000),
    ],
)
def test_ctrl_c_stops_solvers(solver, n, m):
    problem = perceptron.random_instance(n, m, rng=0)
    assert_interruptible(lambda: solver(problem), delay=0.05)
