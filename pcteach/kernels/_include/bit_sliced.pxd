# Bit-sliced integers, one for each vertex: bit plane d is the set of vertices whose digit d is 1.
# One vector instruction of an addition or a comparison then handles up to 512 vertices.

from libc.stdint cimport int32_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport (
    BLOCK_WORDS, LINE_BLOCKS, block_t, list_set_bits, popcount,
)
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt
from pcteach.kernels._include.sign_matvec cimport (
    MAX_DIGITS, WORDS, add_sixteen_rows, apply_full_adder,
)
from pcteach.kernels._include.subgraph cimport Matrix, get_word_address

cdef enum:
    ROW_BATCH = 4096  # the number of row indices that are listed before they are added


cdef struct SlicedIntegers:
    uint64_t *planes
    Py_ssize_t word_count, digit_count  # the words in one plane, and the number of planes


cdef inline void add_rows_to_block(
    block_t *planes, Py_ssize_t stride, Py_ssize_t digit_count, const uint64_t *block,
    const int32_t *rows, Py_ssize_t group_count,
) noexcept nogil:
    """Add each group of 16 rows to the lowest four digits, then reduce the carries in pairs."""
    cdef block_t[4 * LINE_BLOCKS] low
    cdef block_t[(ROW_BATCH >> 4) + 8] carries
    cdef block_t digit, carry
    cdef Py_ssize_t group, d
    for d in range(4):
        low[LINE_BLOCKS * d] = planes[stride * d]
    for group in range(group_count):
        carries[group] = add_sixteen_rows(low, block, rows + 16 * group, rows + 16 * group + 8, 0)
    for d in range(4):
        planes[stride * d] = low[LINE_BLOCKS * d]
    carry = carries[0]
    for d in range(4, digit_count):
        digit = planes[stride * d]
        if group_count == 1:  # the last carry stays in a register
            digit, carry = digit ^ carry, digit & carry
        else:
            carries[group_count], group_count = digit ^ digit, (group_count + 1) >> 1
            for group in range(group_count):
                carries[group] = carry = apply_full_adder(
                    &digit, carries[2 * group], carries[2 * group + 1]
                )
        planes[stride * d] = digit


cdef inline int add_rows(
    SlicedIntegers numbers, Matrix graph, const uint64_t *vertices, Py_ssize_t digit,
    InterruptTimer *timer,
) except -1 nogil:
    """Add 2^digit times the row of each vertex in the bitset `vertices`. `graph` must be tiled."""
    cdef int32_t[ROW_BATCH + 64 + 16] rows
    cdef Py_ssize_t w = 0, count, i, b
    while 64 * w < graph.n:
        count = 0
        while 64 * w < graph.n and count < ROW_BATCH:
            count += list_set_bits(rows + count, vertices[w], 64 * w)
            w += 1
        for i in range(count):
            rows[i] *= WORDS
        for i in range(16):
            rows[count + i] = graph.tile_stride - WORDS  # pad the last group with the zero row
        for b in range((graph.n - 1) // (64 * BLOCK_WORDS) + 1):
            add_rows_to_block(
                <block_t *>(numbers.planes + digit * numbers.word_count) + b,
                numbers.word_count // BLOCK_WORDS, numbers.digit_count - digit,
                get_word_address(graph, 0, BLOCK_WORDS * b), rows, (count + 15) // 16,
            )
            check_interrupt(timer)
    return 0


cdef inline void assign_class_values(
    SlicedIntegers *numbers, const uint64_t *classes, const int64_t *values, Py_ssize_t count,
    int64_t fallback, int64_t max_value,
) noexcept nogil:
    """Assign values[c] within each disjoint bitset classes[c], and `fallback` elsewhere.

    The number of digits is chosen so that the integers can grow to `max_value`.
    """
    cdef Py_ssize_t block_count = numbers.word_count // BLOCK_WORDS, b, c, d = 0
    cdef const block_t *sets = <const block_t *>classes
    cdef block_t *plane = <block_t *>numbers.planes
    cdef block_t digit
    while max_value >> d:
        for b in range(block_count):
            digit = sets[b] ^ sets[b]
            for c in range(count):
                digit |= sets[c * block_count + b] & <uint64_t>-(((values[c] ^ fallback) >> d) & 1)
            plane[b] = digit ^ <uint64_t>-((fallback >> d) & 1)
        plane, d = plane + block_count, d + 1
    numbers.digit_count = d


cdef inline void filter_by_threshold(
    SlicedIntegers numbers, double threshold, uint64_t *vertices
) noexcept nogil:
    """Keep the `vertices` whose value exceeds `threshold`: adding its complement then overflows."""
    cdef int64_t limit = <int64_t>min(max(threshold, 0), (1 << numbers.digit_count) - 1)
    cdef Py_ssize_t block_count = numbers.word_count // BLOCK_WORDS, b, d
    cdef const block_t *planes = <const block_t *>numbers.planes
    cdef uint64_t[MAX_DIGITS] complement
    cdef block_t carry, digit
    for d in range(numbers.digit_count):
        complement[d] = ((limit >> d) & 1) - 1
    for b in range(block_count):
        carry = planes[b] ^ planes[b]
        for d in range(numbers.digit_count):
            digit = planes[d * block_count + b]
            carry = (digit & complement[d]) | ((digit | complement[d]) & carry)
        (<block_t *>vertices)[b] &= carry


cdef inline int64_t sum_values(SlicedIntegers numbers, const uint64_t *vertices) noexcept nogil:
    """Return the sum of the values over the bitset `vertices`."""
    cdef int64_t result = 0
    cdef Py_ssize_t d, w
    for d in range(numbers.digit_count - 1, -1, -1):
        result *= 2
        for w in range(numbers.word_count):
            result += popcount(numbers.planes[d * numbers.word_count + w] & vertices[w])
    return result


cdef inline void filter_by_max_value(SlicedIntegers numbers, uint64_t *vertices) noexcept nogil:
    """Keep the `vertices` that have the maximum value, deciding from the highest digit down."""
    cdef const uint64_t *plane
    cdef uint64_t any_set
    cdef Py_ssize_t d, w
    for d in range(numbers.digit_count - 1, -1, -1):
        plane, any_set = numbers.planes + d * numbers.word_count, 0
        for w in range(numbers.word_count):
            any_set |= plane[w] & vertices[w]
        for w in range(numbers.word_count):
            vertices[w] &= plane[w] | -<uint64_t>(any_set == 0)
