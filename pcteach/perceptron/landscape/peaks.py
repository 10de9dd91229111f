"""The height of every point, and the merge tree of the superlevel sets."""

__lazy_modules__ = ["pcteach.kernels"]

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.bitsets import iterate_row_blocks
from pcteach._utils.cancellation import interruptible
from pcteach._utils.progress import Progress, report_progress
from pcteach._utils.types import Bits, Floats, Ints, Numbers
from pcteach._utils.validation import check_flag, check_number
from pcteach.adapters import components as adapter
from pcteach.kernels import components as kernel
from pcteach.perceptron.checks import check_real_matrix, check_reals
from pcteach.perceptron.landscape.codes import check_distinct_codes, decode_points, encode_points
from pcteach.perceptron.landscape.enumeration import MAX_M

MAX_HEIGHTS_N = 24


def heights(patterns: ArrayLike, *, symmetric: bool = True, progress: bool = True) -> Floats:
    """Compute the height of all 2ⁿ points, with m·2ⁿ additions.

    Parameters
    ----------
    patterns : array_like of shape (m, n)
        The real matrix G, with n ≤ 24 and m ≤ 10,000. For a `Perceptron`, pass
        ``problem.to_numpy()``.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    progress : bool
        Whether a long call shows a progress bar.

    Returns
    -------
    ndarray of shape (2**n,)
        ``-max|Gx|`` (symmetric) or ``min Gx`` for each x, in the order of `corners`.

    Examples
    --------
    >>> heights([[1.0, 0.25]]).tolist()
    [-1.25, -0.75, -0.75, -1.25]
    """
    shape, symmetric = np.shape(patterns), check_flag("symmetric", symmetric)
    if len(shape) != 2 or not (1 <= shape[0] <= MAX_M and 1 <= shape[1] <= MAX_HEIGHTS_N):
        raise ValueError(
            f"patterns must be a matrix of 1 to {MAX_M:,} rows and 1 to {MAX_HEIGHTS_N} columns "
            f"(for a Perceptron, pass problem.to_numpy()), got shape {shape}"
        )
    matrix, half = check_real_matrix("patterns", patterns), shape[1] // 2
    low_sums, high_sums = (
        _enumerate_row_sums(matrix[:, :half]),
        _enumerate_row_sums(matrix[:, half:]),
    )
    min_sums = np.full((high_sums.shape[1], low_sums.shape[1]), np.inf)
    with Progress("heights", len(min_sums), progress):
        # Each block fits in the L2 cache.
        for block in iterate_row_blocks(*min_sums.shape, entries=2**15):
            report_progress(block.start)
            for high, low in zip(high_sums, low_sums, strict=True):
                np.minimum(min_sums[block], high[block, None] + low, out=min_sums[block])
    height = min_sums.ravel()
    return np.minimum(height, height[::-1]) if symmetric else height  # reversal maps x to -x


def _enumerate_row_sums(columns: Floats) -> Floats:
    """Return the row sums of `columns` for every assignment of their signs."""
    sums = np.zeros((len(columns), 1))
    for column in columns.T[:, :, None]:
        sums = np.hstack([sums - column, sums + column])
    return sums


def _find_roots(links: NDArray[Any]) -> NDArray[Any]:
    """Return the root of each node of a forest, by pointer jumping. A root links to itself."""
    while not np.array_equal(links, grandparents := links[links]):
        links = grandparents
    return links


@dataclass(frozen=True, eq=False, repr=False)
class MergeTree:
    """The local maxima (peaks) of a landscape in order of descending height, and their merges.

    Consider the clusters of the points above a decreasing level. A cluster appears at the height
    of a peak, and merges into the cluster of a higher peak at its saddle. A plateau is one peak.

    Attributes
    ----------
    n
        The number of coordinates.
    codes
        The points, numbered as in `corners`.
    heights
        The height of each point.
    branches
        For each point, the highest peak in its cluster at the level of its own height.
    summits
        For each peak, the index of a highest point.
    saddles
        For each peak, the height at which it merges into a higher one; -inf if never.
    parents
        For each peak, the peak into which it merges; -1 if none.
    """

    n: int
    codes: Bits
    heights: Floats
    branches: Ints
    summits: Ints
    saddles: Floats
    parents: Ints

    @cached_property
    def points(self) -> Numbers:
        """The points as rows of ±1."""
        return decode_points(self.codes, self.n)

    @property
    def tops(self) -> Floats:
        """The height of each peak."""
        return self.heights[self.summits]

    def cut(self, level: float) -> Ints:
        """Label the clusters of the points whose height is at least `level`.

        Parameters
        ----------
        level : float
            The minimum height.

        Returns
        -------
        ndarray of int
            For each point, the highest peak in its cluster, or -1 if the point is below `level`.

        Examples
        --------
        >>> merge_tree([[-1], [1]], [5, 1]).cut(2).tolist()
        [0, -1]
        """
        return self._label_points(self.heights, check_number("level", level))

    @interruptible
    def _label_points(self, heights: Floats, level: float) -> Ints:
        links = np.where(self.saddles >= level, self.parents, np.arange(len(self.parents)))
        return np.where(heights >= level, _find_roots(links)[self.branches], -1)

    def __repr__(self) -> str:
        return f"MergeTree(points={len(self.codes)}, peaks={len(self.summits)})"


def merge_tree(
    points: ArrayLike, heights: ArrayLike, *, progress: bool = True, backend: Backend = "cython"
) -> MergeTree:
    """Build the merge tree of a set of points by union-find, with O(n) look-ups for each point.

    Omitting all points below some level changes nothing above that level.

    Parameters
    ----------
    points : array_like of shape (count, n)
        Distinct vectors of signs, with n ≤ 64.
    heights : array_like of shape (count,)
        The finite height of each point.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    MergeTree
        The peaks, and the heights at which they merge.

    See Also
    --------
    pcteach.reference.components.merges : The algorithm in plain Python.
    pcteach.kernels.components.merges : The compiled kernel.

    Examples
    --------
    >>> tree = merge_tree([[-1, -1], [1, -1], [-1, 1], [1, 1]], [5, 1, 2, 4])
    >>> tree.tops.tolist(), tree.saddles.tolist(), tree.cut(3).tolist()
    ([5.0, 4.0], [-inf, 2.0], [0, -1, -1, 1])
    """
    (codes, n), height = encode_points(points), check_reals("heights", heights)
    if height.shape != codes.shape:
        raise ValueError(
            f"heights must have shape {codes.shape} to match points, got {height.shape}"
        )
    order, ordered_codes = _sort_by_descending_height(codes, height)
    compute_merges = kernel.merges if is_cython(backend) else adapter.merges
    with Progress("merge tree", len(codes), progress):
        parents, saddle_points = compute_merges(ordered_codes, n)
    return _build_merge_tree(n, codes, height, order, parents, saddle_points)


@interruptible
def _sort_by_descending_height(codes: Bits, height: Floats) -> tuple[Ints, Bits]:
    check_distinct_codes(np.sort(codes))
    order = np.argsort(-height, kind="stable")
    return order, codes[order]


@interruptible
def _build_merge_tree(
    n: int, codes: Bits, height: Floats, order: Ints, parents: Ints, saddle_points: Ints
) -> MergeTree:
    """Build the tree from the merges of all points in `order`, keeping only those of peaks."""
    sorted_heights = height[order]
    saddles = np.where(parents < 0, -np.inf, sorted_heights[saddle_points])
    is_peak = saddles < sorted_heights
    peak_indices = np.cumsum(is_peak) - 1
    branches = np.empty(len(codes), np.int64)
    roots = _find_roots(np.where(is_peak, np.arange(len(codes)), parents))
    branches[order] = peak_indices[roots]
    parents = np.where(parents < 0, -1, peak_indices[parents])[is_peak]
    return MergeTree(n, codes, height, branches, order[is_peak], saddles[is_peak], parents)
