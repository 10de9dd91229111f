"""`pcteach.reference.walkers` with the signature of `pcteach.kernels.walkers`."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Floats, Ints
from pcteach.adapters._arguments import normalize_patterns, to_column_major
from pcteach.reference import walkers


def walk_to_meet(
    constraints: Constraints,
    x: Ints,
    y: Ints,
    beta: float,
    forces: Floats,
    max_flips: int,
    rng: Generator,
) -> Ints:
    """Return one row (walker, coordinate) for each flip. `x` and `y` must differ."""

    def iterate_forces() -> Iterator[float]:
        for sweep, force in enumerate(forces.tolist()):
            report_progress(sweep)
            yield force

    G, kappa = normalize_patterns(constraints)
    moves = walkers.walk_to_meet(
        to_column_major(G), kappa, (x, y), beta, iterate_forces(), rng, constraints.symmetric
    )
    return np.array(list(islice(moves, max_flips)), np.int64).reshape(-1, 2)
