"""Bar charts of running times and speed-ups."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from pcteach.compare import Comparison
from pcteach.plots.style import SKY


def bars(
    values: Mapping[str, float], label: str, *, log: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw a horizontal bar for each value, from top to bottom, with the value beside it.

    Parameters
    ----------
    values : mapping of str to float
        The name and length of each bar. NaN leaves a row empty.
    label : str
        The label of the x axis.
    log : bool
        Whether the x axis is logarithmic. If so, it starts at a power of ten.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes with the bars.

    Examples
    --------
    >>> ax = bars({"Python": 2500, "Cython": 36}, "microseconds")
    >>> [text.get_text() for text in ax.texts]
    ['2,500', '36']
    >>> plt.close()
    """
    if ax is None:
        ax = plt.subplots(figsize=(6.8, 0.9 + 0.3 * len(values)))[1]
    container = ax.barh(list(values), list(values.values()), color=SKY, log=log)
    ax.bar_label(
        container, fmt=lambda value: f"{value:,.0f}" if value >= 10 else f"{value:.2g}", padding=3
    )
    ax.set(xlabel=label, xmargin=0.15, ylim=(len(values) - 0.4, -0.6))
    if log:
        # Minor tick labels would overlap, so start at a major tick: the axis then has a label.
        ax.tick_params(axis="x", which="minor", labelbottom=False)
        smallest = min((value for value in values.values() if value > 0), default=1)
        ax.set_xlim(left=10 ** np.floor(np.log10(smallest / 1.2)))
    return ax


def speed_ups(comparison: Comparison, *, ax: Axes | None = None) -> Axes:
    """Draw the speed-up of each kernel over its reference, in descending order.

    Parameters
    ----------
    comparison : Comparison
        The result of `pcteach.compare.compare`.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes with the bars. Its x axis is logarithmic, and includes a ratio of 1.

    Examples
    --------
    >>> from pcteach.compare import compare
    >>> len(speed_ups(compare("chain.rejection_free")).patches)
    1
    >>> plt.close()
    """
    results = sorted(comparison.results, key=lambda result: -result.ratio)
    ratios = {result.kernel: result.ratio for result in results}
    ax = bars(ratios, "times faster than the reference", ax=ax)
    ax.set_xlim(min(1, ax.get_xlim()[0]), max(1, ax.get_xlim()[1]))
    return ax
