"""Medians of the solver plots use solved runs of a single parameter setting."""

import pytest

from pcteach.experiments import Table
from pcteach.plots.solvers import median_if_solved


def test_median_if_solved_refuses_to_pool_parameter_values():
    runs = Table(
        [
            {"n": n, "alpha": 0.5, "repeat": repeat, "solved": repeat < 2, "tight": n + 2 * repeat}
            for n in (101, 201)
            for repeat in range(3)
        ]
    )
    assert median_if_solved(runs.where(n=101), "tight") == 102
    with pytest.raises(ValueError, match="n = 101; n = 201"):
        median_if_solved(runs, "tight")
