import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_interruptible

from pcteach import perceptron


@given(st.integers(1, 64), st.integers(1, 40) | st.just(1100), st.integers(0, 999))
def test_distances_equal_brute_force(n, count, seed):
    points = np.random.default_rng(seed).choice([-1, 1], (count, n))
    points[-1] = -points[0]
    distances = ((n - points.astype(float) @ points.T) / 2).astype(int)
    centre_counts = [np.bincount(row, minlength=n + 1) for row in distances[:3]]
    pair_counts = np.bincount(distances[np.triu_indices(count, 1)], minlength=n + 1)
    for backend in "cython", "reference":
        assert np.array_equal(
            perceptron.distance_counts(points, points[:3], backend=backend), centre_counts
        )
        assert np.array_equal(perceptron.overlap_counts(points, backend=backend)[1], pair_counts)


@pytest.mark.parametrize(
    ("n", "kappa", "planted_kappa", "symmetric"),
    [
        (9, 1, 1, True),
        (10, 1.3, 0, True),
        (9, 0, 1, False),
        (8, -0.8, -0.8, False),
        (7, 0.5, 2, True),
    ],
)
def test_planted_entropy_equals_the_mean_over_all_patterns(n, kappa, planted_kappa, symmetric):
    cube, x = perceptron.corners(n), np.ones(n)
    rows = [perceptron.Perceptron([row], kappa=kappa, symmetric=symmetric) for row in cube]
    rows = [row for row in rows if row.with_kappa(planted_kappa).is_solution(x)]
    one_row = np.mean([perceptron.distance_counts(row, x) for row in rows], axis=0)
    shells = perceptron.distance_counts(cube, x)
    entropy = perceptron.planted_local_entropy(
        n, 3, kappa=kappa, planted_kappa=planted_kappa, symmetric=symmetric
    )
    assert np.allclose(np.exp(n * entropy), shells * (one_row / shells) ** 3)


@pytest.mark.parametrize("n", [1, 1501])
def test_planted_entropy_without_constraints_equals_log_binomials(n):
    shells = [math.log(math.comb(n, d)) / n for d in range(n + 1)]
    assert perceptron.planted_local_entropy(n, 1, kappa=50) == pytest.approx(shells, abs=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: perceptron.local_entropy(perceptron.Perceptron([[1, 1]]), [1]), "2 coordinates"),
        (lambda: perceptron.local_entropy([[1, 1]], [1, 1, 1]), "2 coordinates"),
        (
            lambda: perceptron.local_entropy(perceptron.random_instance(1001, 9), np.ones(1001)),
            "n ≤ 50 .* to enumerate",
        ),
        (lambda: perceptron.local_entropy([[1, 1]], [1, 0]), "x must contain only"),
        (lambda: perceptron.overlap_counts(perceptron.random_instance(22, 1, rng=0)), "sample"),
        (lambda: perceptron.planted_local_entropy(9, 3, kappa=0), "planted_kappa must allow"),
        (lambda: perceptron.planted_local_entropy(10**6, 3), "5,000"),
    ],
)
def test_invalid_distance_arguments_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_ctrl_c_stops_the_counts():
    cube = perceptron.corners(19)
    assert_interruptible(lambda: perceptron.overlap_counts(cube), delay=0.15)
    assert_interruptible(lambda: perceptron.distance_counts(cube, cube), delay=0.15)
