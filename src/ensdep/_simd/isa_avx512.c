/* The vector layer on AVX-512 F, DQ, BW and VL. isa_scalar.c defines the operations. */
#include "kernels.h"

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

#define FIRST(count) _bzhi_u32(0xffff, (count) < 16 ? (count) : 16)

typedef __m512 f32_vec;
#define f32_lanes 16
#define f32_load _mm512_loadu_ps
#define f32_load_first(p, count) _mm512_maskz_loadu_ps((__mmask16)FIRST(count), p)
#define f32_store _mm512_storeu_ps
#define f32_set(x) _mm512_set1_ps((float)(x))
#define f32_add _mm512_add_ps
#define f32_max _mm512_max_ps
#define f32_equal(a, b) ((uint64_t)_mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ))
#define f32_less(a, b) ((uint64_t)_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ))
#define f32_select(bits, a, b) _mm512_mask_blend_ps((__mmask16)(bits), b, a)

ENS_INLINE __m512 f32_spread_max(__m512 v)
{
    v = _mm512_max_ps(v, _mm512_shuffle_f32x4(v, v, 0x4e));
    v = _mm512_max_ps(v, _mm512_shuffle_f32x4(v, v, 0xb1));
    v = _mm512_max_ps(v, _mm512_permute_ps(v, 0x4e));
    return _mm512_max_ps(v, _mm512_permute_ps(v, 0xb1));
}

typedef __m512d f64_vec;
#define f64_lanes 8
#define f64_load _mm512_loadu_pd
#define f64_load_first(p, count) _mm512_maskz_loadu_pd((__mmask8)FIRST(count), p)
#define f64_load_first_f32(p, count) \
    _mm512_cvtps_pd(_mm256_maskz_loadu_ps((__mmask8)FIRST(count), p))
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
#define f64_less(a, b) ((uint64_t)_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ))
#define f64_select(bits, a, b) _mm512_mask_blend_pd((__mmask8)(bits), b, a)
#define f64_if_less(a, b, yes, no) \
    _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes)
#define f64_sum _mm512_reduce_add_pd
#define f64_to_exponent(v) _mm512_castsi512_pd(_mm512_slli_epi64(_mm512_castpd_si512(v), 52))

ENS_INLINE __m512d f64_spread_max(__m512d v)
{
    v = _mm512_max_pd(v, _mm512_shuffle_f64x2(v, v, 0x4e));
    v = _mm512_max_pd(v, _mm512_shuffle_f64x2(v, v, 0xb1));
    return _mm512_max_pd(v, _mm512_permute_pd(v, 0x55));
}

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
#define u8_select(bits, a, b) _mm512_mask_blend_epi8((__mmask64)(bits), b, a)

typedef __m512i i16_vec;
#define i16_lanes 32
#define i16_load u8_load
#define i16_store u8_store
#define i16_set(x) _mm512_set1_epi16((short)(x))
#define i16_add _mm512_adds_epi16
#define i16_sub _mm512_sub_epi16
#define i16_max _mm512_max_epi16
#define i16_equal(a, b) ((uint64_t)_mm512_cmpeq_epi16_mask(a, b))
#define i16_select(bits, a, b) _mm512_mask_blend_epi16((__mmask32)(bits), b, a)

#include "build.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
