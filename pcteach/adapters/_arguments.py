"""Conversions from the kernels' arguments to those of the perceptron's references."""

import math

import numpy as np

from pcteach._utils.bitsets import iterate_row_blocks
from pcteach._utils.cancellation import interruptible
from pcteach._utils.constraints import Constraints
from pcteach._utils.types import Bools, Floats, Ints
from pcteach.reference.majority import Rounds

_MIN_ROW_SCALE = 1e-100  # prevents division by zero for a row of zeros
_MIN_BOUND = 0.01  # a symmetric bound of 0 would make ln P infinite

to_column_major = interruptible(np.asfortranarray)  # for references that read G column by column


def normalize_patterns(constraints: Constraints) -> tuple[Floats, float | Floats]:
    """Return G and κ, divided by the root mean square of G's entries.

    κ includes the rounding tolerance, so for real patterns it has one entry for each row.
    """
    G = constraints.to_numpy()
    for rows in iterate_row_blocks(*G.shape):
        G[rows] /= constraints.scale
    return G, constraints.row_bounds / constraints.scale / math.sqrt(constraints.n)


def normalize_rows(constraints: Constraints) -> tuple[Floats, Floats]:
    """Return G and each row's κ, scaled so that G_rj² is 1 on average in every row."""
    G, kappa = normalize_patterns(constraints)
    row_scales = np.empty(constraints.m)
    for rows in iterate_row_blocks(*G.shape):
        row_scales[rows] = np.sqrt(np.mean(G[rows] ** 2, axis=1)).clip(_MIN_ROW_SCALE)
        G[rows] /= row_scales[rows, None]
    kappas = kappa / row_scales
    if constraints.symmetric:
        kappas = kappas.clip(_MIN_BOUND / math.sqrt(constraints.n))
    return G, kappas


def to_rounds(edges: Ints, voters: Ints, weighted: Bools) -> tuple[Rounds, set[int]]:
    """Convert a schedule to the pairs (n_i, m_i) and the indices of the weighted rounds."""
    pairs = zip(np.diff(edges)[1:].tolist(), voters[1:].tolist(), strict=True)
    return list(pairs), set(np.flatnonzero(weighted).tolist())
