"""Notebook support for the lectures: parameters, claims, figures, listings, data and exercises."""

from pcteach.course.copying import stored_sweep
from pcteach.course.exercises import Exercise, check, hint, solution
from pcteach.course.figures import show, slider
from pcteach.course.parameters import check_parameters
from pcteach.course.session import claim, setup
from pcteach.course.source import show_source, side_by_side

__all__ = [
    "Exercise",
    "check",
    "check_parameters",
    "claim",
    "hint",
    "setup",
    "show",
    "show_source",
    "side_by_side",
    "slider",
    "solution",
    "stored_sweep",
]
