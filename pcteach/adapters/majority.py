"""`pcteach.reference.majority` with the signature of `pcteach.kernels.majority`."""

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.types import Bools, Ints, Numbers
from pcteach.adapters._arguments import normalize_patterns, to_rounds
from pcteach.reference import majority


def multiscale_majority(
    constraints: Constraints, start: Ints, edges: Ints, voters: Ints, weighted: Bools, record: bool
) -> tuple[Ints, Numbers]:
    """Return the point, and the row sums after every round or, without `record`, after the last."""
    G, _ = normalize_patterns(constraints)
    rounds, weighted_rounds = to_rounds(edges, voters, weighted)
    history = []
    for state in majority.multiscale_majority(
        G, start, rounds, constraints.symmetric, weighted_rounds
    ):
        x, S = state
        if record:
            history.append(S)
    return x, np.array(history or [S]) * constraints.scale
