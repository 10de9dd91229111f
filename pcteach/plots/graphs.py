"""Plots of a graph, and of a Markov chain on its cliques."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from pcteach._utils.bitsets import unpack_bits
from pcteach.clique import Graph, Trace
from pcteach.plots.style import BLUE, GREY, INK, RED, get_axes

MAX_VERTICES = 200
MAX_PIXELS = 2000


def draw_graph(graph: Graph, highlight: ArrayLike = (), *, ax: Axes | None = None) -> Axes:
    """Draw a graph with its vertices on a circle.

    Parameters
    ----------
    graph : Graph
        A graph of at most 200 vertices.
    highlight : array_like of int
        Row indices of the vertices to fill. They are blue, or orange-red if they are outside the
        graph's planted clique. The edges among them are thick.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    draw_adjacency : For larger graphs.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(14, 6, rng=0)
    >>> ax = draw_graph(graph, graph.planted)
    """
    if graph.n > MAX_VERTICES:
        raise ValueError(
            f"graph must have at most {MAX_VERTICES} vertices, got {graph.n}; use draw_adjacency"
        )
    ax = get_axes(ax)
    angles = 2 * np.pi * np.arange(graph.n) / graph.n
    positions = np.column_stack([np.sin(angles), np.cos(angles)])
    is_highlighted = np.isin(np.arange(graph.n), graph.check_vertices(highlight, "highlight"))
    edges = np.argwhere(np.triu(graph.to_numpy()))
    is_thick = is_highlighted[edges].all(axis=1)
    for mask, color, width in ((~is_thick, GREY, 0.7), (is_thick, INK, 2.0)):
        lines = list(positions[edges[mask]])
        ax.add_collection(LineCollection(lines, colors=color, linewidths=width, linestyles="-"))
    is_member = graph.planted is None or np.isin(np.arange(graph.n), graph.planted)
    face_colors = np.where(is_highlighted, np.where(is_member, BLUE, RED), "white")
    ax.scatter(positions[:, 0], positions[:, 1], s=300, c=face_colors, edgecolors=INK, zorder=3)
    for (x, y), label, is_filled in zip(positions, graph.labels, is_highlighted, strict=True):
        color = "white" if is_filled else INK
        ax.annotate(str(label), (x, y), ha="center", va="center", color=color, parse_math=False)
    ax.set(aspect="equal", xlim=(-1.15, 1.15), ylim=(-1.15, 1.15))
    ax.set_axis_off()
    return ax


def draw_adjacency(graph: Graph, order: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the adjacency matrix, with a dark pixel for each edge.

    Parameters
    ----------
    graph : Graph
        The graph.
    order : array_like of int, optional
        Row indices of the vertices to draw, in order. If None, all are drawn. More than 2,000
        vertices are subsampled at equal intervals.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> from pcteach import clique
    >>> ax = draw_adjacency(clique.planted_graph(150, 25, rng=0))
    """
    ax = get_axes(ax)
    rows = np.arange(graph.n) if order is None else graph.check_vertices(order, "order")
    sampled_rows = rows[:: 1 + (len(rows) - 1) // MAX_PIXELS]
    extent = (-0.5, len(rows) - 0.5, len(rows) - 0.5, -0.5)
    ax.imshow(
        unpack_bits(graph.bits[sampled_rows], graph.n)[:, sampled_rows],
        "Greys",
        vmin=0,
        vmax=1.2,
        extent=extent,
    )
    ax.set(xlabel="vertex", ylabel="vertex")
    ax.spines[:].set_visible(True)  # separates white pixels from the background
    return ax


def draw_trace(trace: Trace, *, ax: Axes | None = None) -> Axes:
    """Plot the size of a chain's clique against time, on a logarithmic time axis.

    Parameters
    ----------
    trace : Trace
        The trace of a run with ``trace=True``. If the graph has a planted clique, the size is split
        into members and outsiders.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(500, 30, rng=0)
    >>> ax = draw_trace(clique.bayes_mc(graph, 30, trace=True, rng=1).trace)
    """
    ax = get_axes(ax)
    ax.step(trace.sweeps, trace.size, where="post", color=INK, linewidth=0.8, linestyle="-")
    if trace.planted is not None:
        for low, high, color, alpha, label in (
            (trace.planted, trace.size, RED, 1.0, "outsiders"),
            (0 * trace.size, trace.planted, BLUE, 0.3, "planted members"),
        ):
            ax.fill_between(
                trace.sweeps, low, high, step="post", fc=color, alpha=alpha, label=label
            )
        ax.legend(loc="upper left")
    ax.set(xscale="log", xlabel="time $t$ (sweeps)", ylabel="size $s$", ylim=(0, None))
    return ax
