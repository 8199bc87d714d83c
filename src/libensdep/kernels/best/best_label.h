/* The best of scores[l] + penalties[l] over an arc's labels, or NaN if a score is NaN or +inf. */
static double FN(best_label)(const void *scores, const void *penalties, int n_labels)
{
    const T *const own = (const T *)scores, *const added = (const T *)penalties;
    const uint64_t every_lane = columns_but(LANES, -1);
    const VEC worst = V(set)(-INFINITY), bad = V(set)(INFINITY);
    uint64_t are_good = every_lane;
    VEC best = worst;
    int label = 0;
    for (; label + LANES <= n_labels; label += LANES) {
        const VEC score = V(add)(V(load)(own + label), V(load)(added + label));
        are_good &= V(less)(score, bad);
        best = V(max)(best, score);
    }
    if (label < n_labels) {
        const int rest = n_labels - label;
        const VEC sum =
            V(add)(V(load_first)(own + label, rest), V(load_first)(added + label, rest));
        const VEC score = V(select)(columns_but(rest, -1), sum, worst);
        are_good &= V(less)(score, bad);
        best = V(max)(best, score);
    }
    T lanes[LANES];
    V(store)(lanes, V(spread_max)(best));
    return are_good == every_lane ? lanes[0] : NAN;
}
