/* A batch: the checks of its lengths and fixed heads, its copy, and its share among threads. */
#include <string.h>

#include "core.h"

#define IGNORED (-100) /* torch's mark for a target that does not count */

ptrdiff_t ens_find_bad_length(const ens_batch *batch, int limit)
{
    const int width = batch->first.n_words;
    const uint64_t most = width < limit ? width : limit;
    if (!batch->lengths) return width > limit ? 0 : -1;
    for (ptrdiff_t index = 0; index < batch->n_sentences; index++)
        if ((uint64_t)batch->lengths[index] > most) return index;
    return -1;
}

ptrdiff_t ens_find_bad_head(const ens_batch *batch, int *word)
{
    for (ptrdiff_t index = 0; batch->first.fixed && index < batch->n_sentences; index++) {
        const ens_sentence sentence = ens_sentence_of(batch, index);
        for (*word = 1; *word <= sentence.n_words; ++*word) {
            const int64_t head = sentence.fixed[*word];
            if (head > sentence.n_words || (head < -1 && head != IGNORED)) return index;
        }
    }
    return -1;
}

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
    enum { RUN = 8, TILE = 4 };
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
    } else if (down == item && side >= TILE) {
        for (ptrdiff_t next = 0; next < side; next += TILE) {
            const ptrdiff_t column = next < side - TILE ? next : side - TILE;
            for (ptrdiff_t row = 0; row < side; row++) {
                char tile[TILE * 8];
                for (int i = 0; i < TILE; i++)
                    memcpy(tile + i * item, data + row * item + (column + i) * across, item);
                for (int i = 0; i < TILE; i++)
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

ENS_INLINE ptrdiff_t side_of(const ens_batch *batch, ptrdiff_t index)
{
    return 1 + (batch->lengths ? (ptrdiff_t)batch->lengths[index] : batch->first.n_words);
}

/* A group reads each matrix as far as its longest, so the last one needs room after it. */
static ptrdiff_t spare_cells(const ens_batch *batch)
{
    const int longest = batch->first.n_words;
    const ptrdiff_t side = (longest < ENS_MAX_LANE_WORDS ? longest : ENS_MAX_LANE_WORDS) + 1;
    return batch->lengths && batch->n_sentences > 1 ? side * side : 0;
}

ptrdiff_t ens_packed_bytes(const ens_batch *batch)
{
    double cells = (double)spare_cells(batch), side = (double)batch->first.n_words + 1;
    if (!batch->lengths) cells += (double)batch->n_sentences * side * side;
    for (ptrdiff_t index = 0; batch->lengths && index < batch->n_sentences; index++)
        side = (double)side_of(batch, index), cells += side * side;
    const double size = cells * (4 << batch->first.is_double) + 8. * (double)batch->n_sentences;
    return size < 0x1p52 && size < (double)PTRDIFF_MAX ? (ptrdiff_t)size : -1;
}

void ens_pack_scores(ens_batch *batch, const ens_matrix *matrices, ptrdiff_t step, int is_list,
                     void *memory)
{
    const ptrdiff_t item_size = 4 << batch->first.is_double;
    ptrdiff_t *const starts = memory, size = 0;
    char *const cells = (char *)memory + 8 * batch->n_sentences;
    for (ptrdiff_t index = 0; index < batch->n_sentences; index++) {
        const ptrdiff_t side = side_of(batch, index);
        ens_matrix matrix = matrices[is_list ? index : 0];
        matrix.data += index * step;
        copy_scores(&matrix, side, cells + size);
        starts[index] = size;
        size += side * side * item_size;
    }
    batch->first.scores = cells, batch->starts = starts, batch->step = 0;
}

/* A thread takes tens of microseconds to start, and must save several times that. */
#define LEAST_SHARE 125e3
#define LEAST_TASK 30e3

static double cost_of(const ens_batch *batch, double per_cell, double per_split)
{
    double cost = 0;
    for (ptrdiff_t index = 0; index < batch->n_sentences; index++) {
        const double side = (double)side_of(batch, index);
        cost += (side + 8) * side * (per_cell + per_split * side);
    }
    return cost;
}

int ens_useful_threads(const ens_batch *batch, int n_threads, double per_cell, double per_split)
{
    const double most = n_threads > 1 ? cost_of(batch, per_cell, per_split) / LEAST_SHARE : 1;
    return most < 1 ? 1 : most < n_threads ? (int)most : n_threads;
}

ptrdiff_t ens_chunk_size(const ens_batch *batch, int *n_threads, double per_cell, double per_split)
{
    ptrdiff_t size = batch->n_sentences;
    if (*n_threads > 1 && (*n_threads = ens_useful_threads(batch, *n_threads, per_cell, per_split)) > 1) {
        /* Large chunks fill their groups best, and several for each thread keep them all busy. */
        const double most = cost_of(batch, per_cell, per_split) / LEAST_TASK;
        size = (ptrdiff_t)((double)size / (most < 8 * *n_threads ? most : 8 * *n_threads));
        if (batch->first.n_words < ENS_MAX_LANE_WORDS)
            size = (size / ENS_MAX_GROUP_SIZE + 1) * ENS_MAX_GROUP_SIZE;
    }
    return size < 1 ? 1 : size < ENS_MAX_CHUNK ? size : ENS_MAX_CHUNK;
}
