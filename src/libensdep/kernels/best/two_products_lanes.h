/* The two-product chart of a group of float32 sentences, with one in each lane.
 *
 * The chart is three squares of vectors, in which the parts of an item's splits are runs of two
 * rows. ARC(h, d) is FROM_FIRST or FROM_LAST for the arc h -> d, and holds its score at first.
 * For k < j, SPAN(k, j) is BETWEEN[k,j], SPAN(j, k) is UNDER[k,j], and LEAD(j, k) is how far
 * LAST_HEADS[k,j] exceeds it.
 */

typedef struct {
    float *cells;
    ptrdiff_t plane; /* a row of one square */
} pair_square;

/* Items whose sums share the loads of their first parts. Their second parts must fit in the cache.
 */
#define COLUMNS (f32_lanes == 8 ? 6 : 4)
#define ROW (3 * square.plane)
#define ARC(head, word) (square.cells + (head) * ROW + (word) * f32_lanes)
#define SPAN(k, j) (ARC(k, j) + square.plane)
#define LEAD(j, k) (ARC(j, k) + 2 * square.plane)

/* Adds split i to the items that end at last + `from` and on. It has these first parts. */
ENS_INLINE void add_parts(pair_square square, ptrdiff_t i, ptrdiff_t last, int from, f32_vec arc,
                          f32_vec between, pair_f32 *sums)
{
    for (int c = from; c < COLUMNS; c++)
        sums[c].under = f32_max(sums[c].under, f32_add_aside(arc, f32_load(SPAN(last + c, i))));
    for (int c = from; c < COLUMNS; c++) {
        const f32_vec second = f32_load(ARC(last + c, i));
        /* Intel's cores take maxima on the multipliers, so some additions stay off those. */
        const f32_vec sum = c < 2 ? f32_add_aside(between, second) : f32_add(between, second);
        sums[c].last_heads = f32_max(sums[c].last_heads, sum);
    }
}

/* Completes the items from k to last + `from` and on, given their splits before `last`. */
ENS_INLINE void complete_row(pair_square square, ptrdiff_t k, ptrdiff_t last, int from,
                             pair_f32 *sums)
{
    UNROLL for (int c = from; c < COLUMNS; c++) {
        const ptrdiff_t j = last + c;
        const f32_vec between = f32_max(sums[c].under, sums[c].last_heads);
        const f32_vec arc = f32_add(between, f32_load(ARC(k, j)));
        add_parts(square, j, last, c + 1, arc, between, sums);
        f32_store(ARC(j, k), f32_add(between, f32_load(ARC(j, k))));
        f32_store(SPAN(j, k), sums[c].under);
        f32_store(LEAD(j, k), f32_sub(sums[c].last_heads, sums[c].under));
        f32_store(ARC(k, j), arc);
        f32_store(SPAN(k, j), between);
    }
}

/* Fills the items from k to COLUMNS positions from `last`. */
ENS_INLINE void fill_row(pair_square square, ptrdiff_t row, ptrdiff_t column)
{
    /* Or GCC keeps dozens of addresses from row to row, in memory, which costs a tenth more. */
    volatile ptrdiff_t hidden_row = row, hidden_column = column;
    const ptrdiff_t k = hidden_row, last = hidden_column;
    pair_f32 sums[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) sums[c] = pair_of_f32(-INFINITY);
    for (ptrdiff_t i = last - 1; i > k; i--)
        add_parts(square, i, last, 0, f32_load(ARC(k, i)), f32_load(SPAN(k, i)), sums);
    complete_row(square, k, last, 0, sums);
}

/* By last position, COLUMNS of them at a time: the items that end there stay in the L1 cache, and
 * each of the others is loaded once for all of them. The first round takes the odd ones.
 * Meanwhile the next scores are fetched, at about the pace of a group per group. */
ENS_OUTLINE void fill_square(pair_square square, int size, const char *upcoming,
                             ptrdiff_t n_upcoming)
{
    for (ptrdiff_t last = (size - 2) % COLUMNS + 2 - COLUMNS; last < size; last += COLUMNS) {
        UNROLL for (int from = COLUMNS - 1; from >= 0; from--) {
            pair_f32 sums[COLUMNS];
            if (last + from < 1) break;
            for (int c = from; c < COLUMNS; c++) sums[c] = pair_of_f32(c > from ? -INFINITY : 0);
            complete_row(square, last + from - 1, last, from, sums);
        }
        for (ptrdiff_t k = last - 2; k >= 0; k--) {
            if ((n_upcoming -= 32 * f32_lanes) >= 0) {
                for (int line = 0; line < f32_lanes / 2; line++) ENS_PREFETCH(upcoming + 64 * line);
                upcoming += 32 * f32_lanes;
            }
            fill_row(square, k, last);
        }
    }
}

/* An item of one lane that waits to be split. Those of one width are a list. */
typedef struct waiting_item {
    const struct waiting_item *next;
    uint32_t at; /* of ARC(start, start), in that lane */
    uint16_t start;
    int16_t is_under; /* all ones, or 0 for a BETWEEN */
} waiting_item;

typedef struct {
    const waiting_item *lists[ENS_MAX_LANE_WORDS + 2];
    int32_t *heads[f32_lanes];
    float margins[f32_lanes];
    uint64_t tied;
} way_back;

ENS_INLINE uint32_t bits_of(const float *value)
{
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

/* Splits the items of one width, and adds their parts to the lists, in the room from `end` on. */
ENS_INLINE waiting_item *split_items(pair_square square, ptrdiff_t width, way_back *back,
                                     waiting_item *end)
{
    const ptrdiff_t down = width * ROW;
    for (const waiting_item *item = back->lists[width]; item; item = item->next) {
        const ptrdiff_t at = item->at, lane = at % f32_lanes, is_under = item->is_under;
        const uint32_t lead = bits_of(LEAD(width, 0) + at) | (uint32_t)is_under;
        const ptrdiff_t first_heads = -(ptrdiff_t)(lead >> 31);
        ptrdiff_t split = 1;
        if (width > 2) {
            const float best = SPAN(0, width)[at + ((down - width * f32_lanes) & is_under)];
            split = only_split_f32(ARC(width, 1) + at - (down & first_heads), f32_lanes,
                                   SPAN(0, 1) + at + (down & first_heads), f32_lanes, width - 1,
                                   best - back->margins[lane]);
        }
        if (UNLIKELY(!split || (lead & INT32_MAX) <= bits_of(back->margins + lane))) {
            back->tied |= (uint64_t)1 << lane;
            continue;
        }
        const ptrdiff_t start = item->start;
        back->heads[lane][start + split - 1] = (int32_t)(start + (width & ~first_heads));
        if (width == 2) continue;
        *end = (waiting_item){back->lists[split], (uint32_t)at, (uint16_t)start, 0};
        back->lists[split] = end++;
        *end =
            (waiting_item){back->lists[width - split], (uint32_t)(at + split * (ROW + f32_lanes)),
                           (uint16_t)(start + split), (int16_t)first_heads};
        back->lists[width - split] = end++;
    }
    return end;
}

/* Writes the heads of the lanes that are not `skipped`, and returns those that are tied. By width,
 * so that the loop over the splits seldom changes its length, and no item waits for the one before.
 */
ENS_OUTLINE uint64_t backtrack_square(pair_square square, const ens_group *group, uint64_t skipped,
                                      const float *margins, waiting_item *end)
{
    way_back back;
    memset(back.lists, 0, (group->n_words[0] + 2) * sizeof *back.lists);
    back.tied = 0;
    for (int lane = 0; lane < group->n_sentences; lane++) {
        if (skipped >> lane & 1) continue;
        back.heads[lane] = group->heads[lane], back.margins[lane] = margins[lane];
        *end = (waiting_item){back.lists[group->n_words[lane] + 1], (uint32_t)lane, 0, -1};
        back.lists[group->n_words[lane] + 1] = end++;
    }
    for (ptrdiff_t width = group->n_words[0] + 1; width > 4; width--)
        end = split_items(square, width, &back, end);
    /* Most items are this narrow, and a constant width makes their code shorter. */
    UNROLL for (int width = 4; width > 1; width--)
        end = split_items(square, width, &back, end);
    return back.tied;
}

static uint64_t two_products_group(ens_group *group, int single_root, double limit, void *scratch)
{
    const int side = group->n_words[0] + 1, size = side + 1;
    /* An odd number of cache lines, so that a column spreads over all cache sets. */
    const pair_square square = {(float *)scratch, ((size * f32_lanes + 15) / 16 | 1) * 16};
    lane_survey seen;
    transpose_scores(group, square.cells, f32_lanes, ROW, &seen);
    for (int word = 1; single_root && word < side; word++) {
        /* The score from ROOT waits on the diagonal until the end. */
        f32_store(ARC(word, word), f32_load(ARC(0, word)));
        f32_store(ARC(0, word), f32_set(-INFINITY));
    }
    fill_square(square, size, group->upcoming, group->n_upcoming);

    float margins[f32_lanes], totals[f32_lanes] = {0}, gains[f32_lanes];
    uint64_t failed = 0;
    for (int word = 1; single_root && word < side; word++)
        f32_store(ARC(0, word), f32_add(f32_load(SPAN(0, word)), f32_load(ARC(word, word))));
    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        float *const top = SPAN(n_words + 1, 0);
        f32_vec best = f32_load(top), gain = f32_set(0);
        for (int word = 1; word < n_words; word++)
            gain = f32_add(gain, f32_max(f32_load(SPAN(word - 1, word + 1)), f32_set(0)));
        for (int word = 1; single_root && word <= n_words; word++)
            best =
                f32_max(best, f32_add(f32_load(ARC(0, word)), f32_load(SPAN(n_words + 1, word))));
        f32_store(totals, best);
        f32_store(gains, gain);
        for (; lane < group->n_sentences && group->n_words[lane] == n_words; lane++) {
            top[lane] = totals[lane];
            margins[lane] = margin_for_f32(totals[lane], gains[lane]);
            failed |= (uint64_t)!(totals[lane] > -(float)limit) << lane;
        }
    }
    group->left = group->is_unchecked ? lanes_in_doubt(&seen, totals, side - 1, limit) : 0;
    return failed | backtrack_square(square, group, failed | group->left, margins,
                                     (waiting_item *)ARC(size, 0));
}

#undef LEAD
#undef SPAN
#undef ARC
#undef ROW
#undef COLUMNS
