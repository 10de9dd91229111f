"""Two Metropolis walkers on the set of solutions, coupled by an attractive force."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.types import Floats, Ints
from pcteach.reference.rows import room


def barrier(S: Floats, wall: float | Floats, n: int, symmetric: bool) -> Floats:
    """Return the log barrier φ(S), which increases towards the bound and is infinite beyond it.

    >>> barrier(np.array([0, 2, 4]), wall=3, n=9, symmetric=True).round(2)
    array([0.  , 0.35,  inf])
    """
    slack = room(S, wall, symmetric)
    gap = slack.clip(min=0) + 1  # the 1 keeps φ finite at zero slack
    weight = np.sin(np.pi / 2 * gap / (wall + 1)) if symmetric else np.tanh(gap / math.sqrt(n))
    return np.where(slack < 0, np.inf, np.log(1 / weight))


def walk_to_meet(
    G: Floats, kappa: float | Floats, ends: tuple[Ints, Ints], beta: float,
    forces: Iterable[float], rng: Generator, symmetric: bool = True,
) -> Iterator[tuple[int, int]]:  # fmt: skip
    """Yield the walker (0 or 1) and the coordinate of each flip, until the two points are equal.

    For each force f, each walker makes one Metropolis sweep with the energy β Σ φ + f · distance.

    >>> ends, rng = (np.array([1, -1]), np.array([-1, 1])), np.random.default_rng(0)
    >>> list(walk_to_meet(np.ones((1, 2)), 2, ends, 1.0, [5.0], rng))
    [(0, 0), (0, 1)]
    """
    points, n = np.array(ends), G.shape[1]
    bound = kappa * math.sqrt(n)
    for f in forces:
        for walker in 0, 1:
            x, y = points[walker], points[1 - walker]
            S = G @ x
            phi = barrier(S, bound, n, symmetric).sum()
            for j in range(n):
                new_S = S - 2 * x[j] * G[:, j]
                new_phi = barrier(new_S, bound, n, symmetric).sum()
                delta = beta * (new_phi - phi) + f * x[j] * y[j] if new_phi < np.inf else np.inf
                if rng.random() < math.exp(-max(delta, 0)):
                    x[j], S, phi = -x[j], new_S, new_phi
                    yield walker, j
                    if np.array_equal(x, y):
                        return
