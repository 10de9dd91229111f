import math

import numpy as np
import pytest
from scipy import stats

from pcteach.experiments import censored_median, success_rate


def compute_miss_probabilities(runs, timeout=math.inf, **options):
    """Return the exact probabilities that the interval lies above and below the true median.

    Which side it falls on depends only on how many runs end before the median, here at 1.
    """
    above = below = 0
    for count_below_median in range(runs + 1):
        times = np.r_[
            np.linspace(0.1, 0.9, count_below_median),
            np.linspace(1.1, 1.9, runs - count_below_median),
        ]
        _, low, high = censored_median(np.minimum(times, timeout), times < timeout, **options)
        above += math.comb(runs, count_below_median) * (low > 1) / 2**runs
        below += math.comb(runs, count_below_median) * (high < 1) / 2**runs
    return above, below


@pytest.mark.slow
@pytest.mark.parametrize("timeout", [math.inf, 1.5, 1.05, 0.95, 0.5])
def test_interval_has_nominal_coverage_for_any_run_count(timeout):
    for runs in [*range(1, 61), 101, 400]:
        assert max(compute_miss_probabilities(runs, timeout)) <= 0.025


@pytest.mark.parametrize("confidence", [0.5, 0.8, 0.99])
def test_interval_is_the_narrowest_with_nominal_coverage(confidence):
    for runs in range(1, 30):
        tails = np.cumsum([0] + [math.comb(runs, k) / 2**runs for k in range(runs)])
        best = tails[tails < (1 - confidence) / 2].max()
        assert compute_miss_probabilities(runs, confidence=confidence) == pytest.approx(
            (best, best)
        )


def test_interval_uses_the_standard_order_statistics():
    assert censored_median(range(100, 0, -1), [True] * 100) == (50, 40, 61)
    assert censored_median(range(6), [True] * 6) == (2, 0, 5)
    assert censored_median([7], [True]) == (7, 0, math.inf)


@pytest.mark.parametrize("runs", [3, 6, 12, 60])
@pytest.mark.parametrize("is_timeout_correlated", [False, True])
def test_coverage_holds_with_unequal_timeouts(runs, is_timeout_correlated):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        times, timeouts = rng.exponential(size=runs), rng.uniform(0.3, 3, size=runs)
        # A move limit gives unequal timeouts when time is measured in sweeps.
        if is_timeout_correlated:
            timeouts *= np.sqrt(times)
        value, low, high = censored_median(np.minimum(times, timeouts), times < timeouts)
        assert low <= value <= high
        covered += low <= math.log(2) <= high
    assert covered >= 950


def test_early_timeouts_increase_the_median():
    # Survival is 4/5 after time 3, then 3/5, then 2/5 after time 5. The plain median is 4.
    assert censored_median([1, 2, 3, 4, 5, 6, 7], [0, 0, 1, 1, 1, 1, 1]) == (5, 1, math.inf)
    assert censored_median([9] * 6, [False] * 6) == (math.inf, 9, math.inf)


def test_median_matches_scipy_with_ties_and_timeouts():
    rng = np.random.default_rng(1)
    for runs in rng.integers(1, 40, 200):
        times, finished = rng.integers(8, size=runs), rng.random(runs) < 0.7
        survival = stats.ecdf(stats.CensoredData.right_censored(times, ~finished)).sf
        expected = min(survival.quantiles[survival.probabilities < 0.5 + 1e-9], default=math.inf)
        assert censored_median(times, finished).value == expected


@pytest.mark.parametrize(
    "successes, runs, options, z",
    [(0, 20, {}, 1.959964), (1, 1, {}, 1.959964), (3, 10, {"confidence": 0.8}, 1.281552)],
)
def test_success_rate_matches_wilson_formula(successes, runs, options, z):
    centre = (successes + z**2 / 2) / (runs + z**2)
    half_width = z * math.sqrt(successes * (runs - successes) / runs + z**2 / 4) / (runs + z**2)
    rate = success_rate([1.0] * successes + [0] * (runs - successes), **options)
    assert rate == pytest.approx(
        (successes / runs, centre - half_width, centre + half_width), abs=1e-6
    )


@pytest.mark.parametrize("flag", ["FALSE", "", "1", math.nan, None, 2, 0.5, -1])
def test_flags_must_be_booleans(flag):
    with pytest.raises(ValueError, match=f"outcomes must be True or False.*got {flag!r}"):
        success_rate([True, flag])
    with pytest.raises(ValueError, match="finished must be True or False"):
        censored_median([1, 2], [True, flag])


def test_flags_accept_object_dtype():
    assert success_rate(np.array([True, np.False_, 0, 0], dtype=object)).value == 0.25


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: success_rate([]), "at least one"),
        (lambda: success_rate([True], confidence=95), "confidence must be between 0.01 and 0.9999"),
        (
            lambda: censored_median([1], [1], confidence=1),
            "^confidence must be between 0.01 and 0.9999",
        ),
        (lambda: censored_median([], []), "non-empty"),
        (lambda: censored_median([1, 2], [True]), "same length"),
        (lambda: censored_median([[1]], [[True]]), "lists"),
        (lambda: censored_median([1, math.nan], [True, False]), "NaN"),
        (lambda: censored_median([1, None], [True, False]), "NaN"),
        (lambda: censored_median([1, -0.5], [True, True]), "0 or more"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
