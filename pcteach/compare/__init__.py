"""Comparison of each kernel with its reference, in result and in running time."""

from pcteach.compare.runner import CASES as CASES
from pcteach.compare.runner import Comparison, Result, compare, same

__all__ = ["Comparison", "Result", "compare", "same"]
