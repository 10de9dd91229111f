"""`pcteach.reference.tree` with the signature of `pcteach.kernels.tree`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bools, Ints, Numbers
from pcteach.adapters._arguments import to_rounds
from pcteach.reference import tree
from pcteach.reference.rows import room


def _memoize_round(compute_block: tree.Round) -> tree.Round:
    """Cache the last two results, since the traversal evaluates each prefix as T_next and as T."""
    cached = lru_cache(2)(lambda T: compute_block(np.frombuffer(T, np.int64)))
    return lambda T: cached(T.astype(np.int64).tobytes())


def _iterate_points(A: list[tree.Round], x: Ints, edges: Ints, target: Ints) -> Iterator[Ints]:
    """Yield the points from x to A(v), last block first, and then change block 0 to `target`."""
    for i in reversed(range(len(edges) - 1)):
        T, block = x[: edges[i]], x[edges[i] : edges[i + 1]]
        yield from tree.bridge(A[i:], T, block, A[i - 1](T) if i else target)


def bridge(
    constraints: Constraints, start: Ints, offsets: Numbers, edges: Ints, voters: Ints,
    weighted: Bools, chunk_size: int,
) -> Iterator[tuple[Ints, Numbers]]:  # fmt: skip
    """Yield the flips from `start` to A(-v) and the height after each, in chunks.

    `offsets` are the row sums of columns that are held fixed. They become one more column at the
    end of block 0, whose weight stays +1.
    """
    n_0, symmetric = edges[1], constraints.symmetric
    G, x = np.insert(constraints.to_numpy(), n_0, offsets, axis=1), np.insert(start, n_0, 1)
    rounds, weighted_rounds = to_rounds(edges, voters, weighted)
    functions = tree.round_functions(G / constraints.scale, rounds, symmetric, weighted_rounds)
    A = [_memoize_round(function) for function in functions]
    points = _iterate_points(A, x, edges + (edges > 0), target=np.append(-start[:n_0], 1))
    S, step_count = G @ x, 0
    while True:
        flips, heights = list[int](), []
        for point in islice(points, chunk_size):
            report_progress(len(flips))
            j, x = int(np.argmax(point != x)), point
            flips.append(j - (j > n_0))
            step_count += 1
            # Recomputing S every n steps limits its rounding error.
            S = S + 2 * x[j] * G[:, j] if step_count % len(x) else G @ x
            heights.append((room(S, 0, symmetric) + constraints.tolerance).min())
        if not flips:
            return
        yield np.array(flips, np.int64), np.array(heights)
