/* Eisner on a group of float32 score matrices, which are transposed into the lanes. */

/* Each lane's next row. Every lane needs scores to read, so those past the last sentence repeat it.
 */
typedef struct {
    const float *rows[f32_lanes];
    ptrdiff_t strides[f32_lanes];
} lane_rows;

ENS_INLINE void start_rows(const ens_group *group, lane_rows *scores)
{
    for (int lane = 0; lane < f32_lanes; lane++) {
        scores->rows[lane] = group->scores[smaller(lane, group->n_sentences - 1)];
        scores->strides[lane] = group->strides[smaller(lane, group->n_sentences - 1)];
    }
}

/* Moves on to the next row, and puts `side` of each lane's scores in a vector for each head. */
ENS_INLINE void transpose_row(lane_rows *scores, int side, float *cells)
{
    for (int lane = 0; lane < f32_lanes; lane++) scores->rows[lane] += scores->strides[lane];
    f32_vec columns[8];
    ptrdiff_t head = 0;
    for (; head + 8 <= side; head += 8) {
        f32_load_eight_columns(scores->rows, head, columns);
        for (int i = 0; i < 8; i++) f32_store(cells + (head + i) * f32_lanes, columns[i]);
    }
    for (; head < side; head += 4) {
        const ptrdiff_t first = smaller((int)head, side - 4);
        f32_load_columns(scores->rows, first, columns);
        for (int i = 0; i < 4; i++) f32_store(cells + (first + i) * f32_lanes, columns[i]);
    }
}

/* What best_heads.h would find, as far as it can be told from the best score of each word. */
typedef struct {
    f32_vec peak, sum, total, size;
} lane_survey;

ENS_INLINE void survey_row(lane_survey *seen, float *cells, int side, int word)
{
    f32_vec best[2], sums[2];
    f32_store(cells + word * f32_lanes, f32_set(-INFINITY));
    best[0] = best[1] = sums[0] = sums[1] = f32_load(cells + (side - 1) * f32_lanes);
    for (int head = 0; head + 1 < side; head += 2) {
        for (int i = 0; i < 2; i++) {
            const f32_vec scores = f32_load(cells + (head + i) * f32_lanes);
            best[i] = f32_max(best[i], scores), sums[i] = f32_add(sums[i], scores);
        }
    }
    const f32_vec top = f32_max(best[0], best[1]);
    seen->peak = f32_max(seen->peak, top);
    seen->sum = f32_add(seen->sum, f32_add(sums[0], sums[1]));
    seen->total = f32_add(seen->total, top);
    seen->size = f32_add(seen->size, f32_max(top, f32_sub(f32_set(0), top)));
}

/* If the best heads form a tree, the chart's best total is theirs, but for the rounding of either.
 */
ENS_INLINE uint64_t lanes_in_doubt(const lane_survey *seen, const float *totals, int n_words,
                                   double limit)
{
    float ceilings[f32_lanes], sizes[f32_lanes];
    f32_store(ceilings, seen->total), f32_store(sizes, seen->size);
    for (int lane = 0; lane < f32_lanes; lane++)
        ceilings[lane] -= sizes[lane] * (4 * f32_epsilon * (float)n_words);
    return ~(f32_less(seen->peak, f32_set(limit)) & f32_equal(seen->sum, seen->sum) &
             f32_less(f32_load(totals), f32_load(ceilings)));
}

static uint64_t eisner_group(ens_group *group, int single_root, double limit, void *scratch)
{
    const int side = group->n_words[0] + 1;
    const lane_chart_f32 lanes = lane_start_f32(scratch, side - single_root, ENS_EISNER_PLANES);
    /* The row in transit borrows cells that no item has: the last start's, past width 0. */
    float *const row = lanes.chart + ens_at(lanes.layout, 0, 1, lanes.size - 1);
    lane_rows scores;
    lane_survey seen = {f32_set(0), f32_set(0), f32_set(0), f32_set(0)};
    float totals[f32_lanes] = {0};
    start_rows(group, &scores);
    for (int head = 0; !single_root && head < side; head++)
        f32_store(row + head * f32_lanes, f32_set(-INFINITY));
    for (int word = single_root; word < side; word++) {
        if (word) {
            transpose_row(&scores, side, row);
            if (group->is_unchecked) survey_row(&seen, row, side, word);
            f32_store(lanes.roots + (word - 1) * f32_lanes, f32_load(row));
        }
        place_arcs_f32(lanes, word - single_root, row + single_root * f32_lanes, f32_set(0));
    }
    const uint64_t failed = decode_lanes_f32(lanes, group, single_root, -(float)limit, totals);
    group->left = group->is_unchecked ? lanes_in_doubt(&seen, totals, side - 1, limit) : 0;
    return failed;
}
