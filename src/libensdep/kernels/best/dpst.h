/* The best tree of one sentence under phrase scores, with the spans of one width across a vector.
 *
 * scores[b, e] is the score of the phrase of words b + 1..e. On a tie, including a phrase beats
 * excluding it, and the leftmost head or split wins.
 */

static int FN(dpst)(const void *matrix, ptrdiff_t stride, int n_words, double limit, void *scratch,
                    ens_cancellation *cancellation, int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    const ens_layout layout = ens_sentence_layout(n_words + 1, ENS_DPST_PLANES, sizeof(T));
    T *const chart = (T *)scratch;

    int sound = 1;
    for (int start = 0; start <= n_words; start++) {
        chart[ens_at(layout, ENS_FOREST, 0, start)] = 0;
        for (int end = start + 1; end <= n_words; end++) {
            const T score = scores[start * stride + end];
            chart[ens_at(layout, ENS_PHRASE, end - start, start)] = score;
            sound &= score < (T)limit;
        }
    }
    if (!sound) return ENS_BAD_SCORE;

    /* A long sentence takes several widths at each start, while their operands are in the cache. */
    const int n_widths = n_words > 128 ? 32 : 1;
    for (int narrowest = 1; narrowest <= n_words; narrowest += n_widths) {
        for (int start = (n_words - narrowest) / LANES * LANES; start >= 0; start -= LANES) {
            const int end = smaller(narrowest + n_widths, n_words - start + 1);
            for (int width = narrowest; width < end; width++)
                FN(dpst_items)(chart, layout, width, start);
        }
        if (ens_should_stop(cancellation, (int64_t)n_widths * narrowest * n_words))
            return ENS_INTERRUPTED;
    }
    const T best = chart[ens_at(layout, ENS_PHRASE, n_words, 0)];
    if (!(best > -(T)limit)) return best > -INFINITY ? ENS_FALL_BACK : ENS_NO_TREE;

    ens_pending *const queue =
        (ens_pending *)((char *)scratch + ens_chart_bytes(n_words + 1, ENS_DPST_PLANES, sizeof(T)));
    ens_pending *end = push(queue, 0, n_words, 0);
    for (int step = 0; step < n_words; step++)
        end = FN(dpst_step)(chart, layout, queue[step], end, heads);
    return ENS_OK;
}
