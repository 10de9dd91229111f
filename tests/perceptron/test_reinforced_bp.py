import math

import numpy as np
import pytest
from scipy import stats

from pcteach import perceptron
from pcteach.reference.reinforcement import log_chance
from pcteach.studies.solvers import standard_instance


def count_solved_instances(n, alpha, symmetric, count):
    """Count the instances that the default options solve, verified by a plain matrix product."""
    rng, successes = np.random.default_rng([n, count]), 0
    for _ in range(count):
        problem = standard_instance(n, alpha, symmetric, rng)
        sums = problem.to_numpy() @ perceptron.reinforced_bp(problem, rng=rng).x
        successes += np.abs(sums).max() <= math.sqrt(n) if symmetric else sums.min() >= 0
    return successes


@pytest.mark.slow
def test_solves_90_percent_at_density_070():
    assert count_solved_instances(1001, 0.70, False, 40) >= 36


@pytest.mark.slow
def test_solves_half_at_density_073():
    assert count_solved_instances(4001, 0.73, False, 10) >= 5


@pytest.mark.slow
@pytest.mark.parametrize("n, count", [(1025, 20), (4097, 5)])
def test_solves_the_symmetric_model_at_density_150(n, count):
    """At these sizes `effective_kappa` is 1."""
    assert count_solved_instances(n, 1.5, True, count) >= 0.8 * count


@pytest.mark.parametrize(
    "n, m, kappa, symmetric",
    [
        (1001, 300, 0, False),
        (1000, 300, 0, False),
        (10_001, 3000, 0, False),
        (100_001, 100, 1, True),
        (501, 100, 1, False),
        (501, 1000, -1, False),
        (501, 50, 0.3, True),
        (501, 3000, 2, True),
    ],
)
def test_easy_instances_of_any_dimensions_need_few_iterations(n, m, kappa, symmetric):
    problem = perceptron.random_instance(n, m, kappa=kappa, symmetric=symmetric, rng=0)
    run = perceptron.reinforced_bp(problem, rng=1)
    assert run.solved and run.tries <= 3


def test_solves_90_percent_of_small_satisfiable_problems_near_capacity():
    problems = [
        perceptron.random_instance(21, 17, kappa=0, symmetric=False, rng=s) for s in range(30)
    ]
    solvable = [problem for problem in problems if perceptron.count_solutions(problem)]
    assert len(solvable) >= 10
    successes = sum(perceptron.reinforced_bp(problem, rng=0).solved for problem in solvable)
    assert successes >= 0.9 * len(solvable)


@pytest.mark.parametrize("positive_fraction", [0.75, 0.9])
def test_solves_biased_patterns(positive_fraction):
    rng = np.random.default_rng(0)
    problem = perceptron.Perceptron(np.where(rng.random((120, 301)) < positive_fraction, 1, -1))
    assert perceptron.reinforced_bp(problem, rng=rng).solved


def test_recovers_a_teacher_without_reading_it():
    problem = perceptron.teacher_student_instance(501, 1000, rng=0)
    teacher, problem.planted = problem.planted, None
    assert np.array_equal(perceptron.reinforced_bp(problem, rng=1).x, teacher)


@pytest.mark.parametrize("bound, symmetric", [(-3, False), (12, True), (2, True)])
def test_row_probability_equals_the_normal_integral(bound, symmetric):
    omega = np.linspace(-30, 30, 41)
    distribution = stats.norm(omega, 9)
    probability = (
        distribution.cdf(bound) - distribution.cdf(-bound) if symmetric else distribution.sf(bound)
    )
    assert np.exp(log_chance(omega, 81, bound, symmetric)) == pytest.approx(probability)
    assert np.isfinite(log_chance(1e3 * omega, 1, bound, symmetric)).all()


def count_divergent_runs(alpha, symmetric, run_count):
    """Count the runs whose back ends differ by over one quantisation step after four iterations."""
    rng, divergent_count = np.random.default_rng(0), 0
    for seed in range(run_count):
        problem = standard_instance(1001, alpha, symmetric, rng)
        kernel, reference = (
            perceptron.reinforced_bp(problem, schedule=[0.3] * 4, rng=seed, backend=backend).means
            for backend in ("cython", "reference")
        )
        assert np.std(reference) > 0.15
        divergent_count += np.abs(kernel - reference).mean() > 2 / 63
    return divergent_count


def test_symmetric_back_ends_agree_over_the_first_iterations():
    assert count_divergent_runs(1.2, True, 20) == 0


@pytest.mark.slow
def test_asymmetric_back_ends_diverge_at_the_documented_rate():
    """docs/solvers.md states 7%. The test is two-sided, so a lower rate also fails it."""
    assert stats.binomtest(count_divergent_runs(0.6, False, 400), 400, 0.07).pvalue > 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("symmetric, alpha", [(False, 0.72), (True, 1.3)])
def test_back_ends_succeed_equally_often(symmetric, alpha):
    rng, successes = np.random.default_rng(0), {"cython": 0, "reference": 0}
    for _ in range(40):
        problem = standard_instance(201, alpha, symmetric, rng)
        for backend in successes:
            run = perceptron.reinforced_bp(problem, max_iterations=240, rng=rng, backend=backend)
            successes[backend] += run.solved
    assert 4 < successes["cython"] < 36  # The test has most statistical power near the transition.
    assert stats.fisher_exact([[w, 40 - w] for w in successes.values()]).pvalue > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_plain_bp_reaches_the_replica_symmetric_overlap(backend):
    alpha, q = 0.6, 0.0
    z, weights = np.polynomial.hermite_e.hermegauss(61)
    weights /= weights.sum()
    for _ in range(100):
        u = z * math.sqrt(q / (1 - q))
        r = alpha / (1 - q) * weights @ np.exp(2 * (stats.norm.logpdf(u) - stats.norm.logsf(u)))
        q = weights @ np.tanh(math.sqrt(r) * z) ** 2
    problem = perceptron.random_instance(4001, 2400, kappa=0, symmetric=False, rng=0)
    run = perceptron.reinforced_bp(problem, schedule=np.zeros(200), rng=1, backend=backend)
    assert run.polarisation[-1] == pytest.approx(q, abs=0.02)
    assert run.polarisation[-1] == pytest.approx(np.mean(run.means**2))


def test_plain_bp_estimates_the_exact_means():
    errors = []
    for seed in range(20):
        problem = perceptron.random_instance(21, 8, kappa=0, symmetric=False, rng=seed)
        exact = perceptron.solutions(problem).mean(axis=0)
        run = perceptron.reinforced_bp(problem, schedule=np.zeros(200), rng=0)
        errors.append(np.sum((run.means - exact) ** 2) / np.sum(exact**2))
    assert np.median(errors) < 0.15  # a run ends before convergence if its signs are a solution


@pytest.mark.slow
def test_unsatisfiable_problem_exhausts_the_budget_and_returns_the_best_point():
    problem = perceptron.random_instance(101, 300, kappa=0, symmetric=False, rng=0)
    run = perceptron.reinforced_bp(problem, max_iterations=1500, rng=1)
    assert not run.solved and run.iterations == 1500 and run.tries > 3
    assert problem.violations(run.x) == run.violations <= run.history.min()
    assert perceptron.reinforced_bp(problem, rng=1).iterations == 50_000


@pytest.mark.parametrize("kappa, symmetric", [(0, True), (100, False)])
def test_stops_after_one_iteration_if_no_row_sum_is_feasible(kappa, symmetric):
    problem = perceptron.random_instance(101, 5, kappa=kappa, symmetric=symmetric, rng=0)
    run = perceptron.reinforced_bp(problem, rng=1)
    assert (run.violations, run.iterations) == (5, 1)


@pytest.mark.parametrize("n, m", [(4201, 600), (513, 2100)])
def test_incremental_row_sums_stay_exact(n, m):
    problem = perceptron.random_instance(n, m, kappa=0.2, rng=0)
    for iterations in 1, 2, 30:
        run = perceptron.reinforced_bp(problem, schedule=[0.5] * iterations, rng=1)
        assert run.history[-1] == problem.violations(np.sign(run.means)) > 0
