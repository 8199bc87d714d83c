/* One pass over a score matrix, which checks every arc and finds each word's best head.
 *
 * Where those heads form a tree, no other tree can score more. That settles most sentences of a
 * trained parser in quadratic time.
 */

/* Heads from `column` on, with -inf in the lanes whose bit in `arcs` is clear. */
ENS_INLINE VEC FN(load_arcs)(const T *row, int column, int n_columns, uint64_t arcs)
{
    return V(select)(arcs, V(load_first)(row + column, n_columns - column), V(set)(-INFINITY));
}

static int FN(best_heads)(const void *matrix, ptrdiff_t stride, int n_words, double limit,
                          int projective, int32_t *heads)
{
    const int n_columns = n_words + 1;
    const VEC ceiling = V(set)(limit);
    uint64_t sound = columns_but(LANES, -1), possible = 1;
    int settled = 1;

    for (int word = 1; word <= n_words; word++) {
        const T *const row = (const T *)matrix + word * stride;
        VEC best = V(set)(-INFINITY);
        for (int block = 0; block < n_columns; block += 64) {
            uint64_t arcs = columns_but(n_columns - block, word - block);
            for (int column = block; arcs; column += LANES, arcs >>= LANES) {
                const VEC scores = FN(load_arcs)(row, column, n_columns, arcs);
                sound &= V(less)(scores, ceiling);
                best = V(max)(best, scores);
            }
        }
        if (!settled) continue;

        best = V(spread_max)(best);
        possible &= V(less)(V(set)(-INFINITY), best);
        int head = 0, n_best = 0;
        for (int block = n_words & ~63; block >= 0; block -= 64) {
            uint64_t hits = 0;
            for (int lane = 0; lane < smaller(64, n_columns - block); lane += LANES) {
                const VEC scores = V(load_first)(row + block + lane, n_columns - block - lane);
                hits |= V(equal)(scores, best) << lane;
            }
            hits &= columns_but(n_columns - block, word - block);
            if (hits) {
                head = block + lowest_bit(hits);
                n_best += 1 + ((hits & (hits - 1)) != 0);
            }
        }
        heads[word - 1] = head;
        if (projective) {
            /* Only the arc of the word before is tried: random scores stop within a few words. */
            const int before = word > 1 ? heads[word - 2] : word, leftward = head < word - 1;
            const int crossing = before > word ? leftward | (head > before)
                                               : (before < word - 1) & leftward & (head > before);
            settled = (n_best == 1) & !crossing;
        }
    }
    if (sound != columns_but(LANES, -1)) return ENS_BAD_SCORE;
    if (!possible) return ENS_NO_TREE;
    return settled ? ENS_OK : ENS_UNSETTLED;
}
