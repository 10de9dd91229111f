"""Estimates with intervals, for success rates and for right-censored run times."""

__lazy_modules__ = ["scipy"]  # SciPy is slow to import

import math
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from pcteach._utils.validation import check_number


class Estimate(NamedTuple):
    """A value and its confidence interval. Infinity means that the data give no upper bound.

    Attributes
    ----------
    value : float
        The point estimate.
    low, high : float
        The lower and the upper end of the interval.
    """

    value: float
    low: float
    high: float


def _convert_to_booleans(name: str, values: ArrayLike) -> NDArray[np.bool_]:
    """Convert `values` to booleans. NumPy alone would treat the text "FALSE", or NaN, as true."""
    flags = np.asarray(values)
    if flags.dtype != bool:
        for flag in np.asarray(values, dtype=object).flat:
            if not isinstance(flag, Real | np.bool_) or flag not in (0, 1):
                raise ValueError(f"{name} must be True or False, or 1 or 0, got {flag!r}")
    return flags.astype(bool)


def success_rate(outcomes: ArrayLike, *, confidence: float = 0.95) -> Estimate:
    """Estimate the probability of success, with the Wilson score interval.

    Parameters
    ----------
    outcomes : array_like of bool
        Whether each run succeeded. 0 and 1 are also accepted.
    confidence : float
        The confidence level of the interval.

    Returns
    -------
    Estimate
        The proportion of true outcomes and its interval.

    Examples
    --------
    >>> [round(x, 2) for x in success_rate([True] * 9 + [False])]
    [0.9, 0.6, 0.98]
    """
    successes = _convert_to_booleans("outcomes", outcomes)
    if successes.size == 0:
        raise ValueError("outcomes must contain at least one value, got none")
    confidence = check_number("confidence", confidence, 0.01, 0.9999)
    test = stats.binomtest(int(successes.sum()), successes.size)
    low, high = test.proportion_ci(confidence, method="wilson")
    return Estimate(float(test.statistic), float(low), float(high))


def censored_median(times: ArrayLike, finished: ArrayLike, *, confidence: float = 0.95) -> Estimate:
    """Estimate the median of right-censored times with the Kaplan-Meier estimator.

    Parameters
    ----------
    times : array_like of float
        The duration of each run. For an unfinished run, this is a lower bound.
    finished : array_like of bool
        Whether each run finished before its timeout.
    confidence : float
        The confidence level of the interval.

    Returns
    -------
    Estimate
        The median, which is infinite if too many runs timed out, and its interval.

    Notes
    -----
    The interval runs from the r-th shortest time to the r-th longest, with r as large as the
    binomial distribution allows. An unfinished run counts as ending at its timeout for the lower
    end, and as infinite for the upper end, so the coverage holds for any timeouts. With too few
    runs, the interval is 0 to infinity.

    Examples
    --------
    >>> censored_median([1, 2, 3, 9, 9], [True, True, True, False, False]).value
    3.0
    >>> censored_median([1, 9, 9], [True, False, False]).value
    inf
    """
    durations, is_finished = (
        np.asarray(times, dtype=float),
        _convert_to_booleans("finished", finished),
    )
    if durations.ndim != 1 or durations.size == 0 or durations.shape != is_finished.shape:
        raise ValueError(
            "times and finished must be non-empty lists of the same length, "
            f"got shapes {durations.shape} and {is_finished.shape}"
        )
    confidence = check_number("confidence", confidence, 0.01, 0.9999)
    if not (durations >= 0).all():
        raise ValueError(
            f"times must be 0 or more and not NaN, got {durations[~(durations >= 0)][0]}; "
            "for a run that timed out, pass the time that it used"
        )

    # At equal durations, sort censored runs after finished runs.
    order = np.lexsort((~is_finished, durations))
    sorted_times, is_finished, run_count = durations[order], is_finished[order], durations.size
    survival = np.cumprod(1 - is_finished / np.arange(run_count, 0, -1))
    median_candidates = sorted_times[survival <= 0.5 + 1e-12]
    value = float(median_candidates[0]) if median_candidates.size else math.inf

    # The number of times below the true median is Binomial(run_count, 1/2).
    rank = int(stats.binom.ppf((1 - confidence) / 2, run_count, 0.5))
    if rank == 0:
        return Estimate(value, 0.0, math.inf)
    upper_bounds = np.sort(np.where(is_finished, sorted_times, math.inf))
    return Estimate(value, float(sorted_times[rank - 1]), float(upper_bounds[-rank]))
