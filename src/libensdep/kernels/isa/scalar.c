/* The vector layer with one lane: the fallback for any CPU, and the definition of each operation.
 *
 * Each file here defines these for f32, f64, u8 and i16, then includes build.h. Comparisons return
 * one bit per lane, lane 0 lowest. Integer addition saturates.
 */
#include <math.h>
#include <string.h>

#include "../kernels.h"

#define ISA scalar
#define LANE_WIDTHS 1 /* how many items' sums fit in the registers at once */

typedef float f32_vec;
#define f32_lanes 1
#define f32_load(p) (*(p))
#define f32_load_first(p, count) (*(p)) /* reads only the first `count` elements, at least one */
#define f32_store(p, v) (*(p) = (v))
#define f32_set(x) ((float)(x))
#define f32_add(a, b) ((a) + (b))
#define f32_sub(a, b) ((a) - (b))
#define f32_mul(a, b) ((a) * (b))
#define f32_equal(a, b) ((uint64_t)((a) == (b)))
#define f32_if_equal(a, b, yes, no) ((a) == (b) ? (yes) : (no)) /* lane by lane */
#define f32_less(a, b) ((uint64_t)((a) < (b)))
#define f32_select(bits, a, b) ((bits)&1 ? (a) : (b))
#define f32_spread_max(v) (v) /* the largest lane, in every lane */
ENS_INLINE float f32_max(float a, float b) { return a > b ? a : b; }

/* Four elements from `at` on in each lane's own array, as one vector for each of the four. */
ENS_INLINE void f32_load_columns(const float *const *arrays, ptrdiff_t at, float columns[4])
{
    memcpy(columns, arrays[0] + at, 4 * sizeof(float));
}

typedef double f64_vec;
#define f64_lanes 1
#define f64_load(p) (*(p))
#define f64_load_first(p, count) (*(p))
#define f64_load_first_f32(p, count) ((double)*(p))
#define f64_load_f32(p) ((double)*(p))
#define f64_store(p, v) (*(p) = (v))
#define f64_set(x) ((double)(x))
#define f64_add(a, b) ((a) + (b))
#define f64_sub(a, b) ((a) - (b))
#define f64_mul(a, b) ((a) * (b))
#define f64_div(a, b) ((a) / (b))
#define f64_mul_add(a, b, c) ((a) * (b) + (c)) /* may be fused, so never used to choose a tree */
#define f64_equal(a, b) ((uint64_t)((a) == (b)))
#define f64_if_equal(a, b, yes, no) ((a) == (b) ? (yes) : (no))
#define f64_less(a, b) ((uint64_t)((a) < (b)))
#define f64_select(bits, a, b) ((bits)&1 ? (a) : (b))
#define f64_if_less(a, b, yes, no) ((a) < (b) ? (yes) : (no))
#define f64_spread_max(v) (v)
#define f64_sum(v) (v) /* of the lanes, as a number */
ENS_INLINE double f64_max(double a, double b) { return a > b ? a : b; }
ENS_INLINE double f64_min(double a, double b) { return a < b ? a : b; }

/* Moves the lowest bits of the mantissa into the exponent. */
ENS_INLINE double f64_to_exponent(double v)
{
    uint64_t bits;
    memcpy(&bits, &v, sizeof v);
    bits <<= 52;
    memcpy(&v, &bits, sizeof v);
    return v;
}

typedef int u8_vec;
#define u8_lanes 1
#define u8_load(p) (*(p))
#define u8_store(p, v) (*(p) = (uint8_t)(v))
#define u8_set(x) ((int)(x))
#define u8_add(a, b) u8_min((a) + (b), UINT8_MAX)
#define u8_sub(a, b) ((a) - (b))
#define u8_equal(a, b) ((uint64_t)((a) == (b)))
#define u8_if_equal(a, b, yes, no) ((a) == (b) ? (yes) : (no))
ENS_INLINE int u8_max(int a, int b) { return a > b ? a : b; }
ENS_INLINE int u8_min(int a, int b) { return a < b ? a : b; }

typedef int i16_vec;
#define i16_lanes 1
#define i16_load(p) (*(p))
#define i16_store(p, v) (*(p) = (int16_t)(v))
#define i16_set(x) ((int)(x))
#define i16_add(a, b) i16_max((a) + (b), INT16_MIN) /* sums are small or negative */
#define i16_sub(a, b) ((a) - (b))
#define i16_equal(a, b) ((uint64_t)((a) == (b)))
#define i16_if_equal(a, b, yes, no) ((a) == (b) ? (yes) : (no))
#define i16_and(a, b) ((a) & (b))
#define i16_or(a, b) ((a) | (b))
#define i16_max u8_max

#include "../build.h"
