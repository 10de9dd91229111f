# Incremental updates of the row sums under single flips.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport abs

cdef enum:
    SUM_LIMIT = 1 << 30  # greater than any |row sum|


cdef inline void update_row_sums(
    int32_t *sums, const uint64_t *column, Py_ssize_t word_count, bint was_positive
) noexcept nogil:
    """Update `sums`, of length 64 · `word_count`, for a flip of the weight of `column`."""
    cdef Py_ssize_t half
    cdef uint32_t increase_mask, lane
    for half in range(2 * word_count):
        increase_mask = <uint32_t>(column[half >> 1] >> (32 * (half & 1)))
        increase_mask ^= 0 - <uint32_t>was_positive
        for lane in range(32):
            sums[32 * half + lane] += 4 * <int32_t>((increase_mask >> lane) & 1) - 2


cdef inline int32_t compute_height(
    const int32_t *sums, Py_ssize_t m, bint symmetric
) noexcept nogil:
    """Return -max|S| in the symmetric model, and min S otherwise."""
    cdef Py_ssize_t r
    cdef int32_t minimum = SUM_LIMIT, maximum = -SUM_LIMIT
    if symmetric:
        for r in range(m):
            maximum = max(maximum, abs(sums[r]))
        return -maximum
    for r in range(m):
        minimum = min(minimum, sums[r])
    return minimum
