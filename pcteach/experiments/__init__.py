"""Sweeps over parameters and seeds, and their statistics."""

from pcteach.experiments.runner import grid, sweep
from pcteach.experiments.statistics import Estimate, censored_median, success_rate
from pcteach.experiments.storage import load
from pcteach.experiments.study import Study
from pcteach.experiments.table import Table

__all__ = ["Estimate", "Study", "Table", "censored_median", "grid", "load", "success_rate", "sweep"]
