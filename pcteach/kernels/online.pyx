"""The online potential rule; `pcteach.reference.online` explains it.

The gradient of the potential comes from a table of integers, so its product with a column does not
depend on the order of summation.
"""

import numpy as np

from libc.math cimport log
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t

from pcteach.kernels._include.interrupts cimport InterruptTimer, report_progress, start_timer

SLOPE_AT_BOUND = 2**20
MAX_SLOPE = 2**36  # the sum over 10⁸ rows still fits in 63 bits
MIN_EXPONENT = -20  # prevents underflow; SLOPE_AT_BOUND · exp(-20) already rounds to 0


cdef create_slope_table(constraints, double lam):
    """Tabulate the potential's negative slope times -1 and +1, for each row sum from -n to n."""
    lower_bound = -constraints.wall if constraints.symmetric else constraints.wall
    exponent = (lower_bound - np.arange(-constraints.n, constraints.n + 1)) * lam
    capped = exponent.clip(MIN_EXPONENT, log(MAX_SLOPE / SLOPE_AT_BOUND))
    lower_terms = np.rint(SLOPE_AT_BOUND * np.exp(capped)).astype(np.int64)
    slopes = lower_terms - np.flip(lower_terms) if constraints.symmetric else lower_terms
    return np.outer(slopes, [-1, 1]).ravel()


cdef inline int64_t score_next_column(
    uint32_t *table_indices, bint is_positive, const uint32_t *words, int bit,
    const int64_t *slope_table, Py_ssize_t m,
) noexcept nogil:
    """Add the previous column times its weight to the row sums, and return the next one's score.

    The next column is bit `bit` of `words`, and its score is its product with the negative
    gradient. A row's table index is 2 (n + its sum), plus 1 if its entry in the column is +1.
    """
    cdef Py_ssize_t r
    cdef int64_t score = 0
    cdef uint32_t disagrees
    for r in range(m):
        disagrees = (table_indices[r] & 1) ^ is_positive
        table_indices[r] = (table_indices[r] & ~1U) + 2 - 4 * disagrees + ((words[r] >> bit) & 1)
    for r in range(m):
        score += slope_table[table_indices[r]]
    return score


def online_signs(constraints, double lam):
    """Assign the weights in order, each with the sign that gives the lower potential.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    lam : float
        Input. The rate λ of the potential.

    Returns
    -------
    int8 array of shape (n,)
        The weights.
    """
    cdef const uint64_t[:, ::1] bits = constraints.rows
    cdef const int64_t[::1] slope_table = create_slope_table(constraints, lam)
    cdef Py_ssize_t n = constraints.n, m = constraints.m, j, r
    cdef int8_t[::1] x = np.empty(n, np.int8)
    # The first step adds 2 to each table index.
    cdef uint32_t[::1] table_indices = np.full(m, 2 * n - 2, np.uint32)
    cdef uint32_t[::1] words = np.empty(m, np.uint32)  # the next 32 columns of each row
    cdef InterruptTimer timer = start_timer()
    cdef bint is_positive = False
    with nogil:
        for j in range(n):
            if j % 32 == 0:
                for r in range(m):
                    words[r] = <uint32_t>(bits[r, j // 64] >> (j % 64))
            is_positive = score_next_column(
                &table_indices[0], is_positive, &words[0], j % 32, &slope_table[0], m
            ) >= 0
            x[j] = 1 if is_positive else -1
            report_progress(&timer, j)
    return np.asarray(x)
