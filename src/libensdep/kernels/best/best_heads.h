/* One pass over a score matrix, which checks every arc and finds each word's best head.
 *
 * Where those heads form a tree, no other tree can score more. That settles most sentences of a
 * well-trained parser in quadratic time.
 */

/* A quick and cautious test of `count` scores in a row, at least a vector's worth. It fails on a
 * high or NaN score even where no arc lies. A maximum may drop a NaN, but a sum keeps it. */
ENS_INLINE int FN(run_is_below)(const T *scores, ptrdiff_t count, VEC ceiling)
{
    const T *const last = scores + count - LANES;
    VEC peak = V(load)(last), sum = peak;
    for (; scores + LANES < last; scores += 2 * LANES) {
        const VEC a = V(load)(scores), b = V(load)(scores + LANES);
        peak = V(max)(peak, V(max)(a, b));
        sum = V(add)(sum, V(add)(a, b));
    }
    const VEC rest = V(load)(scores < last ? scores : last);
    sum = V(add)(sum, rest);
    return (V(less)(V(max)(peak, rest), ceiling) & V(equal)(sum, sum)) == columns_but(LANES, -1);
}

/* Whether every arc into words `first` and up is below the ceiling, so neither NaN nor huge. */
ENS_OUTLINE int FN(all_below)(const T *scores, ptrdiff_t stride, int first, int n_words,
                              double limit)
{
    const VEC ceiling = V(set)(limit);
    const ptrdiff_t run = (n_words + 1 - first) * stride;
    if (stride == n_words + 1 && run >= LANES &&
        FN(run_is_below)(scores + first * stride, run, ceiling))
        return 1;
    uint64_t bad = 0;
    for (int column = 0; column <= n_words; column += LANES) {
        const int count = smaller(n_words + 1 - column, LANES);
        const T *const top = scores + column;
        uint64_t below = ~(uint64_t)0;
        int word = first;
#define BELOW V(less)(V(load_first)(top + word * stride, count), ceiling)
        for (; word < column; word++) below &= BELOW;
        for (; word < column + count; word++) below &= BELOW | (uint64_t)1 << (word - column);
        for (; word <= n_words; word++) below &= BELOW;
#undef BELOW
        bad |= ~below & columns_but(count, -1);
    }
    return !bad;
}

#define MOST_VECTORS 8

/* What the rows so far have shown. A maximum may drop a NaN, but a sum keeps it. */
typedef struct {
    VEC peak, sum;
    uint64_t possible, tied;
} FN(survey);

/* Rows that fit in `n_vectors`, which stay in registers. The last overlaps the one before it. */
ENS_INLINE void FN(scan_short_rows)(const T *scores, ptrdiff_t stride, int n_words, int from,
                                    int to, int n_vectors, FN(survey) *seen, int32_t *heads)
{
    static const T counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const VEC lowest = V(set)(-INFINITY);
    const int last = n_vectors > 1 ? n_words + 1 - LANES : 0;
    const uint64_t columns = columns_but(n_words + 1, -1);
    VEC own = V(add)(V(load)(counting), V(set)(-from)); /* 0 in the word's own column */
    for (int word = from; word < to; word++, own = V(add)(own, V(set)(-1))) {
        const T *const row = scores + word * stride;
        VEC arcs[MOST_VECTORS], best = lowest, sum = lowest;
        uint64_t hits = 0;
        for (int v = 0; v < n_vectors; v++) {
            const int at = v + 1 < n_vectors ? v * LANES : last;
            const VEC cells = n_vectors > 1
                                  ? V(load)(row + at)
                                  : V(select)(columns, V(load_first)(row, n_words + 1), lowest);
            arcs[v] = V(if_equal)(own, V(set)(-at), lowest, cells);
            best = v ? V(max)(best, arcs[v]) : arcs[v];
            sum = v ? V(add)(sum, arcs[v]) : arcs[v];
        }
        best = V(spread_max)(best);
        for (int v = 0; v < n_vectors; v++)
            hits |= V(equal)(arcs[v], best) << (v + 1 < n_vectors ? v * LANES : last);
        heads[word - 1] = lowest_bit(hits | (uint64_t)1 << 63);
        seen->tied |= hits & (hits - 1);
        seen->possible &= V(less)(lowest, best);
        seen->peak = V(max)(seen->peak, best), seen->sum = V(add)(seen->sum, sum);
    }
}

/* Any rows, in blocks of 64 heads with a bit for each. */
ENS_INLINE void FN(scan_long_rows)(const T *scores, ptrdiff_t stride, int n_words, int from, int to,
                                   FN(survey) *seen, int32_t *heads)
{
    const int n_columns = n_words + 1, last_block = n_words & ~63;
    const VEC lowest = V(set)(-INFINITY);
    for (int word = from; word < to; word++) {
        const T *const row = scores + word * stride;
        VEC best = lowest, sum = V(set)(0);
        for (int block = 0; block <= last_block; block += 64) {
            uint64_t arcs = columns_but(n_columns - block, word - block);
            for (int at = block; at < smaller(block + 64, n_columns); at += LANES, arcs >>= LANES) {
                const VEC some = V(select)(arcs, V(load_first)(row + at, n_columns - at), lowest);
                best = V(max)(best, some), sum = V(add)(sum, some);
            }
        }
        best = V(spread_max)(best);
        int head = 0, n_best = 0;
        for (int block = last_block; block >= 0; block -= 64) {
            uint64_t hits = 0;
            for (int at = block; at < smaller(block + 64, n_columns); at += LANES)
                hits |= V(equal)(V(load_first)(row + at, n_columns - at), best) << (at - block);
            hits &= columns_but(n_columns - block, word - block);
            head = hits ? block + lowest_bit(hits) : head;
            n_best += (hits != 0) + ((hits & (hits - 1)) != 0);
        }
        heads[word - 1] = head;
        seen->tied |= n_best > 1;
        seen->possible &= V(less)(lowest, best);
        seen->peak = V(max)(seen->peak, best), seen->sum = V(add)(seen->sum, sum);
    }
}

static int FN(best_heads)(const void *matrix, ptrdiff_t stride, int n_words, double limit, int look,
                          int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    FN(survey) seen = {V(set)(-INFINITY), V(set)(0), 1, 0};
    int from = 1, to = (look && n_words >= 2 * look ? look : n_words) + 1;
    for (;; from = to, to = n_words + 1) {
#define SCAN(n_vectors) \
    FN(scan_short_rows)(scores, stride, n_words, from, to, n_vectors, &seen, heads)
        const int n_vectors = n_words < 64 ? n_words / LANES + 1 : 0;
        if (n_vectors == 1)
            SCAN(1);
        else if (n_vectors == 2)
            SCAN(2);
        else if (n_vectors == 3)
            SCAN(3);
        else if (n_vectors == 4)
            SCAN(4);
        else if (LANES < 16 && n_vectors == 5)
            SCAN(5);
        else if (LANES < 16 && n_vectors == 6)
            SCAN(6);
        else
            FN(scan_long_rows)(scores, stride, n_words, from, to, &seen, heads);
#undef SCAN
        if (to > n_words || seen.tied || ens_count_crossing_neighbours(heads, look) > look / 8)
            break;
    }
    /* Huge scores of both signs can make the sum NaN too, so it only raises a doubt. */
    const uint64_t sound = V(less)(seen.peak, V(set)(limit)) & V(equal)(seen.sum, seen.sum);
    const int unchecked = sound == columns_but(LANES, -1) ? to : 1;
    if (unchecked <= n_words && !FN(all_below)(scores, stride, unchecked, n_words, limit))
        return ENS_BAD_SCORE;
    if (!seen.possible) return ENS_NO_TREE;
    return look && (seen.tied || to <= n_words) ? ENS_FALL_BACK : ENS_OK;
}

static double FN(runner_up)(const void *scores, int n_words, int word, int head)
{
    const T *const row = (const T *)scores;
    const VEC ceiling = V(set)(row[head]), lowest = V(set)(-INFINITY);
    VEC best = lowest;
    for (int block = 0; block <= n_words; block += 64) {
        uint64_t arcs =
            columns_but(n_words + 1 - block, word - block) & columns_but(64, head - block);
        for (int at = block; at < smaller(block + 64, n_words + 1); at += LANES, arcs >>= LANES) {
            const VEC some = V(load_first)(row + at, n_words + 1 - at);
            const uint64_t better = V(less)(ceiling, some);
            best = V(max)(best, V(select)(arcs & ~better, some, lowest));
        }
    }
    T lanes[LANES];
    V(store)(lanes, V(spread_max)(best));
    return lanes[0];
}
