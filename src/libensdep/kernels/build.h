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
#define LABEL(split) V(set)(V(label_zero) + (T)(split))

/* `best` picks the better of two values, and `regret` is a score's distance from the top one.
 * Bytes count that distance upwards, because SSE2 has a minimum of unsigned bytes only. */
typedef float f32_element;
typedef uint32_t f32_bits;
#define f32_label_zero 8388608.f
#define f32_epsilon 0x1p-23f
#define f32_best f32_max
#define f32_worst (-INFINITY)
#define f32_regret(score, top) ((void)(top), score) /* a subtraction would round */
#define f32_load_first_wide f64_load_first_f32

typedef double f64_element;
typedef uint64_t f64_bits;
#define f64_label_zero 4503599627370496.
#define f64_epsilon 0x1p-52
#define f64_best f64_max
#define f64_worst (-INFINITY)
#define f64_regret(score, top) f64_sub(score, top)
#define f64_load_first_wide f64_load_first

typedef uint8_t u8_element, u8_bits;
#define u8_label_zero 0
#define u8_best u8_min
#define u8_worst UINT8_MAX
#define u8_regret(score, top) u8_sub(top, score)

typedef int16_t i16_element, i16_bits;
#define i16_label_zero 0
#define i16_best i16_max
#define i16_worst INT16_MIN
#define i16_regret(score, top) i16_sub(score, top)

/* load_shifted(p, shift) is load(p), where p lies `shift` elements past a vector boundary. */
#ifndef f32_load_shifted
#define f32_load_shifted(p, shift) f32_load(p)
#define f64_load_shifted(p, shift) f64_load(p)
#endif
#define u8_load_shifted(p, shift) u8_load(p)
#define i16_load_shifted(p, shift) i16_load(p)

/* AMD's cores add, compare and take maxima on the same two units. These do the same work on others:
 * add_aside is add, and if_same is if_equal for numbers other than NaN and -0. */
#ifndef f32_add_aside
#define f32_add_aside f32_add
#endif
#ifndef f32_if_same
#define f32_if_same f32_if_equal
#endif
#define f64_if_same f64_if_equal
#define u8_if_same u8_if_equal
#define i16_if_same i16_if_equal

/* One of the lanes, in every lane. */
#ifndef f64_spread_lane
#define f64_spread_lane(v, lane) f64_set(lane_of(v, lane))
#endif

/* f32_load_columns, for eight. */
#ifndef f32_load_eight_columns
#define f32_load_eight_columns(arrays, at, columns) \
    (f32_load_columns(arrays, at, columns), f32_load_columns(arrays, (at) + 4, (columns) + 4))
#endif

/* four_reach(a, a_step, b, b_step, least) has bit i set if a[i * a_step] + b[i * b_step] >= least,
 * for i below 4. */
#define REACHES(i, a, a_step, b, b_step, least) \
    ((uint64_t)((a)[i * (a_step)] + (b)[i * (b_step)] >= (least)) << i)
#define f64_four_reach(...)                                                        \
    (REACHES(0, __VA_ARGS__) | REACHES(1, __VA_ARGS__) | REACHES(2, __VA_ARGS__) | \
     REACHES(3, __VA_ARGS__))
#ifndef f32_four_reach
#define f32_four_reach f64_four_reach
#endif

#include "bits.h"
#include "log_space.h"

#define TYPE f32
#include "best/best_split.h"
#include "best/recurrences.h"
#include "best/backtrack.h"
#include "best/lanes.h"
#include "best/best_heads.h"
#include "best/best_label.h"
#include "best/eisner.h"
#include "best/dpst.h"
#include "best/mst.h"
#include "best/score_lanes.h"
#include "best/two_products.h"
#include "best/two_products_sentence.h"
#include "best/two_products_lanes.h"
#include "votes/vote_lanes.h"
#include "votes/vote_chart.h"
#undef TYPE

#define TYPE f64
#include "best/best_split.h"
#include "best/recurrences.h"
#include "best/backtrack.h"
#include "best/lanes.h"
#include "best/best_heads.h"
#include "best/best_label.h"
#include "best/eisner.h"
#include "best/dpst.h"
#include "best/mst.h"
#include "best/two_products.h"
#include "best/two_products_sentence.h"
#include "votes/vote_lanes.h"
#include "votes/vote_chart.h"
#undef TYPE

#define TYPE u8
#include "best/best_split.h"
#include "best/recurrences.h"
#include "best/backtrack.h"
#include "best/lanes.h"
#include "votes/vote_lanes.h"
#undef TYPE

#define TYPE i16
#include "best/best_split.h"
#include "best/recurrences.h"
#include "best/backtrack.h"
#include "best/lanes.h"
#include "votes/vote_lanes.h"
#include "votes/vote_chart.h"
#undef TYPE

#undef FN
#define TYPE f64
#include "best/crossing.h"
#include "sums/sums.h"
#include "votes/agreement.h"
#include "votes/layer.h"
#include "scan.h"
#include "copy.h"
#include "grammars/rows.h"

const ens_kernels JOIN(ens, ISA) = {
    QUOTE(ISA),
    {
        {best_heads_f32, runner_up_f32, eisner_f32, mst_f32, dpst_f32, repeats_scores_f32,
         two_products_f32, best_labels_f32, raise_to_f32},
        {best_heads_f64, runner_up_f64, eisner_f64, mst_f64, dpst_f64, repeats_scores_f64,
         two_products_f64, best_labels_f64, raise_to_f64},
    },
    {
        {u8_lanes, eisner_lanes_u8, dpst_lanes_u8},
        {i16_lanes, eisner_lanes_i16, dpst_lanes_i16},
        {f32_lanes, eisner_lanes_f32, dpst_lanes_f32},
        {f64_lanes, eisner_lanes_f64, dpst_lanes_f64},
    },
    find_crossing,
    f32_lanes,
    eisner_group,
    two_products_group,
    f64_lanes,
    group_sums,
    {plain_sums, dual_sums, wide_sums},
    count_equal,
    histogram,
    apply_layer,
    index_lines,
    {vote_chart_i16, vote_chart_f32, vote_chart_f64},
    copy_scores,
    &row_kernels,
};
