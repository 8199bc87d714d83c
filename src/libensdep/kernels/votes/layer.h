/* One layer of the learned ensemble's networks. Each sum runs in the order of the inputs and is
 * never fused, so every instruction set gives the same bits. */

enum {
    LAYER_VECTORS = ENS_LAYER_BLOCK / f32_lanes,
    /* So many rows' sums fit in the registers at once. */
    LAYER_ROWS = LAYER_VECTORS > 4 ? 1 : LAYER_VECTORS == 4 ? 3 : 6,
};

ENS_INLINE void layer_block(const ens_layer *layer, const ptrdiff_t rows[LAYER_ROWS],
                            const ptrdiff_t places[LAYER_ROWS], const uint32_t *picked,
                            ptrdiff_t block)
{
    const float *const weights = layer->weights + block * layer->n_weights * ENS_LAYER_BLOCK;
    const float *const biases = weights + layer->n_inputs * ENS_LAYER_BLOCK;
    f32_vec sums[LAYER_ROWS][LAYER_VECTORS];
    for (int r = 0; r < LAYER_ROWS; r++)
        for (int v = 0; v < LAYER_VECTORS; v++) sums[r][v] = f32_load(biases + v * f32_lanes);
    for (ptrdiff_t k = 0; k < layer->n_inputs; k++) {
        const float *const input = layer->inputs[k], *const own = weights + k * ENS_LAYER_BLOCK;
        for (int r = 0; r < LAYER_ROWS; r++) {
            const f32_vec value = f32_set(input[places[r]]);
            for (int v = 0; v < LAYER_VECTORS; v++)
                sums[r][v] = f32_add(sums[r][v], f32_mul(value, f32_load(own + v * f32_lanes)));
        }
    }
    for (ptrdiff_t k = 0; k < layer->n_categories; k++)
        for (int r = 0; r < LAYER_ROWS; r++) {
            const float *const own = weights + *picked++;
            for (int v = 0; v < LAYER_VECTORS; v++)
                sums[r][v] = f32_add(sums[r][v], f32_load(own + v * f32_lanes));
        }
    float *const units = layer->units + block * ENS_LAYER_BLOCK;
    const ptrdiff_t step = layer->unit_step;
    for (int v = 0; v < LAYER_VECTORS; v++) {
        const f32_vec lowest = f32_load(layer->floors + block * ENS_LAYER_BLOCK + v * f32_lanes);
        for (int r = 0; r < LAYER_ROWS; r++)
            f32_store(units + rows[r] * step + v * f32_lanes, f32_max(sums[r][v], lowest));
    }
}

static void apply_layer(const ens_layer *layer, ptrdiff_t n_rows)
{
    for (ptrdiff_t first = 0; first < n_rows; first += LAYER_ROWS) {
        ptrdiff_t rows[LAYER_ROWS], places[LAYER_ROWS];
        for (int r = 0; r < LAYER_ROWS; r++) {
            rows[r] = first + r < n_rows ? first + r : first;
            places[r] = rows[r] * layer->input_step;
        }
        /* There are more columns than a CPU follows by itself. */
        if (layer->input_step == 1 && first % 16 < LAYER_ROWS && first + 32 < n_rows)
            for (ptrdiff_t k = 0; k < layer->n_inputs; k++)
                ENS_PREFETCH(layer->inputs[k] + first + 32);
        uint32_t picked[ENS_MAX_CATEGORIES * LAYER_ROWS];
        for (ptrdiff_t k = 0; k < layer->n_categories; k++) {
            const uint32_t start = (uint32_t)layer->bounds[k];
            const uint32_t last = (uint32_t)layer->bounds[k + 1] - start - 1;
            for (int r = 0; r < LAYER_ROWS; r++) {
                const uint32_t code = (uint32_t)layer->categories[k][rows[r]];
                picked[k * LAYER_ROWS + r] = (start + (code < last ? code : last)) * ENS_LAYER_BLOCK;
            }
        }
        for (ptrdiff_t block = 0; block < layer->n_blocks; block++)
            layer_block(layer, rows, places, picked, block);
    }
}
