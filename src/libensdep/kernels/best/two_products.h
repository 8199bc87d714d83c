/* Eisner's algorithm with two products in place of three: what both of its layouts share.
 *
 * Positions run from ROOT at 0 to an end mark at n + 1. BETWEEN[k,j] is the best way to make each
 * word strictly between k and j a descendant of k or of j, and UNDER[k,j] the same with k alone.
 * Both are 0 if j = k + 1. Otherwise, with i the outermost dependent of k or of j:
 *
 *   UNDER[k,j]      = max over k < i < j of FROM_FIRST[k,i] + UNDER[i,j]
 *   LAST_HEADS[k,j] = max over k < i < j of BETWEEN[k,i] + FROM_LAST[i,j]
 *   BETWEEN[k,j]    = max(UNDER[k,j], LAST_HEADS[k,j])
 *   FROM_FIRST[k,j] = BETWEEN[k,j] + score(k -> j)
 *   FROM_LAST[k,j]  = BETWEEN[k,j] + score(j -> k)
 *
 * The best total is UNDER[0,n+1]. With one root, the arcs from ROOT join that last item alone.
 *
 * No traces are kept. Backtracking adds up an item's splits again, and so also sees whether a
 * second one comes within rounding of the best. Such a sentence is left to the three products of
 * recurrences.h, whose order defines the rule for ties. Every layout and instruction set fills the
 * chart with the same bits, so they all leave the same sentences.
 */

typedef struct {
    VEC under, last_heads;
} FN(pair);

ENS_INLINE FN(pair) FN(pair_of)(T under)
{
    FN(pair) sums;
    sums.under = V(set)(under);
    sums.last_heads = V(set)(-INFINITY);
    return sums;
}

/* Two sums count as tied within a few units in the last place of the best total, or of the positive
 * scores that may have cancelled in it. `gains` adds up the positive BETWEEN[k,k+2] for k + 2 <= n.
 */
ENS_INLINE T FN(margin_for)(T best, T gains) { return (gains + (T)fabs(best)) * (4 * V(epsilon)); }

/* A bit for each of 1 to 64 splits whose sum reaches `least`. `first` and `second` are the parts of
 * the lowest, and the chart must be readable three splits past the highest. */
ENS_INLINE uint64_t FN(splits_reaching)(const T *first, ptrdiff_t first_step, const T *second,
                                        ptrdiff_t second_step, ptrdiff_t n_splits, T least)
{
    uint64_t hits = V(four_reach)(first, first_step, second, second_step, least);
    for (ptrdiff_t bit = 4; bit < n_splits; bit += 4) {
        first += 4 * first_step, second += 4 * second_step;
        hits |= V(four_reach)(first, first_step, second, second_step, least) << bit;
    }
    return hits & ~(uint64_t)0 >> (-n_splits & 63);
}

ENS_OUTLINE ptrdiff_t FN(only_split_of_many)(const T *first, ptrdiff_t first_step, const T *second,
                                             ptrdiff_t second_step, ptrdiff_t n_splits, T least)
{
    ptrdiff_t split = 0;
    for (ptrdiff_t done = 0; done < n_splits; done += 64) {
        const uint64_t hits =
            FN(splits_reaching)(first + done * first_step, first_step, second + done * second_step,
                                second_step, smaller((int)(n_splits - done), 64), least);
        if (hits & (hits - 1) || (hits && split)) return 0;
        if (hits) split = done + lowest_bit(hits) + 1;
    }
    return split;
}

/* The one split, counted from 1, whose sum reaches `least`; or 0 if several do. */
ENS_INLINE ptrdiff_t FN(only_split)(const T *first, ptrdiff_t first_step, const T *second,
                                    ptrdiff_t second_step, ptrdiff_t n_splits, T least)
{
    if (UNLIKELY(n_splits > 64))
        return FN(only_split_of_many)(first, first_step, second, second_step, n_splits, least);
    const uint64_t hits =
        FN(splits_reaching)(first, first_step, second, second_step, n_splits, least);
    return UNLIKELY(hits & (hits - 1)) ? 0 : lowest_bit(hits) + 1;
}

/* Whether the first four words repeat a score that is no mask. The best tree is then so often tied
 * that two products would be work lost. The sentence has at least 20 words. */
static int FN(repeats_scores)(const void *matrix, ptrdiff_t stride, int n_words, double limit)
{
    for (int head = 5; head <= n_words; head += LANES) {
        const T *const column = (const T *)matrix + smaller(head, n_words + 1 - LANES);
        VEC rows[4];
        uint64_t repeats[4] = {0};
        for (int word = 0; word < 4; word++) {
            rows[word] = V(load)(column + (word + 1) * stride);
            for (int other = 0; other < word; other++)
                repeats[word] |= V(equal)(rows[other], rows[word]);
        }
        for (int word = 1; UNLIKELY(repeats[1] | repeats[2] | repeats[3]) && word < 4; word++)
            if (repeats[word] & V(less)(V(set)(-limit), rows[word])) return 1;
    }
    return 0;
}
