/* The best projective tree of one sentence, with the spans of one width across a vector. */

#ifndef TILE
/* Past this many bytes a chart is filled TILE widths at a time, to reuse what is in the cache. */
#define TILED_BYTES (256 * 1024)
#define TILE 16
#endif

/* Sums over some of the splits wait in a buffer of TILE widths, as whole structs. */
ENS_INLINE FN(eisner_sums) *FN(waiting)(void *buffer, int wider, int start)
{
    return (FN(eisner_sums) *)buffer + start / LANES * TILE + wider;
}

/* Fills TILE widths from `narrowest`. Splits TILE..narrowest - 1 read only narrower items, so
 * they can be taken first, for all these widths, while their operands are in the L1 cache. */
static void FN(eisner_tile)(T *chart, int size, int narrowest, void *buffer)
{
    const ens_layout layout = ens_sentence_layout(size, ENS_EISNER_PLANES, sizeof(T));
    const int end = smaller(narrowest + TILE, size);
    for (int from = TILE; from < narrowest; from += 2 * TILE) {
        const int to = smaller(from + 2 * TILE, narrowest);
        for (int start = 0; start < size - narrowest; start += LANES) {
            for (int width = narrowest; width < smaller(end, size - start); width++) {
                FN(eisner_sums) *const kept = FN(waiting)(buffer, width - narrowest, start);
                FN(eisner_sums) sums = from > TILE ? *kept : FN(no_splits)();
                FN(eisner_splits)(chart, layout, width, 1, start, from, to, &sums);
                *kept = sums;
            }
        }
    }
    for (int width = narrowest; width < end; width++) {
        for (int start = 0; start < size - width; start += LANES) {
            FN(eisner_sums) sums = *FN(waiting)(buffer, width - narrowest, start);
            for (int split = TILE - 1; split > 1; split--)
                FN(eisner_split)(chart, layout, width, start, split, LABEL(split), 1, &sums);
            FN(eisner_splits)(chart, layout, width, 1, start, narrowest, width, &sums);
            FN(eisner_finish)(chart, layout, width, start, sums);
        }
    }
}

static int FN(eisner)(const void *matrix, ptrdiff_t stride, int n_words, int single_root,
                      double limit, void *scratch, ens_cancellation *cancellation, int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    const int size = n_words + !single_root;
    const ens_layout layout = ens_sentence_layout(size, ENS_EISNER_PLANES, sizeof(T));
    const size_t bytes = ens_chart_bytes(size, ENS_EISNER_PLANES, sizeof(T));
    T *const chart = (T *)scratch;
    void *const spare = (char *)scratch + bytes;

    /* Scores are copied a little ahead of their use, so that the copy overlaps the arithmetic. */
    const int untiled = bytes > TILED_BYTES ? 2 * TILE : size, ahead = 2;
    for (int width = 0; width <= ahead; width++)
        FN(eisner_load)(chart, layout, size, width, scores, stride, single_root);
    for (int width = 1; width < untiled; width++) {
        for (int start = 0; start < size - width; start += LANES)
            FN(eisner_items)(chart, layout, width, start);
        FN(eisner_load)(chart, layout, size, width + ahead, scores, stride, single_root);
    }
    for (int width = untiled; width < size; width += TILE) {
        for (int next = width + ahead; next < width + ahead + TILE; next++)
            FN(eisner_load)(chart, layout, size, next, scores, stride, single_root);
        FN(eisner_tile)(chart, size, width, spare);
        if (ens_should_stop(cancellation, (int64_t)TILE * width * size)) return ENS_INTERRUPTED;
    }

    T best = single_root ? -INFINITY : chart[ens_at(layout, ENS_RIGHT, n_words, 0)];
    int root = 0;
    for (int word = 0; single_root && word < size; word++) {
        const T sides = chart[ens_at(layout, ENS_LEFT, word, 0)] +
                        chart[ens_at(layout, ENS_RIGHT, size - 1 - word, word)];
        const T total = sides + scores[(word + 1) * stride];
        root += (word - root) & -(total > best);
        best = total > best ? total : best;
    }
    if (!(best > -(T)limit)) return best > -INFINITY ? ENS_FALL_BACK : ENS_NO_TREE;

    ens_pending *const queue = (ens_pending *)spare;
    ens_pending *end = eisner_top(queue, n_words, single_root, root, heads);
    for (int step = 0; step < size - 1; step++)
        end = FN(eisner_step)(chart, layout, queue[step], end, single_root, heads);
    return ENS_OK;
}
