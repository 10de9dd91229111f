"""The solutions of a perceptron as a landscape: enumeration, clusters, peaks and distances."""

from pcteach.perceptron.landscape.codes import corners
from pcteach.perceptron.landscape.connectivity import Clusters, clusters, neighbour_pairs
from pcteach.perceptron.landscape.enumeration import count_solutions, solutions
from pcteach.perceptron.landscape.linear_clusters import peak_path
from pcteach.perceptron.landscape.neighbourhoods import (
    distance_counts,
    local_entropy,
    overlap_counts,
    planted_local_entropy,
)
from pcteach.perceptron.landscape.peaks import MergeTree, heights, merge_tree

__all__ = [
    "Clusters",
    "MergeTree",
    "clusters",
    "corners",
    "count_solutions",
    "distance_counts",
    "heights",
    "local_entropy",
    "merge_tree",
    "neighbour_pairs",
    "overlap_counts",
    "peak_path",
    "planted_local_entropy",
    "solutions",
]
