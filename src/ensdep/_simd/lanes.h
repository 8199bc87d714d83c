/* Eisner and DPST on votes, for a group of sentences with one in each lane.
 *
 * Scores become regrets: how far each falls short of the most that its word could get. That
 * changes no comparison within an item, and keeps the best tree's total near zero. Addition
 * saturates, and every part of a tree is at least as good as the whole. So a lane whose best total
 * did not saturate is exact, ties included, and the caller decodes the others in wider numbers.
 *
 * Backtracking is vectorised too. Each item has a set of the lanes whose tree uses it, and hands
 * each lane to the two parts of that lane's leftmost best split, widest items first.
 */

typedef struct {
    T *chart;
    T *heads;       /* one vector a word */
    uint64_t *used; /* one set of lanes an item */
    ens_layout layout, sets;
} FN(lane_state);

ENS_INLINE FN(lane_state) FN(lane_start)(void *scratch, int size, int n_planes)
{
    FN(lane_state) state;
    state.layout = ens_lane_layout(size, n_planes, LANES);
    state.sets = ens_lane_layout(size, n_planes, 1);
    state.chart = (T *)scratch;
    state.heads = state.chart + size * state.layout.row;
    state.used = (uint64_t *)((char *)scratch + (size + 1) * state.sets.row * 64);
    memset(state.used, 0, size * state.sets.row * sizeof(uint64_t));
    return state;
}

/* The lanes from *lane on that have that lane's length. Moves *lane past them. */
ENS_INLINE uint64_t FN(same_length)(const ens_group *group, int *lane)
{
    const int n_words = group->n_words[*lane];
    uint64_t lanes = 0;
    for (; *lane < group->n_sentences && group->n_words[*lane] == n_words; ++*lane)
        lanes |= (uint64_t)1 << *lane;
    return lanes;
}

ENS_INLINE void FN(set_head)(T *heads, int word, uint64_t lanes, VEC head)
{
    V(store)(heads + word * LANES, V(select)(lanes, head, V(load)(heads + word * LANES)));
}

/* Hands on those of `lanes` for which this split gives the item's value, and returns them. */
ENS_INLINE uint64_t FN(try_split)(const FN(lane_state) *state, ens_rule rule, int width, int start,
                                  int split, VEC value, uint64_t lanes)
{
    lanes &= V(equal)(FN(split_value)(state->chart, state->layout, rule, width, start, split), value);
    state->used[ens_first(state->sets, rule, start, split)] |= lanes;
    state->used[ens_second(state->sets, rule, width, start, split)] |= lanes;
    return lanes;
}

ENS_INLINE void FN(hand_down)(const FN(lane_state) *state, int plane, int width, int start,
                              uint64_t lanes)
{
    const ens_rule rule = ens_eisner_rule(plane);
    const VEC value = V(load)(state->chart + ens_at(state->layout, plane, width, start));
    for (int split = rule.lowest; lanes; split++)
        lanes ^= FN(try_split)(state, rule, width, start, split, value, lanes);
}

ENS_INLINE void FN(write_heads)(const T *heads, const ens_group *group)
{
    for (int lane = 0; lane < group->n_sentences; lane++) {
        int32_t *const column = group->heads[lane];
        const int n_words = group->n_words[lane];
        for (int word = 0; word < n_words; word++) column[word] = (int32_t)heads[word * LANES + lane];
    }
}

static uint64_t FN(eisner_lanes)(const void *matrix, const ens_group *group, void *scratch)
{
    const int size = group->n_words[0];
    const FN(lane_state) state = FN(lane_start)(scratch, size, ENS_EISNER_PLANES);
    const ens_layout layout = state.layout;
    T *const chart = state.chart;
    T *const roots = state.heads + size * LANES;

    for (int word = 0; word < size; word++) {
        const T *const row = (const T *)matrix + ((word + 1) * (size + 1) + 1) * LANES;
        VEC top = V(load)(row - LANES);
        for (int head = 0; head < size; head++) top = V(max)(top, V(load)(row + head * LANES));
#define REGRET(head) V(regret)(V(load)(row + (head) * LANES), top)
        V(store)(roots + word * LANES, REGRET(-1));
        for (int head = 0; head < word; head++)
            V(store)(chart + ens_at(layout, ENS_RIGHT_ARC, word - head, head), REGRET(head));
        for (int head = word + 1; head < size; head++)
            V(store)(chart + ens_at(layout, ENS_LEFT_ARC, head - word, word), REGRET(head));
#undef REGRET
        V(store)(chart + ens_at(layout, ENS_RIGHT, 0, word), V(set)(0));
        V(store)(chart + ens_at(layout, ENS_LEFT, 0, word), V(set)(0));
    }

    /* By last word, so that the items that end there stay in the L1 cache. */
    for (int last = 1; last < size; last++)
        for (int width = 1; width <= last; width++)
            FN(eisner_items)(chart, layout, width, last - width);

    uint64_t saturated = 0;
    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        uint64_t lanes = FN(same_length)(group, &lane);
#define LEFT(layout) ens_at(layout, ENS_LEFT, word, 0)
#define RIGHT(layout) ens_at(layout, ENS_RIGHT, n_words - 1 - word, word)
#define TOTAL                                                               \
    V(add)(V(add)(V(load)(chart + LEFT(layout)), V(load)(chart + RIGHT(layout))), \
           V(load)(roots + word * LANES))
        VEC best = V(set)(V(worst));
        for (int word = 0; word < n_words; word++) best = V(best)(best, TOTAL);
        saturated |= lanes & V(equal)(best, V(set)(V(worst)));
        lanes &= ~saturated;
        for (int word = 0; lanes; word++) {
            const uint64_t hits = lanes & V(equal)(TOTAL, best);
            state.used[LEFT(state.sets)] |= hits;
            state.used[RIGHT(state.sets)] |= hits;
            FN(set_head)(state.heads, word, hits, V(set)(0));
            lanes ^= hits;
        }
#undef LEFT
#undef RIGHT
#undef TOTAL
    }

    for (int width = size - 1; width > 0; width--) {
        for (int start = 0; start < size - width; start++) {
            const uint64_t *const used = state.used + ens_at(state.sets, 0, width, start);
#define USED(name) used[name * state.sets.plane]
            if (!(USED(ENS_RIGHT) | USED(ENS_LEFT) | USED(ENS_RIGHT_ARC) | USED(ENS_LEFT_ARC)))
                continue;
            FN(hand_down)(&state, ENS_RIGHT, width, start, USED(ENS_RIGHT));
            FN(hand_down)(&state, ENS_LEFT, width, start, USED(ENS_LEFT));
            FN(hand_down)(&state, ENS_FACING, width, start,
                          USED(ENS_RIGHT_ARC) | USED(ENS_LEFT_ARC));
            FN(set_head)(state.heads, start + width, USED(ENS_RIGHT_ARC), V(set)(start + 1));
            FN(set_head)(state.heads, start, USED(ENS_LEFT_ARC), V(set)(start + width + 1));
#undef USED
        }
    }
    FN(write_heads)(state.heads, group);
    return saturated;
}

/* As in dpst.h, heads[start] holds the head that a pending forest hangs from. */
ENS_INLINE void FN(hand_down_forest)(const FN(lane_state) *state, int plane, int width, int start,
                                     uint64_t lanes)
{
    const ens_rule rule = ens_dpst_rule(plane);
    const VEC value = V(load)(state->chart + ens_at(state->layout, plane, width, start));
    const VEC parent = V(load)(state->heads + start * LANES);
    for (int split = rule.lowest; lanes; split++) {
        const uint64_t hits = FN(try_split)(state, rule, width, start, split, value, lanes);
        if (plane == ENS_AROUND) {
            const VEC head = V(set)(start + split + 1);
            FN(set_head)(state->heads, start, hits, head);
            FN(set_head)(state->heads, start + split + 1, split + 1 < width ? hits : 0, head);
        }
        FN(set_head)(state->heads, start + split, hits, parent);
        lanes ^= hits;
    }
}

static uint64_t FN(dpst_lanes)(const void *matrix, double top, const ens_group *group,
                               void *scratch)
{
    const int size = group->n_words[0] + 1;
    const FN(lane_state) state = FN(lane_start)(scratch, size, ENS_DPST_PLANES);
    const ens_layout layout = state.layout;
    T *const chart = state.chart;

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

    uint64_t saturated = 0;
    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        const uint64_t lanes = FN(same_length)(group, &lane);
        const VEC total = V(load)(chart + ens_at(layout, ENS_PHRASE, n_words, 0));
        saturated |= lanes & V(equal)(total, V(set)(V(worst)));
        state.used[ens_at(state.sets, ENS_PHRASE, n_words, 0)] = lanes & ~saturated;
    }

    V(store)(state.heads, V(set)(0));
    for (int width = size - 1; width > 0; width--) {
        for (int start = 0; start < size - width; start++) {
            const uint64_t forests = state.used[ens_at(state.sets, ENS_FOREST, width, start)];
            uint64_t phrases = state.used[ens_at(state.sets, ENS_PHRASE, width, start)];
            if (!(forests | phrases)) continue;
            phrases |= forests & V(equal)(V(load)(chart + ens_at(layout, ENS_PHRASE, width, start)),
                                          V(load)(chart + ens_at(layout, ENS_FOREST, width, start)));
            FN(hand_down_forest)(&state, ENS_AROUND, width, start, phrases);
            FN(hand_down_forest)(&state, ENS_FOREST, width, start, forests & ~phrases);
        }
    }
    FN(write_heads)(state.heads, group);
    return saturated;
}
