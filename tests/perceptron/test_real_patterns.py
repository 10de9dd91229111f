"""Gaussian and other real patterns, verified with plain matrix products."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from perceptron_cases import replay_path
from scipy import stats
from scipy.sparse.csgraph import connected_components

from pcteach import perceptron
from pcteach.perceptron import Perceptron


def is_feasible(problem, points):
    sums, bound = points @ problem.to_numpy().T, problem.kappa * math.sqrt(problem.n)
    return (abs(sums) <= bound if problem.symmetric else sums >= bound).all(axis=-1)


def draw_gaussian_problem(n, m, symmetric, rng):
    kappa = float(symmetric)
    return perceptron.random_instance(
        n, m, kappa=kappa, symmetric=symmetric, gaussian=True, rng=rng
    )


@given(st.integers(1, 10), st.integers(1, 7), st.booleans(), st.integers(0, 999))
def test_counts_lists_and_clusters_equal_brute_force(n, m, symmetric, seed):
    problem = draw_gaussian_problem(n, m, symmetric, seed)
    cube = np.array(list(itertools.product([-1, 1], repeat=n)))[:, ::-1]
    expected = cube[is_feasible(problem, cube)]
    assert perceptron.count_solutions(problem) == len(expected)
    assert np.array_equal(perceptron.solutions(problem), expected)
    labels = connected_components(expected @ expected.T == n - 2)[1]
    assert perceptron.clusters(problem).sizes.tolist() == sorted(np.bincount(labels), reverse=True)
    assert perceptron.distance_counts(problem, cube[0]).sum() == len(expected)


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_decimal_ties_match_exact_arithmetic(seed, symmetric):
    tenths = np.random.default_rng(seed).integers(-4, 5, (2, 9))
    tenths[:, 0] += tenths.sum(axis=1) % 2  # so that a row sum can be 0
    problem = Perceptron(tenths / 10, kappa=Fraction(2, 30) * symmetric, symmetric=symmetric)
    cube = perceptron.corners(9)
    sums = cube @ tenths.T
    expected = (abs(sums) <= 2 if symmetric else sums >= 0).all(axis=1)
    assert [problem.is_solution(x) for x in cube] == expected.tolist()
    assert np.array_equal(perceptron.solutions(problem), cube[expected])


@pytest.mark.slow
def test_reinforced_bp_solves_90_percent_of_gaussian_instances():
    rng = np.random.default_rng(0)
    problems = [draw_gaussian_problem(1001, 601, False, rng) for _ in range(20)]
    assert sum(is_feasible(p, perceptron.reinforced_bp(p, rng=rng).x) for p in problems) >= 18


SOLVERS = {
    "majority": lambda problem: perceptron.multiscale_majority(problem, rng=1),
    "online": perceptron.online_potential,
    "annealing": lambda problem: perceptron.simulated_annealing(problem, max_sweeps=100, rng=1),
    "reinforced": lambda problem: perceptron.reinforced_bp(problem, rng=1),
}


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("name", SOLVERS)
def test_every_solver_is_invariant_under_scaling(name, symmetric):
    problem = draw_gaussian_problem(301, 20, symmetric, 0)
    run = SOLVERS[name](problem)
    assert run.solved and is_feasible(problem, run.x)
    for unit in 1 / 1024, 1024:
        scaled = Perceptron(
            unit * problem.to_numpy(), kappa=unit * problem.kappa, symmetric=symmetric
        )
        assert np.array_equal(SOLVERS[name](scaled).x, run.x)


def test_reinforced_bp_learns_examples_with_different_norms():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(150, 301)) * np.geomspace(1e-2, 1e2, 150)[:, None]
    inputs[0] = 0
    labels = rng.choice([-1, 1], 150)
    run = perceptron.reinforced_bp(Perceptron.from_examples(inputs, labels), rng=rng)
    assert run.solved and np.all(labels * (inputs @ run.x) >= 0)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SOLVERS)
def test_unsatisfiable_problem_is_reported_as_unsolved(name):
    run = SOLVERS[name](draw_gaussian_problem(15, 4, True, 0).with_kappa(0))
    assert (run.solved, run.violations) == (False, 4)


@pytest.mark.parametrize("symmetric", [True, False])
def test_every_path_reports_correct_margins(symmetric):
    problem = draw_gaussian_problem(41, 2, symmetric, 0)
    run = perceptron.multiscale_majority(problem, record=True, rng=1)
    assert np.allclose(run.history[-1], problem.to_numpy() @ run.x)
    tree = perceptron.tree_path(problem, rng=1)
    for path in (
        tree,
        perceptron.check_path(problem, tree.start, tree.flips),
        next(perceptron.tree_path_pieces(problem, piece=9, rng=1)),
        perceptron.straight_path(problem, run.x),
        perceptron.greedy_path(problem, run.x),
        perceptron.peak_path(problem, run.x, 8),
    ):
        points, margins = replay_path(problem, path)
        assert len(path.flips) > 7 and np.allclose(path.margins, margins, atol=1e-4)
        assert path.certified == is_feasible(problem, points).all()
    explicit = perceptron.InterpolationTree(problem, rng=1)
    assert np.array_equal(explicit.vertex(*next(explicit.leaves())), tree.start)


@pytest.mark.parametrize("kappa, symmetric", [(0.4, True), (1.5, False), (-0.5, False)])
def test_planted_rows_are_normal_given_that_the_point_satisfies_them(kappa, symmetric):
    model = {"kappa": kappa, "symmetric": symmetric, "gaussian": True}
    problem = perceptron.planted_instance(4, 3000, **model, rng=0)
    unconditioned = perceptron.random_instance(4, 60_000, **model, rng=1)
    sums = unconditioned.to_numpy() @ problem.planted
    accepted = unconditioned.to_numpy()[abs(sums) <= 2 * kappa if symmetric else sums >= 2 * kappa]
    assert problem.is_solution(problem.planted)
    for direction in problem.planted, [1, 0, 0, 0], [1, 2, -1, 3]:
        assert stats.ks_2samp(problem.to_numpy() @ direction, accepted @ direction).pvalue > 1e-3
    probability = perceptron.row_probability(4, **model)
    assert stats.binomtest(len(accepted), 60_000, probability).pvalue > 1e-3
    assert perceptron.expected_solutions(4, 3, **model) == pytest.approx(16 * probability**3)


def test_gaussian_teacher_is_recovered():
    problem = perceptron.teacher_student_instance(301, 600, gaussian=True, rng=0)
    assert problem.is_real and is_feasible(problem, problem.planted)
    assert np.array_equal(perceptron.reinforced_bp(problem, rng=1).x, problem.planted)


def test_input_matrix_is_copied_and_stays_writeable():
    G = np.array([[0.5, -2.0]])
    problem = Perceptron.from_examples(G, [-1])
    G[0, 0] = 7
    assert problem.to_numpy().tolist() == [[-0.5, 2.0]] and G[0, 1] == -2


def test_enumeration_error_gives_the_limit_for_real_patterns():
    with pytest.raises(ValueError, match="n ≤ 36 .* real patterns"):
        perceptron.count_solutions(draw_gaussian_problem(37, 30, True, 0))


@pytest.mark.parametrize("seed", range(3))
def test_reinforced_bp_may_share_its_seed_with_a_gaussian_instance(seed):
    problem = perceptron.random_instance(201, 20, gaussian=True, rng=seed)
    assert perceptron.reinforced_bp(problem, max_iterations=200, rng=seed).solved
