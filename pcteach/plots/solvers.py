"""Figures of the perceptron's solvers: trajectories, success rates and overlap gaps."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from pcteach._utils.types import Floats
from pcteach.experiments import Table
from pcteach.experiments.table import split_into_curves
from pcteach.perceptron import Perceptron
from pcteach.perceptron.solvers import ReinforcedRun
from pcteach.plots.style import GREY, INK, RED, SKY, get_axes, panels, plain_ticks, series
from pcteach.plots.sweeps import success_curve
from pcteach.studies.solvers import SOLVERS

MAX_ROWS, MAX_STEPS = 300, 250  # the figure's resolution limits the row and step counts


def _get_line_style(index: int) -> dict[str, Any]:
    return series(index) | {"marker": ""}


def partial_sums(problem: Perceptron, x: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Plot the partial sums of the first 300 rows against the number of columns added.

    Rows that are violated at the end are red, and the bounds are dashed.

    Parameters
    ----------
    problem : Perceptron
        The problem.
    x : array_like
        A vector of n signs.
    ax : Axes, optional
        The axes to draw on; otherwise a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> partial_sums(perceptron.random_instance(9, 4, rng=0), [1] * 9).get_ylabel()
    'row sums so far'
    """
    point, ax = problem.check_point(x), get_axes(ax)
    steps = np.unique(np.linspace(0, problem.n - 1, MAX_STEPS).astype(int))
    terms = problem._constraints.get_dense_rows(slice(MAX_ROWS)) * point
    sums = np.cumsum(terms, axis=1)[:, steps]
    is_violated = problem.is_violated(sums[:, -1])
    lines = np.stack(np.broadcast_arrays(steps + 1, sums), axis=-1)
    ax.add_collection(LineCollection(list(lines[~is_violated]), colors=SKY, linewidths=0.4))
    ax.add_collection(LineCollection(list(lines[is_violated]), colors=RED, linewidths=0.5))
    for bound in (problem.lower, problem.upper)[: 1 + problem.symmetric]:
        ax.axhline(bound, color=INK, linestyle="--", linewidth=1.2)
    ax.autoscale_view()
    ax.set(xlabel="columns seen, j", ylabel="row sums so far")
    return ax


def means_histogram(runs: Mapping[str, ReinforcedRun], *, ax: Axes | None = None) -> Axes:
    """Plot a histogram of the final means of each run.

    Parameters
    ----------
    runs : Mapping[str, ReinforcedRun]
        Results of `reinforced_bp`, by legend label.
    ax : Axes, optional
        The axes to draw on; otherwise a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> run = perceptron.reinforced_bp(perceptron.random_instance(101, 50, rng=0), rng=1)
    >>> len(means_histogram({"reinforced": run}).patches)
    1
    """
    ax = get_axes(ax)
    for index, (label, run) in enumerate(runs.items()):
        style = {key: series(index)[key] for key in ("color", "linestyle")}
        ax.stairs(*np.histogram(run.means, 16, (-1, 1)), label=label, linewidth=1.7, **style)
    ax.set(xlabel="last mean $a_j$", ylabel="weights")
    ax.legend(loc="upper center")
    return ax


def message_passing(runs: Mapping[str, ReinforcedRun]) -> Any:
    """Plot the violations and polarisation against the iteration, and the final means.

    Parameters
    ----------
    runs : Mapping[str, ReinforcedRun]
        Results of `reinforced_bp`, by legend label.

    Returns
    -------
    tuple[Axes, Axes, Axes]
        The three panels of a new figure.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> run = perceptron.reinforced_bp(perceptron.random_instance(101, 50, rng=0), rng=1)
    >>> len(message_passing({"reinforced": run}))
    3
    """
    left, middle, right = panels(3, height=3.1)
    for index, run in enumerate(runs.values()):
        left.plot(run.history, **_get_line_style(index) | {"linewidth": 1.1})
        middle.plot(run.polarisation, **_get_line_style(index))
    left.set_yscale("symlog", linthresh=1, linscale=0.4)
    plain_ticks(left, y=[0, 1, 10, 100])
    left.set(xlabel="iteration", ylabel="rows violated by the signs", ylim=(0, None))
    middle.set(xlabel="iteration", ylabel="polarisation", ylim=(0, 1))
    return left, middle, means_histogram(runs, ax=right)


def race(table: Table, thresholds: Mapping[str, float], *, ax: Axes | None = None) -> Axes:
    """Plot the success rate of each of the four solvers against the density α.

    Parameters
    ----------
    table : Table
        Runs with the columns `solver`, `alpha` and `solved`.
    thresholds : Mapping[str, float]
        Densities to mark with vertical lines, by label.
    ax : Axes, optional
        The axes to draw on; otherwise a new figure is created.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> rows = [{"solver": name, "alpha": 0.1, "solved": True} for name in SOLVERS]
    >>> race(Table(rows), {"capacity": 1.816}).get_xlabel()
    'density α'
    """
    ax = get_axes(ax)
    for index, solver in enumerate(SOLVERS):
        success_curve(table.where(solver=solver), "alpha", label=solver, index=index, ax=ax)
    for label, alpha in thresholds.items():
        ax.axvline(alpha, color=GREY, linestyle="-", linewidth=1, zorder=0)
        ax.text(alpha, 1.06, f"{label}\n{alpha:.3g}", ha="center", va="bottom", fontsize=9)
    ax.set(xlabel="density α", xlim=(0, 1.12 * table["alpha"].max()))
    return ax


def median_if_solved(runs: Table, column: str) -> float:
    """Return the median of a column over the solved runs.

    Use it for properties of solutions. For run times, use `experiments.censored_median`.

    Parameters
    ----------
    runs : Table
        Runs with a boolean column `solved`.
    column : str
        The name of a numeric column.

    Returns
    -------
    float
        The median, or NaN if no run was solved.

    Raises
    ------
    ValueError
        If the runs differ in a parameter of their sweep.

    Examples
    --------
    >>> runs = Table([{"solved": True, "tight": 3}, {"solved": False, "tight": 9}])
    >>> median_if_solved(runs, "tight")
    3.0
    """
    if "repeat" in runs.columns and len(settings := split_into_curves(runs, "repeat")) > 1:
        raise ValueError(
            f"runs must have one value of each parameter, got {'; '.join(settings)}; "
            "select one with where()"
        )
    values = runs[column][runs["solved"]]
    return float(np.median(values)) if len(values) else math.nan


def neighbourhoods(table: Table, solvers: Sequence[str]) -> Any:
    """Plot the median numbers of tight rows and free flips of the solutions against α.

    Parameters
    ----------
    table : Table
        Runs with the columns `solver`, `alpha`, `solved`, `tight` and `free`.
    solvers : Sequence[str]
        The values of `solver` to plot, one curve each.

    Returns
    -------
    ndarray
        The `Axes` of the two panels of a new figure.

    Examples
    --------
    >>> row = {"solver": "typical", "alpha": 0.1, "solved": True, "tight": 4, "free": 60}
    >>> len(neighbourhoods(Table([row]), ["typical"]))
    2
    """
    panel_axes = panels(2)
    for ax, column, name in zip(
        panel_axes, ("tight", "free"), ("tight rows", "free flips"), strict=True
    ):
        for index, solver in enumerate(solvers):
            groups = table.where(solver=solver).by("alpha")
            medians = [median_if_solved(rows, column) for rows in groups.values()]
            ax.plot(list(groups), medians, label=solver, clip_on=False, **series(index))
        ax.set_yscale("symlog", linthresh=1, linscale=0.4)
        plain_ticks(ax, y=[0, 1, 3, 10, 30, 100, 300, 1000])
        ax.set(xlabel="density α", ylabel=name, ylim=(0, 1.5 * table[column].max() + 1))
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return panel_axes


def pair_exponents(curves: Mapping[float, Floats]) -> Any:
    """Plot ln E[pairs of solutions at distance d] / n up to d = n/2, and magnified near d = 0.

    Parameters
    ----------
    curves : Mapping[float, ndarray]
        For each density α, the exponents at d = 0, 1, ..., n.

    Returns
    -------
    ndarray
        The `Axes` of the two panels of a new figure.

    Examples
    --------
    >>> len(pair_exponents({1.5: np.linspace(-0.1, 0.3, 101)}))
    2
    """
    panel_axes = panels(2)
    for ax, max_distance in zip(panel_axes, (0.5, 0.06), strict=True):
        for index, (alpha, exponents) in enumerate(curves.items()):
            n = len(exponents) - 1
            # Plot only even distances, to exclude the parity oscillation.
            even = np.arange(0, int(max_distance * n) + 1, 2)
            d, y = even / n, exponents[even]
            ax.plot(d, y, label=f"α = {alpha}", **_get_line_style(index))
            ax.fill_between(d, np.minimum(y, 0), color=series(index)["color"], alpha=0.3, lw=0)
        ax.axhline(0, color=INK, linewidth=0.8)
        ax.set(xlabel="distance d/n", ylabel="ln E[pairs] / n")
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return panel_axes
