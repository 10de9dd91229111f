"""Multiscale majority, and paths of solutions."""

from pcteach.perceptron.construction.connect import connect
from pcteach.perceptron.construction.constants import proved_density
from pcteach.perceptron.construction.flip_path import FlipPath, check_path
from pcteach.perceptron.construction.majority import MajorityRun, multiscale_majority
from pcteach.perceptron.construction.paths import greedy_path, straight_path
from pcteach.perceptron.construction.schedule import Schedule
from pcteach.perceptron.construction.traversal import tree_path, tree_path_pieces
from pcteach.perceptron.construction.tree import InterpolationTree, interpolate

__all__ = [
    "FlipPath",
    "InterpolationTree",
    "MajorityRun",
    "Schedule",
    "check_path",
    "connect",
    "greedy_path",
    "interpolate",
    "multiscale_majority",
    "proved_density",
    "straight_path",
    "tree_path",
    "tree_path_pieces",
]
