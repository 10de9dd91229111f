import math

import pytest

from pcteach.experiments import Table
from pcteach.studies.scaling import good_betas, optimum


def create_table(times, timeout=1000):
    return Table(
        [{"beta": b, "sweeps": t, "found": t < timeout} for b, ts in times.items() for t in ts]
    )


def test_optimum_pools_adjacent_betas_and_ignores_an_outlier():
    times = {0.1: [1, 1, 90], 0.2: [80, 85, 95], 0.4: [5, 7, 9], 0.9: [6, 8, 500], 2: [70, 80, 90]}
    best = optimum(create_table(times))
    assert best.beta == pytest.approx(0.6) and best.time == (7, 5, 500)


def test_mean_breaks_ties_between_equal_medians():
    assert optimum(create_table({1: [5, 5, 90], 4: [5, 5, 5], 9: [5, 5, 6]})).beta == 6


def test_timed_out_runs_are_censored():
    table = create_table({1: [2, 2], 4: [2, 2], 9: [30, 30], 16: [30, 30]})
    for row in table.rows[:4]:
        row["found"] = False
    assert optimum(table).time.value == 30
    assert good_betas(table).tolist() == [9, 16]
    assert optimum(create_table({1: [1000], 2: [1000]})).time.value == math.inf


def test_good_betas_have_at_most_twice_the_minimum_time():
    assert good_betas(create_table({1: [21], 2: [10], 3: [10], 4: [20], 5: [1000]})).tolist() == [
        2,
        3,
        4,
    ]


def test_no_beta_is_good_if_all_time_out():
    assert good_betas(create_table({1: [1000, 1000], 2: [5, 1000, 1000], 3: [1000]})).tolist() == []


def test_an_optimum_needs_two_betas():
    with pytest.raises(ValueError, match="two or more"):
        optimum(create_table({1: [1, 2]}))


@pytest.mark.parametrize("statistic", [optimum, good_betas])
def test_rows_with_several_clique_sizes_are_rejected(statistic):
    rows = [{"k": k, "beta": beta, "repeat": 0} for k in (30, 40) for beta in (1, 2)]
    with pytest.raises(ValueError, match="got rows with k = 30 and with k = 40"):
        statistic(Table([row | {"sweeps": 1, "found": True} for row in rows]))
