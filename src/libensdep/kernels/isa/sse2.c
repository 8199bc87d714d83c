/* The vector layer on SSE2, which every x86-64 CPU has. scalar.c defines the operations. */
#include "../kernels.h"

#ifdef ENS_X86
#include <emmintrin.h>
#include <math.h>
#include <string.h>

#define ISA sse2
#define LANE_WIDTHS 1

#define BLEND(type, mask, a, b) _mm_or_##type(_mm_and_##type(mask, a), _mm_andnot_##type(mask, b))

/* All ones in the lanes whose bit, picked out by `bit`, is set. */
#define EXPAND(bits, bit) _mm_cmpeq_epi32(_mm_and_si128(bits, bit), bit)

typedef __m128 f32_vec;
#define f32_lanes 4
#define f32_load _mm_loadu_ps
#define f32_store _mm_storeu_ps
#define f32_set(x) _mm_set1_ps((float)(x))
#define f32_add _mm_add_ps
#define f32_sub _mm_sub_ps
#define f32_mul _mm_mul_ps
#define f32_max _mm_max_ps
#define f32_equal(a, b) ((uint64_t)_mm_movemask_ps(_mm_cmpeq_ps(a, b)))
#define f32_if_equal(a, b, yes, no) BLEND(ps, _mm_cmpeq_ps(a, b), yes, no)
#define f32_less(a, b) ((uint64_t)_mm_movemask_ps(_mm_cmplt_ps(a, b)))

ENS_INLINE __m128 f32_load_first(const float *p, int count)
{
    return count >= 4 ? _mm_loadu_ps(p) : _mm_setr_ps(p[0], p[count > 1], p[count - 1], 0);
}

ENS_INLINE __m128 f32_select(uint64_t bits, __m128 a, __m128 b)
{
    const __m128i bit = _mm_setr_epi32(1, 2, 4, 8);
    const __m128 mask = _mm_castsi128_ps(EXPAND(_mm_set1_epi32((int)bits), bit));
    return BLEND(ps, mask, a, b);
}

ENS_INLINE __m128 f32_spread_max(__m128 v)
{
    v = _mm_max_ps(v, _mm_shuffle_ps(v, v, 0x4e));
    return _mm_max_ps(v, _mm_shuffle_ps(v, v, 0xb1));
}

ENS_INLINE void f32_load_columns(const float *const *arrays, ptrdiff_t at, __m128 columns[4])
{
    for (int i = 0; i < 4; i++) columns[i] = _mm_loadu_ps(arrays[i] + at);
    _MM_TRANSPOSE4_PS(columns[0], columns[1], columns[2], columns[3]);
}

typedef __m128d f64_vec;
#define f64_lanes 2
#define f64_load _mm_loadu_pd
#define f64_load_first(p, count) _mm_setr_pd((p)[0], (p)[(count) > 1])
#define f64_load_first_f32 f64_load_first
#define f64_load_f32(p) _mm_setr_pd((p)[0], (p)[1])
#define f64_store _mm_storeu_pd
#define f64_set(x) _mm_set1_pd((double)(x))
#define f64_add _mm_add_pd
#define f64_sub _mm_sub_pd
#define f64_mul _mm_mul_pd
#define f64_div _mm_div_pd
#define f64_mul_add(a, b, c) _mm_add_pd(_mm_mul_pd(a, b), c)
#define f64_max _mm_max_pd
#define f64_min _mm_min_pd
#define f64_equal(a, b) ((uint64_t)_mm_movemask_pd(_mm_cmpeq_pd(a, b)))
#define f64_if_equal(a, b, yes, no) BLEND(pd, _mm_cmpeq_pd(a, b), yes, no)
#define f64_less(a, b) ((uint64_t)_mm_movemask_pd(_mm_cmplt_pd(a, b)))
#define f64_if_less(a, b, yes, no) BLEND(pd, _mm_cmplt_pd(a, b), yes, no)
#define f64_spread_max(v) _mm_max_pd(v, _mm_shuffle_pd(v, v, 1))
#define f64_to_exponent(v) _mm_castsi128_pd(_mm_slli_epi64(_mm_castpd_si128(v), 52))

ENS_INLINE double f64_sum(__m128d v) { return _mm_cvtsd_f64(_mm_add_pd(v, _mm_unpackhi_pd(v, v))); }

ENS_INLINE __m128d f64_select(uint64_t bits, __m128d a, __m128d b)
{
    const __m128i bit = _mm_setr_epi32(1, 1, 2, 2);
    const __m128d mask = _mm_castsi128_pd(EXPAND(_mm_set1_epi32((int)bits), bit));
    return BLEND(pd, mask, a, b);
}

typedef __m128i u8_vec;
#define u8_lanes 16
#define u8_load(p) _mm_loadu_si128((const __m128i *)(p))
#define u8_store(p, v) _mm_storeu_si128((__m128i *)(p), v)
#define u8_set(x) _mm_set1_epi8((char)(int)(x))
#define u8_add _mm_adds_epu8
#define u8_sub _mm_sub_epi8
#define u8_max _mm_max_epu8
#define u8_min _mm_min_epu8
#define u8_equal(a, b) ((uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(a, b)))
#define u8_if_equal(a, b, yes, no) BLEND(si128, _mm_cmpeq_epi8(a, b), yes, no)

typedef __m128i i16_vec;
#define i16_lanes 8
#define i16_load u8_load
#define i16_store u8_store
#define i16_set(x) _mm_set1_epi16((short)(x))
#define i16_add _mm_adds_epi16
#define i16_sub _mm_sub_epi16
#define i16_and _mm_and_si128
#define i16_or _mm_or_si128
#define i16_max _mm_max_epi16
#define i16_if_equal(a, b, yes, no) BLEND(si128, _mm_cmpeq_epi16(a, b), yes, no)
#define i16_equal(a, b) \
    ((uint64_t)_mm_movemask_epi8(_mm_packs_epi16(_mm_cmpeq_epi16(a, b), _mm_setzero_si128())))

#include "../build.h"
#endif
