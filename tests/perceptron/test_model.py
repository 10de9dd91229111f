import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pcteach import perceptron
from pcteach.perceptron import Perceptron
from pcteach.perceptron.checks import compute_row_sum_limits


@given(st.integers(1, 200), st.integers(1, 9), st.floats(-2, 2), st.integers(0, 99))
def test_model_matches_its_matrix_formula(n, m, kappa, seed):
    rng = np.random.default_rng(seed)
    G, x = rng.choice([-1, 1], (m, n)), rng.choice([-1, 1], n)
    kappa += 1e-6  # avoid ties, where the floating-point formula below is unreliable
    S, bound = G @ x, kappa * math.sqrt(n)
    for problem, is_satisfied, height in [
        (Perceptron(G, kappa=abs(kappa)), abs(S) <= abs(bound), -abs(S).max()),
        (Perceptron(np.asfortranarray(G * 1.0), kappa=kappa, symmetric=False), bound <= S, S.min()),
    ]:
        assert np.array_equal(problem.to_numpy(), G)
        assert np.array_equal(problem.row_sums(x), S)
        assert problem.violations(x) == np.count_nonzero(~is_satisfied)
        assert problem.is_solution(x) == is_satisfied.all() == (problem.fitness(x) >= problem.lower)
        assert problem.fitness(x) == height


def test_row_sum_limits_match_exact_arithmetic():
    for hundredths in range(300):
        exact = Fraction(hundredths, 100) * 50
        assert compute_row_sum_limits(2500, hundredths / 100, True)[1] == math.floor(exact)
        assert compute_row_sum_limits(2500, hundredths / 100, False)[0] == math.ceil(exact)
        assert compute_row_sum_limits(2500, -hundredths / 100, False)[0] == math.ceil(-exact)


def test_from_examples_accepts_exactly_the_consistent_weights():
    rng = np.random.default_rng(0)
    inputs, labels = rng.choice([-1, 1], (4, 71)), rng.choice([-1, 1], 4)
    problem = Perceptron.from_examples(inputs, labels)
    candidates = rng.choice([-1, 1], (200, 71))
    is_consistent = (np.sign(candidates @ inputs.T) == labels).all(axis=1)
    assert (
        is_consistent.any()
        and [problem.is_solution(x) for x in candidates] == is_consistent.tolist()
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Perceptron([[0, 1]]), "convert 0/1 data"),
        (lambda: Perceptron([[np.nan, 1]]), "missing values"),
        (lambda: Perceptron([[0.0, 0.0]]), "convert 0/1 data"),
        (lambda: Perceptron([[np.inf, 0.5]]), "finite"),
        (lambda: Perceptron([[1e200, 0.5]]), "rescale"),
        (lambda: Perceptron([[1j, 0.5]]), "real numbers"),
        (lambda: Perceptron([[0.5, 1]]).to_numpy(np.int8), "floating-point type .* got int8"),
        (lambda: Perceptron([[1, 1]]).fitness([0.5, 1]), "np.where"),
        (lambda: perceptron.random_instance(10**5, 10**4, gaussian=True), "limit"),
        (lambda: Perceptron([[True, False]]), "np.where"),
        (lambda: Perceptron([["a"]]), "real numbers"),
        (lambda: Perceptron([1, -1]), r"shape \(m, n\)"),
        (lambda: Perceptron(np.ones((0, 3))), r"shape \(m, n\)"),
        (lambda: Perceptron([[1]], kappa=-1), "at least 0"),
        (lambda: Perceptron([[1]], kappa=np.nan), "finite"),
        (lambda: Perceptron([[1, 1]]).fitness([1]), r"shape \(2,\)"),
        (lambda: Perceptron.from_examples([[1, 1]], [0]), "labels.*got 0; convert"),
        (lambda: Perceptron.from_examples([[1, 1]], [1, 1]), "one entry for each row"),
        (lambda: perceptron.random_instance(10**7, 10**7), "limit"),
        (lambda: perceptron.planted_instance(11, 3, kappa=0.1), "at least one sum .* got 0.1"),
    ],
)
def test_invalid_input_raises_an_actionable_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_random_patterns_are_unbiased_independent_and_reproducible():
    G = perceptron.random_instance(70, 4000, rng=0).to_numpy(float)
    assert abs(G.mean(0)).max() < 5 / math.sqrt(4000)
    assert abs(G.T @ G / 4000 - np.eye(70)).max() < 5 / math.sqrt(4000)
    assert np.array_equal(G, perceptron.random_instance(70, 4000, rng=0).to_numpy())


@pytest.mark.parametrize(
    ("n", "kappa", "symmetric"), [(6, 0.9, True), (6, 0.5, False), (6, -1, False), (13, 2.7, False)]
)
def test_planted_rows_are_uniform_among_those_that_the_point_satisfies(n, kappa, symmetric):
    problem = perceptron.planted_instance(n, 6000, kappa=kappa, symmetric=symmetric, rng=0)
    assert problem.is_solution(problem.planted)
    counts = np.unique(problem.bits, return_counts=True)[1]
    assert len(counts) == round(
        2**n * perceptron.row_probability(n, kappa=kappa, symmetric=symmetric)
    )
    assert stats.chisquare(counts).pvalue > 1e-3


def test_teacher_row_sums_have_a_folded_binomial_distribution():
    problem = perceptron.teacher_student_instance(5, 8000, rng=0)
    sums, counts = np.unique(problem.row_sums(problem.planted), return_counts=True)
    assert sums.tolist() == [1, 3, 5]
    assert stats.chisquare(counts, [5000, 2500, 500]).pvalue > 1e-3
