/* log Z and the marginals. The kernels are in kernels/sums.
 *
 * Ordinary scores are summed in place on plain weights, with short sentences grouped one per lane.
 * Whatever that cannot do goes through the checked copy of distribution.h.
 */
#include <math.h>

#include "distribution.h"

enum { UNTRIED, UNDERFLOWED, SUMMED };

typedef struct {
    const ens_summing *job;
    ptrdiff_t start;
    ens_workspace *workspace;
    int status;
    uint8_t progress[ENS_MAX_CHUNK];
} chunk;

static void sum_in_place(void *context, const int *members, int count)
{
    chunk *const own = context;
    const ens_summing *const job = own->job;
    const ens_sentence *const first = &job->batch.first;
    const ptrdiff_t side = first->n_words + 1, size = side * side * (4 << first->is_double);
    ens_cancellation *const cancellation = &own->workspace->cancellation;
    const ens_kernels *const kernels = own->workspace->kernels;
    ens_sum_group group;
    if (own->status != ENS_OK || count < 1) return;
    group.n_sentences = count, group.marginal_stride = side, group.limit = 65536;
    group.is_double = first->is_double, group.single_root = first->single_root;
    group.projective = job->projective, group.covariances = NULL;
    for (int lane = 0; lane < count; lane++) {
        const ptrdiff_t index = own->start + members[lane];
        const ens_sentence sentence = ens_sentence_of(&job->batch, index);
        group.n_words[lane] = sentence.n_words;
        group.scores[lane] = sentence.scores, group.strides[lane] = sentence.stride;
        group.marginals[lane] = job->gradient ? (char *)job->gradient + index * size : NULL;
    }
    const int n_words = group.n_words[0];
    void *const scratch =
        ens_reserve(own->workspace, ENS_CHART, ens_sum_cells(n_words, job->projective, count) * 8);
    if (!scratch)
        own->status = ENS_NO_MEMORY;
    else if (ens_should_stop(cancellation, (int64_t)count * (64 + 16 * n_words * n_words)))
        own->status = ENS_INTERRUPTED;
    else
        own->status = (count > 1 ? kernels->group_sums : kernels->sums[ENS_PLAIN])(&group, scratch,
                                                                                   cancellation);
    for (int lane = 0; own->status == ENS_OK && lane < count; lane++) {
        if (group.failed >> lane & 1) {
            if (!isnan(group.log_partitions[lane])) own->progress[members[lane]] = UNDERFLOWED;
        } else {
            if (job->values) job->values[own->start + members[lane]] = group.log_partitions[lane];
            own->progress[members[lane]] = SUMMED;
        }
    }
}

static int sum_copy(const ens_summing *job, ptrdiff_t index, int underflowed,
                    ens_workspace *workspace)
{
    ens_distribution own;
    int status = ens_open_distribution(&own, &job->batch, index, job->projective, 3, workspace);
    own.underflows = underflowed;
    /* Lowering masks changes the totals of all likely trees alike, and so as the best tree's. */
    if (status == ENS_OK) status = ens_centre(&own, own.masks.count);
    if (status == ENS_OK) status = ens_sum(&own, NULL, job->gradient ? ENS_MARGINALS : ENS_VALUES);
    if (status == ENS_NO_TREE && job->allow_no_tree) {
        if (job->values) job->values[index] = -INFINITY;
        return ENS_OK;
    }
    if (status != ENS_OK) return status;
    double value = own.sum.log_partitions[0];
    /* log Z exceeds the best total by no more than the logarithm of the number of trees. */
    if (own.is_centred)
        value = own.best_total + fmin(fmax(value, 0), own.n_words * log(own.n_words + 1));
    if (job->values) job->values[index] = value;
    if (job->gradient) ens_write_square(&own, own.marginals, 1, &job->batch, index, job->gradient);
    return ENS_OK;
}

ptrdiff_t ens_plan_sums(ens_summing *job, int *n_threads)
{
    job->chunk_size = 1;
    if (job->batch.n_sentences < 2) return job->batch.n_sentences;
    job->chunk_size = ens_chunk_size(&job->batch, n_threads, 2, job->gradient ? 0.08 : 0.03);
    return (job->batch.n_sentences + job->chunk_size - 1) / job->chunk_size;
}

int ens_sum_chunk(void *context, ptrdiff_t task, ens_workspace *workspace)
{
    const ens_summing *const job = context;
    const ptrdiff_t start = task * job->chunk_size, left = job->batch.n_sentences - start;
    const int count = (int)(left < job->chunk_size ? left : job->chunk_size);
    ens_packer packer;
    chunk own;
    own.job = job, own.start = start, own.workspace = workspace, own.status = ENS_OK;
    ens_start_packing(&packer, sum_in_place, &own, workspace->kernels->sum_group_size, 0.5);
    for (int member = 0; member < count; member++) {
        const ens_sentence sentence = ens_sentence_of(&job->batch, start + member);
        own.progress[member] = sentence.n_words ? UNTRIED : SUMMED;
        if (!sentence.n_words || ens_fixes_a_head(&sentence)) continue;
        if (count == 1 || sentence.n_words > ENS_MAX_SUM_GROUP_WORDS)
            sum_in_place(&own, &member, 1);
        else
            ens_pack(&packer, member, sentence.n_words);
    }
    ens_finish_packing(&packer);
    for (int member = 0; member < count && own.status == ENS_OK; member++)
        if (own.progress[member] != SUMMED)
            own.status =
                sum_copy(job, start + member, own.progress[member] == UNDERFLOWED, workspace);
    return own.status;
}
