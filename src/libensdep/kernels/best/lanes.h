/* Eisner for a group of sentences, with one in each lane. All loads are aligned and every lane
 * does useful work, however short the span. */

typedef struct {
    T *chart;
    void *spare; /* for the way back down */
    ens_layout layout;
    int size;
} FN(lane_chart);

ENS_INLINE FN(lane_chart) FN(lane_start)(void *scratch, int size, int n_planes)
{
    FN(lane_chart) lanes;
    lanes.size = size;
    lanes.layout = ens_lane_layout(size, n_planes, LANES);
    lanes.chart = (T *)scratch + lanes.layout.start;
    lanes.spare = (ens_pending *)scratch + (size + 1) * ens_lane_layout(size, n_planes, 8).start;
    return lanes;
}

/* The score of an arc between two positions. With one root, ROOT is position -1. */
ENS_INLINE T *FN(lane_arc)(FN(lane_chart) lanes, ptrdiff_t word, ptrdiff_t head)
{
    return lanes.chart + ens_at(lanes.layout, ENS_RIGHT_ARC, word - head, head);
}

/* By last position, LANE_WIDTHS of them at a time: the items that end there stay in the L1 cache,
 * and each of the others is loaded once for all of them. The first round takes the odd ones, or
 * if no loads are shared, as many as nearly fit in that cache: by width, the loops are predictable.
 */
ENS_OUTLINE void FN(fill_lanes)(T *chart, int size)
{
    const ens_layout layout = ens_lane_layout(size, ENS_EISNER_PLANES, LANES);
    for (int start = 0; start < size; start++) {
        V(store)(chart + ens_at(layout, ENS_RIGHT, 0, start), V(set)(0));
        V(store)(chart + ens_at(layout, ENS_LEFT, 0, start), V(set)(0));
    }
    for (ptrdiff_t last = 0,
                   end = LANE_WIDTHS > 1 ? (size - 1) % LANE_WIDTHS + 1 : smaller(size, 24);
         last < size; last = end, end += LANE_WIDTHS) {
        for (ptrdiff_t width = 1; width < end - last; width++)
            for (ptrdiff_t start = last; start < end - width; start++)
                FN(eisner_items)(chart, layout, width, start);
        for (ptrdiff_t width = 1; width <= last; width++) {
            const ptrdiff_t start = last - width, unshared = width > 2 ? width : 2;
            FN(eisner_sums) sums[LANE_WIDTHS];
            for (int wider = 0; wider < LANE_WIDTHS; wider++) sums[wider] = FN(no_splits)();
            FN(eisner_splits)(chart, layout, width, LANE_WIDTHS, start, 2, width, sums);
            UNROLL for (int wider = 0; wider < LANE_WIDTHS; wider++) {
                FN(eisner_splits)(chart, layout, width + wider, 1, start, unshared, width + wider,
                                  sums + wider);
                FN(eisner_finish)(chart, layout, width + wider, start, sums[wider]);
            }
        }
    }
}

/* One step for each lane in turn, so that no step waits for the one before. */
ENS_INLINE void FN(backtrack_lanes)(FN(lane_chart) lanes, const ens_group *group, int phrases,
                                    int shift, ens_pending **tops)
{
    ptrdiff_t n_lanes = group->n_sentences;
    for (int step = 0; step < lanes.size - 1; step++) {
        while (group->n_words[n_lanes - 1] - shift <= step) n_lanes--;
        for (ptrdiff_t lane = 0; lane < n_lanes; lane++) {
            const T *const chart = lanes.chart + lane;
            ens_pending *const top = tops[lane] - 1;
            int32_t *const heads = group->heads[lane];
            tops[lane] = phrases ? FN(dpst_step)(chart, lanes.layout, *top, top, heads)
                                 : FN(eisner_step)(chart, lanes.layout, *top, top, shift, heads);
        }
    }
}

/* The same for Eisner's chart, with all lanes at once. It visits every span, in an order in which a
 * part comes after the item that leaves it, and acts in the lanes whose tree has that span. Each
 * position holds, as labels, the other ends of the parts that wait there. */
ENS_OUTLINE void FN(backtrack_all_lanes)(FN(lane_chart) lanes, const ens_group *group, int shift,
                                         VEC root, VEC end)
{
    struct {
        T head[LANES], right[LANES], left[LANES], left_arc[LANES];
    } *const at = lanes.spare;
    const VEC one = V(set)(1);
    for (int word = 0; word < lanes.size; word++) {
        const VEC own = LABEL(word + shift);
        V(store)(at[word].head, LABEL(0));
        V(store)(at[word].right, V(if_same)(root, LABEL(word), end, own));
        V(store)(at[word].left, V(if_same)(root, LABEL(word), LABEL(shift), own));
        V(store)(at[word].left_arc, own);
    }
    for (int start = 0; start < lanes.size - 1; start++) {
        const VEC first = LABEL(start + shift), offset = V(set)(start + shift);
        VEC head = V(load)(at[start].head), right = V(load)(at[start].right);
        VEC right_arc = first, left_end = first, last = LABEL(lanes.size - 1 + shift);
        for (int stop = lanes.size - 1; stop > start; stop--, last = V(sub)(last, one)) {
#define TRACE(plane) \
    V(add)(V(load)(lanes.chart + ens_at(lanes.layout, plane, stop - start, start)), offset)
            const VEC left = V(if_same)(left_end, last, first, V(load)(at[stop].left));
            const VEC left_word = TRACE(ENS_LEFT_TRACE), split = TRACE(ENS_FACING_TRACE);
            const VEC left_arc = V(if_same)(left, first, left_word, V(load)(at[stop].left_arc));
            left_end = V(if_same)(left, first, left_word, left_end);
            right_arc = V(if_same)(right, last, TRACE(ENS_RIGHT_TRACE), right_arc);
#undef TRACE
            const VEC arc = V(if_same)(left_arc, first, last, right_arc); /* either way */
            head = V(if_same)(left_arc, first, last, head);
            V(store)(at[stop].head, V(if_same)(right_arc, last, first, V(load)(at[stop].head)));
            V(store)(at[stop].right, V(if_same)(right_arc, last, right, V(load)(at[stop].right)));
            V(store)(at[stop].left, V(if_same)(arc, last, split, left));
            V(store)(at[stop].left_arc, left_arc);
            right = V(if_same)(arc, last, V(sub)(split, one), right);
        }
        V(store)(at[start].head, head);
    }
    for (int lane = 0; lane < group->n_sentences; lane++) {
        int32_t *const heads = group->heads[lane];
        const ptrdiff_t n_words = group->n_words[lane];
        UNROLL for (ptrdiff_t word = 0; word < n_words; word++)
            heads[word] = (int32_t)FN(split_of)(at[word + 1 - shift].head + lane);
    }
}

/* Fills the chart and writes the heads. Returns the lanes whose best total is no better than
 * `floor`; their heads mean nothing. `totals` gets those of the shortest sentences. */
ENS_INLINE uint64_t FN(decode_lanes)(FN(lane_chart) lanes, const ens_group *group, int single_root,
                                     T floor, T *totals)
{
    const ens_layout layout = lanes.layout;
    const T *const chart = lanes.chart;
    T roots[LANES] = {0}, ends[LANES] = {0};
    uint64_t failed = 0;
    FN(fill_lanes)(lanes.chart, lanes.size);

    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        FN(best_type) top = {V(set)(V(worst)), LABEL(0)};
        VEC label = LABEL(0);
        T splits[LANES];
        if (!single_root) top.value = V(load)(chart + ens_at(layout, ENS_RIGHT, n_words, 0));
        for (int word = 0; single_root && word < n_words;
             word++, label = V(add)(label, V(set)(1))) {
            const VEC left = V(load)(chart + ens_at(layout, ENS_LEFT, word, 0));
            const VEC right = V(load)(chart + ens_at(layout, ENS_RIGHT, n_words - 1 - word, word));
            const VEC total = V(add)(V(add)(left, right), V(load)(FN(lane_arc)(lanes, word, -1)));
            top = FN(best_add)(top, total, label, 0);
        }
        V(store)(splits, top.split);
        V(store)(totals, top.value);
        if (!lane) V(store)(roots, top.split), V(store)(ends, LABEL(n_words));
        const uint64_t worst = V(equal)(V(best)(top.value, V(set)(floor)), V(set)(floor));
        for (; lane < group->n_sentences && group->n_words[lane] == n_words; lane++) {
            failed |= worst & (uint64_t)1 << lane;
            if (n_words < group->n_words[0])
                roots[lane] = splits[lane], ends[lane] = (T)(V(label_zero) + (T)n_words);
        }
    }
    if (LANES >= 8 && lanes.size <= 3 * LANES) { /* past that, the spans cost more than the words */
        FN(backtrack_all_lanes)(lanes, group, single_root, V(load)(roots), V(load)(ends));
        return failed;
    }
    ens_pending *tops[LANES];
    for (int lane = 0; lane < group->n_sentences; lane++)
        tops[lane] =
            eisner_top((ens_pending *)lanes.spare + lane * (lanes.size + 3), group->n_words[lane],
                       single_root, (int)FN(split_of)(roots + lane), group->heads[lane]);
    FN(backtrack_lanes)(lanes, group, 0, single_root, tops);
    return failed;
}
