"""The records that the kernels and adapters of the chains on cliques return. Times are attempts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcteach._utils.types import Bits, Floats, Ints


class ChainOutcome(NamedTuple):
    """The state of one chain after its last move."""

    members: Ints
    clock: float  # the time of the last move
    move_count: int
    move_probability: float  # the probability that the next attempt changes the clique
    time_at_size: Floats
    snapshots: Bits  # the clique, as a bitset, at each snapshot time before `clock`
    move_times: Floats  # empty unless the history was requested
    move_codes: NDArray[np.int32]  # v for adding vertex v, and -1 - v for removing it


class TemperingOutcome(NamedTuple):
    """The final state of all replicas. `clock` and `move_count` are totals."""

    cliques: list[Ints]
    clock: float
    move_count: int
    is_absorbed: bool  # whether the run stopped after a swap round because no replica can move
    time_at_size: Floats  # one row for each replica
    swap_counts: Ints  # the accepted swaps between replicas i and i + 1
    round_count: int
