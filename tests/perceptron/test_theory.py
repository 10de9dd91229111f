import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pcteach import perceptron
from pcteach.perceptron.checks import compute_row_sum_limits


@pytest.mark.parametrize(("kappa", "symmetric"), [(0, True), (1, True), (0, False), (-0.6, False)])
@pytest.mark.parametrize("n", [3, 4])
def test_the_first_moment_is_the_mean_over_every_instance(n, kappa, symmetric):
    cube = np.array(list(itertools.product([-1, 1], repeat=n)))
    S = cube @ cube.T
    is_satisfied = abs(S) <= kappa * math.sqrt(n) if symmetric else kappa * math.sqrt(n) <= S
    counts = [np.sum(a & b) for a in is_satisfied for b in is_satisfied]
    expected = perceptron.expected_solutions(n, 2, kappa=kappa, symmetric=symmetric)
    assert expected == pytest.approx(np.mean(counts))


@given(st.integers(1, 1500), st.floats(-40, 40) | st.floats(-2, 2), st.booleans())
def test_log_probability_is_accurate_in_the_distribution_tails(n, kappa, symmetric):
    kappa = abs(kappa) if symmetric else kappa
    lower, upper = compute_row_sum_limits(n, kappa, symmetric)
    rows = sum(math.comb(n, k) for k in range(n + 1) if lower <= 2 * k - n <= upper)
    exact = 7 * math.log(rows) - 6 * n * math.log(2) if rows else -math.inf
    actual = perceptron.log_expected_solutions(n, 7, kappa=kappa, symmetric=symmetric)
    assert actual == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("gaussian", [False, True])
def test_first_moment_handles_edge_cases(gaussian):
    assert perceptron.expected_solutions(3, 0, kappa=0, gaussian=gaussian) == pytest.approx(8)
    assert perceptron.expected_solutions(3, 1, kappa=0, gaussian=gaussian) == 0
    assert perceptron.row_probability(1, kappa=-9, symmetric=False, gaussian=gaussian) == 1
    assert perceptron.row_probability(1, kappa=9, gaussian=gaussian) == 1


@pytest.mark.parametrize("kappa", [1e-18, 0.3, 2**0.5, 9.5])
def test_symmetric_capacity_is_accurate_at_extreme_margins(kappa):
    inside, outside = stats.chi2.cdf(kappa**2, 1), stats.chi2.sf(kappa**2, 1)
    log_p = math.log(inside) if kappa < 1 else math.log1p(-outside)
    assert perceptron.capacity(kappa) == pytest.approx(-math.log(2) / log_p, rel=1e-9)
    assert perceptron.capacity(0) == 0


def test_first_moment_overflows_to_infinity_and_underflows_to_zero():
    assert perceptron.expected_solutions(5000, 1) == math.inf
    assert perceptron.expected_solutions(101, 10**6) == 0
    assert perceptron.row_probability(10**8) == pytest.approx(1 - 2 * stats.norm.sf(1), abs=1e-3)


def test_capacities_match_published_values():
    assert perceptron.capacity(1) == pytest.approx(1.8159, abs=5e-5)
    assert perceptron.capacity(0, symmetric=False) == pytest.approx(0.833, abs=5e-4)


def test_the_symmetric_first_moment_vanishes_at_the_capacity():
    n = 10**7
    for kappa in (0.3, 1, 2.5):
        m = round(perceptron.capacity(kappa) * n)
        assert abs(perceptron.log_expected_solutions(n, m, kappa=kappa)) / n < 2e-3


def test_asymmetric_capacity_decreases_and_is_below_the_first_moment_bound():
    kappas = np.arange(-10, 11)
    capacities = np.array([perceptron.capacity(kappa, symmetric=False) for kappa in kappas])
    assert np.all(np.diff(capacities) < 0)
    assert np.all(capacities < -math.log(2) / stats.norm.logsf(kappas) * (1 + 1e-6))


@pytest.mark.parametrize("kappa", [-0.1, 11, math.nan])
def test_capacity_rejects_kappa_out_of_range(kappa):
    with pytest.raises(ValueError, match="kappa"):
        perceptron.capacity(kappa)
