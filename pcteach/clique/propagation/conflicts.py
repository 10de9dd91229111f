"""Detection of runs whose result depends on the kernel's non-edge weight of 1e-30 instead of 0.

That requires odds above 1e30 at both ends of a non-edge, as when a member of a large clique has a
twin: a non-adjacent vertex with the same neighbours. Nearly all other marginals are then 0, so the
exact reference can finish the run on the few remaining candidates.
"""

import math

import numpy as np

from pcteach._utils.bitsets import iterate_row_blocks, unpack_bits
from pcteach._utils.types import Floats, Ints
from pcteach.clique.graph import Graph

# Log-odds below this stay negligible, even without the ln(1e30) = 69 that one non-edge subtracts.
_NEGLIGIBLE_LOG_ODDS = -100
# If all edges together add less than this to a log-odds, the non-edge weight has no effect.
_SAFE_LOG_ODDS = 40


def select_candidates(log_odds: Floats) -> Ints:
    return np.flatnonzero(log_odds > _NEGLIGIBLE_LOG_ODDS)


def has_conflict(graph: Graph, log_odds: Floats, edge_weight: float, tolerance: float) -> bool:
    """Return whether two non-adjacent vertices have ψ + ψ' > 1, which no fixed point allows."""
    if graph.n * math.log(edge_weight) < _SAFE_LOG_ODDS:
        return False
    likely, candidates = np.flatnonzero(log_odds > 0), select_candidates(log_odds)
    for block in iterate_row_blocks(len(likely), graph.n):
        rows = likely[block]
        is_adjacent = unpack_bits(graph.bits[rows], graph.n)[:, candidates]
        is_sum_above_one = log_odds[rows, None] + log_odds[candidates] > 10 * tolerance + 1e-6
        if (~is_adjacent & (rows[:, None] != candidates) & is_sum_above_one).any():
            return True
    return False
