"""Feasibility tests on real patterns of any scale, dtype and storage, against exact arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from pcteach import perceptron
from pcteach.adapters import enumeration
from pcteach.perceptron import Perceptron


def draw_signs(shape, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], shape)


@pytest.mark.parametrize("symmetric", [True, False])
def test_large_entry_does_not_mask_violations(symmetric):
    G = np.random.default_rng(0).normal(size=(60, 101))
    G[0, 0] = 1e20
    problem = Perceptron(G, kappa=float(symmetric), symmetric=symmetric)

    def count_violations(x):
        return np.count_nonzero(abs(G @ x) > 101**0.5 if symmetric else G @ x < 0)

    for run in (
        perceptron.reinforced_bp(problem, max_iterations=300, rng=1),
        perceptron.simulated_annealing(problem, max_sweeps=3, rng=1),
        perceptron.multiscale_majority(problem, rng=1),
        perceptron.online_potential(problem),
    ):
        assert run.violations == count_violations(run.x)
    x = np.append(1, draw_signs(100))
    assert problem.violations(x) == count_violations(x) > 5
    assert problem.fitness(x) < problem.lower
    assert not perceptron.check_path(problem, x, [1]).certified
    assert not perceptron.greedy_path(problem, x).certified
    with pytest.raises(ValueError, match="must be a solution"):
        perceptron.connect(problem, x, x)


@given(st.integers(0, 999), st.lists(st.integers(-30, 30), min_size=6, max_size=6))
def test_scaling_rows_keeps_the_solutions_at_zero_margin(seed, exponents):
    integers = np.random.default_rng(seed).integers(-3, 4, (6, 10))
    G = integers * 10.0 ** np.array(exponents)[:, None]
    cube = perceptron.corners(10)
    expected = cube[(cube @ integers.T >= 0).all(axis=1)]
    assert np.array_equal(perceptron.solutions(Perceptron(G, kappa=0, symmetric=False)), expected)


def test_reinforced_bp_solves_a_problem_with_one_scaled_row():
    G = np.random.default_rng(0).normal(size=(100, 201))
    G[0] *= 1e20
    run = perceptron.reinforced_bp(Perceptron(G, kappa=0, symmetric=False), rng=1)
    assert run.solved and (G @ run.x).min() >= 0


@pytest.mark.parametrize("kappa, symmetric", [(1, True), (0, False), (-1, False), (0.5, False)])
@pytest.mark.parametrize("unit", [0.1, 1 / 3, 0.7, 1e-7])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scaled_signs_have_the_solutions_of_the_signs(dtype, unit, kappa, symmetric):
    signs = draw_signs((5, 16))
    expected = perceptron.solutions(Perceptron(signs, kappa=kappa, symmetric=symmetric))
    scaled = Perceptron((signs * unit).astype(dtype), symmetric=symmetric).with_kappa(kappa * unit)
    assert len(expected) and np.array_equal(perceptron.solutions(scaled), expected)
    assert all(scaled.fitness(x) >= scaled.lower for x in expected[:50])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scaled_signs_keep_their_feasibility_at_ties_along_a_path(dtype):
    signs = draw_signs((2, 36))
    start, flips = np.ones(36), np.random.default_rng(1).integers(36, size=10_000)
    expected = perceptron.check_path(Perceptron(signs, kappa=1), start, flips).margins
    scaled = Perceptron((signs * 0.1).astype(dtype), kappa=0.1)
    margins = perceptron.check_path(scaled, start, flips).margins
    assert (expected == 0).any() and np.array_equal(margins >= 0, expected >= 0)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_low_precision_input_rejects_violations_above_rounding_error(dtype):
    G = np.random.default_rng(0).normal(size=(20_000, 101)).astype(dtype)
    x = draw_signs(101)
    problem, sums = Perceptron(G, kappa=0, symmetric=False), G.astype(float) @ x
    assert problem.is_violated(problem.row_sums(x))[sums < -1e-5].all()


def test_float32_kappa_is_read_as_its_decimal_value():
    assert Perceptron(np.ones((1, 2500)), kappa=np.float32(1.16)).upper == 58


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_wrapped_unsigned_signs_are_rejected_with_the_cause(dtype):
    wrapped = 2 * np.array([[1, 0, 1], [0, 0, 1]], dtype) - 1
    problem, message = Perceptron([[1, 1, 1]]), f"{dtype.__name__}, 2 \\* a - 1 wraps"
    for call in (
        lambda: Perceptron(wrapped),
        lambda: Perceptron(wrapped.astype(np.float32) * [[1], [-1]]),
        lambda: Perceptron.from_examples(wrapped, [1, -1]),
        lambda: Perceptron.from_examples(np.eye(3) + 1, wrapped[0]),
        lambda: perceptron.heights(wrapped),
        lambda: problem.is_solution(wrapped[0]),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_unsigned_grey_levels_are_accepted():
    grey = np.array([[0, 1, 255], [128, 255, 1]], np.uint8)
    problem = Perceptron.from_examples(grey, [1, -1])
    assert problem.to_numpy().tolist() == [[0, 1, 255], [-128, -255, -1]]


@pytest.mark.parametrize("to_sparse", [sparse.csr_array, sparse.coo_matrix, sparse.dok_array])
@pytest.mark.parametrize("G", [[[1, -1, 1], [-1, -1, 1]], [[0.5, 0, 0], [0, -2, 0]]])
def test_sparse_patterns_equal_dense_ones(to_sparse, G):
    matrix = to_sparse(np.array(G))
    assert Perceptron(matrix).to_numpy().tolist() == G
    assert Perceptron.from_examples(matrix, [1, 1]).to_numpy().tolist() == G
    assert np.array_equal(perceptron.heights(matrix), perceptron.heights(G))


def test_oversized_sparse_matrix_is_rejected_before_conversion():
    with pytest.raises(ValueError, match=r"at most 100,000,000 .* \(1000000, 1000000\)"):
        Perceptron(sparse.coo_array((10**6, 10**6)))


def test_masked_entries_are_rejected():
    with pytest.raises(ValueError, match="masked"):
        Perceptron(np.ma.masked_equal([[0.5, -999]], -999))


@pytest.mark.parametrize(
    "n, kappa, symmetric, bound",
    [(4001, 1, True, 64), (2001, 1, True, 44), (100, 0, False, -1), (101, 0, False, 0)],
)
def test_effective_kappa_is_midway_between_two_possible_sums(n, kappa, symmetric, bound):
    problem = perceptron.random_instance(n, 1, kappa=kappa, symmetric=symmetric, rng=0)
    assert problem.effective_kappa == pytest.approx(bound / n**0.5)


def test_effective_kappa_predicts_the_exact_row_probability():
    problem = perceptron.random_instance(401, 1, kappa=0.7, rng=0)
    normal = perceptron.row_probability(401, kappa=problem.effective_kappa, gaussian=True)
    assert perceptron.row_probability(401, kappa=0.7) == pytest.approx(normal, abs=1e-3)
    assert Perceptron([[0.5, 2]], kappa=0.7).effective_kappa == 0.7


@pytest.mark.parametrize("n, m", [(26, 1), (36, 12)])
def test_too_many_real_solutions_are_rejected_without_enumeration(n, m, monkeypatch):
    monkeypatch.delattr("pcteach.reference.enumeration.solutions")
    with pytest.raises(ValueError, match="30,000,000 solutions"):
        perceptron.solutions(perceptron.random_instance(n, m, gaussian=True, rng=0))


@pytest.mark.parametrize("seed", range(3))
def test_sampled_estimate_accepts_a_count_at_the_limit(seed):
    problem = perceptron.random_instance(16, 5, gaussian=True, rng=seed)
    count = perceptron.count_solutions(problem)
    assert not enumeration._is_estimate_above(problem._constraints, count)
    assert enumeration._is_estimate_above(problem._constraints, count // 2)
