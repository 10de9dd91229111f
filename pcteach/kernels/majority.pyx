"""The multiscale majority algorithm; `pcteach.reference.majority` explains it."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer
from pcteach.kernels._include.vote cimport (
    WORKSPACE_ARRAYS, VoteState, add_columns, compute_majority, get_block_mask, init_vote_state,
    start_round,
)

from pcteach._utils.bitsets import pack_bits, unpack_signs

cdef enum:
    PANEL_WORDS = 8  # the number of words in a cache line


cdef void load_panel(
    const uint64_t[:, ::1] bits, Py_ssize_t first, uint64_t[:, ::1] panel
) noexcept nogil:
    """Transpose one cache line of each row into `panel`, so that G is read only once."""
    cdef Py_ssize_t r, word
    for r in range(bits.shape[0]):
        for word in range(min(panel.shape[0], bits.shape[1] - first)):
            panel[word, r] = bits[r, first + word]


def multiscale_majority(
    constraints, start, const int64_t[::1] edges, const int64_t[::1] voters,
    const uint8_t[::1] weighted, bint record,
):
    """Assign the weights of rounds 1 to R by majority vote.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    start : int64 array of shape (edges[1],)
        Input. The signs of round 0.
    edges : int64 array of shape (R + 2,)
        Input. Round i assigns the columns ``edges[i]:edges[i + 1]``.
    voters : int64 array of shape (R + 1,)
        Input. The number of voting rows in each round; entry 0 is unused.
    weighted : bool array of shape (R + 1,)
        Input. Whether each round is weighted.
    record : bool
        Input. Whether to return the row sums of every round, or only those of the last.

    Returns
    -------
    x : int8 array of shape (edges[-1],)
        The weights.
    history : int32 array of shape (R + 1, m) with `record`, otherwise (1, m)
        The row sums at the end of each round.
    """
    cdef const uint64_t[:, ::1] bits = constraints.rows
    cdef Py_ssize_t i, word, loaded_words = 0, m = bits.shape[0], round_count = voters.shape[0]
    cdef uint64_t[::1] x = np.zeros(bits.shape[1], np.uint64)
    cdef int32_t[:, ::1] history = np.zeros((round_count if record else 1, m), np.int32)
    cdef uint64_t[:, ::1] panel = np.empty((min(PANEL_WORDS, bits.shape[1]), m), np.uint64)
    cdef int64_t[::1] workspace = np.empty(WORKSPACE_ARRAYS * (m + 1), np.int64)
    cdef int32_t *sums = &history[history.shape[0] - 1, 0]
    cdef const uint64_t *word_column
    cdef uint64_t mask
    cdef InterruptTimer timer = start_timer()
    cdef VoteState vote_state
    init_vote_state(&vote_state, m, constraints.symmetric, &workspace[0])
    np.asarray(x)[:(edges[1] + 63) // 64] = pack_bits(start > 0)
    with nogil:
        for i in range(round_count):
            if i > 0:
                start_round(&vote_state, sums, voters[i], weighted[i], edges[i], x[0] & 1)
            for word in range(edges[i] // 64, (edges[i + 1] + 63) // 64):
                if word == loaded_words:
                    load_panel(bits, word, panel)
                    loaded_words += PANEL_WORDS
                word_column = &panel[word % PANEL_WORDS, 0]
                mask = get_block_mask(word, edges[i], edges[i + 1])
                if i > 0:
                    x[word] |= compute_majority(&vote_state, word_column, word, x[0] & 1) & mask
                add_columns(sums, word_column, m, x[word], mask)
                check_interrupt(&timer)
            if record and i < round_count - 1:
                memcpy(&history[i, 0], sums, m * sizeof(int32_t))
    return unpack_signs(np.asarray(x), edges[round_count]), np.asarray(history)
