/* The best projective tree of one sentence, with the spans of one width across a vector. */

#ifndef TILE
/* Past this many bytes a chart is filled TILE widths at a time, to reuse what is in the cache. */
#define TILED_BYTES (160 * 1024)
#define TILE 16
#endif

ENS_INLINE void FN(store_sums)(T *cell, ens_layout layout, FN(eisner_sums) sums)
{
    V(store)(cell + ENS_FACING * layout.plane, sums.facing);
    V(store)(cell + ENS_LEFT * layout.plane, sums.left);
    V(store)(cell + ENS_RIGHT * layout.plane, sums.right);
}

ENS_INLINE FN(eisner_sums) FN(load_sums)(const T *cell, ens_layout layout)
{
    FN(eisner_sums) sums;
    sums.facing = V(load)(cell + ENS_FACING * layout.plane);
    sums.left = V(load)(cell + ENS_LEFT * layout.plane);
    sums.right = V(load)(cell + ENS_RIGHT * layout.plane);
    return sums;
}

/* Fills TILE widths from `narrowest`. Splits TILE..narrowest - 1 read only narrower items, so
 * they can be taken first, for all these widths, while their operands are in the L1 cache. */
static void FN(eisner_tile)(T *chart, ens_layout layout, int size, int narrowest)
{
    layout.cell = 1;
    const int end = smaller(narrowest + TILE, size);
    for (int from = TILE; from < narrowest; from += 2 * TILE) {
        const int to = smaller(from + 2 * TILE, narrowest);
        for (int start = 0; start < size - narrowest; start += LANES) {
            for (int width = narrowest; width < smaller(end, size - start); width++) {
                T *const cell = chart + ens_at(layout, 0, width, start);
                FN(eisner_sums) sums = from > TILE ? FN(load_sums)(cell, layout) : FN(no_splits)();
                FN(eisner_splits)(chart, layout, width, start, from, to, &sums);
                FN(store_sums)(cell, layout, sums);
            }
        }
    }
    for (int width = narrowest; width < end; width++) {
        for (int start = 0; start < size - width; start += LANES) {
            FN(eisner_sums) sums = FN(load_sums)(chart + ens_at(layout, 0, width, start), layout);
            FN(eisner_splits)(chart, layout, width, start, 2, TILE, &sums);
            FN(eisner_splits)(chart, layout, width, start, narrowest, width, &sums);
            FN(eisner_finish)(chart, layout, width, start, sums);
        }
    }
}

/* The leftmost split that gives the item its value. */
ENS_INLINE int FN(find_split)(const T *chart, ens_layout layout, ens_rule rule, int width,
                              int start)
{
    const T value = chart[ens_at(layout, rule.result, width, start)];
    const int last = rule.lowest + width - 1;
    int split = rule.lowest;
    for (; split < last; split++) {
        const T sum = chart[ens_first(layout, rule, start, split)] +
                      chart[ens_second(layout, rule, width, start, split)];
        if (sum == value) break;
    }
    return split;
}

/* Appends an item unless it is empty, without a branch. */
ENS_INLINE ens_item *FN(push)(ens_item *end, int plane, int width, int start)
{
    end->plane = plane;
    end->width = width;
    end->start = start;
    return end + (width > 0);
}

/* Each complete item in the queue gives one arc and three smaller items. Position p of the chart
 * is word p + `shift`. */
ENS_INLINE void FN(eisner_backtrack)(const T *chart, ens_layout layout, const ens_item *item,
                                     ens_item *end, int shift, int32_t *heads)
{
    for (; item < end; item++) {
        int start = item->start, width = item->width;
        if (item->plane == ENS_RIGHT) {
            const int split =
                FN(find_split)(chart, layout, ens_eisner_rule(ENS_RIGHT), width, start);
            end = FN(push)(end, ENS_RIGHT, width - split, start + split);
            width = split;
            heads[start + width + shift - 1] = start + shift;
        } else {
            const int split =
                FN(find_split)(chart, layout, ens_eisner_rule(ENS_LEFT), width, start);
            end = FN(push)(end, ENS_LEFT, split, start);
            start += split;
            width -= split;
            heads[start + shift - 1] = start + width + shift;
        }
        const int split = FN(find_split)(chart, layout, ens_eisner_rule(ENS_FACING), width, start);
        end = FN(push)(end, ENS_RIGHT, split, start);
        end = FN(push)(end, ENS_LEFT, width - split - 1, start + split + 1);
    }
}

static int FN(eisner)(const void *matrix, ptrdiff_t stride, int n_words, int single_root,
                      void *scratch, ens_pulse *pulse, int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    const int size = n_words + !single_root;
    const ens_layout layout = ens_sentence_layout(size, ENS_EISNER_PLANES, sizeof(T));
    const size_t bytes = ens_chart_bytes(size, ENS_EISNER_PLANES, sizeof(T));
    T *const chart = (T *)scratch;

    FN(eisner_load)(chart, layout, size, scores, stride, single_root);
    const int untiled = bytes > TILED_BYTES ? 2 * TILE : size;
    for (int width = 1; width < untiled; width++)
        for (int start = 0; start < size - width; start += LANES)
            FN(eisner_items)(chart, layout, width, start);
    for (int width = untiled; width < size; width += TILE) {
        FN(eisner_tile)(chart, layout, size, width);
        if (ens_should_stop(pulse, (int64_t)TILE * width * size)) return ENS_INTERRUPTED;
    }

    ens_item *const queue = (ens_item *)((char *)scratch + bytes), *end = queue;
    if (single_root) {
        T best = -INFINITY;
        int root = 0;
        for (int word = 0; word < size; word++) {
            const T sides = chart[ens_at(layout, ENS_LEFT, word, 0)] +
                            chart[ens_at(layout, ENS_RIGHT, size - 1 - word, word)];
            const T total = sides + scores[(word + 1) * stride];
            root = total > best ? word : root;
            best = total > best ? total : best;
        }
        if (best == -INFINITY) return ENS_NO_TREE;
        heads[root] = 0;
        end = FN(push)(end, ENS_LEFT, root, 0);
        end = FN(push)(end, ENS_RIGHT, size - 1 - root, root);
    } else {
        if (!(chart[ens_at(layout, ENS_RIGHT, n_words, 0)] > -INFINITY)) return ENS_NO_TREE;
        end = FN(push)(end, ENS_RIGHT, n_words, 0);
    }
    FN(eisner_backtrack)(chart, layout, queue, end, single_root, heads);
    return ENS_OK;
}
