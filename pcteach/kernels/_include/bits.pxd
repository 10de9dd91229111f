# Operations on bitsets: index j is bit j % 64 of word j // 64.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset


cdef extern from "bits.h" nogil:
    ctypedef uint64_t block_t  # a vector of words, for bitwise operators only
    enum:
        BLOCK_WORDS  # the number of words per block: 1, 2, 4 or 8
        LINE_BLOCKS  # the number of blocks per cache line of 8 words
    int popcount(uint64_t word)
    int count_trailing_zeros(uint64_t word)  # word must not be 0
    int select_bit(uint64_t word, int rank)  # the index of set bit number `rank`, from 0
    void prefetch(const void *address)  # a hint that this cache line will be read soon


cdef inline block_t load_block(const uint64_t *words) noexcept nogil:
    return (<const block_t *>words)[0]


cdef inline uint64_t *align_to_cache_line(void *memory) noexcept nogil:
    """Return the next 64-byte boundary after `memory`, which is at most 8 words further."""
    return <uint64_t *>(<char *>memory + 64 - <size_t>memory % 64)


cdef inline bint get_bit(const uint64_t *bits, Py_ssize_t index) noexcept nogil:
    return (bits[index >> 6] >> (index & 63)) & 1


cdef inline void flip_bit(uint64_t *bits, Py_ssize_t index) noexcept nogil:
    bits[index >> 6] ^= (<uint64_t>1) << (index & 63)


cdef inline void set_first_bits(uint64_t *bits, Py_ssize_t count, Py_ssize_t words) noexcept nogil:
    """Set the first `count` bits, and clear the rest."""
    memset(bits, 0, 8 * words)
    memset(bits, 255, count // 64 * 8)
    if count % 64:
        bits[count // 64] = ((<uint64_t>1) << count % 64) - 1


cdef inline int64_t count_set_bits(const uint64_t *bits, Py_ssize_t words) noexcept nogil:
    cdef int64_t count = 0
    cdef Py_ssize_t w
    for w in range(words):
        count += popcount(bits[w])
    return count


cdef inline Py_ssize_t find_nth_set_bit(const uint64_t *bits, Py_ssize_t rank) noexcept nogil:
    """Return the index of the set bit that has `rank` set bits before it; one must exist."""
    cdef Py_ssize_t w = 0
    while rank >= popcount(bits[w]):
        rank -= popcount(bits[w])
        w += 1
    return 64 * w + select_bit(bits[w], <int>rank)


cdef inline int list_set_bits(int32_t *out, uint64_t word, int32_t first) noexcept nogil:
    """Write the indices of the set bits, counted from `first`, and return their number.

    Up to 4 more entries are overwritten: a loop of fixed length avoids branch mispredictions.
    """
    cdef int count = popcount(word), i
    while True:
        for i in range(4):
            out[i] = first + count_trailing_zeros(word | (<uint64_t>1) << 63)
            word &= word - 1
        if not word:
            return count
        out += 4
