"""`pcteach.reference.greedy` with the signature of `pcteach.kernels.greedy`."""

from itertools import takewhile, tee

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Ints, Numbers
from pcteach.reference import greedy, paths


def greedy_flips(
    constraints: Constraints, start: Ints, lam: float, min_height: float
) -> tuple[Ints, Numbers]:
    """Return the flips and the height of every point; stop before a height below `min_height`."""
    G = constraints.to_numpy()
    flips, flips_copy = tee(greedy.greedy_flips(G, start, lam, constraints.symmetric))
    path_heights = paths.heights(G, start, flips_copy, constraints.symmetric, constraints.tolerance)
    heights = [next(path_heights)]
    for height in takewhile(lambda height: min(height, heights[0]) >= min_height, path_heights):
        heights.append(height)
        report_progress(len(heights))
    return np.fromiter(flips, np.int64, len(heights) - 1), np.array(heights)
