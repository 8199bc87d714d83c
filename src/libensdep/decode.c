/* The loop over a batch that the decoders share. */
#include <math.h>
#include <string.h>

#include "core.h"

/* Scores are decoded in place and in their own precision. Whatever is unusual, be it a fixed arc, a
 * bad score or a tree that needs a huge one, goes through a checked float64 copy instead. */
int ens_decode_sentence(ens_decoder decoder, const ens_sentence *sentence, ens_workspace *workspace,
                        int64_t *heads)
{
    heads[0] = 0;
    if (!sentence->n_words) return ENS_OK;
    int32_t *const column = ens_reserve(workspace, ENS_HEADS, sentence->n_words * sizeof *column);
    if (!column) return ENS_NO_MEMORY;
    int status = ens_fixes_a_head(sentence)
                     ? ENS_FALL_BACK
                     : decoder(sentence, ens_limit_for(sentence), workspace, column);
    if (status != ENS_OK && status != ENS_NO_MEMORY && status != ENS_INTERRUPTED) {
        ens_sentence wide;
        ens_masks masks;
        status = ens_widen(sentence, workspace, 0, &wide, &masks);
        if (status == ENS_OK) status = decoder(&wide, INFINITY, workspace, column);
    }
    if (status == ENS_OK) ens_write_heads(heads, column, sentence->n_words);
    return status;
}

ptrdiff_t ens_plan_decoding(ens_decoding *job, int *n_threads)
{
    job->chunk_size = 1;
    if (job->batch.n_sentences < 2) return job->batch.n_sentences;
    /* Eisner's chart costs as much as DPST's, but a trained parser's scores seldom need it. */
    static const double per_split[] = {[ENS_MST] = 0, [ENS_EISNER] = 0.002, [ENS_DPST] = 0.02};
    job->chunk_size = ens_chunk_size(&job->batch, n_threads, 0.3, per_split[job->method]);
    return (job->batch.n_sentences + job->chunk_size - 1) / job->chunk_size;
}

int ens_decode_chunk(void *context, ptrdiff_t task, ens_workspace *workspace)
{
    static const ens_decoder decoders[] = {ens_decode_mst, ens_decode_eisner, ens_decode_dpst};
    const ens_decoding *const job = context;
    const ptrdiff_t side = job->batch.first.n_words + 1, start = task * job->chunk_size;
    const ptrdiff_t left = job->batch.n_sentences - start;
    const int count = (int)(left < job->chunk_size ? left : job->chunk_size);
    int64_t *heads = job->heads + start * side;
    if (job->batch.lengths) memset(heads, 0, count * side * sizeof *heads);
    for (int member = 0; member < count; member++) heads[member * side] = -1;
    if (job->method == ENS_EISNER && count > 1) ens_eisner_in_groups(job, start, count, workspace);
    for (ptrdiff_t index = start; index < start + count; index++, heads += side) {
        const ens_sentence sentence = ens_sentence_of(&job->batch, index);
        if (ens_should_stop(&workspace->cancellation, 64 + 8 * sentence.n_words * sentence.n_words))
            return ENS_INTERRUPTED;
        if (!heads[0]) continue;
        ens_prefetch_scores(&job->batch, index + 1);
        const int status = ens_decode_sentence(decoders[job->method], &sentence, workspace, heads);
        if (status == ENS_NO_TREE && job->allow_no_tree) {
            memset(heads, -1, side * sizeof *heads);
        } else if (status != ENS_OK) {
            workspace->sentence = index;
            return status;
        }
    }
    return ENS_OK;
}
