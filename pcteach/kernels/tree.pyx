"""The traversal of the interpolation tree's leaves; `pcteach.reference.tree` explains it."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from pcteach.kernels._include.bits cimport count_trailing_zeros, flip_bit, get_bit, popcount
from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)
from pcteach.kernels._include.row_sums cimport compute_height
from pcteach.kernels._include.vote cimport (
    WORKSPACE_ARRAYS, VoteState, add_columns, compute_majority, get_block_mask, init_vote_state,
    start_round,
)

from pcteach._utils.bitsets import iterate_row_blocks, pack_bits


@cython.final
cdef class _Traversal:
    """The reference's depth-first recursion, with an explicit stack so that it can be suspended.

    Instead of two prefixes it stores one point, and the row sums of the right neighbour before each
    block. A stack entry (j, level) is a pending flip of coordinate j, which is applied after the
    blocks from `level` on have been recomputed for it.
    """
    cdef VoteState vote_state
    cdef Py_ssize_t m, last_round, depth
    cdef Py_ssize_t next_block  # the block to recompute when the stack is empty, from R down to 0
    cdef InterruptTimer timer
    cdef const int64_t[::1] edges, voters
    cdef const uint8_t[::1] weighted
    cdef uint64_t[:, ::1] word_columns
    cdef uint64_t[::1] x
    cdef int32_t[:, ::1] sums, stack
    cdef int64_t[::1] workspace

    def __init__(self, bits, start, offsets, edges, voters, weighted, bint symmetric):
        cdef Py_ssize_t i, word
        self.edges, self.voters, self.weighted = edges, voters, weighted
        self.m = len(bits)
        self.last_round = self.next_block = len(voters) - 1
        self.x = pack_bits(start > 0)
        self.stack = np.empty((len(start), 2), np.int32)  # a coordinate occurs at most once
        self.workspace = np.empty(WORKSPACE_ARRAYS * (self.m + 1), np.int64)
        init_vote_state(&self.vote_state, self.m, symmetric, &self.workspace[0])
        self.word_columns = word_columns = np.empty(bits.shape[::-1], np.uint64)
        for rows in iterate_row_blocks(*bits.shape):
            word_columns[:, rows] = bits[rows].T
        self.sums = sums = np.empty((len(edges), self.m), np.int32)
        sums[0] = offsets
        for i in range(self.last_round + 1):
            sums[i + 1] = sums[i]
            for word in range(self.edges[i] // 64, (self.edges[i + 1] + 63) // 64):
                add_columns(
                    &self.sums[i + 1, 0], &self.word_columns[word, 0], self.m, self.x[word],
                    get_block_mask(word, self.edges[i], self.edges[i + 1]),
                )
                check_interrupt(&self.timer)

    cdef inline void push_flips(
        self, Py_ssize_t word, uint64_t columns, Py_ssize_t level
    ) noexcept nogil:
        """Push the set bits of `columns` onto the stack, with the lowest on top."""
        cdef Py_ssize_t index
        self.depth += popcount(columns)
        index = self.depth
        while columns:
            index -= 1
            self.stack[index, 0] = 64 * word + count_trailing_zeros(columns)
            self.stack[index, 1] = level
            columns &= columns - 1

    cdef inline int recompute_block(self, Py_ssize_t i, bint tie) except -1 nogil:
        """Push the coordinates of block i that must change. The target of block 0 is -v."""
        cdef int64_t first = self.edges[i], stop = self.edges[i + 1]
        cdef Py_ssize_t word
        cdef uint64_t target, mask
        if i > 0:
            start_round(
                &self.vote_state, &self.sums[i, 0], self.voters[i], self.weighted[i], first, tie
            )
        for word in range((stop - 1) >> 6, (first >> 6) - 1, -1):
            if i:
                target = compute_majority(&self.vote_state, &self.word_columns[word, 0], word, tie)
            else:
                target = ~self.x[word]
            mask = get_block_mask(word, first, stop)
            self.push_flips(word, (target ^ self.x[word]) & mask, i + 1)
            check_interrupt(&self.timer)
        return 0

    cdef Py_ssize_t fill_chunk(self, int32_t[::1] flips, int32_t[::1] heights) except -1 nogil:
        """Write the next flips and heights, and return their count; 0 at the end of the path."""
        cdef Py_ssize_t j, i, r, count = 0, m = self.m
        cdef int32_t *sums
        cdef const uint64_t *word_column
        cdef InterruptTimer timer = start_timer()
        while count < flips.shape[0] and (self.depth or self.next_block >= 0):
            if self.depth == 0:
                self.recompute_block(self.next_block, self.x[0] & 1)
                self.next_block -= 1
                continue
            j, i = self.stack[self.depth - 1, 0], self.stack[self.depth - 1, 1]
            sums, word_column = &self.sums[i, 0], &self.word_columns[j >> 6, 0]
            for r in range(m):
                sums[r] += 4 * <int32_t>((word_column[r] ^ self.x[j >> 6]) >> (j & 63) & 1) - 2
            if i <= self.last_round:
                self.stack[self.depth - 1, 1] = i + 1
                self.recompute_block(i, get_bit(&self.x[0], 0) ^ (j == 0))
                continue
            self.depth -= 1
            flip_bit(&self.x[0], j)
            flips[count], heights[count] = j, compute_height(sums, m, self.vote_state.symmetric)
            count += 1
            report_progress(&timer, count)
        return count


def bridge(constraints, start, offsets, edges, voters, weighted, chunk_size):
    """Generate the path from `start` to A(v) and on to A(-v), where v is block 0 of `start`.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    start : int64 array of shape (n,)
        Input. The first point.
    offsets : int64 array of shape (m,)
        Input. A constant added to each row sum: the contribution of columns that are held fixed.
    edges : int64 array of shape (R + 2,)
        Input. Round i assigns the columns ``edges[i]:edges[i + 1]``.
    voters : int64 array of shape (R + 1,)
        Input. The number of voting rows in each round; entry 0 is unused.
    weighted : bool array of shape (R + 1,)
        Input. Whether each round is weighted.
    chunk_size : int
        Input. The maximum number of flips in one chunk.

    Yields
    ------
    flips : int32 array of shape (flip_count,)
        The next flipped coordinates, at most `chunk_size` of them.
    heights : int32 array of shape (flip_count,)
        The height after each flip.
    """
    cdef _Traversal state = _Traversal(
        constraints.rows, start, offsets, edges, voters, weighted, constraints.symmetric
    )
    while True:
        flips, heights = np.empty((2, chunk_size), np.int32)
        count = _fill_chunk(state, flips, heights)
        if count == 0:
            return
        yield flips[:count], heights[:count]


cdef Py_ssize_t _fill_chunk(_Traversal state, int32_t[::1] flips, int32_t[::1] heights) except -1:
    with nogil:
        return state.fill_chunk(flips, heights)
