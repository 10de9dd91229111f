"""`pcteach.reference.annealing` with the signature of `pcteach.kernels.annealing`."""

import math

import numpy as np
from numpy.random import Generator

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Floats, Ints
from pcteach.adapters._arguments import normalize_patterns, to_column_major
from pcteach.reference import annealing


def anneal(
    constraints: Constraints, start: Ints, betas: Floats, rng: Generator
) -> tuple[Ints, Ints]:
    """Return the last point, and the energy at the start and after each sweep; stop at energy 0."""
    G, kappa = normalize_patterns(constraints)
    n, x = constraints.n, start
    energies = [annealing.energy(G @ x, kappa * math.sqrt(n), constraints.symmetric)]
    states = annealing.anneal(to_column_major(G), kappa, x, betas, rng, constraints.symmetric)
    while energies[-1] > 0 and len(energies) <= len(betas):
        report_progress(len(energies) - 1)
        for _ in range(n):
            x, energy = next(states)
            if energy == 0:
                break
        energies.append(energy)
    return x, np.array(energies, np.int64)
