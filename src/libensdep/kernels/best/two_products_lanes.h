/* The two-product chart of a group of float32 sentences, with one in each lane.
 *
 * The chart is [first position][last position][plane], with four planes. The score matrices are
 * transposed into a second square, where LAST_HEADS[k,j] then replaces the score of j -> k.
 */

#define CELL (4 * f32_lanes)

typedef struct {
    float *items, *arcs;
    ptrdiff_t row; /* of `arcs`; a row of `items` is about four times as long */
} pair_square;

#define ITEM_ROW (4 * square.row + 2 * f32_lanes)
#define ITEM(k, j) (square.items + (k)*ITEM_ROW + (j)*CELL)
#define ARC(word, head) (square.arcs + (word)*square.row + (head)*f32_lanes)

/* By last position, ABREAST of them at a time: the items that end there stay in the L1 cache, and
 * each of the others is loaded once for all of them. The first round takes the odd ones.
 * Meanwhile the next scores are fetched, at about the pace of a group per group. */
ENS_OUTLINE void fill_square(pair_square square, int size, const char *upcoming,
                             ptrdiff_t n_upcoming)
{
    for (ptrdiff_t last = (size - 1) % ABREAST + 1 - ABREAST; last < size; last += ABREAST) {
        const ptrdiff_t lowest = larger((int)last, 0);
        for (ptrdiff_t j = lowest + 1; j < last + ABREAST; j++) {
            for (ptrdiff_t k = j - 1; k >= lowest; k--) {
                pair_f32 sums = pair_of_f32(k + 1 < j ? -INFINITY : 0);
                for (ptrdiff_t i = k + 1; i < j; i++)
                    sums = add_split_f32(sums, ITEM(k, i), ITEM(i, j), f32_lanes);
                complete_f32(ITEM(k, j), f32_lanes, ARC(k, j), sums, f32_load(ARC(j, k)),
                             f32_load(ARC(k, j)));
            }
        }
        for (ptrdiff_t k = last - 1; k >= 0; k--) {
            float *const item = ITEM(k, last), *const leftward = ARC(k, last);
            const float *first = item, *second = ITEM(last, last);
            pair_f32 sums[ABREAST];
            if ((n_upcoming -= 32 * f32_lanes) >= 0) {
                for (int line = 0; line < f32_lanes / 2; line++) ENS_PREFETCH(upcoming + 64 * line);
                upcoming += 32 * f32_lanes;
            }
            for (int c = 0; c < ABREAST; c++) sums[c] = pair_of_f32(-INFINITY);
            if (k + 1 == last) sums[0] = pair_of_f32(0);
            while ((second -= ITEM_ROW) != item) {
                first -= CELL;
                for (int c = 0; c < ABREAST; c++)
                    sums[c] = add_split_f32(sums[c], first, second + c * CELL, f32_lanes);
            }
            UNROLL for (int c = 0; c < ABREAST; c++)
            {
                for (int i = 0; i < c; i++)
                    sums[c] = add_split_f32(sums[c], item + i * CELL, ITEM(last + i, last + c),
                                            f32_lanes);
                complete_f32(item + c * CELL, f32_lanes, leftward + c * f32_lanes, sums[c],
                             f32_load(ARC(last + c, k)), f32_load(leftward + c * f32_lanes));
            }
        }
    }
}

/* The way back down. A word splits an item in some set of lanes, as a dependent of one of its ends.
 * That set is added to `heads[end][word]` and to `others[other end][word]`, which marks the two
 * narrower items that are left. Where a sentence has a tie, all the tied splits are followed. */
typedef struct {
    int16_t *heads, *others;
    ptrdiff_t row;
} lane_sets;

typedef struct {
    f32_vec under, last_heads; /* the latter only in the lanes where the item is a BETWEEN */
    f32_vec least;             /* what the best split's sum reaches; +inf in unmarked lanes */
} marked_item;

ENS_INLINE marked_item look_up(pair_square square, lane_sets sets, ptrdiff_t k, ptrdiff_t width,
                               f32_vec margin)
{
    const ptrdiff_t ahead = k * (sets.row + 1) + width,
                    back = k * (sets.row + 1) + width * sets.row;
    const uint16_t between = sets.heads[ahead] | sets.others[ahead] | sets.heads[back];
    const uint16_t marked = between | sets.others[back];
    marked_item item;
    item.under = f32_load(ITEM(k, k + width) + UNDER * f32_lanes);
    item.last_heads = f32_select(between, f32_load(ARC(k, k + width)), f32_set(-INFINITY));
    const f32_vec least = f32_add(f32_max(item.under, item.last_heads), margin);
    item.least = f32_select(marked, least, f32_set(INFINITY));
    return item;
}

/* One of an item's two products, which some lanes need. */
typedef struct {
    f32_vec least;
    const float *first;
    ptrdiff_t of_head, of_other;
} open_product;

/* Lists the products of one width whose splits must be looked at, without a branch on any. */
ENS_INLINE open_product *open_products(pair_square square, lane_sets sets, ptrdiff_t size,
                                       ptrdiff_t width, f32_vec margin, open_product *end)
{
    uint8_t starts[ENS_MAX_LANE_WORDS + 2];
    ptrdiff_t n_starts = 0;
    const ptrdiff_t across = width * sets.row, step = sets.row + 1;
    for (ptrdiff_t k = 0, at = 0; k < size - width; k++, at += step) {
        starts[n_starts] = (uint8_t)k;
        n_starts += (sets.heads[at + width] | sets.others[at + width] | sets.heads[at + across] |
                     sets.others[at + across]) != 0;
    }
    for (ptrdiff_t i = 0; i < n_starts; i++) {
        const ptrdiff_t k = starts[i], at = k * step;
        const marked_item item = look_up(square, sets, k, width, margin);
        *end = (open_product){item.least, ITEM(k, k), at + 1, at + across + 1};
        end += f32_at_most(item.least, item.under) != 0;
        *end = (open_product){item.least, ITEM(k, k) + f32_lanes, at + across + 1, at + 1};
        end += f32_at_most(item.least, item.last_heads) != 0;
    }
    return end;
}

/* By width, so that the loop over the splits seldom changes its length, and no item waits for the
 * one before. `margin` is negative, and `hits` has room for a set per product and split. */
ENS_OUTLINE void mark_splits(pair_square square, lane_sets sets, ptrdiff_t size, f32_vec margin,
                             open_product *products, int16_t *hits)
{
    for (ptrdiff_t width = size - 1; width > 2; width--) {
        const open_product *const end = open_products(square, sets, size, width, margin, products);
        const ptrdiff_t n_splits = width - 1, to_second = width * CELL + UNDER * f32_lanes;
        const ptrdiff_t room = (n_splits + i16_lanes - 1) & -i16_lanes;
        int16_t *found = hits;
        for (const open_product *product = products; product < end; product++, found += room) {
            const float *first = product->first, *second = first + to_second;
            const f32_vec least = product->least;
            int16_t *next = found;
            i16_store(found + room - i16_lanes, i16_set(0));
#define LOOK(ahead)                         \
    next[ahead - 1] = (int16_t)f32_at_most( \
        least, f32_add(f32_load(first + ahead * CELL), f32_load(second + ahead * ITEM_ROW)))
            if (n_splits & 1) LOOK(1), first += CELL, second += ITEM_ROW, next++;
            for (; next < found + n_splits; first += 2 * CELL, second += 2 * ITEM_ROW, next += 2)
                LOOK(1), LOOK(2);
#undef LOOK
        }
        for (ptrdiff_t at = 0; at < n_splits; at += i16_lanes) {
            found = hits + at;
            for (const open_product *product = products; product < end; product++, found += room) {
                int16_t *const of_head = sets.heads + at + product->of_head;
                int16_t *const of_other = sets.others + at + product->of_other;
                const i16_vec some = i16_load(found);
                i16_store(of_head, i16_or(i16_load(of_head), some));
                i16_store(of_other, i16_or(i16_load(of_other), some));
            }
        }
    }
    /* An item of width 2 has only one split, and leaves nothing. */
    for (ptrdiff_t k = 0; k + 2 < size; k++) {
        const marked_item item = look_up(square, sets, k, 2, margin);
        sets.heads[k * sets.row + k + 1] |= (int16_t)f32_at_most(item.least, item.under);
        sets.heads[(k + 2) * sets.row + k + 1] |= (int16_t)f32_at_most(item.least, item.last_heads);
    }
}

/* Writes the heads that `sets` holds. Returns the lanes in which a word has several. A head's
 * number is put together from its bits, for a vector of words and all lanes at once. */
ENS_OUTLINE uint64_t read_heads(lane_sets sets, const ens_group *group, float *labels)
{
    const int n_words = group->n_words[0];
    int n_bits = 1;
    while (n_words >> n_bits) n_bits++;
    int16_t bits[8][i16_lanes];
    uint16_t tied = 0;
    for (int word = 0; word < n_words; word += i16_lanes) {
        const int16_t *const column = sets.heads + word + 1;
        i16_vec seen = i16_set(0), again = seen;
        for (int head = 0; head <= n_words; head++) {
            const i16_vec lanes = i16_load(column + head * sets.row);
            again = i16_or(again, i16_and(seen, lanes));
            seen = i16_or(seen, lanes);
        }
        int16_t twice[i16_lanes];
        i16_store(twice, again);
        for (int bit = 0; bit < n_bits; bit++) {
            i16_vec ones = i16_set(0);
            for (int head = 1 << bit; head <= n_words; head = (head + 1) | 1 << bit)
                ones = i16_or(ones, i16_load(column + head * sets.row));
            i16_store(bits[bit], ones);
        }
        for (int i = 0; i < smaller(i16_lanes, n_words - word); i++) {
            f32_vec label = LABEL(0), value = f32_set(1);
            for (int bit = 0; bit < n_bits; bit++, value = f32_add(value, value))
                label = f32_select((uint16_t)bits[bit][i], f32_add(label, value), label);
            f32_store(labels + (word + i) * f32_lanes, label);
            tied |= (uint16_t)twice[i];
        }
    }
    for (int lane = 0; lane < group->n_sentences; lane++) {
        int32_t *const heads = group->heads[lane];
        const ptrdiff_t length = group->n_words[lane];
        UNROLL for (ptrdiff_t word = 0; word < length; word++) heads[word] =
            (int32_t)split_of_f32(labels + word * f32_lanes + lane);
    }
    return tied;
}

static uint64_t two_products_group(ens_group *group, int single_root, double limit, void *scratch)
{
    const int side = group->n_words[0] + 1, size = side + 1;
    pair_square square = {(float *)scratch, NULL, (size | 1) * f32_lanes};
    square.arcs = ITEM(size, 0);
    lane_rows scores;
    lane_survey seen = {f32_set(0), f32_set(0), f32_set(0), f32_set(0)};
    start_rows(group, &scores);
    for (int word = 1; word < side; word++) {
        transpose_row(&scores, side, ARC(word, 0));
        if (group->is_unchecked) survey_row(&seen, ARC(word, 0), side, word);
        if (!single_root) continue;
        /* The score from ROOT waits on the diagonal until the end. */
        f32_store(ARC(word, word), f32_load(ARC(word, 0)));
        f32_store(ARC(word, 0), f32_set(-INFINITY));
    }
    fill_square(square, size, group->upcoming, group->n_upcoming);

    /* After an even number of rows, so that its pointers are aligned with one lane too. */
    open_product *const products = (open_product *)ARC(size + size % 2, 0);
    int16_t *const marks = (int16_t *)(products + 2 * size);
    const ptrdiff_t n_marks = size * (size + i16_lanes); /* vectors in two rows never overlap */
    const lane_sets sets = {marks, marks + n_marks, size + i16_lanes};
    memset(marks, 0, 2 * n_marks * sizeof *marks);
    float margins[f32_lanes] = {0}, totals[f32_lanes] = {0}, gains[f32_lanes];
    uint64_t failed = 0;
    for (int word = 1; single_root && word < side; word++) {
        const f32_vec between = f32_load(ITEM(0, word) + BETWEEN * f32_lanes);
        f32_store(ITEM(0, word), f32_add(between, f32_load(ARC(word, word))));
    }
    for (int lane = 0; lane < group->n_sentences;) {
        const int n_words = group->n_words[lane];
        float *const top = ITEM(0, n_words + 1) + UNDER * f32_lanes;
        f32_vec best = f32_load(top), gain = f32_set(0);
        for (int word = 1; word < n_words; word++) {
            const f32_vec between = f32_load(ITEM(word - 1, word + 1) + BETWEEN * f32_lanes);
            gain = f32_add(gain, f32_max(between, f32_set(0)));
        }
        for (int word = 1; single_root && word <= n_words; word++) {
            const f32_vec under = f32_load(ITEM(word, n_words + 1) + UNDER * f32_lanes);
            best = f32_max(best, f32_add(f32_load(ITEM(0, word)), under));
        }
        f32_store(totals, best);
        f32_store(gains, gain);
        for (; lane < group->n_sentences && group->n_words[lane] == n_words; lane++) {
            top[lane] = totals[lane];
            margins[lane] = -margin_for_f32(totals[lane], gains[lane]);
            if (totals[lane] > -(float)limit)
                sets.others[(n_words + 1) * sets.row] |= (int16_t)(1 << lane);
            else
                failed |= (uint64_t)1 << lane;
        }
    }
    group->left = group->is_unchecked ? lanes_in_doubt(&seen, totals, side - 1, limit) : 0;
    int16_t *const hits = (int16_t *)(((uintptr_t)(marks + 2 * n_marks) + 63) & ~(uintptr_t)63);
    mark_splits(square, sets, size, f32_load(margins), products, hits);
    failed |= read_heads(sets, group, square.arcs);
    return failed;
}

#undef ARC
#undef ITEM
#undef ITEM_ROW
#undef CELL
