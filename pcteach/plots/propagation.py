"""Figures of belief propagation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike
from scipy.special import expit

from pcteach._utils.types import Floats
from pcteach.clique import Beliefs, Graph
from pcteach.clique.propagation.beliefs import get_planted_vertices
from pcteach.experiments import Table
from pcteach.experiments.table import split_into_curves
from pcteach.plots.style import BLUE, GREY, INK, RED, get_axes, plain_ticks, series
from pcteach.studies.scaling import good_betas, optimum

MAX_OUTSIDERS = 1000
# The label positions for the stored sweeps, in axes coordinates.
PHASE_LABELS = {"easy": (0.85, 0.04), "hybrid-hard": (0.34, 0.27), "impossible": (0.12, 0.8)}


def draw_history(beliefs: Beliefs, graph: Graph, *, ax: Axes | None = None) -> Axes:
    """Plot each vertex's marginal against the iteration, members in blue and outsiders in red.

    Above 1,000 outsiders, a sample is drawn at evenly spaced ranks of their largest marginal.

    Parameters
    ----------
    beliefs : Beliefs
        The result of `belief_propagation` with ``history=True``.
    graph : Graph
        The graph of that run. It must have a planted clique.
    ax : Axes, optional
        The axes to draw on. None creates a figure.

    Returns
    -------
    Axes
        The axes that contain the plot.

    See Also
    --------
    pcteach.clique.belief_propagation : Records the history.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(50, 9, rng=0)
    >>> beliefs = clique.belief_propagation(graph, 9, history=True, rng=1)
    >>> draw_history(beliefs, graph).get_xlabel()
    'iteration'
    """
    if beliefs.history is None:
        raise ValueError(
            "beliefs.history must be recorded, got None; pass history=True to belief_propagation"
        )
    ax, planted = get_axes(ax), get_planted_vertices(graph, "draw_history")
    psi = expit(beliefs.history.T).clip(1e-9)
    curves = np.stack(np.broadcast_arrays(np.arange(psi.shape[1]), psi), axis=-1)
    ranking = np.argsort(-psi.max(axis=1))
    outsider_indices = ranking[~np.isin(ranking, planted)]
    outsiders = list(curves[outsider_indices[:: 1 + len(outsider_indices) // MAX_OUTSIDERS]])
    members = list(curves[planted])
    ax.add_collection(LineCollection(outsiders, color=RED, lw=0.4, alpha=0.3, label="outsiders"))
    ax.add_collection(LineCollection(members, color=BLUE, lw=1.2, label="members"))
    ax.set(xlim=(0, beliefs.iterations), ylim=(1e-4, 1.5), yscale="log")
    ax.set(xlabel="iteration", ylabel="marginal ψ")
    ax.locator_params("x", integer=True)
    ax.legend(loc="lower right", frameon=True)
    return ax


def _compute_cell_edges(centres: ArrayLike) -> Floats:
    padded = np.pad(np.asarray(centres, dtype=float), 1, mode="reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2


def _check_single_diagram(name: str, table: Table, *columns: str) -> None:
    """Raise ValueError if `table` varies a parameter other than `columns`."""
    curves = split_into_curves(table, columns[0])
    parameters = {item.partition(" = ")[0] for label in curves for item in label.split(", ")}
    if extra := sorted(parameters - {"", *columns}):
        raise ValueError(
            f"{name} must vary only {' and '.join(columns)}, got several values of "
            f"{', '.join(extra)}; select one with {name}.where()"
        )


def _draw_overlaps(runs: Table, ax: Axes) -> None:
    """Draw the mean q2 of each K and temperature, with a cross where most runs timed out."""
    cells = [column.by("temperature").values() for column in runs.by("k").values()]
    q2, converged = (
        np.transpose([[cell[name].mean() for cell in column] for column in cells])
        for name in ("q2", "converged")
    )
    sizes, temperatures = np.unique(runs["k"]), np.unique(runs["temperature"])
    edges = _compute_cell_edges(sizes), np.exp(_compute_cell_edges(np.log(temperatures)))
    mesh = ax.pcolormesh(*edges, q2.clip(0), cmap="Greys", norm=PowerNorm(0.6, 0, 1), alpha=0.4)
    ax.figure.colorbar(mesh, ax=ax, label="$q_2$ from a random start", ticks=[0, 0.1, 0.3, 0.6, 1])
    rows, columns = np.nonzero(converged < 0.5)
    ax.plot(sizes[columns], temperatures[rows], "x", color=INK, label="BP timed out")
    ax.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])


def _draw_monte_carlo(times: Table, ax: Axes) -> None:
    scanned_points = np.unique([times["k"], 1 / times["beta"]], axis=1)
    ax.plot(*scanned_points, ".", color=GREY, markersize=4)
    best_temperatures = {}
    for k, rows in times.by("k").items():
        if len(temperatures := 1 / good_betas(rows)):
            ax.vlines(k, temperatures.min(), temperatures.max(), color=INK, lw=1.2)
            best_temperatures[k] = 1 / optimum(rows).beta
    ax.plot(
        list(best_temperatures),
        list(best_temperatures.values()),
        "*",
        c=INK,
        markersize=9,
        label=r"$T_\mathrm{MC}$",
    )


def draw_phase_diagram(
    transitions: Table, runs: Table, times: Table, *, ax: Axes | None = None
) -> Axes:
    """Plot BP's phases and Monte Carlo's fastest temperature in the (K, T) plane.

    Lines are medians over graphs. Dots mark the temperatures at which Monte Carlo was run, and a
    bar spans those with at most twice its least median time. A K whose median is censored at every
    temperature has no bar. A table that varies any other parameter is refused.

    Parameters
    ----------
    transitions : Table
        The columns k, t_bp, t_s and t_d, as in the study bp_transitions.
    runs : Table
        The columns k, temperature, q2 and converged, as in the study bp_overlaps.
    times : Table
        The columns k, beta, sweeps and found, as in the study best_temperature.
    ax : Axes, optional
        The axes to draw on. None creates a figure.

    Returns
    -------
    Axes
        The axes that contain the plot.

    See Also
    --------
    pcteach.clique.transition_temperatures : Measures one row of `transitions`.

    Examples
    --------
    >>> from pcteach.experiments import grid
    >>> transitions = Table(grid(k=[10, 20], t_bp=1.0, t_s=2.0, t_d=3.0))
    >>> runs = Table(grid(k=[10, 20], temperature=[1.0, 2.0], q2=0.5, converged=True))
    >>> times = Table(grid(k=20, beta=[0.1, 0.4], sweeps=5.0, found=True))
    >>> draw_phase_diagram(transitions, runs, times).get_xlabel()
    'clique size K'
    """
    _check_single_diagram("transitions", transitions, "k")
    _check_single_diagram("runs", runs, "k", "temperature")
    _check_single_diagram("times", times, "k", "beta")
    ax = get_axes(ax)
    _draw_overlaps(runs, ax)
    groups = transitions.by("k")
    for index, name in ((3, "d"), (4, "s"), (2, "BP")):
        medians = np.array([np.median(rows[f"t_{name.lower()}"]) for rows in groups.values()])
        medians[(medians == 0) | (medians == np.inf)] = np.nan
        ax.plot(list(groups), medians, label=rf"$T_\mathrm{{{name}}}$", **series(index))
    _draw_monte_carlo(times, ax)
    for phase, position in PHASE_LABELS.items():
        ax.text(*position, phase, transform=ax.transAxes, ha="center", va="center", style="italic")
    ax.set(xlabel="clique size K", ylabel="temperature T = 1/β", yscale="log")
    plain_ticks(ax, y=[1, 2, 3, 5, 10, 20])
    ax.figure.legend(loc="outside upper center", ncols=5)
    return ax
