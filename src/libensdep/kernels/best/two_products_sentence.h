/* The two-product chart of one sentence, as [width][plane][start]: a vector holds one width. The
 * planes of the arcs hold their scores at first. */

#define ABREAST 4 /* items whose sums share the loads of their first parts */

/* `first` and `second` are the items that a split leaves, with planes `plane` apart. */
ENS_INLINE FN(pair) FN(add_split)(FN(pair) sums, const T *first, const T *second, ptrdiff_t plane)
{
#define SPLIT(a, b) V(add)(V(load)(first + a * plane), V(load)(second + b * plane))
    sums.under = V(max)(sums.under, SPLIT(FROM_FIRST, UNDER));
    sums.last_heads = V(max)(sums.last_heads, SPLIT(BETWEEN, FROM_LAST));
#undef SPLIT
    return sums;
}

/* Takes splits from..to - 1 of the items of ABREAST widths. The sums wait in their own planes. */
ENS_INLINE void FN(begin_items)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start,
                                ptrdiff_t from, ptrdiff_t to)
{
    const T *first = chart + ens_at(layout, 0, from, start);
    const T *second = chart + ens_at(layout, 0, width - from, start + from);
    FN(pair) sums[ABREAST];
    for (int wider = 0; wider < ABREAST; wider++) sums[wider] = FN(pair_of)(-INFINITY);
    for (ptrdiff_t split = from; split < to; split++) {
        for (int wider = 0; wider < ABREAST; wider++)
            sums[wider] =
                FN(add_split)(sums[wider], first, second + wider * layout.width, layout.plane);
        first += layout.width;
        second += 1 - layout.width;
    }
    for (int wider = 0; wider < ABREAST; wider++) {
        V(store)(chart + ens_at(layout, UNDER, width + wider, start), sums[wider].under);
        V(store)(chart + ens_at(layout, LAST_HEADS, width + wider, start), sums[wider].last_heads);
    }
}

/* Completes the items of one width. Splits from..to - 1 have been taken already. The outermost
 * splits read what was stored most recently, so they come last. */
ENS_INLINE void FN(complete_width)(T *chart, ens_layout layout, ptrdiff_t size, ptrdiff_t width,
                                   ptrdiff_t from, ptrdiff_t to)
{
    for (ptrdiff_t start = 0; start < size - width; start += LANES) {
        T *const item = chart + ens_at(layout, 0, width, start);
        FN(pair) sums = FN(pair_of)(width > 1 ? -INFINITY : 0);
        if (from < to) {
            sums.under = V(load)(item + UNDER * layout.plane);
            sums.last_heads = V(load)(item + LAST_HEADS * layout.plane);
        }
#define ADD(split)                                               \
    FN(add_split)(sums, chart + ens_at(layout, 0, split, start), \
                  item + (split) * (1 - layout.width), layout.plane)
        for (ptrdiff_t split = to; split < width; split++) sums = ADD(split);
        for (ptrdiff_t split = from - 1; split > 0; split--) sums = ADD(split);
#undef ADD
        const VEC between = V(max)(sums.under, sums.last_heads);
        T *const rightward = item + FROM_FIRST * layout.plane;
        T *const leftward = item + FROM_LAST * layout.plane;
        V(store)(rightward, V(add)(between, V(load)(rightward)));
        V(store)(leftward, V(add)(between, V(load)(leftward)));
        V(store)(item + BETWEEN * layout.plane, between);
        V(store)(item + UNDER * layout.plane, sums.under);
        V(store)(item + LAST_HEADS * layout.plane, sums.last_heads);
    }
}

/* Copies the scores of ABREAST widths. */
ENS_OUTLINE void FN(copy_arcs)(T *chart, ens_layout layout, ptrdiff_t width, const T *scores,
                               ptrdiff_t stride, int n_words, int single_root)
{
    T *const rightward = chart + ens_at(layout, FROM_FIRST, width, 0);
    T *const leftward = chart + ens_at(layout, FROM_LAST, width, 0);
    const ptrdiff_t shared = larger(n_words - (int)width - ABREAST + 1, 0);
    for (ptrdiff_t start = 1; start <= shared; start++)
        for (int wider = 0; wider < ABREAST; wider++)
            leftward[wider * layout.width + start] = scores[start * (stride + 1) + width + wider];
    for (ptrdiff_t start = 1; start <= shared; start++)
        for (int wider = 0; wider < ABREAST; wider++)
            rightward[wider * layout.width + start] =
                scores[start * (stride + 1) + (width + wider) * stride];
    for (ptrdiff_t at = 0; width <= n_words && at < ABREAST * layout.width; at += layout.width) {
        rightward[at] = single_root ? -INFINITY : scores[width * stride];
        for (ptrdiff_t start = shared + 1; start <= n_words - width; start++) {
            leftward[at + start] = scores[start * (stride + 1) + width];
            rightward[at + start] = scores[start * (stride + 1) + width * stride];
        }
        width++;
    }
}

/* An item that waits to be split is its start, its width, and whether it is a BETWEEN. */
ENS_OUTLINE int FN(backtrack_pairs)(const T *chart, ens_layout layout, int n_words, T margin,
                                    ens_pending *queue, int32_t *heads)
{
    ens_pending *end = push(queue, 0, n_words + 1, 0);
    for (int step = 0; step < n_words; step++) {
        const ptrdiff_t start = queue[step] & 0xffff, width = queue[step] >> 16 & 0xffff;
        const ptrdiff_t between = (ptrdiff_t)(queue[step] >> 32);
        const T *const item = chart + ens_at(layout, UNDER, width, start);
        const T under = *item, rival = item[(LAST_HEADS - UNDER) * layout.plane & -between];
        const T least = (rival > under ? rival : under) - margin;
        const ptrdiff_t last = rival > under, plane = layout.plane & -last;
        const ptrdiff_t split =
            FN(only_split)(chart + plane + layout.width + start, layout.width,
                           item + plane + 1 - layout.width, 1 - layout.width, width - 1, least);
        if (!split || between & ((T)fabs(rival - under) <= margin)) return ENS_TIED;
        heads[start + split - 1] = (int32_t)(start + (width & -last));
        push(end, start, split, 1);
        end += split > 1;
        push(end, start + split, width - split, last);
        end += width - split > 1;
    }
    return ENS_OK;
}

static int FN(two_products)(const void *matrix, ptrdiff_t stride, int n_words, int single_root,
                            double limit, void *scratch, ens_cancellation *cancellation,
                            int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    const int size = n_words + 2;
    const ens_layout layout = ens_sentence_layout(size, ENS_PAIR_PLANES, sizeof(T));
    T *const chart = (T *)scratch + 2 * layout.width; /* only_split reads as far as width -2 */

    /* A tile of widths first takes the splits that read only narrower items, while those are in
     * the cache. */
    const int tile = n_words > 160 ? 4 * ABREAST : ABREAST;
    for (int narrowest = 1; narrowest < size; narrowest += tile) {
        const int end = smaller(narrowest + tile, size), from = smaller(tile, narrowest);
        for (int width = narrowest; width < end; width += ABREAST)
            FN(copy_arcs)(chart, layout, width, scores, stride, n_words, single_root);
        for (int start = 0; from < narrowest && start < size - narrowest; start += LANES)
            for (int width = narrowest; width < smaller(end, size - start); width += ABREAST)
                FN(begin_items)(chart, layout, width, start, from, narrowest);
        for (int width = narrowest; width < end; width++)
            FN(complete_width)(chart, layout, size, width, from, narrowest);
        if (ens_should_stop(cancellation, (int64_t)tile * narrowest * size)) return ENS_INTERRUPTED;
    }

    T *const top = chart + ens_at(layout, UNDER, n_words + 1, 0), best = *top, gains = 0;
    for (ptrdiff_t word = 1; word < n_words; word++) {
        const T gain = chart[ens_at(layout, BETWEEN, 2, word - 1)];
        gains += gain > 0 ? gain : 0;
    }
    for (ptrdiff_t word = 1; single_root && word <= n_words; word++) {
        const T arc = chart[ens_at(layout, BETWEEN, word, 0)] + scores[word * stride];
        const T total = arc + chart[ens_at(layout, UNDER, n_words + 1 - word, word)];
        chart[ens_at(layout, FROM_FIRST, word, 0)] = arc;
        best = total > best ? total : best;
    }
    *top = best;
    if (!(best > -(T)limit)) return best > -INFINITY ? ENS_FALL_BACK : ENS_NO_TREE;
    return FN(backtrack_pairs)(chart, layout, n_words, FN(margin_for)(best, gains),
                               (ens_pending *)(chart + (size + ABREAST) * layout.width), heads);
}
