/* The best tree of one sentence under phrase scores, with the spans of one width across a vector.
 *
 * scores[b, e] is the score of the phrase of words b + 1..e. On a tie, including a phrase beats
 * excluding it, and the leftmost head or split wins.
 */

static int FN(dpst)(const void *matrix, ptrdiff_t stride, int n_words, double limit,
                    void *scratch, ens_pulse *pulse, int32_t *heads)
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

    for (int width = 1; width <= n_words; width++) {
        for (int start = 0; start <= n_words - width; start += LANES)
            FN(dpst_items)(chart, layout, width, start);
        if (ens_should_stop(pulse, (int64_t)width * n_words)) return ENS_INTERRUPTED;
    }
    if (!(chart[ens_at(layout, ENS_PHRASE, n_words, 0)] > -INFINITY)) return ENS_NO_TREE;

    /* Pending forests are disjoint, so heads[start] can hold the head that a forest hangs from. */
    ens_item *const stack =
        (ens_item *)((char *)scratch + ens_chart_bytes(n_words + 1, ENS_DPST_PLANES, sizeof(T)));
    ens_item *end = FN(push)(stack, ENS_PHRASE, n_words, 0);
    int swamped = 0;
    heads[0] = 0;
    while (end > stack) {
        const ens_item item = *--end;
        const int start = item.start, parent = heads[start];
        const T *const cell = chart + ens_at(layout, 0, item.width, start);
        const int included = cell[ENS_PHRASE * layout.plane] == cell[item.plane * layout.plane];
        const ens_rule rule = ens_dpst_rule(included ? ENS_AROUND : ENS_FOREST);
        const int split = FN(find_split)(chart, layout, rule, item.width, start);
        const int rest = item.width - split - rule.gap;
        swamped |= included && scores[start * stride + start + item.width] < -(T)limit;
        if (included) heads[start] = start + split + 1;
        if (included && rest) heads[start + split + 1] = start + split + 1;
        heads[start + split] = parent;
        end = FN(push)(end, ENS_FOREST, split, start);
        end = FN(push)(end, ENS_FOREST, rest, start + split + rule.gap);
    }
    return swamped ? ENS_UNSETTLED : ENS_OK;
}
