/* From the caller's arrays of scores into a chart, and from its counts back into such arrays. */
#ifndef ENSDEP_GRAMMARS_SCORES_H
#define ENSDEP_GRAMMARS_SCORES_H

#include <stdlib.h>

#include "chart.h"

/* A strided array, indexed by the sentence and then by [word] for ROOT, [word, side] for a
 * decision, [head, dependent] for an arc, and [head, outer, inner] for siblings. */
typedef struct {
    char *data;
    ptrdiff_t strides[4]; /* in bytes */
} ens_view;

#define ENS_N_VIEWS (SIBLING + 1)

/* Sentences that share a chart, longest first. */
typedef struct {
    int n_sentences;
    int n_words[ENS_MAX_GROUP];
    ptrdiff_t index[ENS_MAX_GROUP]; /* in the batch */
    char failed[ENS_MAX_GROUP];     /* OUT: this chart has no answer for the sentence */
} ens_sentences;

/* Scores or counts, for each plane up to SIBLING that the grammar uses. */
typedef struct {
    ens_view views[ENS_N_VIEWS];
    int item_size;
    int first_dependent; /* 1 where position 0 is ROOT itself, whose own arcs are not read */
} ens_arrays;

/* One plane on its way in or out. The flags and sizes are constants wherever it is inlined. */
typedef struct {
    int reads, item_size, cell_size;
    void *cells;
    double limit;
    char *failed;
} ens_transfer;

ENS_INLINE void move_cell(ens_transfer move, int sentence, char *item, ptrdiff_t cell)
{
    if (move.reads) {
        const double score = read_cell(item, move.item_size, 0);
        if (move.item_size == 4 ? !((float)score < (float)move.limit) : !(score < move.limit))
            move.failed[sentence] = 1;
        write_cell(move.cells, move.cell_size, cell, score);
    } else {
        write_cell(item, move.item_size, 0, read_cell(move.cells, move.cell_size, cell));
    }
}

/* Gives weight 0 to a row's padding, and to all spans that not every sentence has. */
ENS_INLINE void clear_row(ens_transfer move, const ens_chart *chart, ptrdiff_t row, int width,
                          int shortest)
{
    if (!move.reads) return;
    const ptrdiff_t end = row_length(chart, width);
    const ptrdiff_t kept =
        shortest > width ? (ptrdiff_t)(shortest - width) * chart->n_sentences : 0;
    fill_cells(move.cells, move.cell_size, row + kept, end - kept, -INFINITY);
    fill_cells(move.cells, move.cell_size, row + end, ENS_ROW_PADDING / move.cell_size, -INFINITY);
}

ENS_INLINE void move_words(ens_transfer move, const ens_chart *chart, const ens_sentences *group,
                           int plane, ens_view view, char *const *items)
{
    const int n_sentences = group->n_sentences;
    for (int side = has_sides(plane) ? LEFT : RIGHT; side <= RIGHT; side++) {
        const ptrdiff_t row = chart->rows[plane][side], offset = side * view.strides[2];
        clear_row(move, chart, row, 0, group->n_words[group->n_sentences - 1]);
        for (int sentence = 0; sentence < n_sentences; sentence++) {
            char *const first = items[sentence] + offset;
            for (ptrdiff_t word = 0, n_words = group->n_words[sentence]; word < n_words; word++)
                move_cell(move, sentence, first + word * view.strides[1],
                          row + word * n_sentences + sentence);
        }
    }
}

/* How many sentences reach a position. */
ENS_INLINE int count_active(const ens_sentences *group, int position)
{
    int count = group->n_sentences;
    while (group->n_words[count - 1] <= position) count--;
    return count;
}

#define MAX_RUN 256

/* Whether `length` adjacent scores of each sentence can be read by the kernel `transpose`. */
ENS_INLINE int can_transpose(ens_transfer move, const ens_chart *chart, int length)
{
    return move.reads && move.item_size == 4 && length >= 4 && length <= MAX_RUN &&
           chart->n_sentences % chart->kernels->n_lanes[move.cell_size == 8] == 0;
}

/* Calls it on the runs at `offset` bytes into each sentence. `cells` count from `first_cell`. */
ENS_INLINE void transpose_runs(ens_transfer move, const ens_chart *chart, char *const *items,
                               ptrdiff_t offset, int length, const ptrdiff_t *cells,
                               const int *n_active, ptrdiff_t first_cell)
{
    const float *runs[ENS_MAX_GROUP];
    for (int i = 0; i < ENS_MAX_GROUP; i++)
        runs[i] = (const float *)(items[i < chart->n_sentences ? i : 0] + offset);
    const uint64_t failed = chart->kernels->transpose(
        runs, chart->n_sentences, length, cells, n_active, (float)move.limit,
        (char *)move.cells + first_cell * move.cell_size, move.cell_size);
    for (int i = 0; failed >> i; i++) move.failed[i] |= failed >> i & 1;
}

/* The arcs of a group, in runs that share one word: their head, or with `flip` their dependent. */
typedef struct {
    char *const *items;
    int flip, first_dependent, n_valences;
    ptrdiff_t to_next_run, to_next_arc, to_valence_1; /* in bytes */
} ens_arcs;

ENS_INLINE void move_run(ens_transfer move, const ens_chart *chart, const ens_sentences *group,
                         ens_arcs arcs, int word, int by_vectors)
{
    const ptrdiff_t offset = word * arcs.to_next_run;
    const ptrdiff_t valence_1 = chart->rows[ATTACH_1][LEFT] - chart->rows[ATTACH_0][LEFT];
    ptrdiff_t cells[MAX_RUN];
    int n_active[MAX_RUN], count = count_active(group, word), length = 0;
    for (int other = 0; other < chart->n_words; other++) {
        const int is_read = other != word && (arcs.flip ? word : other) >= arcs.first_dependent;
        const ptrdiff_t cell = other < word
                                   ? cell_of(chart, ATTACH_0, arcs.flip, word - other, other)
                                   : cell_of(chart, ATTACH_0, !arcs.flip, other - word, word);
        while (group->n_words[count - 1] <= other) count--;
        for (int valence = 0; valence < arcs.n_valences; valence++) {
            const ptrdiff_t from = offset + other * arcs.to_next_arc + valence * arcs.to_valence_1;
            const ptrdiff_t to = cell + valence * valence_1;
            if (by_vectors) {
                cells[length] = is_read ? to : 0;
                n_active[length++] = count;
            } else if (is_read) {
                for (int i = 0; i < count; i++) move_cell(move, i, arcs.items[i] + from, to + i);
            }
        }
    }
    if (by_vectors) transpose_runs(move, chart, arcs.items, offset, length, cells, n_active, 0);
}

/* Both valences, in the order of the caller's memory. Their views have the same strides. */
ENS_INLINE void move_arcs(ens_transfer move, const ens_chart *chart, const ens_sentences *group,
                          const ens_arrays *arrays, char *const *items)
{
    const ens_view *const views = arrays->views + ATTACH_0;
    const int flip = llabs(views->strides[1]) < llabs(views->strides[2]);
    const int n_valences = chart->rows[ATTACH_1][LEFT] ? 2 : 1;
    const int shortest = arrays->first_dependent ? 0 : group->n_words[group->n_sentences - 1];
    ens_arcs arcs = {items, flip, arrays->first_dependent, n_valences};
    arcs.to_next_run = views->strides[1 + flip];
    arcs.to_next_arc = views->strides[2 - flip];
    arcs.to_valence_1 = n_valences == 2 ? (intptr_t)views[1].data - (intptr_t)views[0].data : 4;
    const int by_vectors = arcs.to_next_arc == 4 * n_valences && arcs.to_valence_1 == 4 &&
                           can_transpose(move, chart, n_valences * chart->n_words);
    for (int plane = ATTACH_0; plane < ATTACH_0 + n_valences; plane++)
        for (int side = LEFT; side <= RIGHT; side++)
            for (int width = 1; width < chart->n_words; width++)
                clear_row(move, chart, cell_of(chart, plane, side, width, 0), width, shortest);
    for (int word = 0; word < chart->n_words; word++)
        if (by_vectors)
            move_run(move, chart, group, arcs, word, 1);
        else
            move_run(move, chart, group, arcs, word, 0);
}

/* The siblings under the arcs of one width and side. They lie all over the caller's array, so
 * those of the next width are fetched meanwhile. */
ENS_INLINE void move_siblings(ens_transfer move, const ens_chart *chart, const ens_sentences *group,
                              const ens_arrays *arrays, char *const *items, int width, int side)
{
    const ptrdiff_t *const strides = arrays->views[SIBLING].strides;
    const ptrdiff_t along = strides[1] + strides[2] + strides[3];
    const ptrdiff_t wider = side == RIGHT ? strides[2] : strides[1];
    const int first = side == LEFT ? arrays->first_dependent : 0, length = width - 1;
    const int by_vectors = strides[3] == 4 && can_transpose(move, chart, length);
    /* Rows go from the head outwards, and a run from left to right. */
    const ptrdiff_t step = side == RIGHT ? chart->stride : -chart->stride;
    const ptrdiff_t row =
        cell_of(chart, SIBLING, side,
                first_sibling_row(chart, width) + (side == RIGHT ? 0 : length - 1), 0);
    ptrdiff_t cells[MAX_RUN];
    int n_active[MAX_RUN], count = group->n_sentences;
    for (int k = 0; k < length; k++) {
        clear_row(move, chart, row + k * step, width, first ? 0 : group->n_words[count - 1]);
        if (by_vectors) cells[k] = row + k * step;
    }
    for (ptrdiff_t start = first; start + width < chart->n_words; start++) {
        const ptrdiff_t offset = width * wider + start * along + strides[3];
        const ptrdiff_t cell = start * group->n_sentences;
        while (group->n_words[count - 1] <= start + width) count--;
        for (int i = 0; i < count; i++) {
            char *const run = items[i] + offset;
            if (start + width + 1 < group->n_words[i]) {
                for (ptrdiff_t k = 0; k < length; k += 64 / move.item_size)
                    ENS_PREFETCH(run + wider + k * strides[3]);
                ENS_PREFETCH(run + wider + length * strides[3]);
            }
            for (ptrdiff_t k = 0; !by_vectors && k < length; k++)
                move_cell(move, i, run + k * strides[3], row + k * step + cell + i);
        }
        if (by_vectors) {
            for (int k = 0; k < length; k++) n_active[k] = count;
            transpose_runs(move, chart, items, offset, length, cells, n_active, cell);
        }
    }
}

/* A whole plane, or for SIBLING one width of it. */
ENS_INLINE void move_plane(ens_transfer move, const ens_chart *chart, const ens_sentences *group,
                           const ens_arrays *arrays, int plane, int width)
{
    const ens_view view = arrays->views[plane];
    char *items[ENS_MAX_GROUP];
    for (int sentence = 0; sentence < group->n_sentences; sentence++)
        items[sentence] = view.data + group->index[sentence] * view.strides[0];
    if (is_of_words(plane))
        move_words(move, chart, group, plane, view, items);
    else if (plane == ATTACH_0)
        move_arcs(move, chart, group, arrays, items);
    else if (plane == SIBLING)
        for (int side = LEFT; side <= RIGHT; side++)
            move_siblings(move, chart, group, arrays, items, width, side);
}

/* A sentence fails if one of its scores is not below `limit`. */
static void load_plane(const ens_chart *chart, ens_sentences *group, const ens_arrays *scores,
                       double limit, int plane, int width)
{
    const ens_transfer narrow = {1, 4, 4, chart->cells, limit, group->failed};
    const ens_transfer widening = {1, 4, 8, chart->cells, limit, group->failed};
    const ens_transfer wide = {1, 8, 8, chart->cells, limit, group->failed};
    if (!chart->rows[plane][LEFT]) return;
    if (chart->cell_size == 4)
        move_plane(narrow, chart, group, scores, plane, width);
    else if (scores->item_size == 4)
        move_plane(widening, chart, group, scores, plane, width);
    else
        move_plane(wide, chart, group, scores, plane, width);
}

/* All but the siblings. */
static void load_scores(const ens_chart *chart, ens_sentences *group, const ens_arrays *scores,
                        double limit)
{
    memset(group->failed, 0, sizeof group->failed);
    memset(chart->cells, 0, chart->stride * chart->cell_size); /* the logarithm of ONE */
    for (int plane = ROOT; plane < SIBLING; plane++)
        load_plane(chart, group, scores, limit, plane, 0);
}

static void load_siblings(const ens_chart *chart, ens_sentences *group, const ens_arrays *scores,
                          double limit, int width)
{
    if (width > 1) load_plane(chart, group, scores, limit, SIBLING, width);
}

static void store_counts(const ens_chart *chart, double *counts, const ens_sentences *group,
                         const ens_arrays *arrays)
{
    for (int plane = ROOT; plane <= SIBLING; plane++) {
        void *const cells = plane == SIBLING ? chart->cells : counts;
        const int end = plane == SIBLING ? chart->n_words : 3; /* the others go at once */
        for (int width = 2; chart->rows[plane][LEFT] && width < end; width++)
            if (arrays->item_size == 4)
                move_plane((ens_transfer){0, 4, 8, cells}, chart, group, arrays, plane, width);
            else
                move_plane((ens_transfer){0, 8, 8, cells}, chart, group, arrays, plane, width);
    }
}

#endif
