"""Undirected graphs stored as bitsets."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pcteach._utils.bitsets import iterate_row_blocks, pack_bits, unpack_bits
from pcteach._utils.types import Bits, Ints
from pcteach.clique.bit_matrix import count_degrees
from pcteach.clique.conversion import convert_adjacency


class Graph:
    """An undirected graph on up to 100,000 vertices, stored in N²/8 bytes.

    Parameters
    ----------
    adjacency : array_like, sparse matrix, DataFrame or graph
        A symmetric 0/1 matrix (NumPy, SciPy sparse or pandas), or an undirected networkx or igraph
        graph. Self-loops and repeated edges are dropped; isolated vertices are kept.
    labels : sequence or None
        A label for each row. None selects the labels of `adjacency`, or else 0 to N - 1.

    Attributes
    ----------
    labels : list
        The label of each row. All functions refer to vertices by row index.
    planted : ndarray of int or None
        The sorted members of the planted clique, if the graph comes from `planted_graph`.

    Examples
    --------
    >>> graph = Graph([[0, 1, 1], [1, 0, 0], [1, 0, 0]], labels=["hub", "left", "right"])
    >>> graph.is_clique([0, 2]), graph.names([0, 2])
    (True, ['hub', 'right'])
    """

    def __init__(self, adjacency: Any, *, labels: Sequence[Hashable] | None = None) -> None:
        bits, names = convert_adjacency(adjacency)
        labels = names if labels is None else labels
        if labels is not None and len(labels) != len(bits):
            raise ValueError(
                f"labels must have length {len(bits)}, one per vertex, got {len(labels)}"
            )
        self._set_state(bits, range(len(bits)) if labels is None else labels, None)

    def _set_state(self, bits: Bits, labels: Sequence[Hashable], planted: Ints | None) -> None:
        rows = np.arange(len(bits))
        bits[rows, rows >> 6] &= ~(np.uint64(1) << (rows & 63).astype(np.uint64))
        self._bits, self._degrees = bits, count_degrees(bits)
        self._bits.flags.writeable = self._degrees.flags.writeable = False
        self._edge_count = int(self._degrees.sum()) // 2
        self._p = self.density
        self.labels = list(labels)
        self.planted = planted

    @classmethod
    def _from_bits(
        cls, bits: Bits, labels: Sequence[Hashable], planted: Ints | None = None
    ) -> Self:
        graph = cls.__new__(cls)
        graph._set_state(bits, labels, planted)
        return graph

    @property
    def bits(self) -> Bits:
        """The adjacency matrix as read-only bitsets, one per row."""
        return self._bits

    @property
    def n(self) -> int:
        """The number of vertices."""
        return len(self._bits)

    @property
    def degrees(self) -> Ints:
        """The number of neighbours of each vertex."""
        return self._degrees

    @property
    def edge_count(self) -> int:
        """The number of edges."""
        return self._edge_count

    @property
    def density(self) -> float:
        """The fraction of pairs that are edges."""
        return 2 * self.edge_count / max(self.n * (self.n - 1), 1)

    @property
    def p(self) -> float:
        """The edge probability that the posterior assumes: `planted_graph`'s, else the density."""
        return self._p

    def to_numpy(self, dtype: DTypeLike = np.int64) -> NDArray[Any]:
        """Return the adjacency matrix as a dense array.

        Parameters
        ----------
        dtype : numpy.dtype
            The type of the entries. int64 is wide enough to count walks with ``A @ A @ A``, and
            bool takes an eighth of the memory.

        Returns
        -------
        ndarray of shape (N, N)
            The symmetric 0/1 matrix, with a zero diagonal.

        Examples
        --------
        >>> Graph([[0, 1], [1, 0]]).to_numpy().tolist()
        [[0, 1], [1, 0]]
        """
        matrix = np.empty((self.n, self.n), dtype)
        for rows in iterate_row_blocks(self.n, self.n):
            matrix[rows] = unpack_bits(self.bits[rows], self.n)
        return matrix

    def check_vertices(self, vertices: ArrayLike, name: str = "vertices") -> Ints:
        """Validate a list of row indices.

        Parameters
        ----------
        vertices : array_like of int
            Distinct row indices.
        name : str
            The parameter name to use in an error message.

        Returns
        -------
        ndarray of int
            The indices, in their given order.

        Raises
        ------
        ValueError
            If an index is not an integer, is out of range or is repeated.

        Examples
        --------
        >>> Graph(np.eye(3)).check_vertices([2, 0])
        array([2, 0])
        """
        rows = np.asarray(sorted(vertices) if isinstance(vertices, set | frozenset) else vertices)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise ValueError(
                f"{name} must be a list of integer row indices, got shape {rows.shape} and dtype "
                f"{rows.dtype}; graph.labels.index(label) gives the row index of a label"
            )
        distinct = set(rows.tolist())
        if distinct and not 0 <= min(distinct) <= max(distinct) < self.n:
            invalid = min(distinct) if min(distinct) < 0 else max(distinct)
            raise ValueError(
                f"{name} must contain row indices from 0 to {self.n - 1}, got {invalid}"
            )
        if len(distinct) < rows.size:
            vertex, count = Counter(rows.tolist()).most_common(1)[0]
            raise ValueError(f"{name} must not repeat a vertex, got {count} copies of {vertex}")
        return rows.astype(np.int64)

    def bitset(self, vertices: Ints) -> Bits:
        """Pack row indices into a bitset, in the format of a row of `bits`.

        Parameters
        ----------
        vertices : array_like of int
            Distinct row indices.

        Returns
        -------
        ndarray of uint64
            The bitset, in which vertex v is bit v % 64 of word v // 64.

        Examples
        --------
        >>> Graph(np.eye(3)).bitset([0, 2])
        array([5], dtype=uint64)
        """
        mask = np.zeros(self.n, np.bool_)
        mask[vertices] = True
        return pack_bits(mask)

    def is_clique(self, vertices: ArrayLike) -> bool:
        """Test whether `vertices` form a clique.

        Parameters
        ----------
        vertices : array_like of int
            Distinct row indices.

        Returns
        -------
        bool
            Whether every two of them are adjacent.

        Examples
        --------
        >>> Graph([[0, 1], [1, 0]]).is_clique([0, 1])
        True
        """
        rows = self.check_vertices(vertices)
        degree_sum = np.bitwise_count(self.bits[rows] & self.bitset(rows)).sum()
        return bool(degree_sum == rows.size * (rows.size - 1))

    def names(self, vertices: ArrayLike) -> list[Hashable]:
        """Look up the labels of row indices.

        Parameters
        ----------
        vertices : array_like of int
            Distinct row indices.

        Returns
        -------
        list
            The label of each vertex.

        Examples
        --------
        >>> Graph(np.eye(3), labels=["a", "b", "c"]).names([2, 0])
        ['c', 'a']
        """
        return [self.labels[row] for row in self.check_vertices(vertices)]

    def __repr__(self) -> str:
        planted = "" if self.planted is None else f", planted={len(self.planted)}"
        return f"Graph(n={self.n}, edges={self.edge_count}{planted})"
