/* What the AVX2 and AVX-512 layers share. build.h defines the operation. */

ENS_INLINE __m128 f32_four_apart(const float *p, ptrdiff_t step)
{
    const __m128 low = _mm_blend_ps(_mm_load_ss(p), _mm_broadcast_ss(p + step), 2);
    const __m128 high =
        _mm_blend_ps(_mm_broadcast_ss(p + 2 * step), _mm_broadcast_ss(p + 3 * step), 8);
    return _mm_blend_ps(low, high, 12);
}

#define f32_four_reach(a, a_step, b, b_step, least) \
    ((uint64_t)_mm_movemask_ps(_mm_cmpge_ps(        \
        _mm_add_ps(f32_four_apart(a, a_step), f32_four_apart(b, b_step)), _mm_set1_ps(least))))
