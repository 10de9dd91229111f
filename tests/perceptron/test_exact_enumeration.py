import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_interruptible

from pcteach import perceptron
from pcteach.perceptron.landscape import enumeration


def enumerate_by_brute_force(problem):
    cube = np.array(list(itertools.product([-1, 1], repeat=problem.n)))[:, ::-1]
    sums = cube.astype(np.float32) @ problem.to_numpy(np.float32).T
    bound = problem.kappa * math.sqrt(problem.n)
    is_satisfied = np.abs(sums) <= bound + 1e-4 if problem.symmetric else sums >= bound - 1e-4
    return cube[is_satisfied.all(1)]


@given(
    st.integers(1, 15), st.integers(1, 12) | st.integers(60, 200), st.integers(0, 16),
    st.booleans(), st.integers(0, 999),
)  # fmt: skip
def test_solutions_equal_brute_force(n, m, quarters, symmetric, seed):
    kappa = quarters / 4 if symmetric else 1 - quarters / 4
    problem = perceptron.random_instance(n, m, kappa=kappa, symmetric=symmetric, rng=seed)
    expected = enumerate_by_brute_force(problem)
    for backend in "cython", "reference":
        assert perceptron.count_solutions(problem, backend=backend) == len(expected)
        assert np.array_equal(perceptron.solutions(problem, backend=backend), expected)


@pytest.mark.parametrize(
    ("n", "m", "kappa", "symmetric"),
    [(20, 20, 1, True), (19, 70, 1.7, True), (19, 300, 2.2, True), (20, 9, 0, False),
     (19, 150, -1.7, False), (20, 2, 2.5, False)],
)  # fmt: skip
def test_row_sorting_and_pruning_preserve_all_solutions(n, m, kappa, symmetric):
    problem = perceptron.planted_instance(n, m, kappa=kappa, symmetric=symmetric, rng=0)
    heights = perceptron.heights(problem.to_numpy(), symmetric=symmetric)
    expected = perceptron.corners(n, np.flatnonzero(heights >= problem.lower))
    assert np.array_equal(perceptron.solutions(problem), expected)
    assert perceptron.count_solutions(problem) == len(expected) > 0


def test_one_row_has_a_binomial_count_beyond_32_bits():
    problem = perceptron.random_instance(34, 1, rng=0)
    expected = sum(math.comb(34, k) for k in range(35) if abs(34 - 2 * k) <= 5)
    assert perceptron.count_solutions(problem) == expected > 2**32


@pytest.mark.parametrize("symmetric", [True, False])
def test_thread_counts_agree_and_find_the_planted_point(symmetric):
    problem = perceptron.planted_instance(
        33, 33, kappa=float(symmetric), symmetric=symmetric, rng=1
    )
    points = perceptron.solutions(problem, threads=3)
    assert np.array_equal(points, perceptron.solutions(problem, threads=1))
    assert len(np.unique(points, axis=0)) == perceptron.count_solutions(problem, threads=2)
    sums = points @ problem.to_numpy().T
    assert problem.lower <= sums.min() and sums.max() <= problem.upper
    assert (points == problem.planted).all(1).any()


@pytest.mark.slow
@pytest.mark.parametrize(("kappa", "symmetric", "m"), [(1.0, True, 14), (0.0, False, 6)])
def test_mean_count_is_the_first_moment(kappa, symmetric, m):
    model = {"kappa": kappa, "symmetric": symmetric}
    problems = (perceptron.random_instance(19, m, rng=seed, **model) for seed in range(1500))
    counts = np.array([perceptron.count_solutions(problem) for problem in problems])
    expected, error = perceptron.expected_solutions(19, m, **model), counts.std() / 1500**0.5
    assert abs(counts.mean() - expected) < 4 * error < 0.1 * expected


def test_oversized_problems_are_rejected():
    with pytest.raises(ValueError, match="n ≤ 50 .* got n=51"):
        perceptron.count_solutions(perceptron.random_instance(51, 5, rng=0))
    with pytest.raises(ValueError, match="m=10,001"):
        perceptron.count_solutions(perceptron.random_instance(5, 10_001, rng=0))
    for n, m in (27, 1), (42, 10):
        with pytest.raises(ValueError, match="at most 30,000,000 solutions"):
            perceptron.solutions(perceptron.random_instance(n, m, rng=0))


def test_the_memory_limit_is_exact(monkeypatch):
    problem = perceptron.random_instance(32, 28, rng=0)
    count = perceptron.count_solutions(problem)
    monkeypatch.setattr(enumeration, "MAX_POINTS", count)
    assert len(perceptron.solutions(problem)) == count
    monkeypatch.setattr(enumeration, "MAX_POINTS", count - 1)
    with pytest.raises(ValueError, match=f"at most {count - 1:,} solutions"):
        perceptron.solutions(problem)


@pytest.mark.parametrize(
    "option", [{"threads": 0}, {"threads": 1.5}, {"progress": "no"}, {"backend": "c"}]
)
def test_invalid_option_error_names_the_option(option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        perceptron.count_solutions(perceptron.random_instance(5, 5, rng=0), **option)


def test_solutions_rejects_a_plain_matrix():
    with pytest.raises(TypeError, match="must be a Perceptron"):
        perceptron.solutions(np.ones((3, 3)))


def test_short_call_shows_no_progress_bar(capsys):
    perceptron.count_solutions(perceptron.random_instance(32, 32, rng=0))
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(("n", "m", "kappa"), [(48, 48, 1.0), (30, 10_000, 6.0)])
def test_ctrl_c_stops_counting(n, m, kappa):
    problem = perceptron.random_instance(n, m, kappa=kappa, rng=0)
    assert_interruptible(lambda: perceptron.count_solutions(problem))
