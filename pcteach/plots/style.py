"""The course's figure style, and helpers that apply it."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib.axes import Axes

# Okabe and Ito's palette, which is distinguishable with colour-vision deficiency.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
COLORS = [BLUE, RED, GREEN, ORANGE, PURPLE, SKY]

# Series also differ in dashes and markers, so that they are distinguishable in greyscale.
DASHES: list[Any] = ["-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)), (0, (8, 2))]
MARKERS = ["o", "s", "^", "D", "v", "P"]


def use_style() -> None:
    """Apply the course's style to all later matplotlib figures.

    Examples
    --------
    >>> with plt.rc_context():
    ...     use_style()
    ...     plt.rcParams["image.cmap"]
    'cividis'
    """
    plt.rcParams.update(
        {
            "figure.figsize": (6.8, 3.8),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "font.size": 10,
            "axes.titlesize": 11,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=COLORS) + cycler(linestyle=DASHES),
            "image.cmap": "cividis",
            "legend.frameon": False,
            "legend.fontsize": 9,
            "lines.linewidth": 1.7,
            "lines.markersize": 5,
        }
    )


def series(index: int) -> dict[str, Any]:
    """Return the colour, line style and marker of a data series.

    Parameters
    ----------
    index : int
        The series' index, from 0. The styles repeat after six series.

    Returns
    -------
    dict
        Keyword arguments for ``ax.plot``.

    Examples
    --------
    >>> series(0)
    {'color': '#0072B2', 'linestyle': '-', 'marker': 'o'}
    """
    index %= len(COLORS)
    return {"color": COLORS[index], "linestyle": DASHES[index], "marker": MARKERS[index]}


def get_axes(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure if `ax` is None."""
    return plt.subplots()[1] if ax is None else ax


def panels(columns: int, rows: int = 1, *, height: float = 3.4, **options: Any) -> Any:
    """Create a page-wide figure with a grid of axes.

    Parameters
    ----------
    columns : int
        The number of columns.
    rows : int
        The number of rows.
    height : float
        The height of each row, in inches.
    **options : dict
        Passed to ``plt.subplots``.

    Returns
    -------
    Axes or ndarray
        The axes, or an array of axes if there are several.

    Examples
    --------
    >>> left, right = panels(2, sharey=True)
    >>> plt.close()
    """
    return plt.subplots(rows, columns, figsize=(9.6, height * rows), **options)[1]


def mark(ax: Axes, label: str, *, x: float | None = None, y: float | None = None) -> None:
    """Draw a labelled dotted line at a threshold.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    label : str
        The text beside the line.
    x : float, optional
        The position of a vertical line.
    y : float, optional
        The position of a horizontal line.

    Examples
    --------
    >>> mark(panels(1), "capacity", x=0.833)
    >>> plt.close()
    """
    line_style: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1.2, "zorder": 0}
    text_style: dict[str, Any] = {"textcoords": "offset points", "fontsize": 9, "color": "#555555"}
    if x is not None:
        ax.axvline(x, **line_style)
        transform = ax.get_xaxis_transform()
        ax.annotate(label, (x, 1), (3, -2), xycoords=transform, va="top", rotation=90, **text_style)
    if y is not None:
        ax.axhline(y, **line_style)
        ax.annotate(
            label, (1, y), (-2, 3), xycoords=ax.get_yaxis_transform(), ha="right", **text_style
        )


def plain_ticks(ax: Axes, *, x: Sequence[float] = (), y: Sequence[float] = ()) -> None:
    """Set ticks with decimal labels, in place of the powers of ten on a logarithmic axis.

    Parameters
    ----------
    ax : Axes
        The axes to change.
    x : sequence of float
        The ticks of the x axis. If empty, that axis is unchanged.
    y : sequence of float
        The ticks of the y axis. If empty, that axis is unchanged.

    Examples
    --------
    >>> plain_ticks(panels(1), x=[10, 20, 50])
    >>> plt.close()
    """
    for axis, ticks in ((ax.xaxis, x), (ax.yaxis, y)):
        if len(ticks):
            axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
            axis.set_ticks([], minor=True)
