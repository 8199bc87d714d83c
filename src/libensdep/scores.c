/* A batch: the checks of its lengths and fixed heads, its copy, and its share among threads. */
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

void ens_pack_scores(const ens_kernels *kernels, ens_batch *batch, const ens_matrix *matrices,
                     ptrdiff_t step, int is_list, void *memory)
{
    const ptrdiff_t item_size = 4 << batch->first.is_double;
    ptrdiff_t *const starts = memory, size = 0;
    char *const cells = (char *)memory + 8 * batch->n_sentences;
    for (ptrdiff_t index = 0; index < batch->n_sentences; index++) {
        const ptrdiff_t side = side_of(batch, index);
        ens_matrix matrix = matrices[is_list ? index : 0];
        matrix.data += index * step;
        kernels->copy_scores(&matrix, side, cells + size);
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
    if (*n_threads > 1 &&
        (*n_threads = ens_useful_threads(batch, *n_threads, per_cell, per_split)) > 1) {
        /* Large chunks fill their groups best, and several for each thread keep them all busy. */
        const double most = cost_of(batch, per_cell, per_split) / LEAST_TASK;
        size = (ptrdiff_t)((double)size / (most < 8 * *n_threads ? most : 8 * *n_threads));
        if (batch->first.n_words < ENS_MAX_LANE_WORDS)
            size = (size / ENS_MAX_GROUP_SIZE + 1) * ENS_MAX_GROUP_SIZE;
    }
    return size < 1 ? 1 : size < ENS_MAX_CHUNK ? size : ENS_MAX_CHUNK;
}
