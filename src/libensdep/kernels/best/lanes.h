/* Eisner for a group of sentences, with one in each lane. All loads are aligned and every lane
 * does useful work, however short the span. */

typedef struct {
    T *chart;
    T *roots;            /* a vector for each word: the score of its arc from ROOT */
    ens_pending *stacks; /* one of size + 3 entries for each lane */
    ens_layout layout;
    int size;
} FN(lane_chart);

ENS_INLINE FN(lane_chart) FN(lane_start)(void *scratch, int size, int n_planes)
{
    FN(lane_chart) lanes;
    lanes.size = size;
    lanes.layout = ens_lane_layout(size, n_planes, LANES);
    lanes.chart = (T *)scratch;
    lanes.roots = lanes.chart + size * lanes.layout.start;
    lanes.stacks = (ens_pending *)scratch + (size + 1) * ens_lane_layout(size, n_planes, 8).start;
    return lanes;
}

/* Puts the arcs into chart position `word` in place. `row` has a vector for each position. */
ENS_INLINE void FN(place_arcs)(FN(lane_chart) lanes, int word, const T *row, VEC top)
{
    for (int head = 0; head < word; head++)
        V(store)(lanes.chart + ens_at(lanes.layout, ENS_RIGHT_ARC, word - head, head),
                 V(regret)(V(load)(row + head * LANES), top));
    for (int head = word + 1; head < lanes.size; head++)
        V(store)(lanes.chart + ens_at(lanes.layout, ENS_LEFT_ARC, head - word, word),
                 V(regret)(V(load)(row + head * LANES), top));
    V(store)(lanes.chart + ens_at(lanes.layout, ENS_RIGHT, 0, word), V(set)(0));
    V(store)(lanes.chart + ens_at(lanes.layout, ENS_LEFT, 0, word), V(set)(0));
}

/* By last position, LANE_WIDTHS of them at a time: the items that end there stay in the L1 cache,
 * and each of the others is loaded once for all of them. The first round takes the odd ones. */
ENS_INLINE void FN(fill_lanes)(T *chart, int size)
{
    const ens_layout layout = ens_lane_layout(size, ENS_EISNER_PLANES, LANES);
    for (ptrdiff_t last = (size - 1) % LANE_WIDTHS + 1 - LANE_WIDTHS; last < size;
         last += LANE_WIDTHS) {
        for (ptrdiff_t end = larger((int)last, 0) + 1; end < last + LANE_WIDTHS; end++)
            for (ptrdiff_t start = end - 1; start >= larger((int)last, 0); start--)
                FN(eisner_items)(chart, layout, end - start, start);
        for (ptrdiff_t width = 1; width <= last; width++) {
            const ptrdiff_t start = last - width, unshared = width > 2 ? width : 2;
            FN(eisner_sums) sums[LANE_WIDTHS];
            for (int wider = 0; wider < LANE_WIDTHS; wider++) sums[wider] = FN(no_splits)();
            FN(eisner_splits)(chart, layout, width, LANE_WIDTHS, start, 2, width, sums);
            UNROLL for (int wider = 0; wider < LANE_WIDTHS; wider++)
            {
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

/* The same for Eisner's chart of a short group, with all lanes in each step. A lane's pending items
 * cover the gaps between its positions, and are kept as bits: the gaps that no arc has split yet,
 * the positions at which an item ends, and the gaps in items that are headed by their last
 * position. */
ENS_INLINE void FN(backtrack_short_lanes)(FN(lane_chart) lanes, const ens_group *group, int shift,
                                          const uint32_t *roots)
{
    const uint32_t by_start = (uint32_t)lanes.layout.start, by_width = ENS_EISNER_PLANES * LANES;
    uint32_t open[LANES], ends[LANES], leftward[LANES];
    uint32_t start[LANES], head[LANES], word[LANES], at[LANES], trace[LANES];
    int n_lanes = group->n_sentences;
#define ALL_LANES for (int lane = 0; lane < LANES; lane++)
    ALL_LANES
    {
        const uint32_t last = 1u << (lane < n_lanes ? group->n_words[lane] - shift : 0);
        const uint32_t root = 1u << (lane < n_lanes ? roots[lane] : 0);
        open[lane] = last - 1, ends[lane] = last | root, leftward[lane] = root - 1, trace[lane] = 0;
    }
    for (int step = 0; step < lanes.size - 1; step++) {
        while (group->n_words[n_lanes - 1] - shift <= step) n_lanes--;
        ALL_LANES
        {
            const uint32_t gap = open[lane] & (0 - open[lane]), later = ends[lane] & (0 - 2 * gap);
            const uint32_t first = place_of_bit(gap),
                           width = place_of_bit(later & (0 - later)) - first;
            const uint32_t is_left = 0 - (uint32_t)((leftward[lane] & gap) != 0);
            start[lane] = first, head[lane] = first + (width & is_left);
            at[lane] = first * by_start + width * by_width + (LANES & is_left) + lane;
        }
        for (int lane = 0; lane < n_lanes; lane++)
            trace[lane] = (uint32_t)FN(split_of)(lanes.chart + ENS_RIGHT_TRACE * LANES + at[lane]);
        ALL_LANES
        {
            word[lane] = start[lane] + trace[lane];
            start[lane] = word[lane] < head[lane] ? word[lane] : head[lane];
            at[lane] = start[lane] * by_start +
                       (word[lane] + head[lane] - 2 * start[lane]) * by_width + lane;
        }
        for (int lane = 0; lane < n_lanes; lane++) {
            trace[lane] = (uint32_t)FN(split_of)(lanes.chart + ENS_FACING_TRACE * LANES + at[lane]);
            group->heads[lane][word[lane] + shift - 1] = (int32_t)(head[lane] + shift);
        }
        ALL_LANES
        {
            const uint32_t split = 1u << ((start[lane] + trace[lane]) & 31),
                           own = 1u << (word[lane] & 31);
            open[lane] ^= split >> 1;
            ends[lane] |= own | split | split >> 1;
            leftward[lane] ^= (split - 1) ^ (own - 1);
        }
    }
#undef ALL_LANES
}

/* Fills the chart and writes the heads. Returns the lanes whose best total is no better than
 * `floor`; their heads mean nothing. `totals` gets those of the shortest sentences. */
ENS_INLINE uint64_t FN(decode_lanes)(FN(lane_chart) lanes, const ens_group *group, int single_root,
                                     T floor, T *totals)
{
    const ens_layout layout = lanes.layout;
    const T *const chart = lanes.chart;
    ens_pending *tops[LANES];
    uint32_t root_words[LANES];
    uint64_t failed = 0;
    FN(fill_lanes)(lanes.chart, lanes.size);

    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        FN(best_type) top = FN(best_nothing)();
        VEC label = LABEL(0);
        T roots[LANES];
        if (!single_root) top.value = V(load)(chart + ens_at(layout, ENS_RIGHT, n_words, 0));
        for (int word = 0; single_root && word < n_words;
             word++, label = V(add)(label, V(set)(1))) {
            const VEC left = V(load)(chart + ens_at(layout, ENS_LEFT, word, 0));
            const VEC right = V(load)(chart + ens_at(layout, ENS_RIGHT, n_words - 1 - word, word));
            const VEC total = V(add)(V(add)(left, right), V(load)(lanes.roots + word * LANES));
            top = FN(best_add)(top, total, label, word == 0);
        }
        V(store)(roots, top.split);
        V(store)(totals, top.value);
        const uint64_t worst = V(equal)(V(best)(top.value, V(set)(floor)), V(set)(floor));
        for (; lane < group->n_sentences && group->n_words[lane] == n_words; lane++) {
            failed |= worst & (uint64_t)1 << lane;
            root_words[lane] = single_root ? (uint32_t)FN(split_of)(roots + lane) : 0;
            tops[lane] = eisner_top(lanes.stacks + lane * (lanes.size + 3), n_words, single_root,
                                    (int)root_words[lane], group->heads[lane]);
        }
    }
    if (f32_lanes >= 16 && LANES >= 16 && lanes.size < 32)
        FN(backtrack_short_lanes)(lanes, group, single_root, root_words);
    else
        FN(backtrack_lanes)(lanes, group, 0, single_root, tops);
    return failed;
}
