/* Bit operations on a 64-bit word, a vector type of such words, and prefetching.
   Every supported compiler (GCC, Clang and Zig) has these built-ins. */
#include <stdint.h>

#if defined(__POPCNT__) || defined(__aarch64__)
#define popcount(word) __builtin_popcountll(word)
#else
/* Without the instruction, GCC's built-in is a library call. This is the SWAR population count. */
static inline int popcount(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + ((word >> 2) & 0x3333333333333333u);
    return (int)((((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u) >> 56);
}
#endif

#define count_trailing_zeros(word) __builtin_ctzll(word)
#define prefetch(address) __builtin_prefetch(address, 0, 2)

#ifdef __BMI2__
#include <immintrin.h>
#define select_bit(word, rank) count_trailing_zeros(_pdep_u64((uint64_t)1 << (rank), word))
#else
static inline int select_bit(uint64_t word, int rank) {
    while (rank--) word &= word - 1;
    return count_trailing_zeros(word);
}
#endif

/* As many words as fill a vector register. The operators &, |, ^, ~, << and >> act on each. */
#if defined(__AVX512F__)
typedef uint64_t block_t __attribute__((vector_size(64), aligned(8), may_alias));
#elif defined(__AVX2__)
typedef uint64_t block_t __attribute__((vector_size(32), aligned(8), may_alias));
#else
typedef uint64_t block_t __attribute__((vector_size(16), aligned(8), may_alias));
#endif
enum { BLOCK_WORDS = sizeof(block_t) / 8, LINE_BLOCKS = 8 / BLOCK_WORDS };
