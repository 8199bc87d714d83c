/* Sets of lanes, one bit each. */
#if defined(_MSC_VER)
#include <intrin.h>
#endif

ENS_INLINE int smaller(int a, int b) { return a < b ? a : b; }
ENS_INLINE int larger(int a, int b) { return a > b ? a : b; }

/* `bits` is not empty. */
ENS_INLINE int lowest_bit(uint64_t bits)
{
#if defined(_MSC_VER)
    unsigned long index;
    if (_BitScanForward(&index, (unsigned long)bits)) return (int)index;
    _BitScanForward(&index, (unsigned long)(bits >> 32));
    return (int)index + 32;
#else
    return __builtin_ctzll(bits);
#endif
}

/* The first `count` of 64 columns, less column `skip`, which may lie outside them. */
ENS_INLINE uint64_t columns_but(int count, int skip)
{
    const uint64_t all = count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0;
    return all & ~((uint64_t)((unsigned)skip < 64) << (skip & 63));
}

#if defined(__GNUC__)
#define UNROLL _Pragma("GCC unroll 6")
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define UNROLL
#define UNLIKELY(condition) (condition)
#endif
