/* The vector layer on AVX2. scalar.c defines the operations. */
#include "../kernels.h"

#ifdef ENS_X86
#include <immintrin.h>
#include <math.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,fma,bmi,bmi2")
#endif

#define ISA avx2
#define LANE_WIDTHS 1

/* All ones in the first `count` 32-bit lanes. */
#define FIRST(count) \
    _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))

typedef __m256 f32_vec;
#define f32_lanes 8
#define f32_load _mm256_loadu_ps
#define f32_load_first(p, count) _mm256_maskload_ps(p, FIRST(count))
#define f32_store _mm256_storeu_ps
#define f32_set(x) _mm256_set1_ps((float)(x))
#define f32_add _mm256_add_ps
#define f32_add_aside(a, b) _mm256_fmadd_ps(a, f32_set(1), b)
#define f32_sub _mm256_sub_ps
#define f32_mul _mm256_mul_ps
#define f32_max _mm256_max_ps
#define f32_equal(a, b) ((uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ)))
#define f32_if_equal(a, b, yes, no) _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_EQ_OQ))
#define f32_if_same(a, b, yes, no) \
    _mm256_blendv_ps(              \
        no, yes,                   \
        _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_castps_si256(a), _mm256_castps_si256(b))))
#define f32_less(a, b) ((uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)))

ENS_INLINE __m256 f32_select(uint64_t bits, __m256 a, __m256 b)
{
    const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
    const __m256i mask = _mm256_sllv_epi32(_mm256_set1_epi32((int)bits), to_sign);
    return _mm256_blendv_ps(b, a, _mm256_castsi256_ps(mask));
}

ENS_INLINE __m256 f32_spread_max(__m256 v)
{
    v = _mm256_max_ps(v, _mm256_permute2f128_ps(v, v, 1));
    v = _mm256_max_ps(v, _mm256_permute_ps(v, 0x4e));
    return _mm256_max_ps(v, _mm256_permute_ps(v, 0xb1));
}

ENS_INLINE void f32_load_columns(const float *const *arrays, ptrdiff_t at, __m256 columns[4])
{
    __m256 rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(arrays[i] + at)),
                                       _mm_loadu_ps(arrays[i + 4] + at), 1);
    const __m256 a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpacklo_ps(rows[2], rows[3]);
    const __m256 c = _mm256_unpackhi_ps(rows[0], rows[1]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    columns[0] = _mm256_shuffle_ps(a, b, 0x44);
    columns[1] = _mm256_shuffle_ps(a, b, 0xee);
    columns[2] = _mm256_shuffle_ps(c, d, 0x44);
    columns[3] = _mm256_shuffle_ps(c, d, 0xee);
}

typedef __m256d f64_vec;
#define f64_lanes 4
#define f64_load _mm256_loadu_pd
#define f64_load_first(p, count) _mm256_maskload_pd(p, FIRST(2 * (count)))
#define f64_load_first_f32(p, count) \
    _mm256_cvtps_pd(_mm_maskload_ps(p, _mm256_castsi256_si128(FIRST(count))))
#define f64_load_f32(p) _mm256_cvtps_pd(_mm_loadu_ps(p))
#define f64_store _mm256_storeu_pd
#define f64_set(x) _mm256_set1_pd((double)(x))
#define f64_add _mm256_add_pd
#define f64_sub _mm256_sub_pd
#define f64_mul _mm256_mul_pd
#define f64_div _mm256_div_pd
#define f64_mul_add _mm256_fmadd_pd
#define f64_max _mm256_max_pd
#define f64_min _mm256_min_pd
#define f64_equal(a, b) ((uint64_t)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ)))
#define f64_if_equal(a, b, yes, no) _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, _CMP_EQ_OQ))
#define f64_less(a, b) ((uint64_t)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ)))
#define f64_if_less(a, b, yes, no) _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, _CMP_LT_OQ))
#define f64_spread_lane(v, lane)               \
    _mm256_castps_pd(_mm256_permutevar8x32_ps( \
        _mm256_castpd_ps(v), _mm256_set1_epi64x(0x100000000 + 0x200000002 * (lane))))
#define f64_to_exponent(v) _mm256_castsi256_pd(_mm256_slli_epi64(_mm256_castpd_si256(v), 52))

ENS_INLINE __m256d f64_select(uint64_t bits, __m256d a, __m256d b)
{
    const __m256i to_sign = _mm256_setr_epi64x(63, 62, 61, 60);
    const __m256i mask = _mm256_sllv_epi64(_mm256_set1_epi64x((int64_t)bits), to_sign);
    return _mm256_blendv_pd(b, a, _mm256_castsi256_pd(mask));
}

ENS_INLINE __m256d f64_spread_max(__m256d v)
{
    v = _mm256_max_pd(v, _mm256_permute2f128_pd(v, v, 1));
    return _mm256_max_pd(v, _mm256_permute_pd(v, 5));
}

ENS_INLINE double f64_sum(__m256d v)
{
    const __m128d half = _mm_add_pd(_mm256_castpd256_pd128(v), _mm256_extractf128_pd(v, 1));
    return _mm_cvtsd_f64(_mm_add_pd(half, _mm_unpackhi_pd(half, half)));
}

typedef __m256i u8_vec;
#define u8_lanes 32
#define u8_load(p) _mm256_loadu_si256((const __m256i *)(p))
#define u8_store(p, v) _mm256_storeu_si256((__m256i *)(p), v)
#define u8_set(x) _mm256_set1_epi8((char)(int)(x))
#define u8_add _mm256_adds_epu8
#define u8_sub _mm256_sub_epi8
#define u8_max _mm256_max_epu8
#define u8_min _mm256_min_epu8
#define u8_equal(a, b) ((uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)))
#define u8_if_equal(a, b, yes, no) _mm256_blendv_epi8(no, yes, _mm256_cmpeq_epi8(a, b))

typedef __m256i i16_vec;
#define i16_lanes 16
#define i16_load u8_load
#define i16_store u8_store
#define i16_set(x) _mm256_set1_epi16((short)(x))
#define i16_add _mm256_adds_epi16
#define i16_sub _mm256_sub_epi16
#define i16_and _mm256_and_si256
#define i16_or _mm256_or_si256
#define i16_max _mm256_max_epi16
#define i16_if_equal(a, b, yes, no) _mm256_blendv_epi8(no, yes, _mm256_cmpeq_epi16(a, b))

ENS_INLINE uint64_t i16_equal(__m256i a, __m256i b)
{
    const __m256i same = _mm256_cmpeq_epi16(a, b);
    return (uint64_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(same), _mm256_extracti128_si256(same, 1)));
}

#include "x86.h"

#include "../build.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
