/* The vector layer on NEON, which every 64-bit Arm CPU has. scalar.c defines the operations. */
#include "../kernels.h"

#ifdef ENS_ARM
#include <arm_neon.h>
#include <math.h>
#include <string.h>

#define ISA neon
#define LANE_WIDTHS 3

/* NEON has no instruction between masks and bits, so each lane carries its bit's value. */
static const uint8_t bit_8[] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
static const uint16_t bit_16[] = {1, 2, 4, 8, 16, 32, 64, 128};
static const uint32_t bit_32[] = {1, 2, 4, 8};
static const uint64_t bit_64[] = {1, 2};
#define BITS(size, mask) ((uint64_t)vaddvq_u##size(vandq_u##size(mask, vld1q_u##size(bit_##size))))
#define MASK(size, bits) \
    vtstq_u##size(vdupq_n_u##size((uint##size##_t)(bits)), vld1q_u##size(bit_##size))

typedef float32x4_t f32_vec;
#define f32_lanes 4
#define f32_load(p) vld1q_f32(p)
#define f32_store(p, v) vst1q_f32(p, v)
#define f32_set(x) vdupq_n_f32((float)(x))
#define f32_add(a, b) vaddq_f32(a, b)
#define f32_sub(a, b) vsubq_f32(a, b)
#define f32_mul(a, b) vmulq_f32(a, b)
#define f32_max(a, b) vmaxq_f32(a, b)
#define f32_equal(a, b) BITS(32, vceqq_f32(a, b))
#define f32_if_equal(a, b, yes, no) vbslq_f32(vceqq_f32(a, b), yes, no)
#define f32_less(a, b) BITS(32, vcltq_f32(a, b))
#define f32_select(bits, a, b) vbslq_f32(MASK(32, bits), a, b)
#define f32_spread_max(v) vdupq_n_f32(vmaxvq_f32(v))

ENS_INLINE float32x4_t f32_load_first(const float *p, int count)
{
    if (count >= 4) return vld1q_f32(p);
    return vsetq_lane_f32(p[count - 1], vsetq_lane_f32(p[count > 1], vdupq_n_f32(p[0]), 1), 2);
}

ENS_INLINE void f32_load_columns(const float *const *arrays, ptrdiff_t at, float32x4_t columns[4])
{
    const float32x4x2_t even = vzipq_f32(vld1q_f32(arrays[0] + at), vld1q_f32(arrays[2] + at));
    const float32x4x2_t odd = vzipq_f32(vld1q_f32(arrays[1] + at), vld1q_f32(arrays[3] + at));
    for (int half = 0; half < 2; half++) {
        columns[2 * half] = vzip1q_f32(even.val[half], odd.val[half]);
        columns[2 * half + 1] = vzip2q_f32(even.val[half], odd.val[half]);
    }
}

typedef float64x2_t f64_vec;
#define f64_lanes 2
#define f64_load(p) vld1q_f64(p)
#define f64_load_first(p, count) vsetq_lane_f64((double)(p)[(count) > 1], f64_set((p)[0]), 1)
#define f64_load_first_f32 f64_load_first
#define f64_load_f32(p) vcvt_f64_f32(vld1_f32(p))
#define f64_store(p, v) vst1q_f64(p, v)
#define f64_set(x) vdupq_n_f64((double)(x))
#define f64_add(a, b) vaddq_f64(a, b)
#define f64_sub(a, b) vsubq_f64(a, b)
#define f64_mul(a, b) vmulq_f64(a, b)
#define f64_div(a, b) vdivq_f64(a, b)
#define f64_mul_add(a, b, c) vfmaq_f64(c, a, b)
#define f64_max(a, b) vmaxq_f64(a, b)
#define f64_min(a, b) vminq_f64(a, b)
#define f64_equal(a, b) BITS(64, vceqq_f64(a, b))
#define f64_if_equal(a, b, yes, no) vbslq_f64(vceqq_f64(a, b), yes, no)
#define f64_less(a, b) BITS(64, vcltq_f64(a, b))
#define f64_select(bits, a, b) vbslq_f64(MASK(64, bits), a, b)
#define f64_if_less(a, b, yes, no) vbslq_f64(vcltq_f64(a, b), yes, no)
#define f64_spread_max(v) vdupq_n_f64(vmaxvq_f64(v))
#define f64_sum(v) vaddvq_f64(v)
#define f64_to_exponent(v) vreinterpretq_f64_u64(vshlq_n_u64(vreinterpretq_u64_f64(v), 52))

typedef uint8x16_t u8_vec;
#define u8_lanes 16
#define u8_load(p) vld1q_u8(p)
#define u8_store(p, v) vst1q_u8(p, v)
#define u8_set(x) vdupq_n_u8((uint8_t)(x))
#define u8_add(a, b) vqaddq_u8(a, b)
#define u8_sub(a, b) vsubq_u8(a, b)
#define u8_max(a, b) vmaxq_u8(a, b)
#define u8_min(a, b) vminq_u8(a, b)
#define u8_if_equal(a, b, yes, no) vbslq_u8(vceqq_u8(a, b), yes, no)

ENS_INLINE uint64_t u8_equal(uint8x16_t a, uint8x16_t b)
{
    const uint8x16_t bits = vandq_u8(vceqq_u8(a, b), vld1q_u8(bit_8));
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

typedef int16x8_t i16_vec;
#define i16_lanes 8
#define i16_load(p) vld1q_s16(p)
#define i16_store(p, v) vst1q_s16(p, v)
#define i16_set(x) vdupq_n_s16((int16_t)(x))
#define i16_add(a, b) vqaddq_s16(a, b)
#define i16_sub(a, b) vsubq_s16(a, b)
#define i16_and(a, b) vandq_s16(a, b)
#define i16_or(a, b) vorrq_s16(a, b)
#define i16_max(a, b) vmaxq_s16(a, b)
#define i16_equal(a, b) BITS(16, vceqq_s16(a, b))
#define i16_if_equal(a, b, yes, no) vbslq_s16(vceqq_s16(a, b), yes, no)

#include "../build.h"
#endif
