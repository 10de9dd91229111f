"""Steepest descent on vertex sets, with a penalty for missing edges. It has no kernel."""

from collections.abc import Iterable, Iterator

import numpy as np

from pcteach._utils.types import Bools


def descent(adjacent: Bools, mu: float, start: Iterable[int]) -> Iterator[Bools]:
    """Yield the set, as a mask, after each flip of the vertex that lowers the energy most.

    The energy is E = μ (missing edges) - (edges), within the set. The descent ends at a local
    minimum. Ties go to the lowest index. After Gheissari, Jagannath and Xu.

    >>> triangle_with_tail = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])
    >>> [in_set.nonzero()[0] for in_set in descent(triangle_with_tail, 4, start=range(4))]
    [array([0, 1, 2])]
    """
    in_set = np.isin(np.arange(len(adjacent)), list(start))
    degrees = adjacent[in_set].sum(axis=0, dtype=int)  # neighbours in the set
    while True:
        missing = in_set.sum() - in_set - degrees
        delta_E = np.where(in_set, -1, 1) * (mu * missing - degrees)
        v = delta_E.argmin()
        if delta_E[v] >= 0:
            return
        in_set[v] = not in_set[v]
        degrees = degrees + adjacent[v] if in_set[v] else degrees - adjacent[v]
        yield in_set.copy()
