"""Connected components under single flips; `pcteach.reference.components` explains it.

Both entry points use a union-find forest, `links`, in which the root of a set is its least index.
A point is an n-bit code, with bit j set where x_j = +1.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport count_trailing_zeros
from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)

cdef enum:
    BLOCK = 8  # codes are compared 8 against 8, which gives one word of results
    MAX_ROOTS = 65  # the maximum root count for a point and its 64 neighbours


cdef inline int32_t find_root(int32_t *links, int32_t point) noexcept nogil:
    """Return the root of `point`, with path halving."""
    while links[point] != point:
        links[point] = links[links[point]]
        point = links[point]
    return point


cdef inline void union_sets(int32_t *links, int32_t first, int32_t second) noexcept nogil:
    first, second = find_root(links, first), find_root(links, second)
    links[max(first, second)] = min(first, second)


cdef inline uint64_t match_blocks(
    const uint64_t *left, const uint64_t *right, uint64_t bit
) noexcept nogil:
    """Return a mask in which bit 8i + j is set if ``left[i] == right[j] ^ bit``."""
    cdef uint64_t matches = 0, column, target
    cdef Py_ssize_t i, j
    for j in range(BLOCK):
        column, target = 0, right[j] ^ bit
        for i in range(BLOCK):
            column |= <uint64_t>(left[i] == target) << (BLOCK * i)
        matches |= column << j
    return matches


cdef int union_across_halves(
    const uint64_t *codes, int32_t *links, Py_ssize_t left, Py_ssize_t middle, Py_ssize_t stop,
    uint64_t bit, InterruptTimer *timer,
) except -1 nogil:
    """Merge the two sorted halves, and union each pair of codes that differ only in `bit`."""
    cdef Py_ssize_t right = middle, i
    cdef uint64_t left_code, right_code, matches
    # Vectorised merge, BLOCK codes at a time.
    while left + BLOCK <= middle and right + BLOCK <= stop:
        matches = match_blocks(codes + left, codes + right, bit)
        while matches:
            i = count_trailing_zeros(matches)
            union_sets(links, left + i // BLOCK, right + i % BLOCK)
            matches &= matches - 1
        left_code, right_code = codes[left + BLOCK - 1] | bit, codes[right + BLOCK - 1]
        left += BLOCK * (left_code <= right_code)
        right += BLOCK * (left_code >= right_code)
    while left < middle and right < stop:
        left_code, right_code = codes[left] | bit, codes[right]
        if left_code == right_code:
            union_sets(links, left, right)
        left += left_code <= right_code
        right += left_code >= right_code
    return check_interrupt(timer)


cdef int union_neighbours(
    const uint64_t *codes, int32_t *links, Py_ssize_t start, Py_ssize_t stop, uint64_t bit,
    InterruptTimer *timer,
) except -1 nogil:
    """Union all neighbours in a sorted range of codes that agree above `bit`, recursively."""
    cdef Py_ssize_t middle = start, span = stop - start, i, j
    cdef uint64_t difference
    if span <= BLOCK:
        for i in range(start, stop):
            for j in range(start, i):
                difference = codes[i] ^ codes[j]
                if difference & (difference - 1) == 0:
                    union_sets(links, i, j)
        return 0
    while not (codes[start] ^ codes[stop - 1]) & bit:
        bit >>= 1
    while span > 1:  # binary search for the last code without `bit`
        middle += 0 if codes[middle + span // 2] & bit else span // 2
        span -= span // 2
    middle += 1
    union_neighbours(codes, links, start, middle, bit, timer)
    union_neighbours(codes, links, middle, stop, bit, timer)
    return union_across_halves(codes, links, start, middle, stop, bit, timer)


def clusters(const uint64_t[::1] codes, int n):
    """Label the connected components, in order of descending size.

    Parameters
    ----------
    codes : uint64 array of shape (point_count,)
        Input. Distinct points, in ascending order.
    n : int
        Input. The number of coordinates, from 1 to 64.

    Returns
    -------
    labels : int64 array of shape (point_count,)
        The cluster of each point.
    sizes : int64 array of shape (cluster_count,)
        The number of points in each cluster.
    """
    cdef Py_ssize_t point_count = codes.shape[0], point, size, count = 0
    cdef int32_t[::1] links = np.arange(point_count + 1, dtype=np.int32)
    cdef int32_t[::1] root_sizes = np.zeros(point_count, np.int32)
    # The next unused label for each cluster size.
    cdef int32_t[::1] next_label = np.zeros(point_count + 1, np.int32)
    cdef int64_t[::1] labels = np.empty(point_count, np.int64), sizes
    cdef int64_t max_size = 0
    cdef InterruptTimer timer = start_timer()
    with nogil:
        if point_count:
            union_neighbours(&codes[0], &links[0], 0, point_count, <uint64_t>1 << (n - 1), &timer)
        for point in range(point_count):  # a parent precedes its children, so one pass suffices
            links[point] = links[links[point]]
            root_sizes[links[point]] += 1
            check_interrupt(&timer)
        for point in range(point_count):  # counting sort of the clusters by descending size
            next_label[root_sizes[point]] += 1
            max_size = max(max_size, root_sizes[point])
        for size in range(max_size, 0, -1):
            next_label[size], count = count, count + next_label[size]
    sizes = np.empty(count, np.int64)
    with nogil:
        for point in range(point_count):
            size = root_sizes[point]
            if size:
                labels[point] = next_label[size]
                sizes[labels[point]] = size
                next_label[size] += 1
            else:
                labels[point] = labels[links[point]]
            check_interrupt(&timer)
    return np.asarray(labels), np.asarray(sizes)


cdef inline Py_ssize_t find_slot(
    const int32_t *slots, int slot_bits, int n, const uint64_t *codes, uint64_t code
) noexcept nogil:
    """Return the slot of `code`, or the empty slot where it belongs.

    The table uses Fibonacci hashing and linear probing. A slot holds an index into `codes` plus
    one, or 0 if it is empty.
    """
    if slot_bits == n:  # direct addressing: the table has a slot for every code
        return code
    cdef Py_ssize_t slot = (code * <uint64_t>0x9E3779B97F4A7C15ULL) >> (64 - slot_bits)
    while slots[slot] and codes[slots[slot] - 1] != code:
        slot = (slot + 1) & ((<Py_ssize_t>1 << slot_bits) - 1)
    return slot


def merges(const uint64_t[::1] codes, int n):
    """Insert the points in order, and record each merge of two clusters.

    Parameters
    ----------
    codes : uint64 array of shape (point_count,)
        Input. Distinct points, in order of insertion.
    n : int
        Input. The number of coordinates, from 1 to 64.

    Returns
    -------
    parents : int64 array of shape (point_count,)
        For each point, the root that absorbed it, or -1 if it is still a root.
    saddles : int64 array of shape (point_count,)
        The index of the point whose insertion caused that merge, or -1.
    """
    cdef int slot_bits = min(len(codes).bit_length() + 2, n), j, count
    cdef int32_t[::1] slots = np.zeros(<Py_ssize_t>1 << slot_bits, np.int32)
    cdef int32_t[::1] links = np.empty(len(codes), np.int32)
    cdef int64_t[::1] parents = np.empty(len(codes), np.int64), saddles = np.empty_like(parents)
    cdef int32_t[MAX_ROOTS] roots
    cdef int32_t point, other, min_root
    cdef uint64_t neighbour
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for point in range(codes.shape[0]):
            links[point], parents[point], saddles[point] = point, -1, -1
            roots[0], min_root, count = point, point, 1
            for j in range(n):
                neighbour = codes[point] ^ (<uint64_t>1 << j)
                other = slots[find_slot(&slots[0], slot_bits, n, &codes[0], neighbour)]
                if other:
                    roots[count] = find_root(&links[0], other - 1)
                    min_root = min(min_root, roots[count])
                    count += 1
            for j in range(count):
                other = roots[j]
                if other != min_root:
                    links[other], parents[other], saddles[other] = min_root, min_root, point
            slots[find_slot(&slots[0], slot_bits, n, &codes[0], codes[point])] = point + 1
            report_progress(&timer, point)
    return np.asarray(parents), np.asarray(saddles)
