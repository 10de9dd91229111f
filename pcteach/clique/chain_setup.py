"""Validation of the initial state and the target size of a chain on cliques."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.bitsets import unpack_bits
from pcteach._utils.types import Ints
from pcteach._utils.validation import check_flag, check_integer, check_type
from pcteach.clique.graph import Graph


class ChainSetup(NamedTuple):
    k: int
    start: Ints
    target_size: int  # the size at which to stop, or -1 for no target
    sizes: Ints  # every size that the chain can reach


def validate_chain_arguments(
    graph: Graph, k: int, start: ArrayLike | None, stop: bool
) -> ChainSetup:
    check_type("graph", graph, Graph)
    k = check_integer("k", k, 1, graph.n)
    members = graph.check_vertices([] if start is None else start, "start")
    if not graph.is_clique(members):
        for u in members:
            is_adjacent = unpack_bits(graph.bits[u], graph.n)[members] | (members == u)
            if not is_adjacent.all():
                v = members[is_adjacent.argmin()]
                raise ValueError(f"start must be a clique, got non-adjacent vertices {u} and {v}")
    if check_flag("stop", stop):
        target_size = max(k, len(members))
        return ChainSetup(k, members, target_size, np.arange(target_size + 1))
    return ChainSetup(k, members, -1, np.arange(graph.degrees.max() + 2))
