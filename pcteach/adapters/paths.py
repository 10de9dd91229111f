"""`pcteach.reference.paths` with the signature of `pcteach.kernels.paths`."""

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Ints, Numbers
from pcteach.adapters._arguments import to_column_major
from pcteach.reference import paths


def heights(constraints: Constraints, start: Ints, flips: Ints) -> Numbers:
    """Return the height of every point of a path."""
    G, x, n = to_column_major(constraints.to_numpy()), start.copy(), constraints.n
    result = np.empty(len(flips) + 1)
    for first in range(0, len(flips) or 1, n):  # recomputing S limits its rounding error
        batch = flips[first : first + n]
        batch_heights = paths.heights(G, x, batch, constraints.symmetric, constraints.tolerance)
        for step, height in enumerate(batch_heights, first):
            result[step] = height
            report_progress(step)
        np.negative.at(x, batch)
    return result


def erase_loops(flips: Ints, n: int) -> Ints:
    """Return the indices of the steps that remain after loop erasure."""
    return np.array(paths.erase_loops(flips.tolist()), np.int64)
