/* The table of kernels that each instruction set fills, and what callers must give them.
 *
 * Kernels allocate nothing, keep no state and do not recurse. `scratch` is 64-byte aligned and
 * as large as the matching ens_*_bytes function says. A score matrix is scores[dependent, head]
 * with contiguous rows `stride` elements apart, and `heads` is a HEAD column.
 */
#ifndef ENSDEP_KERNELS_H
#define ENSDEP_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#if defined(_MSC_VER)
#define ENS_INLINE static __forceinline
#define ENS_OUTLINE static __declspec(noinline)
#define ENS_PREFETCH(address) ((void)(address))
#else
#define ENS_INLINE static inline __attribute__((always_inline))
#define ENS_OUTLINE static __attribute__((noinline))
/* Without the empty statement, GCC drops a function that does nothing but prefetch. */
#define ENS_PREFETCH(address)        \
    do {                             \
        __builtin_prefetch(address); \
        __asm__ volatile("");        \
    } while (0)
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define ENS_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define ENS_ARM 1
#endif

#include "../include/libensdep.h"
#include "chart.h"

enum ens_status {
    ENS_OK = ENSDEP_OK,
    ENS_NO_TREE = ENSDEP_NO_TREE,
    ENS_BAD_SCORE = ENSDEP_BAD_SCORE,
    ENS_NO_MEMORY = ENSDEP_NO_MEMORY,
    ENS_BAD_HEAD = ENSDEP_BAD_HEAD,
    ENS_INTERRUPTED,
    ENS_TIED, /* two trees may be equally good, and the caller takes the chart that breaks ties */
    ENS_FALL_BACK /* the quick route has no answer, and the caller takes the full one */
};

/* Long kernels report their work here, and so learn when to stop. */
typedef struct ens_cancellation {
    int64_t work;
    int (*poll)(void *context); /* nonzero to stop; may be NULL */
    void *context;
} ens_cancellation;

ENS_INLINE int ens_should_stop(ens_cancellation *cancellation, int64_t work)
{
    if ((cancellation->work += work) < (1 << 22)) return 0;
    cancellation->work = 0;
    return cancellation->poll && cancellation->poll(cancellation->context);
}

/* How many words' arcs cross those of the next word: a third of them with random scores. */
ENS_INLINE int ens_count_crossing_neighbours(const int32_t *heads, int n_words)
{
    int count = 0;
    for (int word = 2; word <= n_words; word++) {
        const int before = heads[word - 2], head = heads[word - 1];
        const int leftward = word - 1 > head, further = head > before;
        count +=
            ((before > word) & (leftward | further)) | ((before < word - 1) & leftward & further);
    }
    return count;
}

/* A node of the MST's contraction forest: node w - 1 is word w, and later nodes are cycles. */
typedef struct ens_node {
    double chosen;                  /* reduced score of the best arc into the node */
    double root;                    /* reduced score of the best arc into it from ROOT */
    int32_t head;                   /* where the chosen arc starts */
    int32_t entry;                  /* where the tree's arc into the node starts */
    int32_t parent, child, sibling; /* -1 for none */
    int32_t leader;                 /* union-find link towards the outermost cycle */
    int32_t previous;               /* the node before it on the growing path */
    int32_t state;
} ens_node;

/* The MST's scratch: the nodes, then a row of reduced scores from heads 1..n for each cycle. */
ENS_INLINE ptrdiff_t ens_padded(int count) { return ((ptrdiff_t)count + 7) & ~(ptrdiff_t)7; }

ENS_INLINE double *ens_cycle_row(void *scratch, int n_words, int node)
{
    double *rows = (double *)((ens_node *)scratch + ens_padded(2 * n_words));
    return rows + (node - n_words) * ens_padded(n_words);
}

ENS_INLINE size_t ens_mst_bytes(int n_words)
{
    return ens_padded(2 * n_words) * sizeof(ens_node) +
           (size_t)n_words * ens_padded(n_words) * sizeof(double);
}

/* After a chart comes room for a tile's unfinished sums, and later for backtracking's queue. */
ENS_INLINE size_t ens_eisner_bytes(int n_words, int item_size)
{
    const size_t three = ens_chart_bytes(n_words + 1, ENS_EISNER_PLANES, item_size);
    const size_t two =
        (size_t)(n_words + 8) * ens_sentence_layout(n_words + 2, ENS_PAIR_PLANES, item_size).width;
    return (three > two * item_size ? three : two * item_size) +
           (size_t)(n_words + 16) * 16 * 6 * item_size;
}

ENS_INLINE size_t ens_dpst_bytes(int n_words, int item_size)
{
    return ens_chart_bytes(n_words + 1, ENS_DPST_PLANES, item_size) +
           (size_t)(n_words + 4) * sizeof(ens_pending);
}

#define ENS_MAX_SUM_LANES 8
#define ENS_MAX_SUM_GROUP_WORDS 56 /* a longer group's charts do not fit in a 1 MB cache */

/* The doubles of scratch that a sum takes for each part of its numbers: a few rows, and then
 * squares whose sides are rounded up to a block. They fill an odd number of cache lines. */
ENS_INLINE size_t ens_sum_cells(int n_words, int projective, int n_sentences)
{
    const size_t row = n_sentences > 1 ? ENS_MAX_SUM_LANES * (n_words + 7) : n_words + 26;
    return (((projective ? 7 : 5) * (size_t)(n_words + 10) + 8) * row + 7) / 8 * 8 | 8;
}

#define ENS_MAX_LANES 64
#define ENS_MAX_TRACED_WORDS 64 /* in eisner_group, whose chart then fits in a 1 MB cache */
#define ENS_MAX_LANE_WORDS 128  /* positions must fit the narrowest lane */

ENS_INLINE size_t ens_lanes_bytes(int n_words)
{
    return (size_t)(n_words + 2) * ens_lane_layout(n_words + 4, ENS_EISNER_PLANES, 64).start +
           (size_t)ENS_MAX_LANES * (n_words + 4) * sizeof(ens_pending);
}

/* vote_chart's scratch starts with 2 * n_words rows of votes, in multiples of the unit. Those for
 * head h of word d lie in row n_words + h - d, column d - 1. A row of each word's most votes,
 * negated, follows. A sentence has at most ENS_MAX_LANE_WORDS words. */
ENS_INLINE ptrdiff_t ens_vote_row(int n_words, int item_size)
{
    return ((n_words * item_size + 63) & ~63) / item_size;
}

ENS_INLINE size_t ens_vote_chart_bytes(int n_words, int item_size)
{
    return (size_t)((2 + ENS_EISNER_PLANES) * n_words + 1) * ((n_words * item_size + 63) & ~63);
}

ENS_INLINE int ens_vote_unit(int n_words)
{
    return 16 << ((n_words >= 16) + (n_words >= 32) + (n_words >= 64) + (n_words >= 128));
}

/* No stored votes may exceed this, and a best total that loses more is given up. */
ENS_INLINE int64_t ens_vote_range(int item_size)
{
    return (int64_t)15 << (item_size == 2 ? 11 : item_size == 4 ? 20 : 49);
}

/* For eisner_group, or for two_products_group: three squares of vectors, and its lists. */
ENS_INLINE size_t ens_group_bytes(int n_words)
{
    const size_t side = n_words + 4, two = side * (3 * 64 * side + 512);
    const size_t three =
        ens_lanes_bytes(n_words < ENS_MAX_TRACED_WORDS ? n_words : ENS_MAX_TRACED_WORDS);
    return three > two ? three : two;
}

/* Sentences side by side, one per lane, longest first. */
typedef struct ens_group {
    int n_sentences;
    int n_words[ENS_MAX_LANES];
    const float *scores[ENS_MAX_LANES]; /* for the kernels on scores alone */
    ptrdiff_t strides[ENS_MAX_LANES];   /* likewise */
    int32_t *heads[ENS_MAX_LANES];      /* OUT */
    const char *upcoming;               /* memory that two_products_group may prefetch */
    ptrdiff_t n_upcoming;
    /* Scores that are not checked yet, of sentences of one length. The kernels then leave the lanes
     * in which one is bad, or in which each word's best head may give the tree. */
    int is_unchecked;
    uint64_t left; /* OUT */
} ens_group;

/* One sentence at a time, in float32 or float64. */
typedef struct ens_real_kernels {
    /* Each word's leftmost best head. ENS_BAD_SCORE if an arc's score is not below `limit`.
     * Unless `look` is 0, ENS_FALL_BACK and no heads for a tie, or if so many first words of a
     * longer sentence look random. */
    int (*best_heads)(const void *scores, ptrdiff_t stride, int n_words, double limit, int look,
                      int32_t *heads);
    /* In the checked row of `word`, the best score of another head that is no better than `head`.
     */
    double (*runner_up)(const void *row, int n_words, int word, int head);
    /* ENS_FALL_BACK if the best total is not above -limit. */
    int (*eisner)(const void *scores, ptrdiff_t stride, int n_words, int single_root, double limit,
                  void *scratch, ens_cancellation *cancellation, int32_t *heads);
    /* `heads` holds the result of best_heads on entry. */
    int (*mst)(const void *scores, ptrdiff_t stride, int n_words, int single_root, void *scratch,
               ens_cancellation *cancellation, int32_t *heads);
    /* `limit` acts as in best_heads and in eisner. */
    int (*dpst)(const void *scores, ptrdiff_t stride, int n_words, double limit, void *scratch,
                ens_cancellation *cancellation, int32_t *heads);
    int (*repeats_scores)(const void *scores, ptrdiff_t stride, int n_words, double limit);
    /* As `eisner` on two products, or ENS_TIED. */
    int (*two_products)(const void *scores, ptrdiff_t stride, int n_words, int single_root,
                        double limit, void *scratch, ens_cancellation *cancellation,
                        int32_t *heads);
    /* The arcs' scores are `step` bytes apart. */
    void (*best_labels)(const char *scores, ptrdiff_t step, int n_arcs, const void *penalties,
                        int n_labels, void *bests);
    void (*raise_to)(void *bests, const void *scores, double penalty, ptrdiff_t count);
} ens_real_kernels;

/* Many sentences at a time. `votes` is a square matrix of vectors with the side of the longest
 * sentence plus one, and no entry above `top`. The result has a bit set for each lane that
 * saturated, whose heads mean nothing. */
typedef struct ens_lane_kernels {
    int n_lanes;
    uint64_t (*eisner)(const void *votes, const ens_group *group, void *scratch);
    uint64_t (*dpst)(const void *votes, double top, const ens_group *group, void *scratch);
} ens_lane_kernels;

/* The squares of sums/all_trees.h, and its row of pivots. */
enum { ENS_SLOPES, ENS_SHARES, ENS_COLUMNS, ENS_MIRRORED, ENS_PIVOTS };

/* Where a sum keeps its numbers, in doubles. A projective sum's planes follow planes[0]. */
typedef struct ens_sum_chart {
    double *weights, *planes[ENS_PIVOTS + 1];
    ptrdiff_t row, plane, part, root, size;
    int single_root;
} ens_sum_chart;

/* One sentence, or several for the lanes, longest first. Each has at least one word, and its
 * matrix must be readable as far as the longest's. */
typedef struct ens_sum_group {
    int n_sentences;
    int n_words[ENS_MAX_SUM_LANES];
    const void *scores[ENS_MAX_SUM_LANES];
    ptrdiff_t strides[ENS_MAX_SUM_LANES], marginal_stride;
    void *marginals[ENS_MAX_SUM_LANES]; /* OUT, of the scores' type; or NULL throughout */
    int is_double, projective, single_root;
    double limit;                             /* on the magnitude of each word's best score */
    double log_partitions[ENS_MAX_SUM_LANES]; /* OUT: NaN for a bad score, or past the limit */
    uint64_t failed; /* OUT: a bit for each sentence that is bad, or that the numbers cannot hold */
    /* For dual and wide numbers, whose scores are those of ens_widen. */
    const double *direction; /* laid out like them; may be NULL for wide numbers */
    double *covariances;     /* OUT; NULL for plain numbers, or if not wanted */
    double expectation;      /* OUT */
    ens_sum_chart chart;     /* OUT, for one sentence */
    double *line;            /* the kernel's own */
} ens_sum_group;

typedef int (*ens_sum_kernel)(ens_sum_group *group, void *scratch, ens_cancellation *cancellation);

/* The kinds of number in sums/numbers.h. Each has one part more than the one before. */
enum ens_number { ENS_PLAIN, ENS_DUAL, ENS_WIDE };

/* A matrix as a caller may hold it, with steps in bytes. */
enum ens_score_type { ENS_HALF, ENS_BFLOAT, ENS_SINGLE, ENS_DOUBLE };
typedef struct ens_matrix {
    const char *data;
    ptrdiff_t row_step, column_step;
    int type;
} ens_matrix;

/* A layer of a network, for many rows. Each block of units has `n_weights` rows of weights: for
 * the inputs, for the bias, and from bounds[k] on for each value of category k. A value out of
 * range counts as the last. No unit falls below its floor. */
enum { ENS_LAYER_BLOCK = 16, ENS_MAX_CATEGORIES = 32 };
typedef struct ens_layer {
    const float *const *inputs;
    const int32_t *const *categories;
    const int32_t *bounds;
    const float *weights, *floors;
    float *units; /* OUT */
    ptrdiff_t n_inputs, n_categories, n_weights, n_blocks;
    ptrdiff_t input_step, unit_step; /* from one row to the next */
} ens_layer;

/* A lane of each type takes 1 << type bytes. */
enum ens_lane_type { ENS_UINT8, ENS_INT16, ENS_FLOAT32, ENS_FLOAT64 };

typedef struct ens_kernels {
    const char *name;
    ens_real_kernels real[2];  /* float32, float64 */
    ens_lane_kernels lanes[4]; /* by ens_lane_type */
    /* 0 if the heads form a projective tree. Otherwise 2, and in `words`, unless it is NULL, two
     * that cannot both keep their heads. `scratch` takes 4 * n_words + 128 bytes, at any alignment.
     */
    int (*find_crossing)(const int32_t *heads, int n_words, int single_root, void *scratch,
                         int32_t *words);
    /* Eisner on `group_size` float32 sentences at most, whose scores have been checked. The rows
     * of each must be readable as far as the longest's, which has three words or more. The result
     * has a bit set for each sentence whose best total is not above -limit, likewise. */
    int group_size;
    uint64_t (*eisner_group)(ens_group *group, int single_root, double limit, void *scratch);
    /* The same on two products, with a bit also for each that is tied. */
    uint64_t (*two_products_group)(ens_group *group, int single_root, double limit, void *scratch);
    /* Sums over trees: of two to `sum_group_size` sentences on plain weights, and of one by
     * ens_number. Over all trees, wide numbers need one to exist, with any single root at word 1.
     */
    int sum_group_size;
    ens_sum_kernel group_sums, sums[3];
    /* Adds `step` to `counts` wherever `a` equals `b`. */
    void (*count_equal)(const int16_t *a, const int16_t *b, ptrdiff_t n, int step,
                        uint16_t *counts);
    /* OUT counts[0..top]: how many of `values`, none above `top`, equal each number. */
    void (*histogram)(const uint16_t *values, ptrdiff_t n, int top, int64_t *counts);
    void (*apply_layer)(const ens_layer *layer, ptrdiff_t n_rows);
    /* Returns the number of line feeds in `text`, which starts a line. OUT, each with room for
     * size + 64: `stops`, the position of each tab and line feed; `ends`, the number of stops up to
     * the end of each line; `irregular`, the positions of control characters, empty fields and
     * padding, and then UINT32_MAX. `is_utf8` is set only if all those lines are. */
    ptrdiff_t (*index_lines)(const uint8_t *text, ptrdiff_t size, uint32_t *stops, uint32_t *ends,
                             uint32_t *irregular, int *is_utf8);
    /* Eisner with one root on one sentence's votes, by ens_lane_type from ENS_INT16. ENS_FALL_BACK
     * if the type is too narrow for them. */
    int (*vote_chart[3])(void *scratch, int n_words, int32_t *heads);
    /* To contiguous float64 if the scores are that, and else to float32. */
    void (*copy_scores)(const ens_matrix *matrix, ptrdiff_t side, void *target);
    const struct ens_row_kernels *rows; /* see grammars/row_kernels.h */
} ens_kernels;

#endif
