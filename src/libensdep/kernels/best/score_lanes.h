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

static uint64_t eisner_group(const ens_group *group, int single_root, double limit, void *scratch)
{
    const int side = group->n_words[0] + 1;
    const lane_chart_f32 lanes = lane_start_f32(scratch, side - single_root, ENS_EISNER_PLANES);
    /* The row in transit borrows cells that no item has: the last start's, past width 0. */
    float *const row = lanes.chart + ens_at(lanes.layout, 0, 1, lanes.size - 1);
    lane_rows scores;
    start_rows(group, &scores);
    for (int head = 0; !single_root && head < side; head++)
        f32_store(row + head * f32_lanes, f32_set(-INFINITY));
    for (int word = single_root; word < side; word++) {
        if (word) {
            transpose_row(&scores, side, row);
            f32_store(lanes.roots + (word - 1) * f32_lanes, f32_load(row));
        }
        place_arcs_f32(lanes, word - single_root, row + single_root * f32_lanes, f32_set(0));
    }
    return decode_lanes_f32(lanes, group, single_root, -(float)limit);
}
