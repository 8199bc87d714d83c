/* What the AVX2 and AVX-512 layers share. build.h defines the operation. */

ENS_INLINE __m128 f32_four_apart(const float *p, ptrdiff_t step)
{
    const __m128 even = _mm_blend_ps(_mm_loadu_ps(p), _mm_loadu_ps(p + 2 * step - 2), 4);
    const __m128 three = _mm_blend_ps(even, _mm_loadu_ps(p + step - 1), 2);
    return _mm_blend_ps(three, _mm_loadu_ps(p + 3 * step - 3), 8);
}

#define f32_four_reach(a, a_step, b, b_step, least) \
    ((uint64_t)_mm_movemask_ps(_mm_cmpge_ps(        \
        _mm_add_ps(f32_four_apart(a, a_step), f32_four_apart(b, b_step)), _mm_set1_ps(least))))
