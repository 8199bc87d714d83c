/* Which instruction sets the CPU has and the operating system saves. */
#include "kernels.h"

extern const ens_kernels ens_scalar, ens_sse2, ens_avx2, ens_avx512, ens_neon;

#ifdef ENS_X86
#ifdef _MSC_VER
#include <immintrin.h>
#include <intrin.h>
static void cpuid(int leaf, unsigned registers[4]) { __cpuidex((int *)registers, leaf, 0); }
static uint64_t saved_state(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void cpuid(int leaf, unsigned registers[4])
{
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}
static uint64_t saved_state(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

static int has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

/* 0 for SSE2 alone, 1 with AVX2, 2 with AVX-512 as well. */
static int x86_level(void)
{
    const unsigned fma_osxsave_avx = 1u << 12 | 1u << 27 | 1u << 28;
    const unsigned bmi_avx2_bmi2 = 1u << 3 | 1u << 5 | 1u << 8;
    const unsigned avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    const unsigned ymm_state = 0x06, zmm_state = 0xe6;
    unsigned registers[4];
    cpuid(0, registers);
    if (registers[0] < 7) return 0;
    cpuid(1, registers);
    if (!has_all(registers[2], fma_osxsave_avx) || !has_all(saved_state(), ymm_state)) return 0;
    cpuid(7, registers);
    if (!has_all(registers[1], bmi_avx2_bmi2)) return 0;
    return has_all(registers[1], avx512_f_dq_bw_vl) && has_all(saved_state(), zmm_state) ? 2 : 1;
}
#endif

const ens_kernels *ens_available(int rank)
{
#if defined(ENS_X86)
    const ens_kernels *const tables[] = {&ens_avx512, &ens_avx2, &ens_sse2, &ens_scalar};
    rank += 2 - x86_level();
#elif defined(ENS_ARM)
    const ens_kernels *const tables[] = {&ens_neon, &ens_scalar};
#else
    const ens_kernels *const tables[] = {&ens_scalar};
#endif
    return rank < (int)(sizeof tables / sizeof *tables) ? tables[rank] : NULL;
}
