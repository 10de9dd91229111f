# One round of multiscale majority, 64 columns at a time; `pcteach.reference.majority` explains it.
# A `word_column` is a contiguous array that holds one word of every row of G: 64 columns.

from libc.math cimport M_PI, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport popcount
from pcteach.kernels._include.row_sums cimport SUM_LIMIT

cdef enum:
    WORKSPACE_ARRAYS = 4  # the workspace holds this many arrays of m + 1 words


cdef struct VoteState:
    Py_ssize_t m
    bint symmetric
    # The current round. Each array has a capacity of m + 1 entries.
    Py_ssize_t voter_count
    bint weighted
    int32_t *row_violations  # each row's violation: |S| in the symmetric model, otherwise -S
    int32_t *rows  # the indices of the voting rows
    uint64_t *negation_masks  # all ones for a voter whose sum must decrease
    int64_t *stop_columns  # in a weighted round, the first column that each voter ignores
    uint64_t *votes


cdef inline void init_vote_state(
    VoteState *state, Py_ssize_t m, bint symmetric, int64_t *workspace
) noexcept nogil:
    """Allocate the arrays from `workspace`, which has WORKSPACE_ARRAYS · (m + 1) entries."""
    cdef Py_ssize_t size = m + 1
    state.m, state.symmetric = m, symmetric
    state.voter_count, state.weighted = 0, False
    state.negation_masks, state.votes = <uint64_t *>workspace, <uint64_t *>workspace + size
    state.stop_columns = workspace + 2 * size
    state.row_violations = <int32_t *>(workspace + 3 * size)
    state.rows = state.row_violations + size


cdef inline uint64_t get_low_mask(int64_t count) noexcept nogil:
    return 0 if count <= 0 else ~(<uint64_t>0) >> (64 - min(count, 64))


cdef inline uint64_t get_block_mask(Py_ssize_t word, int64_t first, int64_t stop) noexcept nogil:
    """Return the mask of the bits of `word` that belong to the columns first:stop."""
    return get_low_mask(stop - 64 * word) & ~get_low_mask(first - 64 * word)


cdef inline int32_t count_values_above(
    const int32_t *values, Py_ssize_t size, int32_t threshold
) noexcept nogil:
    cdef int32_t count = 0
    cdef Py_ssize_t r
    for r in range(size):
        count += values[r] > threshold
    return count


cdef inline void select_rows(VoteState *state, const int32_t *sums) noexcept nogil:
    """Select the rows of greatest violation, by binary search for the threshold."""
    cdef int32_t *row_violations = state.row_violations
    cdef int32_t *rows = state.rows
    cdef int32_t low = SUM_LIMIT, high = -SUM_LIMIT, threshold, remaining_ties
    cdef Py_ssize_t r, count = 0, m = state.m
    cdef bint is_tied
    for r in range(m):
        row_violations[r] = max(sums[r], -sums[r]) if state.symmetric else -sums[r]
        low, high = min(low, row_violations[r]), max(high, row_violations[r])
    while low < high:
        threshold = low + (high - low) // 2
        if count_values_above(row_violations, m, threshold) < state.voter_count:
            high = threshold
        else:
            low = threshold + 1
    remaining_ties = state.voter_count - count_values_above(row_violations, m, low)
    r = 0
    while remaining_ties:
        rows[count], is_tied = r, row_violations[r] == low
        count += row_violations[r] >= low
        remaining_ties -= is_tied
        r += 1
    for r in range(r, m):
        rows[count] = r
        count += row_violations[r] > low


cdef inline Py_ssize_t find_worst_row(
    const int32_t *sums, Py_ssize_t m, bint symmetric
) noexcept nogil:
    cdef Py_ssize_t r, worst = 0
    cdef int32_t violation, max_violation = -SUM_LIMIT
    for r in range(m):
        violation = max(sums[r], -sums[r]) if symmetric else -sums[r]
        worst = r if violation > max_violation else worst
        max_violation = max(max_violation, violation)
    return worst


cdef inline void start_round(
    VoteState *state, const int32_t *sums, Py_ssize_t voter_count, bint weighted, int64_t first,
    bint tie,
) noexcept nogil:
    """Select the voting rows for the block at column `first`. `tie` is true if sgn(0) is +1."""
    cdef Py_ssize_t v
    cdef int32_t row_sum
    state.voter_count, state.weighted = voter_count, weighted
    if voter_count == 1:
        state.rows[0] = find_worst_row(sums, state.m, state.symmetric)
    else:
        select_rows(state, sums)
    for v in range(voter_count):
        row_sum = sums[state.rows[v]]
        state.negation_masks[v] = 0 - <uint64_t>(state.symmetric & (row_sum + tie > 0))
        if weighted:
            state.stop_columns[v] = first + <int64_t>(
                max(row_sum, -row_sum) * sqrt(M_PI * voter_count / 2)
            )


cdef inline uint64_t compute_threshold_bits(
    uint64_t *votes, Py_ssize_t count, Py_ssize_t min_count
) noexcept nogil:
    """Return the bits that are set in at least `min_count` words of `votes`, which is overwritten.

    This is bit-sliced addition: all 64 totals are computed at once, one binary digit at a time.
    Each full adder reads two words and writes one carry, so the array halves with every digit.
    """
    cdef uint64_t digit, a, b, result = ~(<uint64_t>0)
    cdef Py_ssize_t v
    while count:
        digit = votes[count - 1] if count & 1 else 0
        count >>= 1
        for v in range(count):
            a, b = votes[2 * v], votes[2 * v + 1]
            votes[v] = (a & b) | (digit & (a ^ b))
            digit ^= a ^ b
        result = result & digit if min_count & 1 else result | digit
        min_count >>= 1
    return result


cdef inline uint64_t compute_majority(
    VoteState *state, const uint64_t *word_column, Py_ssize_t word, bint tie
) noexcept nogil:
    """Return the majority vote on the 64 columns of `word`, with +1 as a set bit."""
    cdef Py_ssize_t v, voter_count = state.voter_count
    cdef uint64_t entries
    for v in range(voter_count):
        entries = word_column[state.rows[v]]
        if state.weighted:
            entries |= ~get_low_mask(state.stop_columns[v] - 64 * word)
        state.votes[v] = entries ^ state.negation_masks[v]
    return compute_threshold_bits(state.votes, voter_count, (voter_count + 2 - tie) // 2)


cdef inline void add_columns(
    int32_t *sums, const uint64_t *word_column, Py_ssize_t m, uint64_t x, uint64_t mask
) noexcept nogil:
    """Add to each row sum the row's product with x over the columns in `mask`."""
    cdef Py_ssize_t r
    cdef int32_t width = popcount(mask)
    for r in range(m):
        sums[r] += width - 2 * popcount((word_column[r] ^ x) & mask)
