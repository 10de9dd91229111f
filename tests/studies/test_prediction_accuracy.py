"""The accuracy of the predicted recovery time, against the stored runs."""

import functools
from pathlib import Path

import numpy as np
import pytest

from pcteach import clique
from pcteach.experiments import Table, load
from pcteach.studies.prediction import SIZES, against_theory, near_best


def load_study(name):
    return load(Path(__file__).parents[2] / "data" / f"{name}.csv")


@functools.cache
def compare_with_theory(name):
    return against_theory(load_study(name))


def compute_error_factors(table):
    """Return each prediction's multiplicative error, which is infinite for a censored median."""
    return np.exp(abs(np.log(table["measured"] / table["predicted"])))


@pytest.mark.slow
@pytest.mark.parametrize("names", [["scaling_small", "scaling_large"], ["prediction_check"]])
def test_four_in_five_settings_near_the_best_beta_are_within_a_factor_of_two(names):
    errors = compute_error_factors(against_theory(near_best(*map(load_study, names))))
    assert len(errors) > 20 and np.mean(errors <= 2) >= 0.8


@pytest.mark.slow
def test_all_of_figure_2_is_within_a_factor_of_ten():
    table = compare_with_theory("recovery_time")
    errors = compute_error_factors(table)[table["beta"] >= 0.1]
    assert len(errors) >= 40 and errors.max() <= 10


def compute_slowdown(n, k, name):
    """Return the median time at the predicted best β over the least median in study `name`."""
    (run,) = against_theory(load_study("prediction_best").where(n=n, k=k)).rows
    assert run["beta"] == pytest.approx(clique.predicted_best_beta(n, k), abs=0.01)
    return run["measured"] / compare_with_theory(name).where(n=n, k=k)["measured"].min()


@pytest.mark.parametrize("k", [34, 40, 50, 60])
def test_the_predicted_best_beta_costs_at_most_twice_the_best_time_of_figure_2(k):
    assert compute_slowdown(2000, k, "recovery_time") <= 2


@pytest.mark.slow
def test_outliers_at_validation_sizes_match_the_manual():
    table = compare_with_theory("prediction_check")
    is_outlier = compute_error_factors(table) > 10
    assert set(table["n"][is_outlier]) == {7000} and table["beta"][is_outlier].tolist() == [
        0.8,
        0.9,
    ]
    assert round(compute_error_factors(table).max()) == 16
    slowdowns = {(n, k): compute_slowdown(n, k, "prediction_check") for n, k in SIZES}
    assert {size: round(c, 1) for size, c in slowdowns.items() if c > 2} == {(700, 28): 2.2}


def test_censored_median_has_infinite_error():
    rows = [
        {"n": 100, "k": 20, "beta": 0.5, "sweeps": 9.0, "found": f} for f in (True, False, False)
    ]
    assert compute_error_factors(against_theory(Table(rows))).tolist() == [np.inf]
