"""Returned arrays have dtypes in which ordinary NumPy products do not overflow."""

import numpy as np
import pytest

from pcteach import perceptron

N = 1001


def test_a_student_that_equals_its_teacher_has_overlap_one():
    problem = perceptron.teacher_student_instance(N, 1700, rng=0)
    assert perceptron.reinforced_bp(problem, rng=0).x @ problem.planted / N == 1


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_every_point_has_squared_length_n(backend):
    problem, options = perceptron.planted_instance(N, 3, rng=0), {"backend": backend}
    int8_point = problem.planted.astype(np.int8)
    tree = perceptron.InterpolationTree(problem, rng=0, **options)
    paths = [
        perceptron.tree_path(problem, max_flips=5, rng=0, **options),
        next(perceptron.tree_path_pieces(problem, piece=5, rng=0, **options)),
        perceptron.straight_path(problem, int8_point, **options),
        perceptron.greedy_path(problem, int8_point, **options),
        perceptron.peak_path(problem, int8_point, 3, **options),
        perceptron.FlipPath(int8_point, np.array([1], np.int8), [0, 0]).without_loops(**options),
    ]
    points = [
        problem.planted,
        problem.check_point(int8_point),
        problem.to_numpy()[0],
        perceptron.multiscale_majority(problem, start=int8_point, **options).x,
        perceptron.online_potential(problem, **options).x,
        perceptron.simulated_annealing(problem, start=int8_point, **options).x,
        perceptron.reinforced_bp(problem, rng=0, **options).x,
        perceptron.interpolate(int8_point, -int8_point, 7),
        tree.vertex(*tree.random_leaf(0)),
        tree.right_neighbour(*tree.random_leaf(0)),
        *(x for path in paths for x in (path.start, path.point(1), path.end)),
    ]
    assert [x @ x for x in points] == [N] * len(points)
    assert {path.flips.dtype for path in paths} == {np.dtype(np.int64)}
    assert {path.margins.dtype for path in paths} == {np.dtype(np.int64)}


def test_gram_matrices_of_points_do_not_overflow():
    problem = perceptron.random_instance(18, 2, rng=0)
    X = perceptron.solutions(problem)
    assert len(X) > 2**16
    tree = perceptron.merge_tree(X, np.zeros(len(X)))
    for points in X, perceptron.clusters(problem).points, tree.points, perceptron.corners(16):
        assert np.array_equal(points.T @ points, points.T.astype(float) @ points)
    assert np.array_equal(perceptron.solutions(problem, dtype=np.int8), X)
    with pytest.raises(ValueError, match="signed"):
        perceptron.corners(3, dtype=bool)


def test_recorded_row_sums_can_be_squared():
    problem = perceptron.random_instance(100_001, 1, kappa=0, symmetric=False, rng=0)
    sums = perceptron.multiscale_majority(problem, record=True, rng=0).history[-1]
    assert sums @ sums == float(sums[0]) ** 2 > 2**31
