"""Clusters: the connected components of the solutions under single flips."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.cancellation import interruptible
from pcteach._utils.progress import Progress
from pcteach._utils.types import Bits, Ints, Numbers
from pcteach.adapters import components as components_adapter
from pcteach.adapters import distances as distances_adapter
from pcteach.kernels import components as components_kernel
from pcteach.kernels import distances as distances_kernel
from pcteach.perceptron.checks import check_indices
from pcteach.perceptron.landscape.codes import (
    MAX_POINTS,
    check_distinct_codes,
    decode_points,
    encode_points,
)
from pcteach.perceptron.landscape.enumeration import to_codes
from pcteach.perceptron.model import Perceptron

MAX_DIAMETER_SIZE = 2 * 10**6  # computing a diameter can take time quadratic in the cluster size


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """Points grouped into clusters, which are numbered in order of descending size.

    Attributes
    ----------
    n
        The number of coordinates.
    codes
        The points, numbered as in `corners`.
    labels
        The cluster of each point.
    sizes
        The number of points in each cluster.
    """

    n: int
    codes: Bits
    labels: Ints
    sizes: Ints

    @property
    def points(self) -> Numbers:
        """The points as rows of ±1."""
        return decode_points(self.codes, self.n)

    @property
    def isolated_share(self) -> float:
        """The fraction of points with no neighbour; NaN if there are no points."""
        isolated = int(np.count_nonzero(self.sizes == 1))
        return isolated / len(self.labels) if len(self.labels) else math.nan

    @cached_property
    def diameters(self) -> Ints:
        """The maximum Hamming distance within each cluster, computed on first access."""
        return self.measure_diameters()

    def measure_diameters(self, *, progress: bool = True, backend: Backend = "cython") -> Ints:
        """Compute `diameters` with either back end, for clusters of up to two million points.

        Parameters
        ----------
        progress : bool
            Whether a long call shows a progress bar.
        backend : {"cython", "reference"}
            Whether to run the compiled kernel or the plain Python reference.

        Returns
        -------
        ndarray of shape (len(sizes),)
            The maximum Hamming distance within each cluster.

        See Also
        --------
        pcteach.reference.distances.compute_diameters : The algorithm in plain Python.
        pcteach.kernels.distances.compute_diameters : The compiled kernel.

        Examples
        --------
        >>> clusters([[1, 1], [1, -1]]).measure_diameters(backend="reference").tolist()
        [1]
        """
        codes = np.ascontiguousarray(self.codes, np.uint64)
        labels, cluster_count = np.ascontiguousarray(self.labels, np.int64), len(self.sizes)
        if codes.ndim != 1 or codes.shape != labels.shape or len(codes) > MAX_POINTS:
            raise ValueError(
                f"codes and labels must be vectors of equal length, at most {MAX_POINTS:,}, "
                f"got shapes {codes.shape} and {labels.shape}"
            )
        check_indices("labels", labels, cluster_count)
        if (largest := np.max(self.sizes, initial=0)) > MAX_DIAMETER_SIZE:
            raise ValueError(
                f"sizes must be at most {MAX_DIAMETER_SIZE:,} to compute diameters, got {largest:,}"
            )
        if not np.all(codes[:-1] < codes[1:]):
            order, codes = _sort_codes(codes)
            labels = labels[order]
        if is_cython(backend):
            compute_diameters = distances_kernel.compute_diameters
        else:
            compute_diameters = distances_adapter.compute_diameters
        with Progress("diameters", len(codes), progress):
            return compute_diameters(codes, labels, cluster_count)

    def __repr__(self) -> str:
        return (
            f"Clusters(points={len(self.labels)}, clusters={len(self.sizes)}, "
            f"largest={np.max(self.sizes, initial=0)}, isolated_share={self.isolated_share:.3g})"
        )


def clusters(
    problem: Perceptron | ArrayLike,
    *,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> Clusters:
    """Find the connected components of a set of distinct points under single flips.

    After enumeration, Z points take O(Z ln Z) time and O(Z) memory.

    Parameters
    ----------
    problem : Perceptron or array_like of shape (count, n)
        A problem whose solutions are enumerated, or a matrix with one point in each row.
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    Clusters
        The components. Their `labels` follow the order of `solutions`, or of the rows.

    See Also
    --------
    pcteach.reference.components.clusters : The algorithm in plain Python.
    pcteach.kernels.components.clusters : The compiled kernel.

    Examples
    --------
    >>> result = clusters([[1, 1, 1], [-1, -1, -1], [1, 1, -1]])
    >>> result.labels.tolist(), result.sizes.tolist(), result.diameters.tolist()
    ([0, 1, 0], [2, 1], [1, 0])
    """
    codes, n = to_codes(problem, threads, progress, backend)
    find_labels = components_kernel.clusters if is_cython(backend) else components_adapter.clusters
    if np.all(codes[:-1] < codes[1:]):
        return Clusters(n, codes, *find_labels(codes, n))
    order, sorted_codes = _sort_codes(codes)
    labels, sizes = find_labels(sorted_codes, n)
    return Clusters(n, codes, _restore_order(labels, order), sizes)


@interruptible
def _sort_codes(codes: Bits) -> tuple[Ints, Bits]:
    order = np.argsort(codes)
    sorted_codes = codes[order]
    check_distinct_codes(sorted_codes)
    return order, sorted_codes


@interruptible
def _restore_order(labels: Ints, order: Ints) -> Ints:
    restored = np.empty_like(labels)
    restored[order] = labels
    return restored


def neighbour_pairs(points: ArrayLike) -> Ints:
    """List the pairs of points that differ in exactly one coordinate.

    It takes n binary searches for each point, and is intended for drawing.

    Parameters
    ----------
    points : array_like of shape (count, n)
        Distinct vectors of signs, with n ≤ 64.

    Returns
    -------
    ndarray of shape (pair_count, 2)
        The row indices of each pair.

    Examples
    --------
    >>> neighbour_pairs([[1, 1, 1], [-1, -1, -1], [1, 1, -1]]).tolist()
    [[2, 0]]
    """
    codes, n = encode_points(points)
    order, sorted_codes = _sort_codes(codes)
    pairs = [_find_pairs(np.uint64(1 << j), sorted_codes, order) for j in range(n)]
    return interruptible(lambda *parts: np.concatenate(parts))(*pairs)


@interruptible
def _find_pairs(bit: np.uint64, sorted_codes: Bits, order: Ints) -> Ints:
    """Return the index pairs of the codes that differ only in `bit`, by binary search."""
    sources = np.flatnonzero(sorted_codes & bit == 0)
    targets = np.searchsorted(sorted_codes, sorted_codes[sources] | bit).clip(
        max=len(sorted_codes) - 1
    )
    is_pair = sorted_codes[targets] == sorted_codes[sources] | bit
    return order[np.column_stack([sources, targets])[is_pair]]
