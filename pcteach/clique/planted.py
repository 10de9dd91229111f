"""Random graphs with a planted clique."""

import numpy as np

from pcteach._utils.bitsets import count_words, draw_random_bits, iterate_row_blocks, pack_bits
from pcteach._utils.types import Seed
from pcteach._utils.validation import check_integer, check_number
from pcteach.clique.bit_matrix import symmetrize_bits
from pcteach.clique.conversion import MAX_VERTICES
from pcteach.clique.graph import Graph


def planted_graph(n: int, k: int, *, p: float = 0.5, rng: Seed = None) -> Graph:
    """Draw an Erdős-Rényi graph with a planted clique.

    It takes O(n²) time, and little more memory than the graph's n²/8 bytes.

    Parameters
    ----------
    n : int
        The number of vertices, at most 100,000.
    k : int
        The size of the clique, whose members are chosen uniformly at random.
    p : float
        The probability that any other pair is an edge.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.

    Returns
    -------
    Graph
        The graph, with the sorted members of the clique in `planted`.

    Examples
    --------
    >>> graph = planted_graph(200, 20, rng=0)
    >>> graph.is_clique(graph.planted)
    True
    """
    n = check_integer("n", n, 1, MAX_VERTICES)
    k = check_integer("k", k, 1, n)
    p = check_number("p", p, 0, 1)
    rng = np.random.default_rng(rng)

    bits = np.zeros((n, count_words(n)), np.uint64)
    for rows in iterate_row_blocks(n, n, entries=2**20):
        row_count, width = rows.stop - rows.start, rows.stop
        random_edges = (
            draw_random_bits(row_count, width, rng)
            if p == 0.5
            else pack_bits(rng.random((row_count, width)) < p)
        )
        below_diagonal = pack_bits(np.tri(row_count, width, rows.start - 1, dtype=np.bool_))
        bits[rows, : count_words(width)] = random_edges & below_diagonal
    symmetrize_bits(bits)

    planted = np.sort(rng.choice(n, k, replace=False))
    bits[planted] |= pack_bits(np.isin(np.arange(n), planted))
    graph = Graph._from_bits(bits, range(n), planted)
    graph._p = p
    return graph
