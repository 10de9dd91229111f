"""Graphs in the text and binary formats of the DIMACS challenge."""

__lazy_modules__ = ["pcteach.kernels"]

import codecs
import re
from os import PathLike
from pathlib import Path

import numpy as np

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.bitsets import count_words
from pcteach._utils.types import Bits
from pcteach.adapters import dimacs_parser as adapter
from pcteach.clique.bit_matrix import symmetrize_bits
from pcteach.clique.conversion import MAX_VERTICES
from pcteach.clique.graph import Graph
from pcteach.kernels import dimacs_parser as kernel

_LINE = re.compile(rb"\s*(\S[^\r\n]*)")
_PROBLEM = re.compile(rb"p\s+(?:edges?|col|clq)\s+(\d{1,18})\s+(\d{1,18})\s*", re.IGNORECASE)
_COMMENT = re.compile(rb"[cC]")
_EDGE = re.compile(  # an edge line may end with weights
    rb"[eE][ \t]+(\d{1,18})[ \t]+(\d{1,18})(?:[ \t](?:[-+. \t\d]|(?<=[.\d])[eE](?=[-+]?\d))*)?"
)
_VERTEX_DATA = re.compile(rb"[ndvx]\s")  # lines with vertex weights or the generator's geometry
_BINARY_START = re.compile(rb"(\d{1,9})\r?\n")
_BYTE_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def read_dimacs(path: str | PathLike[str], *, backend: Backend = "cython") -> Graph:
    """Read a graph in the DIMACS text or binary format.

    The format is detected from the content. Weights, self-loops and repeated edges are dropped.
    The time is linear in the size of the file.

    Parameters
    ----------
    path : str or path-like
        The file to read.
    backend : {"cython", "reference"}
        Whether edge lines are parsed by the compiled kernel or in plain Python.

    Returns
    -------
    Graph
        The graph, labelled by the file's vertex numbers, 1 to N.

    Raises
    ------
    ValueError
        If the file is truncated, has a vertex out of range or has another format. The message gives
        the cause and the line.

    See Also
    --------
    pcteach.kernels.dimacs_parser.read_edges : The kernel, which has no reference.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "triangle.clq")
    ...     _ = path.write_text("p edge 4 3\\ne 1 2\\ne 2 3\\ne 1 3\\n")
    ...     read_dimacs(path)
    Graph(n=4, edges=3)
    """
    content = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        if start := _BINARY_START.match(content):
            return _read_binary(content, start.end(), start.end() + int(start[1]))
        return _read_text(content, backend)
    except _FormatError as error:
        raise ValueError(f"{path}: {error}") from None


class _FormatError(Exception):
    pass


def _create_line_error(line: re.Match[bytes], cause: str) -> _FormatError:
    line_number = len(line.string[: line.start(1) + 1].splitlines())
    return _FormatError(f"line {line_number}, {line[1][:40].decode(errors='replace')!r}: {cause}")


def _read_header(content: bytes, position: int, end: int) -> tuple[Bits, int, int]:
    """Return a zero matrix of the declared size, the declared edge count and the end offset."""
    while (line := _LINE.match(content, position, end)) and _COMMENT.match(line[1]):
        position = line.end()
    if not line:
        raise _FormatError(
            "expected a line 'p edge VERTICES EDGES', got none: the file is empty or truncated"
        )
    if not (problem := _PROBLEM.fullmatch(line[1])):
        raise _create_line_error(
            line,
            "expected 'p edge VERTICES EDGES', so this is not a DIMACS graph in ASCII or UTF-8. "
            "Decompress a compressed file; read other formats with networkx or SciPy, then "
            "call Graph",
        )
    n = int(problem[1])
    if not 1 <= n <= MAX_VERTICES:
        raise _create_line_error(
            line, f"a graph must have between 1 and {MAX_VERTICES:,} vertices, got {n:,}"
        )
    return np.zeros((n, count_words(n)), np.uint64), int(problem[2]), line.end()


def _build_graph(bits: Bits) -> Graph:
    symmetrize_bits(bits)
    return Graph._from_bits(bits, range(1, len(bits) + 1))


def _read_text(content: bytes, backend: Backend) -> Graph:
    bits, declared, position = _read_header(content, 0, len(content))
    read_edges, listed = (kernel.read_edges if is_cython(backend) else adapter.read_edges), 0
    while True:
        position, count = read_edges(content, position, bits)  # the fast path for plain edge lines
        listed += count
        if not (line := _LINE.match(content, position)):
            break
        edge = _EDGE.fullmatch(line[1])
        if edge and 0 < (u := int(edge[1])) <= len(bits) and 0 < (v := int(edge[2])) <= len(bits):
            bits[u - 1, (v - 1) // 64] |= 1 << (v - 1) % 64
            listed += 1
        elif not (_COMMENT.match(line[1]) or _VERTEX_DATA.match(line[1])):
            raise _create_line_error(line, _describe_invalid_line(line, len(bits)))
        position = line.end()
    graph = _build_graph(bits)
    _check_edge_count(content, graph, declared, listed)
    return graph


def _describe_invalid_line(line: re.Match[bytes], n: int) -> str:
    if _PROBLEM.fullmatch(line[1]):
        return "a file must contain one graph, got a second 'p' line"
    if edge := re.match(rb"e\s+(-?\d{1,18})\s+(-?\d{1,18})\b", line[1]):
        for vertex in map(int, edge.groups()):
            if not 1 <= vertex <= n:
                return f"vertex {vertex} is out of range; vertices are numbered 1 to {n}"
    prefix = "the file is truncated, or " if line.end() == len(line.string) else ""
    return f"{prefix}this is neither an edge 'e VERTEX VERTEX' nor a comment 'c ...'"


def _check_edge_count(content: bytes, graph: Graph, declared: int, listed: int) -> None:
    # Some files declare twice the number of listed edges. A file truncated at half its length does
    # too, but its last vertex usually has degree 0.
    counts_twice = declared == 2 * listed == 2 * graph.edge_count and graph.degrees[-1] > 0
    if not (declared == listed or declared <= graph.edge_count or counts_twice):
        raise _FormatError(
            f"the 'p' line declares {declared:,} edges, but {listed:,} are listed "
            f"({graph.edge_count:,} distinct): the file is truncated, or the count is wrong"
        )
    if content[-1:].isdigit() and _is_last_number_truncated(content[-1000:], graph.n):
        last_line = content[-40:].splitlines()[-1].decode(errors="replace")
        raise _FormatError(
            f"the last line, {last_line!r}, is out of order and has no line break, so its last "
            "number may be truncated; if it is complete, add a line break"
        )


def _is_last_number_truncated(tail: bytes, n: int) -> bool:
    """Return whether `tail` has ten or more sorted edges, then one that may lack a digit."""
    edges = [(int(u), int(v)) for u, v in re.findall(rb"[\r\n]\s*e\s+(\d+)\s+(\d+)", tail)]
    if len(edges) <= 10 or edges[:-1] != sorted(edges[:-1]):
        return False
    u, v = edges[-1]
    return (u, v) <= edges[-2] and u == edges[-2][0] and 10 * v <= n


def _read_binary(content: bytes, header_start: int, position: int) -> Graph:
    """Parse the lower triangle, whose row i has i // 8 + 1 bytes, most significant bit first."""
    bits, _, _ = _read_header(content, header_start, position)
    widths = [row // 8 + 1 for row in range(len(bits))]
    if (size := position + sum(widths)) != len(content):
        cause = "is truncated" if len(content) < size else "has trailing bytes"
        raise _FormatError(
            f"the binary file {cause}: expected {size:,} bytes, got {len(content):,}"
        )
    octets, source = bits.view(np.uint8), np.frombuffer(content.translate(_BYTE_REVERSED), np.uint8)
    for row, width in enumerate(widths):
        octets[row, :width] = source[position : position + width]
        position += width
    rows = np.arange(len(bits))
    # Clear the padding bits of each row.
    octets[rows, rows // 8] &= ((1 << rows % 8) - 1).astype(np.uint8)
    return _build_graph(bits)
