"""The cavity method against enumeration, closed forms and published thresholds."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from scipy.optimize import brentq
from support import assert_interruptible

from pcteach import perceptron
from pcteach.perceptron import Perceptron, estimate_local_entropy, run_amp, solve_replica_equations


def create_abp(n, m, rng, kappa=0, gaussian=False):
    return perceptron.random_instance(
        n, m, kappa=kappa, symmetric=False, gaussian=gaussian, rng=rng
    )


def test_entropy_vanishes_at_the_published_thresholds():
    storage = brentq(lambda alpha: solve_replica_equations(alpha).entropy, 0.5, 1)
    teacher = brentq(lambda alpha: solve_replica_equations(alpha, teacher=True).entropy, 1, 1.4)
    assert (round(storage, 3), round(teacher, 3)) == (0.833, 1.245)


def test_the_uninformed_fixed_point_disappears_at_the_published_density():
    assert solve_replica_equations(1.49, teacher=True).overlap < 0.9
    assert solve_replica_equations(1.495, teacher=True)[1:] == (0, 1)
    assert solve_replica_equations(2)[1:] == (-math.inf, 1)


@pytest.mark.parametrize("kappa, symmetric", [(-4, False), (0.5, False), (8, False), (0.7, True)])
def test_entropy_vanishes_at_the_capacity(kappa, symmetric):
    alpha = perceptron.capacity(kappa, symmetric=symmetric)
    entropy = solve_replica_equations(alpha, kappa=kappa, symmetric=symmetric).entropy
    assert entropy == pytest.approx(0, abs=1e-7)


@given(st.floats(-2, 2), st.floats(0, 0.9), st.booleans())
def test_the_solution_satisfies_the_equations_under_another_quadrature(kappa, fraction, teacher):
    alpha = fraction * perceptron.capacity(kappa, symmetric=False)
    _, entropy, q = solve_replica_equations(alpha, kappa=kappa, teacher=teacher)
    z, weights = special.roots_hermitenorm(301)
    weights /= weights.sum()
    u = (kappa - math.sqrt(q) * z) / math.sqrt(1 - q)
    row_weights = weights * (stats.norm.sf(u) / stats.norm.sf(kappa) if teacher else 1)
    r = alpha / (1 - q) * row_weights @ np.exp(stats.norm.logpdf(u) - stats.norm.logsf(u)) ** 2
    h = math.sqrt(r) * z + teacher * r
    assert q == pytest.approx(weights @ np.tanh(h) ** (1 if teacher else 2), abs=1e-3)
    # By Jensen's inequality, the annealed entropy is an upper bound.
    assert teacher or entropy <= math.log(2) + alpha * stats.norm.logsf(kappa) + 1e-12


@pytest.mark.slow
@pytest.mark.parametrize("alpha, kappa", [(0.3, 0), (0.6, 0), (0.8, 0), (0.3, 0.5)])
def test_large_instances_have_the_replica_symmetric_entropy_and_overlap(alpha, kappa):
    problems = [create_abp(4001, round(4001 * alpha), seed, kappa) for seed in range(12)]
    runs = [run_amp(problem) for problem in problems]
    expected = solve_replica_equations(alpha, kappa=problems[0].effective_kappa)
    assert np.mean([run.entropy for run in runs]) == pytest.approx(expected.entropy, abs=0.01)
    assert np.mean([run.overlap for run in runs]) == pytest.approx(expected.overlap, abs=0.01)


@pytest.mark.slow
def test_a_teacher_with_a_margin_matches_the_replica_equations():
    problems = [
        perceptron.planted_instance(2001, 800, kappa=0.5, symmetric=False, rng=seed)
        for seed in range(12)
    ]
    expected = solve_replica_equations(0.4, kappa=problems[0].effective_kappa, teacher=True)
    runs = [run_amp(problem) for problem in problems]
    overlaps = [run.means @ p.planted / 2001 for run, p in zip(runs, problems, strict=True)]
    assert np.mean([run.entropy for run in runs]) == pytest.approx(expected.entropy, abs=0.01)
    assert np.mean(overlaps) == pytest.approx(expected.overlap, abs=0.02)


def test_amp_finds_the_teacher_in_the_easy_phase():
    problem = perceptron.teacher_student_instance(501, 1000, rng=0)
    run = run_amp(problem)
    assert (run.converged, run.entropy) == (True, 0)
    assert np.array_equal(np.sign(run.means), problem.planted)


def compute_errors(problem, field):
    """Return the error in the entropy of exp(field · x) on the solutions, and that of the means."""
    X = perceptron.solutions(problem, dtype=np.float32)
    probabilities = special.softmax((X @ field.astype(np.float32)).astype(float))
    run = run_amp(problem, field=field)
    means = probabilities.astype(np.float32) @ X
    entropy_error = abs(problem.n * run.entropy - special.entr(probabilities).sum())
    return entropy_error, np.sqrt(np.mean((run.means - means) ** 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    "n, m, kappa, symmetric, gaussian, field_scale",
    [
        (29, 11, 0, False, False, 0),
        (22, 4, 0.3, False, False, 0.3),
        (22, 9, 0.9, True, False, 0.3),
        (19, 4, 0, False, True, 0),
        (19, 6, 1, True, True, 0.3),
    ],
)
def test_amp_agrees_with_enumeration(n, m, kappa, symmetric, gaussian, field_scale):
    rng, model = np.random.default_rng(0), {"kappa": kappa, "symmetric": symmetric}
    problems = [
        perceptron.random_instance(n, m, gaussian=gaussian, rng=rng, **model) for _ in range(9)
    ]
    errors = [compute_errors(problem, rng.normal(0, field_scale, n)) for problem in problems]
    entropy_error, mean_error = np.median(errors, axis=0)
    assert entropy_error < 0.3 and mean_error < 0.05


def test_the_symmetric_model_has_zero_means_and_the_annealed_entropy():
    run = run_amp(perceptron.random_instance(1000, 1200, kappa=0.9, rng=0))
    assert run.converged and not run.means.any()
    expected = perceptron.log_expected_solutions(1000, 1200, kappa=0.9) / 1000
    assert run.entropy == pytest.approx(expected, abs=1e-3)


@given(st.integers(30, 700), st.floats(0.01, 0.4), st.booleans(), st.integers(0, 99))
def test_the_kernel_reaches_the_fixed_point_of_the_reference(n, alpha, symmetric, seed):
    model = {"kappa": float(symmetric), "symmetric": symmetric}
    problem = perceptron.random_instance(n, math.ceil(alpha * n), rng=seed, **model)
    options = {"field": np.random.default_rng(seed).normal(0, 0.3, n), "tolerance": 1e-9}
    kernel, reference = (run_amp(problem, backend=b, **options) for b in ("cython", "reference"))
    assert kernel.converged and np.allclose(kernel.means, reference.means, rtol=0, atol=1e-6)
    assert kernel.entropy == pytest.approx(reference.entropy, abs=1e-8)


def test_result_is_invariant_under_row_scaling_at_zero_margin():
    G = np.random.default_rng(0).normal(size=(40, 101))
    scaled = G * np.geomspace(1e-8, 1e8, 40)[:, None]
    runs = [run_amp(Perceptron(each, kappa=0, symmetric=False)) for each in (G, scaled)]
    assert np.allclose(runs[0].means, runs[1].means, atol=1e-6)


def test_the_kernel_makes_no_dense_copy():
    problem = create_abp(4001, 2400, 0)
    tracemalloc.start()
    run_amp(problem, max_iterations=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < problem.n * problem.m / 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("backend", ["cython", "reference"])
@pytest.mark.parametrize(
    "n, m, kappa, symmetric", [(101, 300, 0, False), (101, 5, 0, True), (9, 3, 5, False)]
)
def test_entropy_is_undefined_for_an_unsatisfiable_problem(n, m, kappa, symmetric, backend):
    problem = perceptron.random_instance(n, m, kappa=kappa, symmetric=symmetric, rng=0)
    run = run_amp(problem, max_iterations=300, backend=backend)
    assert not run.converged and math.isnan(run.entropy) and np.isfinite(run.means).all()
    entropies = estimate_local_entropy(problem, np.ones(n), [0, 0.1, 0.5], max_iterations=100)
    assert np.isnan(entropies).all()


def test_a_field_that_freezes_a_non_solution_is_not_converged():
    assert not run_amp(create_abp(101, 30, 0), field=1e9).converged


@pytest.mark.slow
@pytest.mark.parametrize("alpha, kappa, planted_kappa", [(0.6, 1, 1), (1.2, 1, 1), (1.2, 1, 0.8)])
def test_local_entropy_of_a_planted_solution_matches_expected_values(alpha, kappa, planted_kappa):
    n, m, distances = 2305, round(2305 * alpha), np.array([0.02, 0.05, 0.1, 0.3, 0.5, 0.8])
    problem = perceptron.planted_instance(n, m, kappa=planted_kappa, rng=0).with_kappa(kappa)
    curve = perceptron.planted_local_entropy(n, m, kappa=kappa, planted_kappa=planted_kappa)
    expected = curve[np.rint(distances * n).astype(int)]
    entropies = estimate_local_entropy(problem, problem.planted, distances[expected > 0.02])
    assert entropies == pytest.approx(expected[expected > 0.02], abs=0.02)


def test_local_entropy_is_nan_in_empty_shells():
    problem = perceptron.planted_instance(601, 900, rng=0)
    assert (perceptron.planted_local_entropy(601, 900)[[3, 6, 12]] * 601 < -10).all()
    distances = np.array([[0, 3, 6], [12, 595, 601]]) / 601
    entropies = estimate_local_entropy(problem, problem.planted, distances, max_iterations=200)
    assert np.array_equal(entropies, [[0, np.nan, np.nan], [np.nan, np.nan, 0]], equal_nan=True)


def test_local_entropy_without_binding_rows_is_the_binary_entropy():
    distances = np.array([0.01, 0.3, 0.9])
    entropies = estimate_local_entropy(create_abp(201, 5, 0, -14), np.ones(201), distances)
    assert entropies == pytest.approx(special.entr(distances) + special.entr(1 - distances))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda p: run_amp(p, field=[1, 2]), r"field .* \(11,\), got shape \(2,\)"),
        (lambda p: run_amp(p, field=math.nan), "field must be finite"),
        (lambda p: run_amp(p, damping=1), "damping .* got 1"),
        (lambda p: run_amp(p, backend="numpy"), "backend .* got 'numpy'"),
        (lambda p: estimate_local_entropy(p, np.ones(11), [3]), "fractions of n.* got 3"),
        (lambda p: solve_replica_equations(-1), "alpha .* got -1"),
        (lambda p: solve_replica_equations(1, symmetric=True), "kappa must be positive"),
    ],
)
def test_invalid_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(create_abp(11, 3, 0))


@pytest.mark.slow
def test_run_amp_is_interruptible():
    problem = create_abp(10_001, 12_000, 0)
    assert_interruptible(lambda: run_amp(problem, max_iterations=10**6))
