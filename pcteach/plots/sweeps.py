"""Curves with error bars from the table of a sweep."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pcteach.experiments import Table, censored_median, success_rate
from pcteach.experiments.table import split_into_curves
from pcteach.plots.style import MARKERS, get_axes, series


def success_curve(
    table: Table,
    x: str,
    outcome: str = "solved",
    *,
    label: str | None = None,
    index: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Plot the success rate against column `x`, with 95% confidence intervals.

    Parameters
    ----------
    table : Table
        The rows of a sweep. Each combination of its other parameters gets a labelled curve.
    x : str
        The column on the x axis.
    outcome : str
        The boolean column that indicates success.
    label : str, optional
        The legend label. With several curves, it is the prefix of each label.
    index : int
        The index of the first curve's style, as in `series`.
    ax : Axes, optional
        The axes to draw on. None creates a figure.

    Returns
    -------
    Axes
        The axes that contain the curves.

    See Also
    --------
    pcteach.experiments.success_rate : The estimate at each point.

    Examples
    --------
    >>> table = Table([{"k": k, "solved": k > 10} for k in (10, 20)])
    >>> success_curve(table, "k").get_ylabel()
    'share solved'
    """
    ax = get_axes(ax)
    _draw_curves(partial(_draw_success_rates, outcome), table, x, label, index, ax)
    ax.set(xlabel=x, ylabel=f"share {outcome}", ylim=(-0.04, 1.04))
    return ax


def median_curve(
    table: Table,
    x: str,
    time: str = "sweeps",
    finished: str = "found",
    *,
    label: str | None = None,
    index: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Plot the median time against column `x` on a log scale, with 95% confidence intervals.

    Where over half of the runs timed out, the median is unknown and a hollow marker shows the
    longest time. An unbounded interval is drawn as an arrow to the edge of the plot.

    Parameters
    ----------
    table : Table
        The rows of a sweep. Each combination of its other parameters gets a labelled curve.
    x : str
        The column on the x axis.
    time : str
        The column of run times.
    finished : str
        The boolean column that is false for a run that timed out.
    label : str, optional
        The legend label. With several curves, it is the prefix of each label.
    index : int
        The index of the first curve's style, as in `series`.
    ax : Axes, optional
        The axes to draw on. None creates a figure.

    Returns
    -------
    Axes
        The axes that contain the curves.

    See Also
    --------
    pcteach.experiments.censored_median : The estimate at each point.

    Examples
    --------
    >>> table = Table([{"k": k, "sweeps": 100 / k, "found": True} for k in (10, 20)])
    >>> median_curve(table, "k").get_ylabel()
    'median sweeps'
    """
    ax = get_axes(ax)
    _draw_curves(partial(_draw_medians, time, finished), table, x, label, index, ax)
    ax.set(xlabel=x, ylabel=f"median {time}", yscale="log", ymargin=0.1)
    return ax


def _draw_curves(
    draw: Callable[..., None], table: Table, x: str, label: str | None, index: int, ax: Axes
) -> None:
    """Call `draw` for each combination of the other parameters, and add a legend for several."""
    if not table.rows:
        raise ValueError("table must have at least one row, got 0")
    curves = split_into_curves(table, x)
    for offset, (parameters, rows) in enumerate(curves.items()):
        # The styles repeat after len(MARKERS) series, so later curves get a shifted marker.
        marker = MARKERS[(index + offset + offset // len(MARKERS)) % len(MARKERS)]
        curve_label = ", ".join(filter(None, [label, parameters.replace("$", r"\$")])) or None
        draw(rows.by(x), curve_label, series(index + offset) | {"marker": marker}, ax)
    if len(curves) > 1:
        ax.legend()


def _draw_success_rates(
    outcome: str, groups: dict[Any, Table], label: str | None, style: dict[str, Any], ax: Axes
) -> None:
    rate, low, high = np.transpose([success_rate(rows[outcome]) for rows in groups.values()])
    errors = np.abs([rate - low, high - rate])
    ax.errorbar(list(groups), rate, errors, label=label, elinewidth=0.8, **style)


def _draw_medians(
    time: str,
    finished: str,
    groups: dict[Any, Table],
    label: str | None,
    style: dict[str, Any],
    ax: Axes,
) -> None:
    x_values = np.array(list(groups))
    median, low, high = np.transpose(
        [censored_median(g[time], g[finished]) for g in groups.values()]
    )
    longest = np.array([rows[time].max() for rows in groups.values()])
    is_known = np.isfinite(median)

    line_values = np.where(is_known, median, np.nan)
    marker_values = np.where(is_known, median, longest)
    color = style["color"]
    ax.errorbar(x_values, line_values, label=label, **style)
    ax.plot(x_values[~is_known], longest[~is_known], style["marker"], c=color, fillstyle="none")
    bottom, top = (
        np.where(low > 0, low, marker_values),
        np.where(high < np.inf, high, marker_values),
    )
    ax.vlines(x_values, bottom, top, color=color, linewidth=0.8)
    arrow = {"arrowstyle": "->", "color": color, "lw": 0.8, "alpha": 0.6, "shrinkB": 0}
    for edge, unbounded in ((0.005, low == 0), (0.995, high == np.inf)):
        for x_value, start in zip(x_values[unbounded], marker_values[unbounded], strict=True):
            ax.annotate(
                "",
                (x_value, edge),
                (x_value, start),
                xycoords=("data", "axes fraction"),
                textcoords="data",
                arrowprops=arrow | {"clip_box": ax.bbox, "clip_on": True},
                annotation_clip=True,
            ).set_in_layout(False)
