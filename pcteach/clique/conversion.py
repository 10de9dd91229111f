"""Validation of other libraries' matrices and graphs, and their conversion to bitsets."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcteach._utils.bitsets import count_words, iterate_row_blocks, pack_bits, unpack_bits
from pcteach._utils.cancellation import interruptible
from pcteach._utils.types import Bits, Ints
from pcteach.clique.bit_matrix import split_into_strips, symmetrize_bits, transpose_strip

MAX_VERTICES = 100_000  # the packed adjacency matrix then takes 1.25 GB


def check_vertex_count(n: int) -> None:
    if not 1 <= n <= MAX_VERTICES:
        raise ValueError(f"adjacency must have between 1 and {MAX_VERTICES:,} vertices, got {n:,}")


def _locate_entries(n: int, rows: NDArray[Any], columns: NDArray[Any]) -> tuple[Ints, Bits]:
    """Return the flat word index and the bit mask of each given entry of an n × n bit matrix."""
    words = rows.astype(np.int64) * count_words(n) + (columns >> 6)
    return words, np.uint64(1) << (columns & 63).astype(np.uint64)


def _pack_entries(n: int, rows: NDArray[Any], columns: NDArray[Any]) -> Bits:
    bits = np.zeros((n, count_words(n)), np.uint64)
    for block in iterate_row_blocks(len(rows), 1, entries=2**15):
        np.bitwise_or.at(bits.ravel(), *_locate_entries(n, rows[block], columns[block]))
    return bits


def _check_square_shape(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"adjacency must be a square matrix, got shape {shape}; "
            "for a list of edges pass `networkx.Graph(edges)`"
        )
    check_vertex_count(shape[0])
    return shape[0]


def _check_binary_entries(values: NDArray[Any]) -> None:
    if values.dtype.kind not in "biuf":
        raise TypeError(f"adjacency must have a boolean or numeric dtype, got {values.dtype}")
    invalid = values[(values != 0) & (values != 1)]
    if invalid.size:
        raise ValueError(
            f"adjacency must contain only 0 and 1, got {invalid[0]}; "
            "for a weighted graph pass `matrix > 0`"
        )


def _create_asymmetry_error(row: int, column: int) -> ValueError:
    return ValueError(
        f"adjacency must be symmetric, but entries [{row}, {column}] and "
        f"[{column}, {row}] differ; to ignore directions pass `(matrix + matrix.T) > 0`"
    )


def _pack_dense_matrix(matrix: NDArray[Any], columns: Ints | None = None) -> Bits:
    """Pack a dense matrix. If given, ``columns[i]`` is the index of vertex i's column."""
    n = _check_square_shape(matrix.shape)
    bits = np.empty((n, count_words(n)), np.uint64)
    # Read in memory order: a symmetric matrix equals its transpose, and pandas is column-major.
    is_column_major = abs(matrix.strides[0]) < abs(matrix.strides[1])
    for rows in iterate_row_blocks(n, n):
        if is_column_major:
            block = matrix.T[rows if columns is None else columns[rows]]
        else:
            block = matrix[rows] if columns is None else matrix[rows].take(columns, axis=1)
        if block.dtype != bool:
            block = block.copy()
            np.fill_diagonal(block[:, rows], 0)  # networkx and igraph may count a self-loop twice
            _check_binary_entries(block)
        bits[rows] = pack_bits(block.astype(bool, copy=False))
    for rows in split_into_strips(n):
        if (differences := bits[rows] ^ transpose_strip(bits, rows)).any():
            row, column = np.argwhere(unpack_bits(differences, n))[0].tolist()
            raise _create_asymmetry_error(rows.start + row, column)
    return bits


@interruptible
def _pack_sparse_matrix(matrix: Any) -> Bits:
    n = _check_square_shape(matrix.shape)
    entries = matrix.tocoo()  # COO format keeps duplicate entries instead of summing them
    _check_binary_entries(entries.data[entries.row != entries.col])
    rows, columns = entries.nonzero()
    bits = _pack_entries(n, rows, columns)
    for block in iterate_row_blocks(len(rows), 1, entries=2**15):
        words, masks = _locate_entries(n, columns[block], rows[block])
        if not (reverse_entries := bits.take(words) & masks).all():
            first = block.start + reverse_entries.argmin()
            raise _create_asymmetry_error(rows[first], columns[first])
    return bits


def _collect_integers(values: Iterator[Any], count: int) -> Ints:
    integers = np.empty(count, np.int64)
    for block in iterate_row_blocks(count, 1, entries=2**16):
        integers[block] = np.fromiter(values, np.int64, block.stop - block.start)
    return integers


def _pack_networkx_graph(network: Any) -> Bits:
    if network.is_directed():
        raise ValueError(
            f"adjacency must be undirected, got a {type(network).__name__}; "
            "pass `graph.to_undirected()`"
        )
    check_vertex_count(len(network))
    row_index = {label: row for row, label in enumerate(network)}
    # In a view of a multigraph, `len` may count neighbours that iteration filters out.
    neighbours = [
        adjacent if isinstance(adjacent, dict) else [*iter(adjacent)]
        for adjacent in map(dict(network.adjacency()).__getitem__, network)
    ]
    heads = np.repeat(np.arange(len(network)), [len(adjacent) for adjacent in neighbours])
    tails = _collect_integers(map(row_index.get, chain.from_iterable(neighbours)), len(heads))
    return _pack_entries(len(network), heads, tails)


def _pack_igraph_graph(network: Any) -> Bits:
    if network.is_directed():
        raise ValueError(
            "adjacency must be undirected, got a directed graph; pass `graph.as_undirected()`"
        )
    check_vertex_count(network.vcount())
    endpoints = _collect_integers(chain.from_iterable(network.get_edgelist()), 2 * network.ecount())
    heads, tails = endpoints.reshape(-1, 2).T
    bits = _pack_entries(network.vcount(), heads, tails)
    symmetrize_bits(bits)
    return bits


def _pack_dataframe(table: Any) -> tuple[Bits, list[Hashable]]:
    """Return the packed matrix and the labels of a DataFrame, matching columns by label."""
    rows, columns = list(table.index), list(table.columns)
    if len(rows) != len(columns):
        raise ValueError(
            f"adjacency must be a square table, got shape {table.shape}; "
            "if its first column holds the names, read it with `index_col=0`"
        )
    # Compare labels as strings: read_csv parses a row label 7 as an int, but not a column label.
    column_index = {str(name): column for column, name in enumerate(columns)}
    default_labels = list(range(len(rows)))
    if rows == columns or (
        len(column_index) == len(rows) and column_index.keys() == set(map(str, rows))
    ):
        order = default_labels if rows == columns else [column_index[str(name)] for name in rows]
    elif default_labels in (rows, columns):
        rows, order = columns if rows == default_labels else rows, default_labels
    else:
        unmatched = next((name for name in rows if str(name) not in column_index), None)
        cause = (
            f"row {Counter(map(str, rows)).most_common(1)[0][0]!r} is repeated"
            if unmatched is None
            else f"row {unmatched!r} has no column"
        )
        raise ValueError(f"adjacency must have the same row and column labels, but {cause}")
    matrix = table.to_numpy()
    if matrix.dtype == object and all(dtype.kind in "biuf" for dtype in table.dtypes):
        # Convert nullable or mixed-type columns to floats.
        matrix = table.to_numpy(np.float32, na_value=np.nan)
    return _pack_dense_matrix(matrix, None if order == default_labels else np.array(order)), rows


def _is_instance(value: Any, library: str, name: str) -> bool:
    """Test for an optional library's class without importing the library."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], name))


def convert_adjacency(adjacency: Any) -> tuple[Bits, Sequence[Hashable] | None]:
    """Return the packed adjacency matrix, and the vertex labels or None."""
    if _is_instance(adjacency, "networkx", "Graph"):
        return _pack_networkx_graph(adjacency), list(adjacency)
    if _is_instance(adjacency, "igraph", "Graph"):
        is_named = "name" in adjacency.vs.attributes()
        return _pack_igraph_graph(adjacency), adjacency.vs["name"] if is_named else None
    if _is_instance(adjacency, "pandas", "DataFrame"):
        return _pack_dataframe(adjacency)
    if hasattr(adjacency, "tocoo"):
        return _pack_sparse_matrix(adjacency), None
    if (matrix := np.asarray(adjacency)).ndim == 0:
        raise TypeError(
            "adjacency must be a matrix, a pandas DataFrame, or a networkx or igraph graph, "
            f"got {type(adjacency).__name__}; use read_dimacs to read a file"
        )
    return _pack_dense_matrix(matrix), None
