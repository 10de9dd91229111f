"""Hamming distances between points; `pcteach.reference.distances` explains it.

A point is an n-bit code, so a distance is the popcount of an XOR. Diameters are found by branch and
bound, with the codes of a cluster partitioned into shells by their distance from a centre.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport BLOCK_WORDS, popcount
from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)

cdef enum:
    BIN_COUNT = 65  # distances range from 0 to 64
    MAX_BRUTE_FORCE_PAIRS = 512  # up to this many pairs, brute force is faster than branching
    LONG_BATCH = 128
    SHORT_BATCH = 16
    CENTRE_SAMPLE_SIZE = 512


cdef void accumulate_distances(
    const uint64_t *codes, Py_ssize_t code_count, uint64_t centre, int64_t *joint, int64_t *counts
) noexcept nogil:
    """Count distances in pairs in the 2D histogram `joint`, which halves the scattered writes."""
    cdef int64_t[LONG_BATCH] cells
    # Without AVX-512 popcounts are slow, and a short batch lets them overlap with the writes.
    cdef Py_ssize_t i, batch = LONG_BATCH if BLOCK_WORDS == 8 else SHORT_BATCH
    while code_count >= 2 * batch:
        for i in range(batch):
            cells[i] = BIN_COUNT * popcount(codes[i] ^ centre) + popcount(codes[batch + i] ^ centre)
        for i in range(batch):
            joint[cells[i]] += 1
        codes, code_count = codes + 2 * batch, code_count - 2 * batch
    for i in range(code_count):
        counts[popcount(codes[i] ^ centre)] += 1


cdef void flush_histogram(int64_t *joint, int64_t *counts, int n) noexcept nogil:
    """Add both marginals of `joint` to `counts`, and reset `joint` to 0."""
    cdef Py_ssize_t first, second, row_total
    for first in range(n + 1):
        row_total = 0
        for second in range(n + 1):
            row_total += joint[BIN_COUNT * first + second]
            counts[second] += joint[BIN_COUNT * first + second]
            joint[BIN_COUNT * first + second] = 0
        counts[first] += row_total


def distance_counts(const uint64_t[::1] codes, const uint64_t[::1] centres, int n):
    """Count the points at each Hamming distance from each centre.

    Parameters
    ----------
    codes : uint64 array of shape (point_count,)
        Input. The points.
    centres : uint64 array of shape (centre_count,)
        Input. The points from which distances are measured.
    n : int
        Input. The number of coordinates, from 1 to 64.

    Returns
    -------
    int64 array of shape (centre_count, n + 1)
        Entry [i, d] is the number of points at distance d from centre i.
    """
    cdef int64_t[:, ::1] counts = np.zeros((len(centres), n + 1), np.int64)
    cdef int64_t[::1] joint = np.zeros(BIN_COUNT * BIN_COUNT, np.int64)
    cdef Py_ssize_t row
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for row in range(centres.shape[0] if codes.shape[0] else 0):
            accumulate_distances(
                &codes[0], codes.shape[0], centres[row], &joint[0], &counts[row, 0]
            )
            flush_histogram(&joint[0], &counts[row, 0], n)
            report_progress(&timer, row)
    return np.asarray(counts)


def count_pair_distances(const uint64_t[::1] codes, int n):
    """Count the unordered pairs of points at each Hamming distance.

    Parameters
    ----------
    codes : uint64 array of shape (point_count,)
        Input. The points.
    n : int
        Input. The number of coordinates, from 1 to 64.

    Returns
    -------
    int64 array of shape (n + 1,)
        Entry d is the number of pairs at distance d.
    """
    cdef int64_t[::1] counts = np.zeros(n + 1, np.int64)
    cdef int64_t[::1] joint = np.zeros(BIN_COUNT * BIN_COUNT, np.int64)
    cdef Py_ssize_t index
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for index in range(codes.shape[0]):
            accumulate_distances(&codes[0], index, codes[index], &joint[0], &counts[0])
            report_progress(&timer, 0.5 * index * index)
        flush_histogram(&joint[0], &counts[0], n)
    return np.asarray(counts)


cdef inline int find_max_distance(
    const uint64_t *codes, Py_ssize_t code_count, uint64_t code
) noexcept nogil:
    cdef int64_t distance = 0
    cdef Py_ssize_t i
    for i in range(code_count):
        distance = max(distance, popcount(codes[i] ^ code))
    return distance


cdef struct CodeRange:  # consecutive codes of a sorted array
    const uint64_t *codes
    Py_ssize_t size
    uint64_t free_bits  # the bit positions at which the codes of the range differ


cdef inline CodeRange create_range(const uint64_t *codes, Py_ssize_t size) noexcept nogil:
    cdef uint64_t free_bits = 0
    cdef Py_ssize_t i
    for i in range(size):
        free_bits |= codes[i] ^ codes[0]
    return CodeRange(codes, size, free_bits)


cdef inline Py_ssize_t find_split_index(CodeRange block) noexcept nogil:
    """Return the index of the first code that has the highest free bit set, by binary search."""
    cdef Py_ssize_t low = 0, high = block.size - 1, middle
    while high - low > 1:
        middle = (low + high) >> 1
        if block.codes[middle] ^ block.codes[0] < block.codes[middle] ^ block.codes[block.size - 1]:
            low = middle
        else:
            high = middle
    return high


cdef int search_range_pair(
    CodeRange a, CodeRange b, uint64_t centre, int radius_sum, int best, InterruptTimer *timer
) except -1 nogil:
    """Return the maximum distance between a code of `a` and one of `b`, or `best` if greater.

    The distances of such a pair from `centre` add up to `radius_sum`.
    """
    cdef uint64_t free_bits = a.free_bits | b.free_bits
    cdef uint64_t x = (a.codes[0] ^ centre) & ~free_bits, y = (b.codes[0] ^ centre) & ~free_bits
    # The pair differs from `centre` in `free_radius` free bits, counted with multiplicity.
    # A bit in which both codes differ from `centre` adds nothing to their distance.
    cdef int free_radius = radius_sum - popcount(x) - popcount(y)
    cdef int bound = popcount(x ^ y) + min(free_radius, 2 * popcount(free_bits) - free_radius)
    cdef Py_ssize_t i
    if bound <= best:
        return best
    if a.size > b.size:
        a, b = b, a
    check_interrupt(timer)
    if a.size * b.size <= MAX_BRUTE_FORCE_PAIRS:
        for i in range(a.size):
            if best < bound:
                best = max(best, find_max_distance(b.codes, b.size, a.codes[i]))
        return best
    i = find_split_index(b)
    best = search_range_pair(a, create_range(b.codes, i), centre, radius_sum, best, timer)
    b = create_range(b.codes + i, b.size - i)
    return search_range_pair(a, b, centre, radius_sum, best, timer)


cdef uint64_t estimate_centre(const uint64_t *codes, Py_ssize_t code_count) noexcept nogil:
    """Return the bitwise majority of an evenly spaced sample. The centre affects only speed."""
    cdef Py_ssize_t[64] bit_counts = [0] * 64
    cdef uint64_t centre = 0
    cdef Py_ssize_t i, j, stride = 1 + code_count // CENTRE_SAMPLE_SIZE
    cdef Py_ssize_t sample_size = code_count // stride
    for i in range(sample_size):
        for j in range(64):
            bit_counts[j] += (codes[i * stride] >> j) & 1
    for j in range(64):
        centre |= <uint64_t>(2 * bit_counts[j] > sample_size) << j
    return centre


cdef int compute_diameter(
    const uint64_t *codes, Py_ssize_t code_count, uint64_t *workspace, Py_ssize_t completed,
    InterruptTimer *progress_timer,
) except -1 nogil:
    """Partition sorted `codes` into shells by radius, and search pairs of shells, outer first."""
    cdef CodeRange[BIN_COUNT] shells
    cdef Py_ssize_t[65] ends = [0] * 65  # BIN_COUNT entries; the initialiser needs a literal
    cdef Py_ssize_t i, start = 0
    cdef uint64_t centre = estimate_centre(codes, code_count)
    cdef InterruptTimer timer = start_timer()
    cdef int r, s, best = 0, max_radius = popcount(create_range(codes, code_count).free_bits)
    for i in range(code_count):
        ends[popcount(codes[i] ^ centre)] += 1
    for r in range(max_radius + 1):
        ends[r], start = start, start + ends[r]
    for i in range(code_count):
        r = popcount(codes[i] ^ centre)
        workspace[ends[r]] = codes[i]
        ends[r] += 1
    start = 0
    for r in range(max_radius + 1):
        shells[r], start = create_range(workspace + start, ends[r] - start), ends[r]
    for r in range(max_radius, 0, -1):
        for s in range(r, -1, -1):
            if r + s > best and shells[r].size and shells[s].size:
                best = search_range_pair(shells[r], shells[s], centre, r + s, best, &timer)
                report_progress(progress_timer, completed + code_count - ends[r])
    return best


def compute_diameters(
    const uint64_t[::1] codes, const int64_t[::1] labels, Py_ssize_t cluster_count
):
    """Compute the maximum Hamming distance within each cluster.

    Parameters
    ----------
    codes : uint64 array of shape (point_count,)
        Input. Distinct points, in ascending order.
    labels : int64 array of shape (point_count,)
        Input. The cluster of each point, from 0 to `cluster_count` - 1.
    cluster_count : int
        Input. The number of clusters.

    Returns
    -------
    int64 array of shape (cluster_count,)
        The diameter of each cluster.
    """
    cdef int32_t[::1] ends = np.zeros(cluster_count, np.int32)
    cdef uint64_t[::1] grouped = np.empty_like(codes), workspace = np.empty_like(codes)
    cdef int64_t[::1] diameters = np.zeros(cluster_count, np.int64)
    cdef Py_ssize_t i, label, start = 0
    cdef InterruptTimer timer = start_timer(), progress_timer = start_timer()
    with nogil:
        for i in range(codes.shape[0]):  # counting sort by label, which is stable
            ends[labels[i]] += 1
            check_interrupt(&timer)
        for label in range(cluster_count):
            ends[label], start = start, start + ends[label]
        for i in range(codes.shape[0]):
            grouped[ends[labels[i]]] = codes[i]
            ends[labels[i]] += 1
            check_interrupt(&timer)
        start = 0
        for label in range(cluster_count):
            if ends[label] - start > 1:
                diameters[label] = compute_diameter(
                    &grouped[start], ends[label] - start, &workspace[0], start, &progress_timer
                )
            check_interrupt(&timer)
            start = ends[label]
    return np.asarray(diameters)
