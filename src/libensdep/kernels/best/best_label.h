/* For each arc, the best of scores[l] + penalties[l] over its labels, or NaN if a score is NaN or
 * +inf. Such a tensor seldom fits in the cache, so the arcs further on are fetched meanwhile. */
static void FN(best_labels)(const char *scores, ptrdiff_t step, int n_arcs, const void *penalties,
                            int n_labels, void *bests)
{
    const T *const added = (const T *)penalties;
    const uint64_t every_lane = columns_but(LANES, -1);
    const VEC worst = V(set)(-INFINITY), bad = V(set)(INFINITY);
    const int last = larger(n_labels - LANES, 0); /* a vector that may overlap the one before it */
    for (int arc = 0; arc < n_arcs; arc++, scores += step) {
        const T *const own = (const T *)scores;
        VEC best =
            n_labels >= LANES
                ? V(add)(V(load)(own + last), V(load)(added + last))
                : V(select)(columns_but(n_labels, -1),
                            V(add)(V(load_first)(own, n_labels), V(load_first)(added, n_labels)),
                            worst);
        uint64_t are_good = V(less)(best, bad);
        ENS_PREFETCH((const void *)((uintptr_t)(own + last) + 12 * step));
        for (int label = 0; label < last; label += LANES) {
            const VEC score = V(add)(V(load)(own + label), V(load)(added + label));
            ENS_PREFETCH((const void *)((uintptr_t)(own + label) + 12 * step));
            are_good &= V(less)(score, bad);
            best = V(max)(best, score);
        }
        T lanes[LANES];
        V(store)(lanes, V(spread_max)(best));
        ((T *)bests)[arc] = are_good == every_lane ? lanes[0] : NAN;
    }
}

/* The same for one label whose arcs lie side by side: keeps the larger of each pair, or NaN. */
static void FN(raise_to)(void *bests, const void *scores, double penalty, ptrdiff_t count)
{
    T *const best = (T *)bests;
    const T *const own = (const T *)scores;
    for (ptrdiff_t at = 0; count < LANES && at < count; at++) {
        const T score = own[at] + (T)penalty;
        best[at] = score > best[at] || score != score ? score : best[at];
    }
    for (ptrdiff_t next = 0; count >= LANES && next < count; next += LANES) {
        const ptrdiff_t at = next < count - LANES ? next : count - LANES;
        const VEC score = V(add)(V(load)(own + at), V(set)(penalty));
        /* A maximum keeps a NaN that is its second operand. */
        V(store)(best + at, V(if_equal)(score, score, V(max)(score, V(load)(best + at)), score));
    }
}
