/* Copies a square of scores, of any type and strides, to contiguous float32 or float64. */

ENS_INLINE float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Without a branch, so that it vectorises, and with no denormal float32 on the way. */
ENS_INLINE float from_half(uint32_t half)
{
    const uint32_t size = half & 0x7fff, tiny = -(uint32_t)(size < 0x400);
    const uint32_t bias = (112u << 23) + (-(uint32_t)(size >= 0x7c00) & 112u << 23);
    const float value =
        from_bits((size << 13) + bias + (tiny & 1u << 23)) - from_bits(tiny & 113u << 23);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return from_bits(bits | (half & 0x8000) << 16);
}

ENS_INLINE void copy_score(int type, const char *source, void *target, ptrdiff_t at)
{
    uint16_t bits;
    if (type == ENS_DOUBLE) {
        memcpy((double *)target + at, source, sizeof(double));
    } else if (type == ENS_SINGLE) {
        memcpy((float *)target + at, source, sizeof(float));
    } else {
        memcpy(&bits, source, sizeof bits);
        ((float *)target)[at] =
            type == ENS_HALF ? from_half(bits) : from_bits((uint32_t)bits << 16);
    }
}

/* Runs of a fixed size compile to vectors. A row's last run overlaps the one before. */
ENS_INLINE void copy_square(int type, const ens_matrix *matrix, ptrdiff_t side, void *target)
{
    enum { RUN = 8, SHORT_RUN = 4 };
    const ptrdiff_t down = matrix->row_step, across = matrix->column_step;
    const ptrdiff_t item = type == ENS_DOUBLE ? 8 : type == ENS_SINGLE ? 4 : 2;
    const ptrdiff_t size = type == ENS_DOUBLE ? 8 : 4;
    const char *const data = matrix->data;
    char *const cells = target;
    if (across == item && side >= RUN) {
        for (ptrdiff_t row = 0; row < side; row++) {
            for (ptrdiff_t next = 0; next < side; next += RUN) {
                const ptrdiff_t column = next < side - RUN ? next : side - RUN;
                char run[RUN * 8];
                memcpy(run, data + row * down + column * item, RUN * item);
                for (int i = 0; i < RUN; i++)
                    copy_score(type, run + i * item, cells + (row * side + column) * size, i);
            }
        }
    } else if (down == item && side >= SHORT_RUN) {
        for (ptrdiff_t next = 0; next < side; next += SHORT_RUN) {
            const ptrdiff_t column = next < side - SHORT_RUN ? next : side - SHORT_RUN;
            for (ptrdiff_t row = 0; row < side; row++) {
                char tile[SHORT_RUN * 8];
                for (int i = 0; i < SHORT_RUN; i++)
                    memcpy(tile + i * item, data + row * item + (column + i) * across, item);
                for (int i = 0; i < SHORT_RUN; i++)
                    copy_score(type, tile + i * item, cells + (row * side + column) * size, i);
            }
        }
    } else {
        for (ptrdiff_t row = 0; row < side; row++)
            for (ptrdiff_t column = 0; column < side; column++)
                copy_score(type, data + row * down + column * across, cells, row * side + column);
    }
}

static void copy_scores(const ens_matrix *matrix, ptrdiff_t side, void *target)
{
    switch (matrix->type) {
    case ENS_HALF:
        copy_square(ENS_HALF, matrix, side, target);
        break;
    case ENS_BFLOAT:
        copy_square(ENS_BFLOAT, matrix, side, target);
        break;
    case ENS_SINGLE:
        copy_square(ENS_SINGLE, matrix, side, target);
        break;
    default:
        copy_square(ENS_DOUBLE, matrix, side, target);
    }
}
