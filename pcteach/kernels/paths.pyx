"""Path verification and loop erasure; `pcteach.reference.paths` explains it."""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)
from pcteach.kernels._include.row_sums cimport compute_height, update_row_sums
from pcteach.kernels._include.transpose cimport transpose_bits


def heights(constraints, start, const int64_t[::1] flips):
    """Compute the height of every point of a path.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    start : int64 array of shape (n,)
        Input. The first point.
    flips : int64 array of shape (flip_count,)
        Input. The coordinates to flip, from 0 to n - 1.

    Returns
    -------
    int64 array of shape (flip_count + 1,)
        The height of `start`, and the height after each flip.
    """
    cdef const uint64_t[:, ::1] bits = constraints.rows
    cdef Py_ssize_t m = bits.shape[0], word_count = (m + 63) // 64, step, j
    cdef uint64_t[:, ::1] columns = np.empty((64 * bits.shape[1], word_count), np.uint64)
    cdef int8_t[::1] x = start.astype(np.int8)
    cdef int32_t[::1] sums = np.zeros(64 * word_count, np.int32)
    cdef int64_t[::1] result = np.empty(len(flips) + 1, np.int64)
    cdef bint symmetric = constraints.symmetric
    cdef InterruptTimer timer = start_timer()
    np.asarray(sums)[:m] = constraints.compute_row_sums(start)
    with nogil:
        transpose_bits(bits, &columns[0, 0], word_count, 1)
        result[0] = compute_height(&sums[0], m, symmetric)
        for step in range(flips.shape[0]):
            j = flips[step]
            update_row_sums(&sums[0], &columns[j, 0], word_count, x[j] > 0)
            x[j], result[step + 1] = -x[j], compute_height(&sums[0], m, symmetric)
            report_progress(&timer, step)
    return np.asarray(result)


cdef inline uint64_t hash_coordinate(uint64_t value) noexcept nogil:
    """Hash a coordinate with the SplitMix64 finaliser."""
    value = (value + 1) * 0x9E3779B97F4A7C15ULL
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL
    return value ^ (value >> 31)


cdef bint is_closed_loop(
    const int64_t *flips, const int64_t *steps, Py_ssize_t count, uint8_t *parities
) noexcept nogil:
    """Return whether `steps` flip each coordinate an even number of times.

    `parities` is a workspace that is all 0 before and after the call.
    """
    cdef Py_ssize_t k
    cdef uint8_t any_odd = 0
    for k in range(count):
        parities[flips[steps[k]]] ^= 1
    for k in range(count):
        any_odd |= parities[flips[steps[k]]]
        parities[flips[steps[k]]] = 0
    return not any_odd


def erase_loops(const int64_t[::1] flips, Py_ssize_t n):
    """Apply chronological loop erasure to a path.

    Parameters
    ----------
    flips : int64 array of shape (flip_count,)
        Input. The coordinates to flip, from 0 to n - 1.
    n : int
        Input. The number of coordinates.

    Returns
    -------
    int64 array of shape (remaining_count,)
        The indices in `flips` of the steps that remain, in ascending order.
    """
    # The points of the loop-erased path are indexed from 1 and stored in a chained hash table,
    # under their Zobrist hash. Removal is last in, first out, so it always unlinks a chain's head.
    cdef uint64_t bucket_count = 1 << int(len(flips)).bit_length()
    cdef int32_t[::1] heads = np.empty(bucket_count, np.int32)
    cdef int32_t[::1] links = np.zeros(len(flips) + 2, np.int32)
    cdef uint64_t[::1] hashes = np.zeros(len(flips) + 2, np.uint64)
    cdef int64_t[::1] steps = np.empty(len(flips) + 2, np.int64)  # the step that leaves each point
    cdef uint8_t[::1] parities = np.zeros(n, np.uint8)
    cdef Py_ssize_t step, match, last = 1
    cdef uint64_t point_hash
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for step in range(heads.shape[0]):  # unlike np.zeros, this loop is interruptible
            heads[step] = step == 0  # point 1 has the hash 0
            check_interrupt(&timer)
        for step in range(flips.shape[0]):
            steps[last], point_hash = step, hashes[last] ^ hash_coordinate(flips[step])
            match = heads[point_hash & (bucket_count - 1)]
            while match and not (
                hashes[match] == point_hash
                and is_closed_loop(&flips[0], &steps[match], last + 1 - match, &parities[0])
            ):
                match = links[match]
            if match:
                while last > match:
                    heads[hashes[last] & (bucket_count - 1)] = links[last]
                    last -= 1
            else:
                last += 1
                hashes[last], links[last] = point_hash, heads[point_hash & (bucket_count - 1)]
                heads[point_hash & (bucket_count - 1)] = last
            check_interrupt(&timer)
    return np.asarray(steps)[1:last]
