"""Figures of a walk across the web, and of what is known at each density."""

import math
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from pcteach._utils.validation import check_choice
from pcteach.perceptron import FlipPath, Perceptron
from pcteach.plots.construction import row_sum_histogram
from pcteach.plots.style import BLUE, INK, SKY
from pcteach.reference.walkers import barrier

# The fill colour and hatch of a bar, for each kind of evidence.
_BAR_STYLES = {
    "proved": (BLUE, ""),
    "proved here": (BLUE, ""),
    "stated in the paper": ("white", ""),
    "calculated": ("white", "///"),
    "measured": (SKY, ""),
}


def crossing_frame(
    problem: Perceptron, path: FlipPath, step: int, *, beta: float = 1.6
) -> tuple[Axes, Axes]:
    """Plot the row sums at one point of a path: their histogram, and against the initial sums.

    Parameters
    ----------
    problem : Perceptron
        A symmetric problem.
    path : FlipPath
        A path in that problem.
    step : int
        The number of flips made.
    beta : float
        The `beta` of `connect`. The dashed curve is the equilibrium density of a row sum for it.

    Returns
    -------
    tuple[Axes, Axes]
        The histogram and the scatter plot.

    Examples
    --------
    >>> from pcteach import perceptron
    >>> problem = perceptron.planted_instance(101, 20, rng=0)
    >>> path = perceptron.check_path(problem, problem.planted, [0, 1, 2])
    >>> crossing_frame(problem, path, 2)[0].get_title()
    '2 flips, distance 2'
    """
    left, right = plt.subplots(1, 2, figsize=(7.4, 3.2), width_ratios=[3, 2])[1]
    x, sqrt_n, limit = path.point(step), math.sqrt(problem.n), 1.15 * problem.kappa
    initial_sums, sums = problem.row_sums(path.start), problem.row_sums(x)

    row_sum_histogram(problem, sums, ax=left)
    bin_width = np.diff(left.patches[0].get_data().edges)[0]
    S = np.linspace(-problem.wall, problem.wall, 61)
    density = np.exp(-(S**2) / (2 * problem.n) - beta * barrier(S, problem.wall, problem.n, True))
    expected_counts = problem.m * bin_width * density / np.trapezoid(density, S / sqrt_n)
    left.plot(S / sqrt_n, expected_counts, color=INK, linestyle="--", linewidth=1.2)
    left.set(xlim=(-limit, limit), ylim=(0, 1.35 * expected_counts.max()))
    left.set_title(f"{step:,} flips, distance {np.count_nonzero(x != path.start):,}")

    # Add jitter, because integer row sums would overlap.
    jitter = np.random.default_rng(0).uniform(-0.8, 0.8, (2, problem.m))
    points = (np.array([initial_sums, sums]) + jitter) / sqrt_n
    right.plot(*points, ".", markersize=2, color=BLUE, linestyle="none")
    for bound in -problem.wall, problem.wall:
        right.axhline(bound / sqrt_n, color=INK, linestyle="-", linewidth=0.8)
    right.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    right.set(xlabel=r"row sum at the start / $\sqrt{n}$", ylabel=r"row sum now / $\sqrt{n}$")
    return left, right


def density_map(findings: Mapping[str, tuple[float, str]]) -> Axes:
    """Draw a horizontal bar for each finding, labelled with its density and its evidence.

    Parameters
    ----------
    findings : Mapping[str, tuple[float, str]]
        For each label, the density up to which it holds and the kind of evidence: "proved",
        "proved here", "stated in the paper", "calculated" or "measured".

    Returns
    -------
    Axes
        The axes of a new figure.

    Examples
    --------
    >>> density_map({"solutions exist": (1.816, "proved")}).texts[0].get_text()
    '1.82, proved'
    """
    ax = plt.subplots(figsize=(9.6, 1.0 + 0.38 * len(findings)))[1]
    for index, (alpha, evidence) in enumerate(findings.values()):
        check_choice("evidence", evidence, list(_BAR_STYLES))
        color, hatch = _BAR_STYLES[evidence]
        bars = ax.barh(index, alpha, 0.6, color=color, hatch=hatch, edgecolor=INK, linewidth=0.6)
        ax.bar_label(bars, [f"{alpha:{'.2f' if alpha > 0.01 else '.0e'}}, {evidence}"], padding=4)
    ax.set_yticks(range(len(findings)), list(findings))
    ax.set(xlabel="density α", ylim=(len(findings) - 0.4, -0.6), xmargin=0.22)
    return ax
