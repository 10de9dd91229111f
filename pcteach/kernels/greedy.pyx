"""The greedy path towards the antipode; `pcteach.reference.greedy` explains it.

The slopes of the potential are quantised to 1/255 of the largest. Half of the row sums equal their
value of two flips earlier, so the gains of even and odd steps are stored separately and updated
incrementally: only the changes of the slopes are multiplied by G. The bit in row r and column j of
`terms` is set if G[r, j] x[j] is +1, and the unflipped columns are contiguous at its start. Ties
are broken by the lowest coordinate.
"""

import numpy as np

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport get_bit
from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)
from pcteach.kernels._include.row_sums cimport compute_height
from pcteach.kernels._include.sign_matvec cimport TILE, WORDS, add_product, create_tiles

from pcteach._utils.bitsets import pack_bits

cdef enum:
    SLOPE_SCALE = 255
    MAX_EXPONENT = 7  # SLOPE_SCALE · exp(-7) rounds to 0
    COORDINATE_LIMIT = 1 << 27  # a power of two above the maximum n


cdef create_exp_table(double lam, n):
    """Tabulate the quantised exp(-λs), where s is a row's slack minus the minimum slack."""
    excess_slacks = np.arange(min(int(MAX_EXPONENT / lam) + 2, 2 * n + 1))
    return np.rint(SLOPE_SCALE * np.exp(-lam * excess_slacks)).astype(np.int32)


cdef create_terms(constraints, x):
    cdef uint64_t[:, :, ::1] terms = create_tiles(constraints.rows)
    cdef const uint64_t[::1] negative = pack_bits(np.less(x, 0))
    cdef Py_ssize_t m = constraints.m, r, w
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for r in range(m):
            for w in range(negative.shape[0]):
                terms[w // WORDS, r, w % WORDS] ^= negative[w]
            check_interrupt(&timer)
    return terms


cdef inline int32_t find_best_coordinate(
    const int64_t *gains, const int32_t *coordinates, Py_ssize_t count
) noexcept nogil:
    """Return the coordinate of maximum gain. The low bits of the key hold it and break ties."""
    cdef int64_t min_key = INT64_MAX
    cdef Py_ssize_t j
    for j in range(count):
        min_key = min(min_key, coordinates[j] - gains[j] * COORDINATE_LIMIT)
    return min_key & (COORDINATE_LIMIT - 1)


cdef inline void flip_and_remove_column(
    uint64_t[:, :, ::1] terms, int32_t *S, Py_ssize_t m, size_t column, size_t last
) noexcept nogil:
    """Update the row sums S for the flip of `column`, then overwrite it with column `last`."""
    cdef uint64_t *target = &terms[column // TILE, 0, column % TILE // 64]
    cdef const uint64_t *source = &terms[last // TILE, 0, last % TILE // 64]
    cdef uint64_t term
    cdef Py_ssize_t r
    for r in range(m):
        term = get_bit(target + WORDS * r, column % 64)
        S[r] += 2 - 4 * <int32_t>term
        target[WORDS * r] ^= (term ^ get_bit(source + WORDS * r, last % 64)) << (column % 64)


def greedy_flips(constraints, const int64_t[::1] start, double lam, double min_height):
    """Flip each coordinate once in greedy order, while the height is at least `min_height`.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    start : int64 array of shape (n,)
        Input. The first point.
    lam : float
        Input. The rate λ of the potential.
    min_height : float
        Input. The path ends before its first point below this height.

    Returns
    -------
    flips : int32 array of shape (flip_count,)
        The flipped coordinates.
    heights : int32 array of shape (flip_count + 1,)
        The height of each point.
    """
    cdef const int32_t[::1] exp_table = create_exp_table(lam, constraints.n)
    cdef bint symmetric = constraints.symmetric
    cdef Py_ssize_t n = constraints.n, m = constraints.m, remaining = n, r, column
    cdef Py_ssize_t last_index = len(exp_table) - 1
    cdef uint64_t[:, :, ::1] terms = create_terms(constraints, start)
    cdef int32_t[::1] S = constraints.compute_row_sums(np.asarray(start)).astype(np.int32)
    cdef int32_t[:, ::1] slopes = np.zeros((2, m), np.int32)
    cdef int32_t[::1] changes = np.empty(m, np.int32)
    # Maps each column index to its coordinate.
    cdef int32_t[::1] coordinates = np.arange(n, dtype=np.int32)
    # The inverse permutation of `coordinates`.
    cdef int32_t[::1] column_indices = coordinates.copy()
    cdef int32_t[::1] flips = np.empty(n, np.int32), heights = np.empty(n + 1, np.int32)
    cdef int64_t[:, ::1] gains = np.zeros((2, TILE * terms.shape[0]), np.int64)
    cdef int32_t slope, best, height = compute_height(&S[0], m, symmetric)
    cdef InterruptTimer timer = start_timer(), progress_timer = start_timer()
    heights[0] = height
    with nogil:
        while remaining and height >= min_height:
            for r in range(m):
                slope = -exp_table[min(S[r] - height, last_index)]
                if symmetric:
                    slope += exp_table[min(-S[r] - height, last_index)]
                slopes[remaining & 1, r], changes[r] = slope, slope - slopes[remaining & 1, r]
            add_product(
                &gains[remaining & 1, 0], &changes[0], &terms[0, 0, 0], m, remaining, &timer
            )
            best = find_best_coordinate(&gains[remaining & 1, 0], &coordinates[0], remaining)
            column = column_indices[best]
            flip_and_remove_column(terms, &S[0], m, column, remaining - 1)
            height = compute_height(&S[0], m, symmetric)
            if height >= min_height:
                flips[n - remaining], heights[n - remaining + 1] = best, height
                remaining -= 1
                gains[0, column], gains[1, column] = gains[0, remaining], gains[1, remaining]
                coordinates[column] = coordinates[remaining]
                column_indices[coordinates[column]] = column
            report_progress(&progress_timer, n - remaining)
    return np.array(flips[:n - remaining]), np.array(heights[:n - remaining + 1])
