"""Approximate message passing on packed signs; `pcteach.reference.amp` explains it.

An iteration is two products with G and O(m + n) other operations. So this kernel replaces only
the products, and runs the reference's loop on them.

The product kernel takes small integers. Each product therefore rounds the *increment* of its
vector, and carries the rounding error over to the next one (error feedback). The increments
shrink as the iteration converges, so the fixed point has the precision of float64.
"""

import math

import numpy as np

from libc.stdint cimport int32_t, uint64_t

from pcteach.kernels._include.interrupts cimport InterruptTimer
from pcteach.kernels._include.sign_matvec cimport (
    TILE, add_product, create_tiles, create_transposed_tiles,
)

from pcteach.reference import amp

MAX_LEVEL = 63  # the largest entry of an increment is rounded to ±MAX_LEVEL


cdef class _IncrementalMatrix:
    """A matrix of signs whose `@` is accurate for a converging sequence of vectors."""
    cdef public object shape, T
    # The tiles of the transposed matrix, because add_product computes vector · matrix.
    cdef const uint64_t[:, :, ::1] tiles
    cdef object vector, product  # the sum of the rounded increments, and its exact product
    cdef InterruptTimer timer

    def __init__(self, tiles, shape):
        self.tiles, self.shape = tiles, shape
        self.vector, self.product = np.zeros(shape[1]), np.zeros(shape[0])

    def __matmul__(self, vector):
        increment = vector - self.vector
        unit = max(np.abs(increment).max() / MAX_LEVEL, 1e-300)
        levels = np.rint(increment / unit)
        cdef const int32_t[::1] weights = levels.astype(np.int32)
        cdef double[::1] sums = np.zeros(TILE * self.tiles.shape[0])
        cdef Py_ssize_t row_count = self.shape[0]
        with nogil:
            add_product(
                &sums[0], &weights[0], &self.tiles[0, 0, 0], weights.shape[0], row_count,
                &self.timer,
            )
        self.vector = self.vector + unit * levels
        self.product = self.product + unit * np.asarray(sums)[:row_count]
        return self.product


def iterate_amp(constraints, get_field, damping):
    """Return the reference's generator of the fields, shape (n,), and the entropy per weight.

    Parameters
    ----------
    constraints : Constraints, input
        G as bitsets of shape (m, ⌈n/64⌉), and the bound on its row sums.
    get_field : callable, input
        Maps the rows' total message, shape (n,), to the external field.
    damping : float, input
        The weight of the old value in each update.
    """
    m, n = constraints.m, constraints.n
    G = _IncrementalMatrix(create_transposed_tiles(constraints.rows), (m, n))
    G.T = _IncrementalMatrix(create_tiles(constraints.rows), (n, m))
    kappa = constraints.wall / math.sqrt(n)
    return amp.iterate_amp(G, kappa, get_field, damping, constraints.symmetric)
