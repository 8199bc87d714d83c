/* Eisner on a group of float32 score matrices, which are transposed into the lanes. */

static uint64_t eisner_group(const ens_group *group, ptrdiff_t stride, int single_root,
                             double limit, void *scratch)
{
    const int side = group->n_words[0] + 1;
    const lane_chart_f32 lanes = lane_start_f32(scratch, side - single_root, ENS_EISNER_PLANES);
    const f32_vec unused = f32_set(0);
    /* The row in transit borrows cells that no item has: the last start's, past width 0. */
    float *const row = lanes.chart + ens_at(lanes.layout, 0, 1, lanes.size - 1);
    const float *scores[f32_lanes];
    for (int lane = 0; lane < f32_lanes; lane++)
        scores[lane] = group->scores[smaller(lane, group->n_sentences - 1)];

    if (!single_root) {
        for (int head = 0; head < side; head++)
            f32_store(row + head * f32_lanes, f32_set(-INFINITY));
        place_arcs_f32(lanes, 0, row, unused);
    }
    for (int word = 1; word < side; word++) {
        for (int next = 0; next < side; next += 4) {
            const int head = smaller(next, side - 4);
            f32_vec columns[4];
            f32_load_columns(scores, word * stride + head, columns);
            for (int i = 0; i < 4; i++) f32_store(row + (head + i) * f32_lanes, columns[i]);
        }
        f32_store(lanes.roots + (word - 1) * f32_lanes, f32_load(row));
        place_arcs_f32(lanes, word - single_root, row + single_root * f32_lanes, unused);
    }
    return decode_lanes_f32(lanes, group, single_root, -(float)limit);
}
