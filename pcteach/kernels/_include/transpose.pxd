# Bit matrix transposition by recursive block swaps, on eight 64 × 64 squares at a time.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from pcteach.kernels._include.bits cimport LINE_BLOCKS, align_to_cache_line, block_t
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer


cdef inline void swap_quadrants(block_t *rows, int size, uint64_t mask) noexcept nogil:
    """In each block of 2·size rows and columns, swap the two off-diagonal quadrants."""
    cdef Py_ssize_t half = size * LINE_BLOCKS, block_index, b
    cdef block_t difference
    for block_index in range(32 // size):
        for b in range(2 * half * block_index, 2 * half * block_index + half):
            difference = ((rows[b] >> size) ^ rows[b + half]) & mask
            rows[b] ^= difference << size
            rows[b + half] ^= difference


cdef inline void load_row(uint64_t *row, const uint64_t *words, Py_ssize_t count) noexcept nogil:
    """Copy min(count, 8) words from `words` to `row`."""
    cdef Py_ssize_t b
    if count < 8:
        memcpy(row, words, 8 * count)
    else:
        for b in range(LINE_BLOCKS):
            (<block_t *>row)[b] = (<const block_t *>words)[b]


cdef inline void transpose_squares(uint64_t *words, Py_ssize_t rows) noexcept nogil:
    """Zero-pad `rows` rows of 8 words to 64 rows, and transpose each of the 8 squares in place."""
    memset(words + 8 * rows, 0, 64 * (64 - rows))
    swap_quadrants(<block_t *>words, 32, 0x00000000FFFFFFFFULL)
    swap_quadrants(<block_t *>words, 16, 0x0000FFFF0000FFFFULL)
    swap_quadrants(<block_t *>words, 8, 0x00FF00FF00FF00FFULL)
    swap_quadrants(<block_t *>words, 4, 0x0F0F0F0F0F0F0F0FULL)
    swap_quadrants(<block_t *>words, 2, 0x3333333333333333ULL)
    swap_quadrants(<block_t *>words, 1, 0x5555555555555555ULL)


cdef inline int transpose_bits(
    const uint64_t[:, ::1] bits, uint64_t *out, Py_ssize_t column_stride, Py_ssize_t word_stride
) except -1 nogil:
    """Store word w of column j in ``out[j * column_stride + w * word_stride]``, with padding."""
    cdef Py_ssize_t m = bits.shape[0], w, line, rows, width, square, k
    cdef uint64_t[65 * 8] workspace
    cdef uint64_t *squares = align_to_cache_line(workspace)
    cdef uint64_t *columns
    cdef InterruptTimer timer = start_timer()
    for line in range((bits.shape[1] + 7) // 8):
        for w in range((m + 63) // 64):
            rows, width = min(m - 64 * w, 64), min(bits.shape[1] - 8 * line, 8)
            for k in range(rows):
                load_row(squares + 8 * k, &bits[64 * w + k, 8 * line], width)
            transpose_squares(squares, rows)
            for square in range(width):
                columns = out + 64 * (8 * line + square) * column_stride + w * word_stride
                for k in range(64):
                    columns[k * column_stride] = squares[8 * k + square]
            check_interrupt(&timer)
    return 0
