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

/* A row is taken in blocks of 64 heads, one bit each. `one_block` spares short rows that loop. */
ENS_INLINE int FN(scan_heads)(const T *scores, ptrdiff_t stride, int n_words, double limit,
                              int projective, int one_block, int32_t *heads)
{
    const int n_columns = n_words + 1, last_block = one_block ? 0 : n_words & ~63;
    const VEC ceiling = V(set)(limit), lowest = V(set)(-INFINITY);
    uint64_t sound = columns_but(LANES, -1), possible = 1;
    int word = 1, settled = 1, before = 1;

    for (; word <= n_words && settled; word++) {
        const T *const row = scores + word * stride;
        VEC best = lowest;
        for (int block = 0; block <= last_block; block += 64) {
            uint64_t arcs = columns_but(n_columns - block, word - block);
            for (int at = block; at < smaller(block + 64, n_columns); at += LANES, arcs >>= LANES) {
                const VEC some = V(select)(arcs, V(load_first)(row + at, n_columns - at), lowest);
                sound &= V(less)(some, ceiling);
                best = V(max)(best, some);
            }
        }
        best = V(spread_max)(best);
        possible &= V(less)(lowest, best);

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
        /* Only the arc of the word before is tried: random scores stop within a few words. */
        const int leftward = head<word - 1, further = head> before;
        const int crossing =
            ((before > word) & (leftward | further)) | ((before < word - 1) & leftward & further);
        settled = (projective == 0) | ((n_best == 1) & !crossing);
        before = head;
    }
    if (sound != columns_but(LANES, -1) ||
        (word <= n_words && !FN(all_below)(scores, stride, word, n_words, limit)))
        return ENS_BAD_SCORE;
    return !possible ? ENS_NO_TREE : settled ? ENS_OK : ENS_FALL_BACK;
}

static int FN(best_heads)(const void *matrix, ptrdiff_t stride, int n_words, double limit,
                          int projective, int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    if (n_words >= 64) return FN(scan_heads)(scores, stride, n_words, limit, projective, 0, heads);
    return projective ? FN(scan_heads)(scores, stride, n_words, limit, 1, 1, heads)
                      : FN(scan_heads)(scores, stride, n_words, limit, 0, 1, heads);
}
