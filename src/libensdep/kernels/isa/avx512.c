/* The vector layer on AVX-512 F, DQ, BW and VL. scalar.c defines the operations. */
#include "../kernels.h"

#ifdef ENS_X86
#include <immintrin.h>
#include <math.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push( \
    __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,bmi,bmi2"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,bmi,bmi2")
#endif

#define ISA avx512
#define LANE_WIDTHS 4

#define FIRST(count) _bzhi_u32(0xffff, (count) < 16 ? (count) : 16)

typedef __m512 f32_vec;
#define f32_lanes 16
#define f32_load _mm512_loadu_ps
#define f32_load_first(p, count) _mm512_maskz_loadu_ps((__mmask16)FIRST(count), p)
#define f32_store _mm512_storeu_ps
#define f32_set(x) _mm512_set1_ps((float)(x))
#define f32_add _mm512_add_ps
#define f32_add_aside(a, b) _mm512_fmadd_ps(a, f32_set(1), b)
#define f32_sub _mm512_sub_ps
#define f32_mul _mm512_mul_ps
#define f32_max _mm512_max_ps
#define f32_equal(a, b) ((uint64_t)_mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ))
#define f32_if_equal(a, b, yes, no) \
    _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ), no, yes)
#define f32_less(a, b) ((uint64_t)_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ))
#define f32_select(bits, a, b) _mm512_mask_blend_ps((__mmask16)(bits), b, a)

ENS_INLINE __m512 f32_spread_max(__m512 v)
{
    v = _mm512_max_ps(v, _mm512_shuffle_f32x4(v, v, 0x4e));
    v = _mm512_max_ps(v, _mm512_shuffle_f32x4(v, v, 0xb1));
    v = _mm512_max_ps(v, _mm512_permute_ps(v, 0x4e));
    return _mm512_max_ps(v, _mm512_permute_ps(v, 0xb1));
}

/* Transposes the four by four elements in each quarter of the rows. */
ENS_INLINE void transpose_quads(const __m512 rows[4], __m512 columns[4])
{
    const __m512 a = _mm512_unpacklo_ps(rows[0], rows[1]), b = _mm512_unpacklo_ps(rows[2], rows[3]);
    const __m512 c = _mm512_unpackhi_ps(rows[0], rows[1]), d = _mm512_unpackhi_ps(rows[2], rows[3]);
    columns[0] = _mm512_shuffle_ps(a, b, 0x44);
    columns[1] = _mm512_shuffle_ps(a, b, 0xee);
    columns[2] = _mm512_shuffle_ps(c, d, 0x44);
    columns[3] = _mm512_shuffle_ps(c, d, 0xee);
}

ENS_INLINE void f32_load_columns(const float *const *arrays, ptrdiff_t at, __m512 columns[4])
{
    __m512 rows[4];
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm512_castps128_ps512(_mm_loadu_ps(arrays[i] + at));
        rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(arrays[i + 4] + at), 1);
        rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(arrays[i + 8] + at), 2);
        rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(arrays[i + 12] + at), 3);
    }
    transpose_quads(rows, columns);
}

#define f32_load_eight_columns load_eight_columns
ENS_INLINE void load_eight_columns(const float *const *arrays, ptrdiff_t at, __m512 columns[8])
{
    __m512 quads[2][4];
    for (int half = 0; half < 2; half++) {
        __m512 rows[4];
        for (int i = 0; i < 4; i++)
            rows[i] = _mm512_insertf32x8(
                _mm512_castps256_ps512(_mm256_loadu_ps(arrays[8 * half + i] + at)),
                _mm256_loadu_ps(arrays[8 * half + 4 + i] + at), 1);
        transpose_quads(rows, quads[half]);
    }
    for (int i = 0; i < 4; i++) {
        columns[i] = _mm512_shuffle_f32x4(quads[0][i], quads[1][i], 0x88);
        columns[i + 4] = _mm512_shuffle_f32x4(quads[0][i], quads[1][i], 0xdd);
    }
}

typedef __m512d f64_vec;
#define f64_lanes 8
#define f64_load _mm512_loadu_pd
#define f64_load_first(p, count) _mm512_maskz_loadu_pd((__mmask8)FIRST(count), p)
#define f64_load_first_f32(p, count) \
    _mm512_cvtps_pd(_mm256_maskz_loadu_ps((__mmask8)FIRST(count), p))
#define f64_load_f32(p) _mm512_cvtps_pd(_mm256_loadu_ps(p))
#define f64_store _mm512_storeu_pd
#define f64_set(x) _mm512_set1_pd((double)(x))
#define f64_add _mm512_add_pd
#define f64_sub _mm512_sub_pd
#define f64_mul _mm512_mul_pd
#define f64_div _mm512_div_pd
#define f64_mul_add _mm512_fmadd_pd
#define f64_max _mm512_max_pd
#define f64_min _mm512_min_pd
#define f64_equal(a, b) ((uint64_t)_mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ))
#define f64_if_equal(a, b, yes, no) \
    _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ), no, yes)
#define f64_less(a, b) ((uint64_t)_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ))
#define f64_select(bits, a, b) _mm512_mask_blend_pd((__mmask8)(bits), b, a)
#define f64_if_less(a, b, yes, no) \
    _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes)
#define f64_spread_lane(v, lane) _mm512_permutexvar_pd(_mm512_set1_epi64(lane), v)
#define f64_sum _mm512_reduce_add_pd
#define f64_to_exponent(v) _mm512_castsi512_pd(_mm512_slli_epi64(_mm512_castpd_si512(v), 52))

ENS_INLINE __m512d f64_spread_max(__m512d v)
{
    v = _mm512_max_pd(v, _mm512_shuffle_f64x2(v, v, 0x4e));
    v = _mm512_max_pd(v, _mm512_shuffle_f64x2(v, v, 0xb1));
    return _mm512_max_pd(v, _mm512_permute_pd(v, 0x55));
}

/* A load across two cache lines takes three cycles, and waits for stores to reach the cache. Two
 * aligned loads and a permutation do neither. */
#define FROM_8(s) s, s + 1, s + 2, s + 3, s + 4, s + 5, s + 6, s + 7
#define FROM_16(s) FROM_8(s), FROM_8(s + 8)
#define FOUR(row, s) row(s), row(s + 1), row(s + 2), row(s + 3)
static const union {
    int32_t lanes[256];
    __m512i by[16];
} f32_shifts = {{FOUR(FROM_16, 0), FOUR(FROM_16, 4), FOUR(FROM_16, 8), FOUR(FROM_16, 12)}};
static const union {
    int64_t lanes[64];
    __m512i by[8];
} f64_shifts = {{FOUR(FROM_8, 0), FOUR(FROM_8, 4)}};
#define f32_load_shifted(p, shift) \
    _mm512_permutex2var_ps(f32_load(p - (shift)), f32_shifts.by[shift], f32_load(p - (shift) + 16))
#define f64_load_shifted(p, shift) \
    _mm512_permutex2var_pd(f64_load(p - (shift)), f64_shifts.by[shift], f64_load(p - (shift) + 8))

typedef __m512i u8_vec;
#define u8_lanes 64
#define u8_load _mm512_loadu_si512
#define u8_store _mm512_storeu_si512
#define u8_set(x) _mm512_set1_epi8((char)(int)(x))
#define u8_add _mm512_adds_epu8
#define u8_sub _mm512_sub_epi8
#define u8_max _mm512_max_epu8
#define u8_min _mm512_min_epu8
#define u8_equal(a, b) ((uint64_t)_mm512_cmpeq_epi8_mask(a, b))
#define u8_if_equal(a, b, yes, no) _mm512_mask_blend_epi8(_mm512_cmpeq_epi8_mask(a, b), no, yes)

typedef __m512i i16_vec;
#define i16_lanes 32
#define i16_load u8_load
#define i16_store u8_store
#define i16_set(x) _mm512_set1_epi16((short)(x))
#define i16_add _mm512_adds_epi16
#define i16_sub _mm512_sub_epi16
#define i16_and _mm512_and_si512
#define i16_or _mm512_or_si512
#define i16_max _mm512_max_epi16
#define i16_equal(a, b) ((uint64_t)_mm512_cmpeq_epi16_mask(a, b))
#define i16_if_equal(a, b, yes, no) _mm512_mask_blend_epi16(_mm512_cmpeq_epi16_mask(a, b), no, yes)

#include "x86.h"

#include "../build.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
