"""`pcteach.reference.enumeration` with the signature of `pcteach.kernels.enumeration`."""

import math
from collections.abc import Iterator

import numpy as np

from pcteach._utils.bitsets import draw_random_bits, unpack_signs
from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bits, Ints
from pcteach.adapters._arguments import normalize_patterns
from pcteach.reference import enumeration
from pcteach.reference.rows import room

_BATCH_SIZE, _MAX_SAMPLES = 2**14, 2**20


def _iterate_blocks(constraints: Constraints) -> Iterator[Ints]:
    """Yield the reference's arrays of solutions, and report the enumerated fraction of the cube."""
    G, kappa = normalize_patterns(constraints)
    block_count = 2 ** (constraints.n - constraints.n // 2)
    for index, block in enumerate(enumeration.solutions(G, kappa, constraints.symmetric)):
        report_progress(index / block_count)
        yield block


def _is_estimate_above(constraints: Constraints, limit: int) -> bool:
    """Return whether a Monte Carlo estimate of the solution count significantly exceeds `limit`."""
    limit_fraction, solution_count = limit / 2**constraints.n, 0
    if limit_fraction >= 1:
        return False
    G, rng = constraints.to_numpy(), np.random.default_rng(0)
    bounds = np.broadcast_to(constraints.row_bounds, constraints.m)
    for sample_count in range(_BATCH_SIZE, _MAX_SAMPLES + 1, _BATCH_SIZE):
        points = unpack_signs(draw_random_bits(_BATCH_SIZE, constraints.n, rng), constraints.n)
        for row, bound in zip(G, bounds, strict=True):
            points = points[room(points @ row, bound, constraints.symmetric) >= 0]
            if len(points) == 0:
                break
        solution_count += len(points)
        expected = sample_count * limit_fraction
        standard_error = math.sqrt(expected * (1 - limit_fraction))
        if abs(solution_count - expected) > enumeration.CONFIDENCE_SIGMAS * standard_error:
            return solution_count > expected
    return False


def count_solutions(constraints: Constraints, threads: int) -> int:
    """Count the solutions. `threads` is ignored."""
    return enumeration.count_solutions(_iterate_blocks(constraints))


def solutions(constraints: Constraints, threads: int, limit: int) -> Bits | None:
    """Return the sorted codes of all solutions, or None if there are more than `limit`."""
    if _is_estimate_above(constraints, limit):
        return None
    codes, total = [], 0
    for block in _iterate_blocks(constraints):
        codes.append((block > 0) @ 2 ** np.arange(constraints.n))
        if (total := total + len(block)) > limit:
            return None
    return np.sort(np.concatenate(codes)).astype(np.uint64)
