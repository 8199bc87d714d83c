/* Eisner on a group of float32 score matrices, which are transposed into the lanes. */

/* What best_heads.h would find, as far as it can be told from the best score of each word. */
typedef struct {
    f32_vec peak, sum, total, size;
} lane_survey;

/* Stores 4 or 8 columns from `head` on, and adds those that are arcs to the row's best and sum. */
ENS_INLINE void place_columns(f32_vec *columns, int count, ptrdiff_t word, ptrdiff_t head,
                              float *cells, ptrdiff_t step, f32_vec *best, f32_vec *sum)
{
    if ((size_t)(word - head) < (size_t)count)
        for (int i = 0; i < count; i++)
            columns[i] =
                f32_if_same(f32_set(word - head), f32_set(i), f32_set(-INFINITY), columns[i]);
    for (int i = 0; i < count; i++) f32_store(cells + (head + i) * step, columns[i]);
    for (int i = 0; i < count; i += 4) {
        const f32_vec *const c = columns + i;
        *best = f32_max(*best, f32_max(f32_max(c[0], c[1]), f32_max(c[2], c[3])));
        *sum = f32_add(*sum, f32_add(f32_add(c[0], c[1]), f32_add(c[2], c[3])));
    }
}

/* Puts the arc into each word from each head at cells[word * by_word + head * by_head]. Every lane
 * needs scores to read, so those past the last sentence repeat it. */
ENS_OUTLINE void transpose_scores(const ens_group *group, float *cells, ptrdiff_t by_word,
                                  ptrdiff_t by_head, lane_survey *survey)
{
    const ptrdiff_t side = group->n_words[0] + 1;
    const float *rows[f32_lanes];
    ptrdiff_t strides[f32_lanes];
    lane_survey seen = {f32_set(0), f32_set(0), f32_set(0), f32_set(0)};
    for (int lane = 0; lane < f32_lanes; lane++) {
        rows[lane] = group->scores[smaller(lane, group->n_sentences - 1)];
        strides[lane] = group->strides[smaller(lane, group->n_sentences - 1)];
    }
    for (ptrdiff_t word = 1; word < side; word++) {
        for (int lane = 0; lane < f32_lanes; lane++) rows[lane] += strides[lane];
        cells += by_word;
        f32_vec columns[8], best = f32_set(-INFINITY), sum = f32_set(0);
        ptrdiff_t head = 0;
        for (; f32_lanes > 8 && head + 8 <= side; head += 8) {
            f32_load_eight_columns(rows, head, columns);
            place_columns(columns, 8, word, head, cells, by_head, &best, &sum);
        }
        for (; head < side; head += 4) {
            const ptrdiff_t first = head < side - 4 ? head : side - 4;
            f32_load_columns(rows, first, columns);
            place_columns(columns, 4, word, first, cells, by_head, &best, &sum);
        }
        seen.peak = f32_max(seen.peak, best), seen.sum = f32_add(seen.sum, sum);
        seen.total = f32_add(seen.total, best);
        seen.size = f32_add(seen.size, f32_max(best, f32_sub(f32_set(0), best)));
    }
    *survey = seen;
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
    const uint64_t sound = f32_less(seen->peak, f32_set(limit)) & f32_equal(seen->sum, seen->sum);
    return columns_but(f32_lanes, -1) & ~(sound & f32_less(f32_load(totals), f32_load(ceilings)));
}

static uint64_t eisner_group(ens_group *group, int single_root, double limit, void *scratch)
{
    const int side = group->n_words[0] + 1;
    const lane_chart_f32 lanes = lane_start_f32(scratch, side - single_root, ENS_EISNER_PLANES);
    lane_survey seen;
    float totals[f32_lanes] = {0};
    transpose_scores(group, lane_arc_f32(lanes, -single_root, -single_root), lanes.layout.width,
                     lanes.layout.start - lanes.layout.width, &seen);
    for (int head = 1; !single_root && head < side; head++)
        f32_store(lane_arc_f32(lanes, 0, head), f32_set(-INFINITY));
    const uint64_t failed = decode_lanes_f32(lanes, group, single_root, -(float)limit, totals);
    group->left = group->is_unchecked ? lanes_in_doubt(&seen, totals, side - 1, limit) : 0;
    return failed;
}
