import copy
import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from perceptron_cases import draw_scheduled_problem, replay_path
from support import assert_interruptible

from pcteach import perceptron
from pcteach.perceptron import FlipPath, check_path, greedy_path, random_instance, straight_path

problems = draw_scheduled_problem(max_block_size=150, max_rows=150, max_rounds=0)


@given(problems)
def test_straight_path_flips_differing_coordinates_in_order(case):
    problem, _, x = case
    for end in (np.ones(problem.n), x, None):
        path = straight_path(problem, x, end)
        points, margins = replay_path(problem, path)
        assert np.array_equal(points[-1], np.negative(x) if end is None else end)
        assert np.all(np.diff(path.flips) > 0) and np.array_equal(path.margins, margins)


@given(problems, st.floats(0.01, 1000), st.booleans(), st.sampled_from(["cython", "reference"]))
def test_greedy_path_reports_correct_margins(case, sharpness, stay_inside, backend):
    problem, _, x = case
    problem = problem.with_kappa(3 if problem.symmetric else -3)
    path = greedy_path(problem, x, sharpness=sharpness, stay_inside=stay_inside, backend=backend)
    assert len(set(path.flips)) == len(path.flips) and (stay_inside or path.distance == problem.n)
    assert np.array_equal(path.margins, replay_path(problem, path)[1])


@given(problems, st.integers(0, 300), st.sampled_from(["cython", "reference"]))
def test_check_path_verifies_every_point(case, length, backend):
    problem, _, x = case
    problem = problem.with_kappa(2.5 if problem.symmetric else -2.5)
    flips = np.random.default_rng(length).integers(problem.n, size=length)
    path = check_path(problem, x, flips, backend=backend)
    points, margins = replay_path(problem, path)
    assert np.array_equal(path.flips, flips) and np.array_equal(path.margins, margins)
    assert path.certified == all(map(problem.is_solution, points))


def test_only_a_checked_path_is_certified():
    problem, x, flips = perceptron.Perceptron([[1, 1, 1, 1]]), [1, 1, -1, -1], np.array([0, 2])
    assert not FlipPath(x, flips, margins=np.zeros(3)).certified
    assert not FlipPath(x, flips, margins=np.zeros(3)).without_loops().certified
    path = check_path(problem, x, flips)
    assert path.certified and path.without_loops().certified
    assert check_path(problem, x, []).certified
    assert not check_path(problem, [1, 1, 1, 1], [0]).certified  # start is not a solution
    assert not dataclasses.replace(path, flips=[0, 1]).certified
    flips[1] = 1
    assert path.flips.tolist() == [0, 2]
    for duplicate in path, copy.deepcopy(path), pickle.loads(pickle.dumps(path)):
        assert duplicate.certified
        for array in duplicate.start, duplicate.flips, duplicate.margins:
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1


@pytest.mark.parametrize("backend, rounding", [("cython", 1 / 255), ("reference", 1e-12)])
@pytest.mark.parametrize("symmetric", [True, False])
def test_each_greedy_flip_is_optimal_up_to_rounding(symmetric, backend, rounding):
    problem = random_instance(100, 30, symmetric=symmetric, rng=0)
    path = greedy_path(problem, np.ones(100), sharpness=2, stay_inside=False, backend=backend)
    G = problem.to_numpy()
    compute_potential = (lambda S: np.cosh(0.2 * S)) if symmetric else (lambda S: np.exp(-0.2 * S))
    for step, x in enumerate(replay_path(problem, path)[0][:-1]):
        after = compute_potential((G @ x)[:, None] - 2 * G * x).sum(0)[path.flips[step:]]
        assert after[0] - after.min() <= 30 * compute_potential(G @ x).max() * rounding


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("n, m, sharpness", [(1100, 40, 6), (70, 4200, 0.5), (33, 3000, 1000)])
def test_incremental_gains_select_the_same_flips_as_recomputed_gains(n, m, sharpness, symmetric):
    rng = np.random.default_rng(n)
    G, x = rng.choice([-1.0, 1.0], (m, n)), rng.choice([-1.0, 1.0], n)
    G[: m // 2] = G[0]  # equal rows exercise the high digits of the counters
    problem = perceptron.Perceptron(G, symmetric=symmetric)
    path = greedy_path(problem, x, sharpness=sharpness, stay_inside=False)
    lam, flipped = sharpness / np.sqrt(n), np.zeros(n, bool)
    for j in path.flips:
        S = G @ x
        height = -abs(S).max() if symmetric else S.min()
        slopes = np.rint(255 * np.exp(lam * (height - S)))
        if symmetric:
            slopes -= np.rint(255 * np.exp(lam * (height + S)))
        assert j == np.where(flipped, np.inf, x * (slopes @ G)).argmin()
        x[j], flipped[j] = -x[j], True
    assert flipped.all()


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_the_greedy_path_stops_at_its_last_solution(backend):
    problem = perceptron.planted_instance(301, 301, kappa=0.3, rng=0).with_kappa(1)
    truncated = greedy_path(problem, problem.planted, backend=backend)
    full_path = greedy_path(problem, problem.planted, stay_inside=False, backend=backend)
    assert truncated.certified and not full_path.certified and full_path.distance == 301
    assert truncated.distance == truncated.flips_inside == full_path.flips_inside > 20
    assert not problem.is_solution(full_path.point(truncated.distance + 1))
    infeasible = greedy_path(problem, np.ones(301), backend=backend)
    assert not infeasible.certified and infeasible.distance == 0


@given(st.lists(st.integers(0, 4), max_size=200), st.sampled_from(["cython", "reference"]))
def test_loop_erasure_matches_the_last_exit_definition(choices, backend):
    problem = random_instance(130, 3, rng=0)
    flips = np.array([0, 1, 64, 65, 129])[choices]
    points, margins = replay_path(problem, FlipPath(np.ones(130), flips, np.zeros(len(flips) + 1)))
    path = FlipPath(np.ones(130), flips, margins)
    last_visit = {point.tobytes(): step for step, point in enumerate(points)}
    expected_steps = [last_visit[points[0].tobytes()]]
    while expected_steps[-1] < len(flips):
        expected_steps.append(last_visit[points[expected_steps[-1] + 1].tobytes()])
    erased = path.without_loops(backend=backend)
    assert np.array_equal(replay_path(problem, erased)[0], points[expected_steps])
    assert np.array_equal(erased.margins, margins[expected_steps])
    assert np.array_equal(path.distances(), (points != points[0]).sum(1))


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_loop_erasure_keeps_a_tree_path_and_removes_retraced_steps(backend):
    path = perceptron.tree_path(random_instance(101, 3, rng=0), rng=1)
    flips = np.concatenate([path.flips, path.flips[:999:-1]])
    retraced = FlipPath(path.start, flips, np.zeros(len(flips) + 1))
    assert np.array_equal(path.without_loops(backend=backend).flips, path.flips)
    assert np.array_equal(retraced.without_loops(backend=backend).flips, path.flips[:1000])


def test_points_and_distances_are_correct_across_chunks():
    flips = np.random.default_rng(0).integers(9, size=600_000)
    path = FlipPath(np.ones(9), flips, np.zeros(len(flips) + 1))
    points = replay_path(random_instance(9, 1), path)[0]
    assert np.array_equal(path.distances(), (points < 0).sum(1))
    assert np.array_equal(path.point(555_555), points[555_555])


@pytest.mark.parametrize("flips", [[2], [-1], [0.5], [0, 1], [[0]]])
def test_flip_path_rejects_invalid_flips(flips):
    with pytest.raises(ValueError, match="flips"):
        FlipPath([1, 1], flips, [0, 0])


@pytest.mark.parametrize("flips", [[2], [-1], [0.5], [True], [[0]], 0])
def test_check_path_rejects_invalid_coordinates(flips):
    with pytest.raises(ValueError, match="flips"):
        check_path(perceptron.Perceptron([[1, 1]]), [1, 1], flips)


@pytest.mark.parametrize(
    ("flips", "received"), [([0, 5], "5"), ([-1], "-1"), ([0.5], "dtype float")]
)
def test_invalid_flips_error_gives_the_range_and_the_value(flips, received):
    with pytest.raises(
        ValueError, match=f"flips must contain integers from 0 to 1, got {received}"
    ):
        check_path(perceptron.Perceptron([[1, 1]]), [1, 1], flips)


def test_ctrl_c_stops_path_functions():
    problem = random_instance(30_000, 3000, rng=0)
    assert_interruptible(lambda: greedy_path(problem, np.ones(30_000), stay_inside=False), 0.1)
    assert_interruptible(lambda: check_path(problem, np.ones(30_000), [7] * 10**6), delay=0.2)
    random_flips = np.random.default_rng(0).integers(1000, size=2 * 10**7, dtype=np.int32)
    path = FlipPath(np.ones(1000), random_flips, np.zeros(len(random_flips) + 1, np.int32))
    assert_interruptible(path.without_loops, delay=0.1)
    assert_interruptible(path.distances, delay=0.1)


@pytest.mark.parametrize("distance", [1, 6, 12])
def test_a_peak_path_reverses_its_first_signs_and_few_others(distance):
    problem = perceptron.planted_instance(1001, 1001, kappa=0.3, rng=0).with_kappa(1)
    x = problem.planted
    path = perceptron.peak_path(problem, x, distance)
    points, margins = replay_path(problem, path)
    assert np.array_equal(path.start, x) and np.array_equal(path.margins, margins)
    assert np.array_equal(points[-1][:distance], -x[:distance])
    assert path.certified and path.flips.max() < 1.6 * distance
    assert not perceptron.peak_path(problem.with_kappa(0.3), x, distance).certified


def test_a_peak_path_is_a_tree_with_two_short_rounds():
    problem, x = random_instance(201, 30, rng=0), np.ones(201)
    schedule = perceptron.Schedule((40, 16, 6), (9, 1))
    tree = perceptron.tree_path(problem, start=x, schedule=schedule, free=range(62))
    assert np.array_equal(perceptron.peak_path(problem, x, 40).flips, tree.flips)
