# The product of a vector of small integers and a matrix of signs, using only AND, OR and XOR.
#
# Each weight is written as a sum of a few terms ±2^d. A positive term adds 2^d for each set bit of
# its row, and a negative term adds 2^d for each clear bit. The counters of 512 columns are
# bit-sliced, so one full adder updates all of them. A weight of 0 has no terms, so if a vector
# changes little, multiply the difference instead.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from pcteach.kernels._include.bits cimport (
    BLOCK_WORDS, LINE_BLOCKS, align_to_cache_line, block_t, list_set_bits, load_block, prefetch,
)
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer
from pcteach.kernels._include.transpose cimport load_row, transpose_bits

cdef enum:
    WORDS = 8  # the number of words of one row in one tile
    TILE = 512  # the number of columns in one tile
    BATCH = 2048  # the number of rows whose terms are listed together
    PAIRS = 8  # a group has this many positive terms and as many negative terms
    MAX_GROUPS = 2560  # 10 · BATCH / PAIRS, since a weight from -511 to 511 has 10 digits
    MAX_CACHED_ENTRIES = 1 << 24  # a matrix with more entries than this is prefetched
    MAX_DIGITS = 24  # the number of bit planes of a counter

ctypedef fused Sum:
    int64_t
    double


cdef struct Terms:
    int32_t plus[MAX_GROUPS * PAIRS + 4]  # the offset of each term's row in a tile
    int32_t minus[MAX_GROUPS * PAIRS + 4]
    int32_t digit[MAX_GROUPS]
    Py_ssize_t group_count
    int32_t bias  # the product is 2 · count - bias


cdef inline Py_ssize_t get_tile_height(Py_ssize_t rows) noexcept nogil:
    """Return `rows` rounded up to a multiple of 64, plus one row that stays zero."""
    return (rows + 63) // 64 * 64 + 1


cdef inline allocate_tiles(Py_ssize_t rows, Py_ssize_t columns):
    """Return a zeroed array that is indexed by tile, row and word."""
    import numpy as np

    from pcteach._utils.bitsets import allocate_aligned
    return allocate_aligned(np.zeros, (columns + TILE - 1) // TILE, get_tile_height(rows), WORDS)


cdef inline int fill_tiles(uint64_t *tiles, const uint64_t[:, ::1] bits) except -1 nogil:
    cdef Py_ssize_t height = get_tile_height(bits.shape[0]), words = bits.shape[1], r, t
    cdef InterruptTimer timer = start_timer()
    for r in range(bits.shape[0]):
        for t in range((words + WORDS - 1) // WORDS):
            load_row(tiles + WORDS * (t * height + r), &bits[r, WORDS * t], words - WORDS * t)
        check_interrupt(&timer)
    return 0


cdef inline create_tiles(const uint64_t[:, ::1] bits):
    cdef uint64_t[:, :, ::1] tiles = allocate_tiles(bits.shape[0], 64 * bits.shape[1])
    with nogil:
        fill_tiles(&tiles[0, 0, 0], bits)
    return tiles


cdef inline create_transposed_tiles(const uint64_t[:, ::1] bits):
    cdef uint64_t[:, :, ::1] tiles = allocate_tiles(64 * bits.shape[1], bits.shape[0])
    cdef Py_ssize_t tile
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for tile in range(tiles.shape[0]):
            transpose_bits(bits[TILE * tile:TILE * (tile + 1)], &tiles[tile, 0, 0], WORDS, 1)
            check_interrupt(&timer)
    return tiles


cdef inline Py_ssize_t list_rows(
    int32_t *out, const uint64_t *digits, int digit, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """Write to `out` the rows from `first` to `stop` in which `digit` is set; return their count.

    Within each 64 rows, word k of `digits` packs rows k, k + 16, k + 32 and k + 48.
    """
    cdef Py_ssize_t count = 0
    cdef uint64_t rows, k
    while first < stop:
        rows = 0
        for k in range(16):
            rows |= ((digits[k] >> digit) & 0x0001000100010001ULL) << k
        count += list_set_bits(out + count, rows, first)
        digits, first = digits + 16, first + 64
    return count


cdef inline void list_terms(
    Terms *terms, const int32_t *weights, Py_ssize_t first, Py_ssize_t stop, int32_t zero_row
) noexcept nogil:
    """Write each weight in non-adjacent form, as in 7 = 8 - 1, and group the terms by digit.

    With h = w // 2, a weight is (w + h) - h, and the digits that these two share cancel. Incomplete
    groups are padded with the row `zero_row`.
    """
    cdef uint64_t[BATCH >> 2] plus_digits, minus_digits  # four weights in each word
    cdef uint64_t[BATCH] padded
    cdef uint64_t packed, half, used_digits = 0
    cdef int32_t digit, bias = 0
    cdef Py_ssize_t i, j, k, plus, minus, group_count = 0
    cdef Py_ssize_t chunk_count = (stop - first + 63) >> 6
    for i in range(stop - first):
        # Adding 2048 makes the weight positive; that digit is ignored.
        padded[i] = weights[first + i] + 2048
        bias += weights[first + i]
    for i in range(stop - first, 64 * chunk_count):
        padded[i] = 0
    for i in range(chunk_count):
        for k in range(16):
            packed = 0
            for j in range(4):
                packed |= padded[64 * i + 16 * j + k] << 16 * j
            half = (packed >> 1) & 0x7FFF7FFF7FFF7FFFULL
            plus_digits[16 * i + k] = (packed + half) & ~half
            minus_digits[16 * i + k] = half & ~(packed + half)
            used_digits |= (packed + half) ^ half
    for digit in range(10):
        if not (used_digits >> digit) & 0x0001000100010001ULL:
            continue
        plus = minus = PAIRS * group_count
        plus += list_rows(terms.plus + plus, plus_digits, digit, first, stop)
        minus += list_rows(terms.minus + minus, minus_digits, digit, first, stop)
        while PAIRS * group_count < max(plus, minus):
            terms.digit[group_count] = digit
            group_count, bias = group_count + 1, bias + (2 * PAIRS << digit)
        for i in range(plus, PAIRS * group_count):
            terms.plus[i] = zero_row
        for i in range(minus, PAIRS * group_count):
            terms.minus[i] = zero_row
    for i in range(PAIRS * group_count):
        terms.plus[i] *= WORDS
        terms.minus[i] *= WORDS
    terms.group_count, terms.bias = group_count, bias


cdef inline block_t apply_full_adder(block_t *digit, block_t a, block_t b) noexcept nogil:
    """Add the bits of `a` and `b` to digit[0], and return the carry."""
    cdef block_t carry = (a & b) | (digit[0] & (a ^ b))
    digit[0] ^= a ^ b
    return carry


cdef inline block_t add_four_rows(
    block_t *digit, const uint64_t *words, const int32_t *plain, const int32_t *masked,
    uint64_t mask,
) noexcept nogil:
    cdef block_t first = apply_full_adder(
        digit, load_block(words + plain[0]), load_block(words + masked[0]) ^ mask
    )
    cdef block_t second = apply_full_adder(
        digit, load_block(words + plain[1]), load_block(words + masked[1]) ^ mask
    )
    return apply_full_adder(digit + LINE_BLOCKS, first, second)


cdef inline block_t add_eight_rows(
    block_t *digit, const uint64_t *words, const int32_t *plain, const int32_t *masked,
    uint64_t mask,
) noexcept nogil:
    cdef block_t first = add_four_rows(digit, words, plain, masked, mask)
    cdef block_t second = add_four_rows(digit, words, plain + 2, masked + 2, mask)
    return apply_full_adder(digit + 2 * LINE_BLOCKS, first, second)


cdef inline block_t add_sixteen_rows(
    block_t *digit, const uint64_t *words, const int32_t *plain, const int32_t *masked,
    uint64_t mask,
) noexcept nogil:
    """Add 16 rows to four digits with a Harley-Seal carry-save adder tree, and return the carry.

    `plain` and `masked` each hold 8 offsets into `words`. The masked rows are XORed with `mask`.
    """
    cdef block_t first = add_eight_rows(digit, words, plain, masked, mask)
    cdef block_t second = add_eight_rows(digit, words, plain + 4, masked + 4, mask)
    return apply_full_adder(digit + 3 * LINE_BLOCKS, first, second)


cdef inline void add_terms(
    Sum *sums, Py_ssize_t columns, const uint64_t *tile, Terms *terms, Py_ssize_t prefetch_offset
) noexcept nogil:
    """Accumulate `terms` over one tile, and add the resulting products to `sums`.

    If `prefetch_offset` is not 0, also prefetch the same rows of the tile at that offset.
    """
    cdef uint64_t[(MAX_DIGITS + 1) * WORDS] workspace
    cdef uint64_t *planes = align_to_cache_line(workspace)
    cdef block_t *blocks = <block_t *>planes
    cdef block_t carry, old
    cdef const int32_t *plus = terms.plus
    cdef const int32_t *minus = terms.minus
    cdef Py_ssize_t group, b, d, first, digits = 0, half
    cdef uint64_t max_count = 0, mask = ~(<uint64_t>0)
    cdef uint32_t lane, chunk
    cdef int32_t[32] counts
    memset(planes, 0, 8 * MAX_DIGITS * WORDS)
    for group in range(terms.group_count):
        first = terms.digit[group]
        max_count += 2 * PAIRS << first  # an upper bound on every counter
        while max_count >> digits:
            digits += 1
        if prefetch_offset:
            for b in range(PAIRS):
                prefetch(tile + prefetch_offset + plus[b])
                prefetch(tile + prefetch_offset + minus[b])
        for b in range(LINE_BLOCKS):
            carry = add_sixteen_rows(
                blocks + LINE_BLOCKS * first + b, tile + BLOCK_WORDS * b, plus, minus, mask
            )
            for d in range(first + 4, digits):  # ripple-carry addition
                old = blocks[LINE_BLOCKS * d + b]
                blocks[LINE_BLOCKS * d + b] = old ^ carry
                carry &= old
        plus, minus = plus + PAIRS, minus + PAIRS
    for half in range((columns + 31) // 32):  # convert the bit planes to integers
        for lane in range(32):
            counts[lane] = 0
        for d in range(digits - 1, -1, -1):
            chunk = <uint32_t>(planes[WORDS * d + (half >> 1)] >> (32 * (half & 1)))
            for lane in range(32):
                counts[lane] = 2 * counts[lane] + ((chunk >> lane) & 1)
        for lane in range(32):
            sums[32 * half + lane] += 2 * counts[lane] - terms.bias


cdef inline int add_product(
    Sum *sums, const int32_t *weights, const uint64_t *tiles, Py_ssize_t rows, Py_ssize_t columns,
    InterruptTimer *timer,
) except -1 nogil:
    """Add weights @ matrix[:rows, :columns] to `sums`, whose length is a multiple of TILE."""
    cdef Terms terms
    cdef Py_ssize_t batch, stop, tile, width, prefetch_offset
    cdef Py_ssize_t size = WORDS * get_tile_height(rows)
    for batch in range((rows + BATCH - 1) // BATCH):
        stop = min(BATCH * (batch + 1), rows)
        list_terms(&terms, weights, BATCH * batch, stop, get_tile_height(rows) - 1)
        check_interrupt(timer)
        for tile in range((columns + TILE - 1) // TILE):
            width = min(columns - TILE * tile, TILE)
            prefetch_offset = (
                size if rows * columns > MAX_CACHED_ENTRIES and TILE * (tile + 1) < columns else 0
            )
            add_terms(sums + TILE * tile, width, tiles + size * tile, &terms, prefetch_offset)
            check_interrupt(timer)
    return 0
