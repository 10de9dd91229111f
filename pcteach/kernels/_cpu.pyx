"""Detection of the instruction levels that this CPU supports."""

# Use CPUID directly, because __builtin_cpu_supports always returns 0 under some compilers.
cdef extern from *:
    """
    #ifdef __x86_64__
    #include <cpuid.h>
    #define HAS(bits, required) (((bits) & (required)) == (required))

    static int detect_best_level(void) {
        unsigned a, b, c, d, saved;  /* saved: XCR0, the registers that the OS preserves */
        if (!__get_cpuid(1, &a, &b, &c, &d) || !HAS(c, bit_OSXSAVE | bit_POPCNT)) return 0;
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
        if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return 0;
        if (!HAS(saved, 0x06) || !HAS(b, bit_AVX2 | bit_BMI | bit_BMI2)) return 0;
        if (!HAS(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL)) return 1;
        return HAS(saved, 0xE0) && HAS(c, bit_AVX512VPOPCNTDQ) ? 2 : 1;
    }
    #else
    static int detect_best_level(void) { return 0; }
    #endif
    """
    int detect_best_level()


def get_supported_levels():
    """Return the names of the supported instruction levels, slowest first."""
    return ["baseline", "avx2", "avx512"][: detect_best_level() + 1]
