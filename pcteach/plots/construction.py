"""Figures of multiscale majority, of the interpolation tree and of paths."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from pcteach.perceptron import FlipPath, InterpolationTree, MajorityRun, Perceptron
from pcteach.plots.style import BLUE, GREEN, GREY, INK, RED, get_axes

# Maps -1 to a light colour and +1 to a dark colour.
_SIGN_COLORMAP = ListedColormap(["#E4E4E4", BLUE])


def signs(values: ArrayLike, *, labels: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Draw a matrix of signs as blue (+1) and pale (-1) squares.

    Parameters
    ----------
    values : array_like
        A vector or a matrix with entries ±1.
    labels : sequence of str
        One label for each row of `values`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = signs([[1, -1, 1], [-1, -1, 1]], labels=["a", "b"])
    """
    ax, matrix = get_axes(ax), np.atleast_2d(np.asarray(values))
    ax.pcolormesh(matrix, cmap=_SIGN_COLORMAP, vmin=-1, vmax=1, edgecolors="white", linewidth=1)
    ax.set(aspect="equal", xticks=[], ylim=(len(matrix), 0))
    ax.set_yticks(np.arange(len(labels)) + 0.5, labels)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _shade_feasible_interval(ax: Axes, problem: Perceptron, *, is_vertical: bool) -> None:
    """Shade the feasible row sums, in units of √n, without changing the limits of `ax`."""
    limits = ax.axis()
    low, high = (-problem.kappa, problem.kappa) if problem.symmetric else (problem.kappa, 1e3)
    (ax.axvspan if is_vertical else ax.axhspan)(low, high, color=GREEN, alpha=0.13, lw=0, zorder=0)
    ax.axis(limits)


def row_sum_histogram(problem: Perceptron, sums: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of row sums, with satisfied rows in blue and violated rows in pale red.

    Parameters
    ----------
    problem : Perceptron
        The instance. Its feasible interval is shaded green.
    sums : array_like
        One sum for each row. The horizontal axis divides them by √n.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.random_instance(1001, 101, rng=0)
    >>> ax = row_sum_histogram(problem, problem.row_sums(np.ones(1001)))
    """
    ax, values, sqrt_n = get_axes(ax), np.asarray(sums), math.sqrt(problem.n)
    # bin_width is even, since all row sums have the same parity.
    bin_width = 2 * max(1, round(sqrt_n / 20))
    boundary = -problem.wall if problem.symmetric else problem.wall
    edges = (boundary + problem.scale * bin_width * np.arange(-100, 100)) / sqrt_n
    satisfied_counts = np.histogram(values[~problem.is_violated(values)] / sqrt_n, edges)[0]
    total_counts = np.histogram(values / sqrt_n, edges)[0]
    ax.stairs(satisfied_counts, edges, fill=True, color=BLUE)
    ax.stairs(
        total_counts,
        edges,
        baseline=satisfied_counts,
        fill=True,
        color=RED,
        alpha=0.55,
        linewidth=0,
    )
    ax.set(
        xlim=(-3.5 * problem.scale, 3.5 * problem.scale),
        xlabel=r"row sum / $\sqrt{n}$",
        ylabel="rows",
    )
    _shade_feasible_interval(ax, problem, is_vertical=True)
    return ax


def row_sum_tracks(problem: Perceptron, run: MajorityRun, *, ax: Axes | None = None) -> Axes:
    """Plot the row sums of a run of multiscale majority against the share of columns filled.

    Thin lines show the first 150 rows. Bold lines show the minimum over all rows and, in the
    symmetric model, the maximum.

    Parameters
    ----------
    problem : Perceptron
        The instance. Its feasible interval is shaded green.
    run : MajorityRun
        The result of ``multiscale_majority(problem, record=True)``.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.random_instance(1001, 101, rng=0)
    >>> run = perceptron.multiscale_majority(problem, record=True, rng=1)
    >>> ax = row_sum_tracks(problem, run)
    """
    if run.history is None:
        raise ValueError(
            "run.history must be recorded, got None; call multiscale_majority with record=True"
        )
    ax, filled = get_axes(ax), run.schedule.edges / problem.n
    tracks = np.pad(run.history, ((1, 0), (0, 0))) / math.sqrt(problem.n)
    lines = [np.column_stack([filled, track]) for track in tracks.T[:150]]
    ax.add_collection(LineCollection(lines, colors=BLUE, alpha=0.3, linewidths=0.6))
    for extreme in [tracks.min(1), tracks.max(1)][: 1 + problem.symmetric]:
        ax.plot(filled, extreme, color=INK, linestyle="-", linewidth=1.2)
    ax.set(xlim=(0, 1), xlabel="share of the columns filled", ylabel=r"row sum / $\sqrt{n}$")
    _shade_feasible_interval(ax, problem, is_vertical=False)
    return ax


def column_tracks(
    problem: Perceptron, x: ArrayLike, first: float = 0, last: float = math.inf, *,
    ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """Plot every row's partial sum against the number of columns included.

    Rows that `x` violates are red and dashed. The plot is legible for up to about 20 rows.

    Parameters
    ----------
    problem : Perceptron
        The instance. Its feasible interval is shaded green.
    x : array_like
        A vector of n signs.
    first : float
        The smallest column count to show.
    last : float
        The largest column count to show; values above n are reduced to n.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.random_instance(1001, 5, rng=0)
    >>> ax = column_tracks(problem, np.ones(1001), first=500)
    """
    ax, terms = get_axes(ax), problem.to_numpy() * problem.check_point(x).astype(np.int8)
    filled = np.linspace(max(first, 1), min(last, problem.n), 600).astype(int)
    for row, is_violated in zip(terms, problem.is_violated(problem.row_sums(x)), strict=True):
        color, linestyle, width = (RED, "--", 1.5) if is_violated else (BLUE, "-", 0.7)
        track = row.cumsum()[filled - 1] / math.sqrt(problem.n)
        ax.plot(filled, track, color=color, linestyle=linestyle, linewidth=width)
    ax.set(xlabel="columns filled", ylabel=r"row sum / $\sqrt{n}$")
    ax.locator_params(axis="x", nbins=5)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    _shade_feasible_interval(ax, problem, is_vertical=False)
    return ax


def path_margins(path: FlipPath, *, ax: Axes | None = None) -> Axes:
    """Plot the minimum slack over all rows at each point of a path.

    A path of more than 2,500 points is divided into 400 intervals. A band then shows the range
    of the slack in each interval, and a line shows its minimum.

    Parameters
    ----------
    path : FlipPath
        The result of a function such as `tree_path` or `check_path`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.random_instance(101, 3, rng=0)
    >>> ax = path_margins(perceptron.tree_path(problem, rng=1))
    """
    ax, margins = get_axes(ax), path.margins
    if len(margins) <= 2500:
        ax.plot(margins, color=BLUE, linestyle="-", linewidth=1.2)
    else:
        starts = np.linspace(0, len(margins), 400, endpoint=False).astype(int)
        low, high = np.minimum.reduceat(margins, starts), np.maximum.reduceat(margins, starts)
        ax.fill_between(starts, low, high, color=BLUE, alpha=0.25, linewidth=0, step="post")
        ax.step(starts, low, color=BLUE, linestyle="-", linewidth=1, where="post")
    min_slack, top = min(path.worst_margin, 0), max(ax.get_ylim()[1], 2)
    bottom = min_slack - 1 - 0.12 * (top - min_slack)  # leaves space for the label
    boundary = -0.5 if margins.dtype.kind == "i" else 0
    ax.axhspan(bottom, boundary, color=RED, alpha=0.12, linewidth=0, zorder=0)
    ax.text(0.01, 0.02, "not a solution", transform=ax.transAxes, color=RED, fontsize=9)
    ax.set(
        xlabel="flips",
        ylabel="slack of the worst row",
        ylim=(bottom, top),
        xlim=(0, max(len(path.flips), 1)),
    )
    ax.locator_params(integer=True, nbins=5)
    return ax


def tree_diagram(tree: InterpolationTree, leaf: int = 0) -> Axes:
    """Draw a small interpolation tree in a new figure, beside the point of each leaf.

    Each vertex is drawn as its block of signs. In each point, a dot marks the coordinate that the
    next flip changes.

    Parameters
    ----------
    tree : InterpolationTree
        The tree. The figure is legible for up to about 30 leaves.
    leaf : int
        The index of the leaf to highlight, in path order.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.random_instance(11, 3, rng=0)
    >>> schedule = perceptron.Schedule(blocks=(3, 5, 3), voters=(3, 1))
    >>> ax = tree_diagram(perceptron.InterpolationTree(problem, schedule=schedule, rng=1), leaf=2)
    """
    leaves, edges = list(tree.leaves()), tree.schedule.edges.tolist()
    points = [tree.vertex(*k) for k in leaves] + [tree.right_neighbour(*leaves[-1])]
    addresses = [*leaves, (edges[1], *[0] * tree.schedule.rounds)]  # the last address is A(-v)
    gap, block_count = 3, len(edges) - 1
    table_left = edges[-1] + gap * block_count  # x coordinate of the table of full points
    ax = plt.subplots(figsize=(9.6, 0.3 * len(points) + 0.9), layout="none")[1]
    ax.set_position((0, 0, 1, 1))

    cells: list[tuple[int, float, int]] = [
        (table_left + j, row, sign)
        for row, point in enumerate(points)
        for j, sign in enumerate(point)
    ]
    # Maps the address of a vertex to the position at which its outgoing edges start.
    anchors: dict[tuple[int, ...], tuple[int, float]] = {(): (-gap, (len(points) - 1) / 2)}
    for row, address in enumerate(addresses):
        for i in range(block_count):
            if (prefix := address[: i + 1]) in anchors:
                continue
            x = edges[i] + gap * i
            y = float(np.mean([r for r, other in enumerate(addresses) if other[: i + 1] == prefix]))
            cells += [(x + j, y, s) for j, s in enumerate(points[row][edges[i] : edges[i + 1]])]
            anchors[prefix] = (edges[i + 1] + gap * i, y)
            color, width = (RED, 2.5) if addresses[leaf][: i + 1] == prefix else (GREY, 1)
            ax.plot(*zip(anchors[prefix[:-1]], (x, y), strict=True), "-", color=color, lw=width)
    square = np.array([(0.05, -0.4), (0.95, -0.4), (0.95, 0.4), (0.05, 0.4)])
    colors = [_SIGN_COLORMAP(int(sign > 0)) for _, _, sign in cells]
    ax.add_collection(PolyCollection([square + cell[:2] for cell in cells], facecolors=colors))

    changes = np.nonzero(np.diff(points, axis=0))
    ax.plot(
        table_left + changes[1] + 0.5, changes[0], "o", color="white", mec=INK, linestyle="none"
    )
    ax.add_patch(
        Rectangle((table_left, leaf - 0.5), edges[-1], 1, fill=False, edgecolor=RED, lw=2.5)
    )
    for i in range(block_count):
        ax.text((edges[i] + edges[i + 1]) / 2 + gap * i, -1, f"block {i}", ha="center")
    ax.text(table_left + edges[-1] / 2, -1, f"leaf {addresses[leaf]}", ha="center", color=RED)
    for row, name in [(0, "$A(v)$"), (len(leaves), "$A(-v)$")]:
        ax.text(table_left + edges[-1] + 0.3, row, name, va="center")
    ax.plot(*anchors[()], "o", color=INK)
    ax.set(xlim=(-gap - 0.5, table_left + edges[-1] + 2.8), ylim=(len(points), -2))
    ax.set_axis_off()
    return ax
