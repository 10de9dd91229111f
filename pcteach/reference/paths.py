"""Paths of single flips: verification and loop erasure."""

from collections.abc import Iterable, Iterator

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import room


def heights(
    G: Floats, x: Ints, flips: Iterable[int], symmetric: bool = True, tolerance: float | Floats = 0
) -> Iterator[float]:
    """Yield the height of x and of each later point: the minimum slack at κ = 0, plus `tolerance`.

    The height is -max|S| in the symmetric model, and min S otherwise.

    >>> import numpy as np
    >>> list(heights(np.ones((1, 4)), np.array([1, 1, -1, -1]), [0, 1, 0]))
    [0.0, -2.0, -4.0, -2.0]
    """
    x, S = x.copy(), G @ x
    yield float((room(S, 0, symmetric) + tolerance).min())
    for j in flips:
        x[j], S = -x[j], S - 2 * x[j] * G[:, j]
        yield float((room(S, 0, symmetric) + tolerance).min())


def erase_loops(flips: Iterable[int]) -> list[int]:
    """Return the indices of the steps that remain after chronological loop erasure.

    >>> erase_loops([0, 1, 2, 1, 2, 2])
    [0, 5]
    """
    point = 0  # bit j is set if coordinate j differs from the start
    path = {point: -1}  # maps each point of the loop-erased path to the step that enters it
    for step, j in enumerate(flips):
        point ^= 1 << j
        path.setdefault(point, step)
        while next(reversed(path)) != point:
            path.popitem()
    return list(path.values())[1:]
