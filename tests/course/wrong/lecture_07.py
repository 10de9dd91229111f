"""Plausible wrong answers, which the checkers must reject."""

import math

import numpy as np

from pcteach.course.answers.lecture_07 import count_cliques


def count_ordered_cliques(adjacent):
    return [count * math.factorial(size) for size, count in enumerate(count_cliques(adjacent))]


def count_paths(adjacent):
    """Test each new vertex for adjacency to the previous vertex only."""
    counts, path_counts = [1], np.ones(len(adjacent), int)
    while path_counts.any():
        counts.append(path_counts.sum())
        path_counts = path_counts @ np.triu(adjacent)
    return counts


def create_magnet(coupling, vertex_cost):
    def magnet(adjacent, K, p):
        return coupling(p), coupling(p) * adjacent.sum(axis=1) - vertex_cost(len(adjacent), K) / 2

    return magnet


WRONG = {
    "7.2": [
        count_ordered_cliques,
        count_paths,
        lambda adjacent: count_cliques(adjacent)[1:],
        lambda adjacent: [*count_cliques(adjacent), 0],
    ],
    "7.3": [
        create_magnet(lambda p: math.log(2) / 4, lambda N, K: math.log((N - K) / K)),
        create_magnet(lambda p: -math.log(1 - p) / 4, lambda N, K: math.log((N - K) / K)),
        create_magnet(lambda p: -math.log(p) / 4, lambda N, K: math.log(N / K)),
        create_magnet(lambda p: -math.log(p), lambda N, K: math.log((N - K) / K)),
    ],
}
