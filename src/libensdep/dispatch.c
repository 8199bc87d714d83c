/* Which instruction sets the CPU has and the operating system saves, and the one in use. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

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

/* The tables that can run here, fastest first; NULL past the last. */
static const ens_kernels *available(int rank)
{
    if (rank < 0 || rank > 3) return NULL;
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

/* The library's only state. It points at constants, so threads need not agree on any order. */
static const ens_kernels *volatile chosen;
#ifdef __GNUC__
#define LOAD(from) __atomic_load_n(&(from), __ATOMIC_RELAXED)
#define STORE(to, value) __atomic_store_n(&(to), value, __ATOMIC_RELAXED)
#else
#define LOAD(from) (from)
#define STORE(to, value) ((to) = (value))
#endif

const ens_kernels *ens_current_kernels(void)
{
    if (!LOAD(chosen)) STORE(chosen, available(0));
    return LOAD(chosen);
}

const char *ensdep_simd(void) { return ens_current_kernels()->name; }

const char *ensdep_simd_available(int rank)
{
    const ens_kernels *const kernels = available(rank);
    return kernels ? kernels->name : NULL;
}

int ensdep_use_simd(const char *name)
{
    const ens_kernels *kernels;
    for (int rank = 0; name && (kernels = available(rank)); rank++) {
        if (strcmp(kernels->name, name)) continue;
        STORE(chosen, kernels);
        return ENSDEP_OK;
    }
    return ENSDEP_BAD_ARGUMENT;
}

ens_workspace *ens_new_workspace(void)
{
    ens_workspace *const workspace = calloc(1, sizeof *workspace);
    if (workspace) workspace->kernels = ens_current_kernels();
    return workspace;
}

static size_t most(size_t a, size_t b) { return a > b ? a : b; }

void *ensdep_workspace_new(int max_words)
{
    const int n = max_words < 0 ? 0 : max_words < ENSDEP_MAX_WORDS ? max_words : ENSDEP_MAX_WORDS;
    const size_t chart = most(most(ens_eisner_bytes(n, 8), ens_dpst_bytes(n, 8)), ens_mst_bytes(n));
    ens_workspace *const workspace = ens_new_workspace();
    if (workspace && ens_reserve(workspace, ENS_CHART, chart) &&
        ens_reserve(workspace, ENS_MATRIX, (n + 1) * ens_padded(n + 1) * sizeof(double)) &&
        ens_reserve(workspace, ENS_HEADS, n * sizeof(int32_t)))
        return workspace;
    ensdep_workspace_free(workspace);
    return NULL;
}
