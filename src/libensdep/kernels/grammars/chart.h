/* The chart of a group of sentences under any grammar, and the passes that apply its rules.
 *
 * Cells lie as [plane][side][width][start][sentence], so a row is one run of memory, and the same
 * vector loop serves one long sentence and sixteen short ones. A plane of words has one row. The
 * plane of siblings comes last, and has a row for each split of one width, or of every width.
 */
#ifndef ENSDEP_GRAMMARS_CHART_H
#define ENSDEP_GRAMMARS_CHART_H

#include <math.h>
#include <string.h>

#include "../kernels.h"
#include "row_kernels.h"
#include "rules.h"

enum ens_side { LEFT, RIGHT };

/* A number that depends on an item's width, and on its split's distance from the head. */
typedef struct {
    ptrdiff_t base, by_width, by_split;
} ens_linear;

ENS_INLINE ptrdiff_t value_at(ens_linear linear, ptrdiff_t width, ptrdiff_t split)
{
    return linear.base + linear.by_width * width + linear.by_split * split;
}

/* x + times * y */
ENS_INLINE ens_linear plus_times(ens_linear x, ptrdiff_t times, ens_linear y)
{
    return (ens_linear){x.base + times * y.base, x.by_width + times * y.by_width,
                        x.by_split + times * y.by_split};
}

/* A factor on one side. `start` and `cell` count from the start of the rule's item. */
typedef struct {
    int plane, side;
    ens_linear width, start, cell;
} ens_operand;

/* A rule on one side. */
typedef struct {
    ens_operand item, first, second, weights[2];
    enum ens_splits splits;
    int rule, adds;
} ens_step;

typedef struct {
    const ens_grammar_rule *rules;
    const ens_row_kernels *kernels;
    ens_cancellation *cancellation;
    void *cells;
    int cell_size;
    int keeps_siblings;          /* of every width */
    int n_sentences, n_words;    /* of the longest */
    ptrdiff_t stride;            /* from row to row */
    ptrdiff_t rows[N_PLANES][2]; /* where each side's first row starts; 0 if it has none */
    ptrdiff_t end;               /* of all the planes */
    int n_rules;
    ens_step steps[2][ENS_MAX_RULES];
} ens_chart;

ENS_INLINE int is_of_words(int plane) { return plane < ATTACH_0; }
ENS_INLINE int has_sides(int plane) { return plane > ROOT && plane != SPACING; }

ENS_INLINE ptrdiff_t first_sibling_row(const ens_chart *chart, ptrdiff_t width)
{
    return chart->keeps_siblings ? (width - 1) * (width - 2) / 2 : 0;
}

ENS_INLINE ptrdiff_t row_length(const ens_chart *chart, int width)
{
    return (ptrdiff_t)(chart->n_words - width) * chart->n_sentences;
}

ENS_INLINE ptrdiff_t cell_of(const ens_chart *chart, int plane, int side, ptrdiff_t row,
                             ptrdiff_t start)
{
    return chart->rows[plane][side] + row * chart->stride + start * chart->n_sentences;
}

/* With a constant `size`, these two compile to one move. */
ENS_INLINE double read_cell(const void *cells, int size, ptrdiff_t at)
{
    return size == 8 ? ((const double *)cells)[at] : ((const float *)cells)[at];
}

ENS_INLINE void write_cell(void *cells, int size, ptrdiff_t at, double value)
{
    if (size == 8)
        ((double *)cells)[at] = value;
    else
        ((float *)cells)[at] = (float)value;
}

ENS_INLINE void fill_cells(void *cells, int size, ptrdiff_t at, ptrdiff_t count, double value)
{
    for (ptrdiff_t cell = 0; cell < count; cell++) write_cell(cells, size, at + cell, value);
}

static void place_plane(ens_chart *chart, int plane, ptrdiff_t n_rows)
{
    if (plane == ONE || chart->rows[plane][LEFT]) return;
    chart->rows[plane][LEFT] = chart->end;
    chart->end += has_sides(plane) * n_rows * chart->stride;
    chart->rows[plane][RIGHT] = chart->end;
    chart->end += n_rows * chart->stride;
}

static ens_operand operand_of(const ens_chart *chart, ens_factor factor, int side)
{
    static const ens_linear from_head[] = {
        [H] = {0}, [AFTER_H] = {1}, [K] = {0, 0, 1}, [AFTER_K] = {1, 0, 1}, [E] = {0, 1}};
    const int inwards = factor.from > factor.to;
    const ens_linear inner = from_head[inwards ? factor.to : factor.from];
    const ens_linear outer = from_head[inwards ? factor.from : factor.to];
    ens_operand operand = {factor.plane, has_sides(factor.plane) ? side ^ inwards : RIGHT};
    operand.width = plus_times(outer, -1, inner);
    operand.start = side == RIGHT ? inner : plus_times(from_head[E], -1, outer);
    if (factor.plane == ONE) return operand;
    operand.cell.base = chart->rows[operand.plane][operand.side];
    operand.cell = plus_times(operand.cell, chart->stride, operand.width);
    operand.cell = plus_times(operand.cell, chart->n_sentences, operand.start);
    return operand;
}

/* Gives each plane its place, and each rule its operands. The row of ONE is the first. */
static void lay_out(ens_chart *chart, int n_sentences, int n_words)
{
    /* An odd number of cache lines, so that a column spreads over all cache sets. */
    const ptrdiff_t bytes = (ptrdiff_t)n_sentences * n_words * chart->cell_size + ENS_ROW_PADDING;
    const ens_grammar_rule *rule;
    chart->n_sentences = n_sentences;
    chart->n_words = n_words;
    chart->end = chart->stride = ((bytes + 63) / 64 | 1) * 64 / chart->cell_size;
    memset(chart->rows, 0, sizeof chart->rows);
    place_plane(chart, ROOT, 1);
    for (rule = chart->rules; rule->item; rule++) {
        const int planes[] = {rule->item, rule->first.plane, rule->second.plane,
                              rule->weights[0].plane, rule->weights[1].plane};
        for (int i = 0; i < 5; i++)
            place_plane(chart, planes[i], is_of_words(planes[i]) ? 1 : n_words);
    }
    for (rule = chart->rules; rule->item; rule++)
        if (rule->splits == SIBLINGS)
            place_plane(chart, SIBLING, first_sibling_row(chart, n_words) + n_words);

    for (int side = LEFT; side <= RIGHT; side++) {
        ens_step *step = chart->steps[side];
        for (rule = chart->rules; rule->item; rule++, step++) {
            step->item = operand_of(chart, (ens_factor){rule->item, H, E}, side);
            step->first = operand_of(chart, rule->first, side);
            step->second = operand_of(chart, rule->second, side);
            for (int i = 0; i < 2; i++)
                step->weights[i] = operand_of(chart, rule->weights[i], side);
            step->splits = rule->splits;
            step->rule = (int)(rule - chart->rules);
            step->adds =
                rule > chart->rules && rule[-1].item == rule->item && rule[-1].splits != ONE_WORD;
        }
        chart->n_rules = (int)(rule - chart->rules);
    }
}

/* Traces and counts are laid out like the chart, but without its siblings. */
ENS_INLINE ptrdiff_t cells_before_siblings(const ens_chart *chart)
{
    return chart->rows[SIBLING][LEFT] ? chart->rows[SIBLING][LEFT] : chart->end;
}

ENS_INLINE int nearest_split(const ens_step *step) { return step->splits >= INSIDE; }

/* A step's rows for the items of one width. It has no splits where it does not apply. */
ENS_INLINE ens_row row_of(const ens_chart *chart, const ens_step *step, int width)
{
    const int nearest = nearest_split(step);
    ens_row row;
    if (step->splits <= NO_SPLIT)
        row.n_splits = (step->splits == ONE_WORD) == (width == 0);
    else
        row.n_splits = width - (step->splits == INSIDE || step->splits == SIBLINGS);
    row.item = value_at(step->item.cell, width, 0);
    for (int i = 0; i < 2; i++) row.weights[i] = value_at(step->weights[i].cell, width, 0);
    row.first = value_at(step->first.cell, width, nearest);
    row.second = value_at(step->second.cell, width, nearest);
    row.sibling = 0;
    if (step->splits == SIBLINGS)
        row.sibling = cell_of(chart, SIBLING, step->item.side, first_sibling_row(chart, width), 0);
    row.first_step = step->first.cell.by_split;
    row.second_step = step->second.cell.by_split;
    row.sibling_step = chart->stride;
    row.n_cells = row_length(chart, width);
    row.adds = step->adds;
    row.trace = chart->end + row.item;
    row.first_trace = nearest * ENS_MAX_RULES + step->rule;
    return row;
}

/* Inside, for the items of one width. With `counts`, outside: the same steps in reverse. */
static int apply_rules(const ens_chart *chart, enum ens_semiring semiring, int width,
                       double *counts)
{
    const int n_steps = 2 * chart->n_rules;
    for (int turn = 0; turn < n_steps; turn++) {
        const int index = counts ? n_steps - 1 - turn : turn, side = index % 2;
        const ens_step *const step = &chart->steps[side][index / 2];
        const ens_row row = row_of(chart, step, width);
        if (row.n_splits <= 0 || step->item.side != side) continue;
        if (counts)
            chart->kernels->outside[semiring]((double *)chart->cells, counts, &row);
        else
            chart->kernels->inside[semiring](chart->cells, &row);
    }
    const int64_t work = 1024 + 8 * width * row_length(chart, width);
    return ens_should_stop(chart->cancellation, work) ? ENS_INTERRUPTED : ENS_OK;
}

/* The three cells whose product weighs the trees of a sentence that have `word` as their root. */
ENS_INLINE void root_cells(const ens_chart *chart, int sentence, int n_words, int word,
                           ptrdiff_t cells[3])
{
    cells[0] = cell_of(chart, ROOT, RIGHT, 0, word) + sentence;
    cells[1] = cell_of(chart, HALF, LEFT, word, 0) + sentence;
    cells[2] = cell_of(chart, HALF, RIGHT, n_words - 1 - word, word) + sentence;
}

#endif
