"""Validation runs for the predicted recovery time, at sizes not used to develop the theory."""

import functools

from numpy.random import Generator

from pcteach import clique
from pcteach.experiments import Study, Table, censored_median, grid
from pcteach.experiments.table import Row
from pcteach.studies.mismatch import run_recovery

SIZES = [(700, 28), (700, 42), (1400, 34), (1400, 52), (3500, 54), (3500, 72), (7000, 100)]


def near_best(*tables: Table) -> Table:
    """Select the runs with βK from 8 to 14, which is near the optimal β."""
    rows = (row for table in tables for row in table.rows)
    return Table([row for row in rows if 8 <= float(row["beta"]) * int(row["k"]) <= 14])


def against_theory(table: Table) -> Table:
    """Return the `measured` and `predicted` median time for each `n`, `k` and `beta` in `table`.

    Where most runs timed out, `measured` is infinite.
    """
    return Table(
        [
            {
                "n": n,
                "k": k,
                "beta": beta,
                "measured": censored_median(runs["sweeps"], runs["found"]).value,
                "predicted": clique.predicted_sweeps(n, k, beta=beta),
            }
            for n, rows_at_n in table.by("n").items()
            for k, rows_at_k in rows_at_n.by("k").items()
            for beta, runs in rows_at_k.by("beta").items()
        ]
    )


_predict_best_beta = functools.cache(clique.predicted_best_beta)


def run_at_predicted_best_beta(rng: Generator, n: int, k: int) -> Row:
    """Run BayesMC on a new graph, at the predicted optimal β."""
    beta = round(_predict_best_beta(n, k), 2)
    return {"beta": beta} | run_recovery(rng, n, k, beta, max_sweeps=1e8)


def _choose_betas(k: int) -> list[float]:
    near_optimal_betas = {round(product / k, 3) for product in (9, 11, 13)}
    return sorted(near_optimal_betas | {tenths / 10 for tenths in range(1, 11)})


# Many moves are accepted per sweep at small βK, so max_sweeps must be lower there.
_POINTS: list[Row] = [
    {"n": n, "k": k, "beta": beta, "max_sweeps": 3e6 if beta * k < 5 else 1e20}
    for n, k in SIZES
    for beta in _choose_betas(k)
]

_BEST_BETA_POINTS: list[Row] = [{"n": n, "k": k} for n, k in SIZES]
_BEST_BETA_POINTS += grid(n=2000, k=[34, 40, 50, 60])

STUDIES = [
    Study("prediction_check", run_recovery, _POINTS, repeats=40, seed=1401),
    Study("prediction_best", run_at_predicted_best_beta, _BEST_BETA_POINTS, repeats=100, seed=1402),
]
