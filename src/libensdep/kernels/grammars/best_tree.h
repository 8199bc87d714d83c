/* The best trees of a group, read from the traces that follow its chart.
 *
 * Among equally good derivations of an item, the first rule wins, and in it the split nearest to
 * the head. Every CPU adds in the same order, so all find the same tree.
 */
#include "scores.h"

/* An item as one number, start + (width << 16) + (row << 32), where `row` is 2 * plane + side. It
 * is linear in the start and the width, so the parts of an item follow from it by two products. */
typedef int64_t ens_item;

ENS_INLINE ens_item item_at(int plane, int side, int64_t width, int64_t start)
{
    return start + width * 65536 + ((int64_t)(2 * plane + side) << 32);
}

/* A rule's factor as an item, less the start of the rule's own item. */
typedef struct {
    ens_item base, by_width, by_split;
} ens_part;

static ens_part part_of(const ens_operand *factor)
{
    const ens_linear width = factor->width, start = factor->start;
    if (factor->plane < HALF) return (ens_part){0}; /* no width, like a single word */
    return (ens_part){item_at(factor->plane, factor->side, width.base, start.base),
                      item_at(0, 0, width.by_width, start.by_width),
                      item_at(0, 0, width.by_split, start.by_split)};
}

/* Items that wait do not overlap, so a sentence has fewer of them than words. */
ENS_INLINE size_t stack_size(const ens_chart *chart) { return (size_t)chart->n_words + 2; }

ENS_INLINE ens_item *stacks_of(const ens_chart *chart)
{
    const size_t n_cells = chart->end + cells_before_siblings(chart);
    return (ens_item *)((char *)chart->cells + n_cells * chart->cell_size);
}

static size_t best_trees_bytes(const ens_chart *chart)
{
    return (chart->end + cells_before_siblings(chart)) * chart->cell_size +
           chart->n_sentences * stack_size(chart) * sizeof(ens_item);
}

/* An item without width holds no arcs, so it is dropped again. */
ENS_INLINE ens_item *push_item(ens_item *top, ens_item item)
{
    *top = item;
    return top + ((uint32_t)item >> 16 != 0);
}

/* Replaces the item on top of a stack by its parts. `heads` gets each position's head plus `base`.
 * No branch depends on the item, since none could be predicted. */
ENS_INLINE ens_item *expand(const ens_chart *chart, ens_part parts[2][ENS_MAX_RULES][2],
                            int sentence, ens_item *top, int base, int64_t *heads)
{
    const ens_item item = *--top;
    const int64_t start = item & 65535, width = (uint32_t)item >> 16;
    const int plane = (int)(item >> 33), side = item >> 32 & 1;
    const ptrdiff_t cell = chart->end + cell_of(chart, plane, side, width, start) + sentence;
    const int64_t trace = (int64_t)read_cell(chart->cells, chart->cell_size, cell);
    const int64_t split = (uint64_t)trace / ENS_MAX_RULES, reach = width & -side;
    const ens_part *const part = parts[side][(uint64_t)trace % ENS_MAX_RULES];
    /* Any other item writes to a place that is not read. */
    int64_t unused, *const places[] = {&unused, heads + start + reach};
    *places[plane == ARC] = base + start + width - reach;
    top =
        push_item(top, start + part[0].base + part[0].by_width * width + part[0].by_split * split);
    return push_item(top,
                     start + part[1].base + part[1].by_width * width + part[1].by_split * split);
}

/* The leftmost best root, or -1 if no tree scores above `least`. */
static int best_root(const ens_chart *chart, int sentence, int n_words, double least)
{
    int root = -1;
    for (int word = 0; word < n_words; word++) {
        ptrdiff_t cells[3];
        double total = 0;
        root_cells(chart, sentence, n_words, word, cells);
        for (int i = 0; i < 3; i++) total += read_cell(chart->cells, chart->cell_size, cells[i]);
        root = total > least ? word : root;
        least = total > least ? total : least;
    }
    return root;
}

/* `heads` has a zeroed row for each sentence of the batch, as a decoder returns them. A sentence
 * also fails if its best score is not above -limit. */
static int best_trees(const ens_chart *chart, ens_sentences *group, const ens_arrays *scores,
                      double limit, int64_t *heads, ptrdiff_t heads_stride)
{
    const int base = 1 - scores->first_dependent, n_sentences = group->n_sentences;
    ens_item *stacks[ENS_MAX_GROUP], *tops[ENS_MAX_GROUP];
    int64_t *rows[ENS_MAX_GROUP];
    ens_part parts[2][ENS_MAX_RULES][2];
    load_scores(chart, group, scores, limit);
    for (int width = 0; width < chart->n_words; width++) {
        load_siblings(chart, group, scores, limit, width);
        if (apply_rules(chart, chart->cell_size == 8 ? ENS_BEST_FLOAT64 : ENS_BEST_FLOAT32, width,
                        NULL) != ENS_OK)
            return ENS_INTERRUPTED;
    }

    for (int side = LEFT; side <= RIGHT; side++) {
        for (int rule = 0; rule < chart->n_rules; rule++) {
            parts[side][rule][0] = part_of(&chart->steps[side][rule].first);
            parts[side][rule][1] = part_of(&chart->steps[side][rule].second);
        }
    }
    for (int i = 0; i < n_sentences; i++) {
        const int root = best_root(chart, i, group->n_words[i], -limit);
        rows[i] = heads + group->index[i] * heads_stride + base;
        tops[i] = stacks[i] = stacks_of(chart) + i * stack_size(chart);
        if (group->failed[i] |= root < 0) continue;
        tops[i] = push_item(tops[i], item_at(HALF, LEFT, root, 0));
        tops[i] = push_item(tops[i], item_at(HALF, RIGHT, group->n_words[i] - 1 - root, root));
    }
    /* One step for each sentence in turn, so that no step waits for the one before. */
    for (int is_busy = 1; is_busy;) {
        is_busy = 0;
        for (int i = 0; i < n_sentences; i++) {
            if (tops[i] == stacks[i]) continue;
            tops[i] = expand(chart, parts, i, tops[i], base, rows[i]);
            is_busy = 1;
        }
    }
    return ENS_OK;
}
