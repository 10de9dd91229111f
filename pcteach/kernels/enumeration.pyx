"""Exhaustive enumeration of the solutions; `pcteach.reference.enumeration` explains it.

Instead of two halves, a point has the low and high parts that `_enumeration_tables` defines. With
its look-up table, one AND tests 64 low parts against a row.

High parts are processed in groups that share all but their last GROUP_BITS bits. The shared bits
determine which rows exclude the most points. Those rows are tested first, so that a block of 4,096
points is usually empty after a few rows.
"""

from contextlib import closing
from functools import partial

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from pcteach.kernels._include.bits cimport count_trailing_zeros, popcount
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt

from pcteach.kernels._enumeration_tables import SearchSpace

cdef enum:
    BLOCK_WORDS = 64  # the word count of the bitset of the 4,096 low parts
    GROUP_BITS = 5
    MAX_SORTED_ROWS = 128  # sorting more rows costs more time than it saves
    BATCH_ROWS = 6  # rows applied between two tests for an empty block
    COUNT_ONLY = -1  # the value of `limit` for which no codes are stored


@cython.final
cdef class _Scanner:
    """The look-up table, the current order of its rows, and the solutions recorded so far."""
    cdef const uint64_t[:, :, ::1] table
    cdef const uint64_t[::1] rows
    cdef uint64_t[::1] ordered_rows, codes
    cdef Py_ssize_t[::1] offsets
    cdef uint8_t[::1] ranks
    cdef Py_ssize_t m, group_bits
    cdef int64_t solution_count, limit
    cdef InterruptTimer timer

    def __init__(self, table, rows, limit):
        self.table, self.rows, self.m, self.limit = table, rows, len(rows), limit
        # The last batch is padded with copies of the last row.
        order = np.minimum(np.arange(self.m + BATCH_ROWS), self.m - 1)
        self.ordered_rows = rows[order]
        self.offsets = (order * table[0].size).astype(np.intp)
        self.codes = np.empty(64 * BLOCK_WORDS, np.uint64)

        # Rank each distance between shared bits by its number of feasible points; 0 means none.
        self.group_bits = min(GROUP_BITS, table.shape[1] - 1)
        feasible_counts = np.convolve(
            np.bitwise_count(table[0]).sum(1), np.ones(self.group_bits + 1), mode="valid"
        )
        ranks = np.searchsorted(np.sort(feasible_counts), feasible_counts, "right")
        self.ranks = ranks.astype(np.uint8) * (feasible_counts > 0)

    cdef bint sort_rows(self, uint64_t group) noexcept nogil:
        """Order the rows by rank (counting sort). Return False if a row excludes all of `group`."""
        cdef uint8_t[MAX_SORTED_ROWS] rank
        cdef uint8_t[64] bucket_starts = [0] * 64
        cdef Py_ssize_t r, position = 0, count = min(self.m, MAX_SORTED_ROWS)
        for r in range(count):
            rank[r] = self.ranks[popcount((self.rows[r] >> self.group_bits) ^ group)]
            bucket_starts[rank[r]] += 1
        if bucket_starts[0]:
            return False
        for r in range(self.ranks.shape[0] + 1):
            bucket_starts[r], position = position, position + bucket_starts[r]
        for r in range(count):
            position = bucket_starts[rank[r]]
            bucket_starts[rank[r]] += 1
            self.ordered_rows[position] = self.rows[r]
            self.offsets[position] = r * self.table.shape[1] * BLOCK_WORDS
        return True

    cdef int append_codes(self, uint64_t high, const uint64_t *feasible) except -1 nogil:
        cdef Py_ssize_t w
        cdef uint64_t word, code
        if self.solution_count + 64 * BLOCK_WORDS > self.codes.shape[0]:
            with gil:
                self.codes = np.pad(self.codes, (0, len(self.codes)))
        for w in range(BLOCK_WORDS):
            word = feasible[w]
            while word:
                code = (high * BLOCK_WORDS + w) * 64 + count_trailing_zeros(word)
                self.codes[self.solution_count] = code
                self.solution_count += 1
                word &= word - 1
        return 0

    cdef int scan_group(self, uint64_t first, uint64_t stop) except -1 nogil:
        """Record the solutions of the high parts from `first` to `stop`, all in one group."""
        cdef const uint64_t *table = &self.table[0, 0, 0]
        cdef const uint64_t *rows = &self.ordered_rows[0]
        cdef const Py_ssize_t *offsets = &self.offsets[0]
        cdef uint64_t[BLOCK_WORDS] feasible
        cdef uint64_t high, any_feasible
        cdef Py_ssize_t r, w, total
        for high in range(first, stop):
            any_feasible = apply_row_batch(feasible, True, table, rows, offsets, high)
            r = BATCH_ROWS
            while any_feasible and r < self.m:
                any_feasible = apply_row_batch(feasible, False, table, rows + r, offsets + r, high)
                r += BATCH_ROWS
            check_interrupt(&self.timer)
            if any_feasible and self.limit >= 0:
                self.append_codes(high, feasible)
            elif any_feasible:
                total = 0
                for w in range(BLOCK_WORDS):
                    total += popcount(feasible[w])
                self.solution_count += total
        return 0

    cdef int scan_range(self, uint64_t start, uint64_t stop) except -1 nogil:
        cdef uint64_t group, end
        while start < stop and not 0 <= self.limit <= self.solution_count:
            group = start >> self.group_bits
            end = min(stop, (group + 1) << self.group_bits)
            if self.sort_rows(group):
                self.scan_group(start, end)
            check_interrupt(&self.timer)
            start = end
        return 0


cdef inline uint64_t apply_row_batch(
    uint64_t *feasible, bint is_first_batch, const uint64_t *table, const uint64_t *rows,
    const Py_ssize_t *offsets, uint64_t high,
) noexcept nogil:
    """Clear the bits of `feasible` that the next rows exclude, and return 0 if none remain."""
    cdef const uint64_t *allowed[BATCH_ROWS]
    cdef uint64_t word, any_feasible = 0
    cdef Py_ssize_t r, w
    for r in range(BATCH_ROWS):
        allowed[r] = table + offsets[r] + BLOCK_WORDS * popcount(rows[r] ^ high)
    for w in range(BLOCK_WORDS):
        word = allowed[0][w] if is_first_batch else allowed[0][w] & feasible[w]
        for r in range(1, BATCH_ROWS):
            word &= allowed[r][w]
        feasible[w] = word
        any_feasible |= word
    return any_feasible


def _count_range(space, uint64_t start, uint64_t stop):
    cdef _Scanner scanner = _Scanner(space.table, space.rows, COUNT_ONLY)
    with nogil:
        scanner.scan_range(start, stop)
    return scanner.solution_count


def _list_range(int64_t limit, space, uint64_t start, uint64_t stop):
    cdef _Scanner scanner = _Scanner(space.table, space.rows, limit)
    with nogil:
        scanner.scan_range(start, stop)
    return np.array(scanner.codes[:scanner.solution_count])


def count_solutions(constraints, threads):
    """Count the solutions, for n ≤ 50.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    threads : int
        Input. The number of threads.

    Returns
    -------
    int
        The number of solutions.
    """
    space = SearchSpace(constraints)
    return space.multiplicity * sum(space.map_chunks(_count_range, threads))


def solutions(constraints, threads, limit):
    """List the solutions, for n ≤ 50.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    threads : int
        Input. The number of threads.
    limit : int
        Input. The maximum number of solutions to store.

    Returns
    -------
    uint64 array of shape (solution_count,), or None
        The codes of the solutions in ascending order, or None if there are more than `limit`.
    """
    space, chunks, total = SearchSpace(constraints), [], 0
    if space.estimate_lower_bound(_count_range) > limit:
        return None
    with closing(space.map_chunks(partial(_list_range, limit + 1), threads)) as results:
        for codes in results:
            chunks.append(codes)
            total += space.multiplicity * len(codes)
            if total > limit:
                return None
    if space.multiplicity == 2:
        all_bits = np.uint64((1 << constraints.n) - 1)
        chunks += [np.flip(codes) ^ all_bits for codes in reversed(chunks)]
    return np.concatenate(chunks)
