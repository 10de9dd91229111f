"""Figures of results. A function that draws one panel takes ``ax=`` and returns the axes."""

from pcteach.plots.style import mark, panels, plain_ticks, series, use_style
from pcteach.plots.sweeps import median_curve, success_curve

__all__ = ["mark", "median_curve", "panels", "plain_ticks", "series", "success_curve", "use_style"]
