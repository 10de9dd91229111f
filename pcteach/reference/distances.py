"""Hamming distances among points, which are the rows of a matrix X of signs."""

from collections.abc import Iterable

import numpy as np

from pcteach._utils.types import Floats, Ints


def distance_counts(X: Floats, x: Floats) -> Ints:
    """Count the points at distance d = 0, 1, ..., n from x. Their inner product with x is n - 2d.

    >>> distance_counts(np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1]]), np.array([1, 1, 1]))
    array([1, 2, 0, 0])
    """
    n = len(x)
    return np.bincount((n - X @ x).astype(int) // 2, minlength=n + 1)


def count_pair_distances(X: Floats) -> Ints:
    """Count the unordered pairs of points at distance 0, 1, ..., n.

    >>> count_pair_distances(np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1]]))
    array([0, 2, 1, 0])
    """
    counts = np.zeros(X.shape[1] + 1, int)
    for i, x in enumerate(X):
        counts += distance_counts(X[:i], x)
    return counts


def compute_diameters(clusters: Iterable[Floats]) -> list[int]:
    """Return the diameter of each cluster: the maximum distance between two of its points.

    >>> compute_diameters([np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1]]), np.array([[-1, -1, -1]])])
    [2, 0]
    """
    return [int(np.flatnonzero(count_pair_distances(X)).max(initial=0)) for X in clusters]
