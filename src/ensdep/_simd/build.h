/* Builds every kernel on the including file's vector layer, and fills its table.
 *
 * The kernel headers are templates. In them T is the element type, V(op) a vector operation on
 * it, and FN(name) a function's name for that type.
 */
#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)
#define QUOTE_(name) #name
#define QUOTE(name) QUOTE_(name)

#define T JOIN(TYPE, element)
#define V(op) JOIN(TYPE, op)
#define FN(name) JOIN(name, TYPE)
#define VEC V(vec)
#define LANES V(lanes)

/* `best` picks the better of two values, and `regret` is a score's distance from the top one.
 * Bytes count that distance upwards, because SSE2 has a minimum of unsigned bytes only. */
typedef float f32_element;
#define f32_best f32_max
#define f32_worst (-INFINITY)
#define f32_load_first_wide f64_load_first_f32

typedef double f64_element;
#define f64_best f64_max
#define f64_worst (-INFINITY)
#define f64_regret(score, top) f64_sub(score, top)
#define f64_load_first_wide f64_load_first

typedef uint8_t u8_element;
#define u8_best u8_min
#define u8_worst UINT8_MAX
#define u8_regret(score, top) u8_sub(top, score)

typedef int16_t i16_element;
#define i16_best i16_max
#define i16_worst INT16_MIN
#define i16_regret(score, top) i16_sub(score, top)

#include "bits.h"
#include "log_space.h"

/* SUM(op) is how a chart combines an item's splits: here, by the best. */
#define SUM(op) best_of_##op
#define best_of_type VEC
#define best_of_nothing() V(set)(V(worst))
#define best_of_add V(best)
#define best_of_value(sum) (sum)

#define TYPE f32
#include "recurrences.h"
#include "best_heads.h"
#include "eisner.h"
#include "dpst.h"
#include "mst.h"
#undef TYPE

#define TYPE f64
#include "recurrences.h"
#include "best_heads.h"
#include "eisner.h"
#include "dpst.h"
#include "mst.h"
#include "lanes.h"
#undef TYPE

#define TYPE u8
#include "recurrences.h"
#include "lanes.h"
#undef TYPE

#define TYPE i16
#include "recurrences.h"
#include "lanes.h"
#undef TYPE

/* The same recurrence with the logarithm of a sum in place of the best. */
#undef SUM
#undef FN
#define SUM(op) log_sum_##op
#define FN(name) JOIN(name, log)
#define TYPE f64
#include "recurrences.h"
#include "inside_outside.h"
#include "matrix_tree.h"

const ens_kernels JOIN(ens, ISA) = {
    QUOTE(ISA),
    {
        {best_heads_f32, eisner_f32, mst_f32, dpst_f32},
        {best_heads_f64, eisner_f64, mst_f64, dpst_f64},
    },
    {
        {u8_lanes, eisner_lanes_u8, dpst_lanes_u8},
        {i16_lanes, eisner_lanes_i16, dpst_lanes_i16},
        {f64_lanes, eisner_lanes_f64, dpst_lanes_f64},
    },
    inside_outside,
    matrix_tree,
};
