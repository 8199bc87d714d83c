/* Eisner and DPST on votes, for a group of sentences with one in each lane.
 *
 * Scores become regrets: how far each falls short of the most that its word could get. That
 * changes no comparison within an item, and keeps the best tree's total near zero. Addition
 * saturates, and every part of a tree is at least as good as the whole. So a lane whose best total
 * did not saturate is exact, ties included, and the caller decodes the others in wider numbers.
 * Float32 lanes keep the scores themselves, and are only given votes whose every sum they hold.
 */

static uint64_t FN(eisner_lanes)(const void *matrix, const ens_group *group, void *scratch)
{
    const int size = group->n_words[0];
    const FN(lane_chart) lanes = FN(lane_start)(scratch, size, ENS_EISNER_PLANES);
    for (int word = 0; word < size; word++) {
        const T *const row = (const T *)matrix + (word + 1) * (size + 1) * LANES;
        VEC top = V(load)(row);
        for (int head = 1; head <= size; head++) top = V(max)(top, V(load)(row + head * LANES));
        for (int head = 0; head <= size; head++)
            V(store)(FN(lane_arc)(lanes, word, head - 1),
                     V(regret)(V(load)(row + head * LANES), top));
    }
    T totals[LANES];
    return FN(decode_lanes)(lanes, group, 1, V(worst), totals);
}

static uint64_t FN(dpst_lanes)(const void *matrix, double top, const ens_group *group,
                               void *scratch)
{
    const int size = group->n_words[0] + 1;
    const FN(lane_chart) lanes = FN(lane_start)(scratch, size, ENS_DPST_PLANES);
    const ens_layout layout = lanes.layout;
    T *const chart = lanes.chart;

    /* Every word heads one phrase, so here too a constant comes off each without harm. */
    for (int end = 0; end < size; end++) {
        V(store)(chart + ens_at(layout, ENS_FOREST, 0, end), V(set)(0));
        for (int start = end - 1; start >= 0; start--) {
            const VEC hits = V(load)((const T *)matrix + (start * size + end) * LANES);
            V(store)(chart + ens_at(layout, ENS_PHRASE, end - start, start),
                     V(regret)(hits, V(set)(top)));
            FN(dpst_items)(chart, layout, end - start, start);
        }
    }

    ens_pending *tops[LANES] = {0};
    uint64_t saturated = 0;
    for (int lane = 0; lane < group->n_sentences; lane++) {
        const int n_words = group->n_words[lane];
        const int failed = chart[ens_at(layout, ENS_PHRASE, n_words, 0) + lane] == V(worst);
        saturated |= (uint64_t)failed << lane;
        tops[lane] = push((ens_pending *)lanes.spare + lane * (size + 3), 0, n_words, 0);
    }
    FN(backtrack_lanes)(lanes, group, 1, 0, tops);
    return saturated;
}
