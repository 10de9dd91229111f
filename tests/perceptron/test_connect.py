import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_interruptible, import_backend

from pcteach import perceptron
from pcteach.perceptron import connect, random_instance, reinforced_bp

BACKENDS = ["cython", "reference"]


def verify_path(problem, path, x, y):
    """Assert that `path` is a loop-free path of solutions from x; return whether it ends at y."""
    assert np.array_equal(path.start, x)
    columns, x, bound = problem.to_numpy().T.copy(), x.copy(), problem.kappa * math.sqrt(problem.n)
    S, point, visited = x @ columns, 0, {0}
    for j in path.flips.tolist():
        S, x[j], point = S - 2 * x[j] * columns[j], -x[j], point ^ 1 << j
        assert abs(S).max() <= bound if problem.symmetric else S.min() >= bound
        visited.add(point)
    assert len(visited) == len(path.flips) + 1
    assert path.certified == np.array_equal(x, y) == (path.message == "")
    return path.certified


def solve_with_margin(n, alpha, kappa, rng):
    problem = random_instance(n, round(alpha * n), rng=rng)
    return problem, reinforced_bp(problem.with_kappa(kappa), rng=rng).x


@pytest.mark.slow
def test_connect_reaches_the_antipode_in_90_percent_at_density_one():
    rng, successes = np.random.default_rng(0), 0
    for _ in range(20):
        problem, x = solve_with_margin(1001, 1.0, 0.93, rng)
        successes += verify_path(problem, connect(problem, x, -x, rng=rng), x, -x)
    assert successes >= 18


@pytest.mark.slow
def test_connect_reaches_the_antipode_at_large_n():
    problem, x = solve_with_margin(4001, 0.8, 0.93, np.random.default_rng(0))
    assert verify_path(problem, connect(problem, x, -x, rng=1), x, -x)


@pytest.mark.slow
@pytest.mark.parametrize("m, kappa, symmetric, runs", [(801, 1, True, 20), (601, 0, False, 100)])
def test_connect_joins_90_percent_of_non_isolated_pairs(m, kappa, symmetric, runs):
    """The asymmetric rate is about 96%, which takes many runs to distinguish from 90%."""
    rng, connected = np.random.default_rng(0), []
    for _ in range(runs):
        problem = random_instance(1001, m, kappa=kappa, symmetric=symmetric, rng=rng)
        x, y = (reinforced_bp(problem, rng=rng).x for _ in range(2))
        path = connect(problem, x, y, rng=rng)
        if "isolated" not in path.message:
            connected.append(verify_path(problem, path, x, y))
    assert len(connected) >= 0.8 * runs and np.mean(connected) >= 0.9


@pytest.mark.slow
def test_exhausted_budget_returns_a_partial_path_with_a_message():
    problem, x = solve_with_margin(401, 1.2, 0.91, np.random.default_rng(0))
    path = connect(problem, x, -x, rng=1)
    assert not verify_path(problem, path, x, -x) and path.distance >= 0.1 * 401
    assert f"stopped at distance {401 - path.distance} from y" in path.message
    assert path.distances().max() == path.distance


@pytest.mark.parametrize("backend", BACKENDS)
@given(st.integers(1, 13), st.floats(0.1, 1.5), st.booleans(), st.booleans(), st.integers(0, 999))
def test_connect_never_joins_different_clusters(backend, n, alpha, symmetric, gaussian, seed):
    model = {"kappa": float(symmetric), "symmetric": symmetric, "gaussian": gaussian}
    problem = perceptron.planted_instance(n, math.ceil(alpha * n), **model, rng=seed)
    result, rng = perceptron.clusters(problem), np.random.default_rng(seed)
    i, j = rng.integers(len(result.labels), size=2)
    x, y = result.points[[i, j]]
    path = connect(problem, x, y, max_sweeps=10, rng=rng, backend=backend)
    assert verify_path(problem, path, x, y) <= (result.labels[i] == result.labels[j])
    assert ("isolated" in path.message) == (
        i != j and result.sizes[result.labels[[i, j]]].min() == 1
    )


@pytest.mark.slow
def test_connect_joins_most_pairs_in_one_cluster():
    rng, connected = np.random.default_rng(0), 0
    for _ in range(30):
        problem = random_instance(25, 22, rng=rng)
        result = perceptron.clusters(problem)
        x, y = rng.choice(result.points[result.labels == 0], 2)
        connected += verify_path(problem, connect(problem, x, y, rng=rng), x, y)
    assert connected >= 27


@pytest.mark.slow
@pytest.mark.parametrize("backend, sweeps", [("cython", 20_000), ("reference", 5000)])
def test_walker_samples_the_gibbs_distribution_of_the_barrier(backend, sweeps):
    """The second walker starts at an isolated solution, so that the two never meet."""
    problems = (random_instance(9, 9, rng=seed) for seed in range(99))
    problem, result = next(
        (p, c) for p in problems if (c := perceptron.clusters(p)).sizes[-1] == 1 < c.sizes[0] / 9
    )
    cluster, y = result.points[result.labels == 0], result.points[result.labels.argmax()]
    weights = np.cos(np.pi * (cluster @ problem.to_numpy().T) / (2 * (3 + 2))).prod(axis=1)
    expected = weights**0.4 * np.exp(-0.3 * (cluster != y).sum(axis=1))
    x, rng, visits = cluster[0].astype(np.int64), np.random.default_rng(0), Counter()
    for _ in range(sweeps // 5):
        moves = import_backend("walkers", backend).walk_to_meet(
            problem._constraints, x, y.astype(np.int64), 0.4, np.full(5, 0.3), 10**6, rng
        )
        x = x * (-1) ** np.bincount(moves[:, 1], minlength=problem.n)
        visits[tuple(x)] += 1
    frequencies = np.array([visits[tuple(point)] for point in cluster]) / (sweeps // 5)
    assert abs(frequencies - expected / expected.sum()).sum() < 1.5 * math.sqrt(
        len(expected) / (sweeps // 5)
    )


@pytest.mark.parametrize("m, kappa, symmetric", [(120, 1, True), (300, 1.3, True), (80, 0, False)])
def test_back_ends_make_the_same_first_moves(m, kappa, symmetric):
    """The kernel quantises the slopes, so the trajectories eventually diverge."""
    rng, agreed = np.random.default_rng(0), 0
    for seed in range(10):
        problem = random_instance(201, m, kappa=kappa, symmetric=symmetric, rng=rng)
        x, y = (reinforced_bp(problem, rng=rng).x for _ in range(2))
        kernel_moves, reference_moves = (
            import_backend("walkers", backend).walk_to_meet(
                problem._constraints, x, y, 1.6, np.full(9, 0.7), 30, np.random.default_rng(seed)
            )
            for backend in BACKENDS
        )
        agreed += len(kernel_moves) > 10 and np.array_equal(kernel_moves, reference_moves)
    assert agreed >= 7


def test_connect_supports_gaussian_patterns():
    problem = random_instance(61, 20, gaussian=True, rng=0)
    x = reinforced_bp(problem, rng=1).x
    assert verify_path(problem, connect(problem, x, -x, rng=2), x, -x)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"x": [1, 1, 1, 1]}, "x must be a solution, got a point that violates 1 of 1 rows"),
        ({"y": [-1, -1, -1, -1]}, "y must be a solution"),
        ({"y": [1, 1]}, "y must have shape"),
        ({"max_sweeps": 0}, "max_sweeps"),
        ({"backend": "c"}, "backend"),
        ({"problem": np.ones((1, 4))}, "must be a Perceptron"),
    ],
)
def test_connect_rejects_invalid_arguments(change, message):
    valid = {"problem": perceptron.Perceptron([[1] * 4]), "x": [1, 1, -1, -1], "y": [1, -1, 1, -1]}
    with pytest.raises((TypeError, ValueError), match=message):
        connect(**valid | change)


def test_connect_shows_progress_and_stops_on_ctrl_c(capsys, monkeypatch):
    monkeypatch.setattr("pcteach._utils.progress.DELAY", 0)
    problem, x = solve_with_margin(401, 1.2, 0.91, np.random.default_rng(0))
    connect(problem, x, -x, max_sweeps=1000, rng=0)
    assert "connecting:" in capsys.readouterr().err
    assert_interruptible(lambda: connect(problem, x, -x, max_sweeps=10**6))
