"""Tabu search on cliques; `pcteach.reference.plateau` explains it.

Every set of vertices is a bitset. The counter `missing`, the number of members that a vertex is not
adjacent to, is bit-sliced: one bitset holds each binary digit, so vector instructions update many
vertices at once.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint64_t
from libc.string cimport memcpy

from pcteach.kernels._include.bits cimport (
    BLOCK_WORDS, block_t, count_set_bits, count_trailing_zeros, flip_bit, popcount, select_bit,
    set_first_bits,
)
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer
from pcteach.kernels._include.random_stream cimport bitgen_t, draw_uniform, get_bit_generator

from pcteach._utils.bitsets import allocate_aligned, unpack_bits
from pcteach.reference import plateau as reference

# The search is 6% to 8% slower unless these are compile-time constants, so they repeat the
# reference's values, and the import fails if the two differ.
cdef enum:
    TABU_TENURE = 10
    WIDE_NUMERATOR = 3
    WIDE_DENOMINATOR = 4

assert reference.TABU_TENURE == <int>TABU_TENURE
assert reference.WIDE_PLATEAU_RATIO == <double>WIDE_NUMERATOR / <double>WIDE_DENOMINATOR

cdef enum:  # the row indices of `_TabuSearch.sets`
    ALL_VERTICES, MEMBERS, BEST
    ALLOWED  # the vertices that are not tabu
    LEAST_VISITED  # the vertices with the lowest visit count
    CHANGED, DECREMENTED  # where `missing` changes in this step, and where a change is a decrement
    MANY_MISSING, MANY_MISSING_BEFORE  # `missing` ≥ 2, now and before the last perturbation
    NONE_MISSING, ONE_MISSING, TWO_MISSING  # the candidates for the next step
    NEW_SWAPS  # the intersection of ONE_MISSING and MANY_MISSING_BEFORE
    DIGITS  # this row and the later ones hold the binary digits of `missing`


cdef inline Py_ssize_t select_set_bit(
    const uint64_t *bitset, Py_ssize_t word_count, Py_ssize_t rank
) noexcept nogil:
    """Do `find_nth_set_bit` without branches, which a random `rank` would make unpredictable."""
    cdef Py_ssize_t prefix_count = 0, word = 0, rank_in_word = rank, w
    for w in range(word_count):
        prefix_count += popcount(bitset[w])
        word += prefix_count <= rank
        rank_in_word = rank - prefix_count if prefix_count <= rank else rank_in_word
    return 64 * word + select_bit(bitset[word], <int>rank_in_word)


@cython.final
cdef class _TabuSearch:
    """The state of the search. `tabu_list` is a ring buffer of the last removed vertices."""
    cdef const uint64_t[:, ::1] bits
    cdef const int64_t[::1] swap_limits
    cdef uint64_t[:, ::1] sets
    cdef int64_t[::1] visit_counts, removal_times
    cdef int64_t[TABU_TENURE] tabu_list
    cdef int64_t size, best_size, removal_count, limit_index, swaps_left

    def __init__(self, bits, max_size, swap_limits):
        cdef Py_ssize_t n = len(bits)
        self.bits, self.swap_limits = bits, swap_limits
        digit_count = max(max_size.bit_length(), 2)
        blocks = (n - 1) // (64 * BLOCK_WORDS) + 1
        self.sets = allocate_aligned(np.zeros, DIGITS + digit_count, blocks * BLOCK_WORDS)
        self.visit_counts, self.removal_times = np.zeros(n, np.int64), np.zeros(n, np.int64)
        set_first_bits(self.get_set(ALL_VERTICES), n, self.sets.shape[1])
        set_first_bits(self.get_set(ALLOWED), n, self.sets.shape[1])
        self.removal_count = 1

    cdef inline uint64_t *get_set(self, Py_ssize_t row) noexcept nogil:
        return &self.sets[row, 0]

    cdef inline void update_missing_counts(
        self, const uint64_t *added_row, const uint64_t *removed_row
    ) noexcept nogil:
        """Update `missing` for one addition and one removal, and classify the vertices by it.

        If only one vertex moves, pass the set ALL_VERTICES as the other row.
        """
        cdef uint64_t *changed = self.get_set(CHANGED)
        cdef uint64_t *decremented = self.get_set(DECREMENTED)
        cdef Py_ssize_t blocks = self.sets.shape[1] // BLOCK_WORDS, w, b, d
        cdef Py_ssize_t set_count = self.sets.shape[0]
        cdef block_t *sets
        cdef block_t carry, borrow, digit, ones, twos, high_bits, eligible
        for w in range(self.bits.shape[1]):
            changed[w], decremented[w] = added_row[w] ^ removed_row[w], added_row[w]
        for b in range(blocks):
            sets = <block_t *>&self.sets[0, 0] + b
            carry, borrow = sets[CHANGED * blocks], sets[DECREMENTED * blocks]
            ones = sets[DIGITS * blocks] ^ carry
            carry &= ~ones ^ borrow
            twos = sets[(DIGITS + 1) * blocks] ^ carry
            carry &= ~twos ^ borrow
            sets[DIGITS * blocks], sets[(DIGITS + 1) * blocks] = ones, twos
            high_bits = ~sets[ALL_VERTICES * blocks]
            for d in range(DIGITS + 2, set_count):
                digit = sets[d * blocks] ^ carry
                carry &= ~digit ^ borrow
                sets[d * blocks] = digit
                high_bits |= digit
            eligible = sets[ALLOWED * blocks] & ~sets[MEMBERS * blocks] & ~high_bits
            sets[NONE_MISSING * blocks] = ~(high_bits | ones | twos)
            sets[NEW_SWAPS * blocks] = eligible & ones & ~twos & sets[MANY_MISSING_BEFORE * blocks]
            sets[ONE_MISSING * blocks] = eligible & ones & ~twos
            sets[TWO_MISSING * blocks] = eligible & twos & ~ones
            sets[MANY_MISSING * blocks] = high_bits | twos

    cdef inline void add_to_tabu_list(self, Py_ssize_t vertex) noexcept nogil:
        cdef Py_ssize_t oldest = self.tabu_list[self.removal_count % TABU_TENURE]
        if self.removal_times[oldest] == self.removal_count - TABU_TENURE:
            self.get_set(ALLOWED)[oldest >> 6] |= (<uint64_t>1) << (oldest & 63)
        self.get_set(ALLOWED)[vertex >> 6] &= ~((<uint64_t>1) << (vertex & 63))
        self.tabu_list[self.removal_count % TABU_TENURE] = vertex
        self.removal_times[vertex] = self.removal_count
        self.removal_count += 1

    cdef inline void add_vertex(self, Py_ssize_t vertex, bint may_remove) noexcept nogil:
        """Add `vertex`. If `may_remove` is set, first remove the members not adjacent to it."""
        cdef const uint64_t *row = &self.bits[vertex, 0]
        cdef const uint64_t *removed_row = self.get_set(ALL_VERTICES)
        cdef uint64_t *members = self.get_set(MEMBERS)
        cdef uint64_t word
        cdef Py_ssize_t w, member
        for w in range(self.bits.shape[1] if may_remove else 0):
            word = members[w] & ~row[w]
            while word:
                if removed_row != self.get_set(ALL_VERTICES):
                    self.update_missing_counts(self.get_set(ALL_VERTICES), removed_row)
                member = 64 * w + count_trailing_zeros(word)
                flip_bit(members, member)
                self.add_to_tabu_list(member)
                removed_row, word = &self.bits[member, 0], word & (word - 1)
                self.size -= 1
        flip_bit(members, vertex)
        self.size += 1
        self.update_missing_counts(row, removed_row)

    cdef Py_ssize_t choose_least_visited_vertex(self, double uniform) noexcept nogil:
        """Increment the members' visit counts, then choose a least visited vertex and count it."""
        cdef uint64_t *least_visited = self.get_set(LEAST_VISITED)
        cdef int64_t *visit_counts = &self.visit_counts[0]
        cdef Py_ssize_t word_count = self.bits.shape[1], n = self.bits.shape[0], w, vertex
        cdef int64_t min_count = INT64_MAX
        cdef uint64_t word, has_candidate = 0
        for w in range(word_count):
            word = self.sets[MEMBERS, w]
            least_visited[w] &= ~word
            has_candidate |= least_visited[w]
            while word:
                visit_counts[64 * w + count_trailing_zeros(word)] += 1
                word &= word - 1
        if not has_candidate:
            for vertex in range(n):
                min_count = min(min_count, visit_counts[vertex])
            for vertex in range(n):
                if visit_counts[vertex] == min_count:
                    flip_bit(least_visited, vertex)
        cdef Py_ssize_t count = count_set_bits(least_visited, word_count)
        vertex = select_set_bit(least_visited, word_count, <Py_ssize_t>(uniform * count))
        flip_bit(least_visited, vertex)
        visit_counts[vertex] += 1
        return vertex

    cdef inline void take_step(self, double uniform) noexcept nogil:
        cdef Py_ssize_t word_count = self.bits.shape[1], set_index = NONE_MISSING, vertex
        cdef Py_ssize_t count = count_set_bits(self.get_set(set_index), word_count)
        cdef bint may_remove = count == 0
        if count == 0 and self.swaps_left:
            set_index, count = ONE_MISSING, count_set_bits(self.get_set(ONE_MISSING), word_count)
            if count == 0:
                set_index = TWO_MISSING
                count = count_set_bits(self.get_set(TWO_MISSING), word_count)
            elif WIDE_DENOMINATOR * count > WIDE_NUMERATOR * self.size:
                set_index, count = NEW_SWAPS, count_set_bits(self.get_set(NEW_SWAPS), word_count)
            self.swaps_left -= 1
        if count:
            vertex = select_set_bit(
                self.get_set(set_index), word_count, <Py_ssize_t>(uniform * count)
            )
        else:
            memcpy(self.get_set(MANY_MISSING_BEFORE), self.get_set(MANY_MISSING), 8 * word_count)
            vertex = self.choose_least_visited_vertex(uniform)
            if self.swaps_left == 0:
                self.swaps_left = self.swap_limits[self.limit_index % self.swap_limits.shape[0]]
                self.limit_index += 1
        self.add_vertex(vertex, may_remove)
        if self.size > self.best_size:
            self.best_size = self.size
            memcpy(self.get_set(BEST), self.get_set(MEMBERS), 8 * word_count)


def search_plateaus(bits, Py_ssize_t target_size, swap_limits, batch_sizes, rng):
    """Run the search in batches of steps.

    Parameters
    ----------
    bits : uint64 array of shape (N, ⌈N/64⌉), input
        The packed adjacency matrix.
    target_size : int
        A batch ends early at a clique of this size.
    swap_limits : int64 array of shape (L,), input
        The maximum numbers of swap attempts between perturbations, used cyclically.
    batch_sizes : iterable of int, input
        The number of steps in each batch.
    rng : numpy.random.Generator, input and output
        The source of random numbers.

    Yields
    ------
    int64 array of shape (s,)
        The sorted members of the largest clique so far, after each batch.
    """
    cdef _TabuSearch state = _TabuSearch(bits, target_size, swap_limits)
    cdef bitgen_t *stream = get_bit_generator(rng)
    cdef int64_t steps_left
    cdef InterruptTimer timer = start_timer()
    for steps_left in batch_sizes:
        with rng.bit_generator.lock, nogil:
            while steps_left > 0 and state.best_size < target_size:
                state.take_step(draw_uniform(stream))
                steps_left -= 1
                check_interrupt(&timer)
        yield unpack_bits(np.asarray(state.sets[BEST]), len(bits)).nonzero()[0]
