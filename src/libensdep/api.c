/* The calls on scores of include/libensdep.h. A sentence is a batch of one. */
#include <stdio.h>
#include <string.h>

#include "core.h"

static int finish(ens_workspace *workspace, int status)
{
    if (status == ENS_OK || status == ENS_NO_MEMORY) workspace->sentence = -1;
    return workspace->status = status;
}

/* Describes `given` in `batch`, and checks all but the scores themselves. */
static int read_batch(ens_workspace *workspace, const ensdep_batch *given, int phrases,
                      ens_batch *batch)
{
    workspace->sentence = -1;
    if (!given || given->n_sentences < 0 || (given->n_sentences && !given->scores) ||
        given->max_words < 0 || given->max_words == INT32_MAX ||
        (phrases && (given->fixed || given->multi_root)))
        return ENSDEP_BAD_ARGUMENT;
    const ptrdiff_t side = given->max_words + 1;
    const int is_double = given->is_double != 0;
    const ptrdiff_t stride = given->row_stride ? given->row_stride : side;
    const ptrdiff_t step = given->sentence_stride ? given->sentence_stride : side * stride;
    *batch = (ens_batch){
        .first = {given->scores, stride, given->max_words, is_double, !given->multi_root, phrases,
                  given->fixed},
        .n_sentences = given->n_sentences,
        .step = given->n_sentences > 1 ? step * (4 << is_double) : 0,
        .lengths = given->lengths,
    };
    if ((workspace->sentence = ens_find_bad_length(batch, ENSDEP_MAX_WORDS)) >= 0)
        return ENSDEP_BAD_ARGUMENT;
    workspace->sentence = ens_find_bad_head(batch, &workspace->row);
    return workspace->sentence >= 0 ? ENSDEP_BAD_HEAD : ENSDEP_OK;
}

static int decode_batch(ens_method method, ens_workspace *workspace, const ensdep_batch *batch,
                        int64_t *heads)
{
    ens_decoding job;
    if (!workspace) return ENSDEP_BAD_ARGUMENT;
    int status = read_batch(workspace, batch, method == ENS_DPST, &job.batch);
    if (status != ENS_OK || !batch->n_sentences) return finish(workspace, status);
    if (!heads) return finish(workspace, ENSDEP_BAD_ARGUMENT);
    job.method = method, job.allow_no_tree = batch->allow_no_tree, job.heads = heads;
    const ptrdiff_t n_tasks = ens_plan_decoding(&job, &(int){1});
    for (ptrdiff_t task = 0; status == ENS_OK && task < n_tasks; task++)
        status = ens_decode_chunk(&job, task, workspace);
    return finish(workspace, status);
}

int ensdep_mst_batch(void *workspace, const ensdep_batch *batch, int64_t *heads)
{
    return decode_batch(ENS_MST, workspace, batch, heads);
}

int ensdep_eisner_batch(void *workspace, const ensdep_batch *batch, int64_t *heads)
{
    return decode_batch(ENS_EISNER, workspace, batch, heads);
}

int ensdep_dpst_batch(void *workspace, const ensdep_batch *batch, int64_t *heads)
{
    return decode_batch(ENS_DPST, workspace, batch, heads);
}

static int sum_batch(ens_workspace *workspace, ens_summing *job)
{
    const size_t side = job->batch.first.n_words + 1, count = job->batch.n_sentences;
    int status = ENS_OK;
    if (job->values) memset(job->values, 0, count * sizeof(double));
    if (job->gradient)
        memset(job->gradient, 0, count * side * side * (4 << job->batch.first.is_double));
    const ptrdiff_t n_tasks = ens_plan_sums(job, &(int){1});
    for (ptrdiff_t task = 0; status == ENS_OK && task < n_tasks; task++)
        status = ens_sum_chunk(job, task, workspace);
    return finish(workspace, status);
}

int ensdep_sums_batch(void *workspace, const ensdep_batch *batch, int projective,
                      double *log_partitions, void *marginals)
{
    ens_summing job = {.projective = !!projective, .values = log_partitions, .gradient = marginals};
    if (!workspace) return ENSDEP_BAD_ARGUMENT;
    const int status = read_batch(workspace, batch, 0, &job.batch);
    if (status != ENS_OK) return finish(workspace, status);
    job.allow_no_tree = batch->allow_no_tree;
    return sum_batch(workspace, &job);
}

ENS_INLINE int is_sound(ens_workspace *workspace, const ens_sentence *sentence)
{
    workspace->sentence = sentence->scores ? 0 : -1;
    return sentence->scores && sentence->n_words >= 0 && sentence->n_words <= ENSDEP_MAX_WORDS;
}

static int decode(ens_decoder decoder, ens_workspace *workspace, const ens_sentence *sentence,
                  int64_t *heads)
{
    if (!workspace) return ENSDEP_BAD_ARGUMENT;
    workspace->sentence = -1;
    if (!heads || !is_sound(workspace, sentence)) return finish(workspace, ENSDEP_BAD_ARGUMENT);
    return finish(workspace, ens_decode_sentence(decoder, sentence, workspace, heads));
}

static int sum(ens_workspace *workspace, const ens_sentence *sentence, int projective,
               double *log_partition, void *marginals)
{
    if (!workspace) return ENSDEP_BAD_ARGUMENT;
    if (!is_sound(workspace, sentence)) return finish(workspace, ENSDEP_BAD_ARGUMENT);
    ens_summing job = {.batch = {.first = *sentence, .n_sentences = 1},
                       .projective = !!projective,
                       .values = log_partition,
                       .gradient = marginals};
    return sum_batch(workspace, &job);
}

#define SENTENCE(single_root, phrases)                                                 \
    &(ens_sentence)                                                                    \
    {                                                                                  \
        scores, row_stride, n_words, sizeof *scores == 8, !!single_root, phrases, NULL \
    }

#define DEFINE_SENTENCE_CALLS(suffix, type)                                                       \
    int ensdep_mst_##suffix(void *workspace, const type *scores, ptrdiff_t row_stride,            \
                            int n_words, int single_root, int64_t *heads)                         \
    {                                                                                             \
        return decode(ens_decode_mst, workspace, SENTENCE(single_root, 0), heads);                \
    }                                                                                             \
    int ensdep_eisner_##suffix(void *workspace, const type *scores, ptrdiff_t row_stride,         \
                               int n_words, int single_root, int64_t *heads)                      \
    {                                                                                             \
        return decode(ens_decode_eisner, workspace, SENTENCE(single_root, 0), heads);             \
    }                                                                                             \
    int ensdep_dpst_tree_##suffix(void *workspace, const type *scores, ptrdiff_t row_stride,      \
                                  int n_words, int64_t *heads)                                    \
    {                                                                                             \
        return decode(ens_decode_dpst, workspace, SENTENCE(1, 1), heads);                         \
    }                                                                                             \
    int ensdep_sums_##suffix(void *workspace, const type *scores, ptrdiff_t row_stride,           \
                             int n_words, int projective, int single_root, double *log_partition, \
                             type *marginals)                                                     \
    {                                                                                             \
        return sum(workspace, SENTENCE(single_root, 0), projective, log_partition, marginals);    \
    }

DEFINE_SENTENCE_CALLS(f32, float)
DEFINE_SENTENCE_CALLS(f64, double)

ptrdiff_t ensdep_error_sentence(const void *workspace)
{
    const ens_workspace *const own = workspace;
    return own && own->status != ENSDEP_OK ? own->sentence : -1;
}

const char *ensdep_error_message(void *workspace)
{
    ens_workspace *const own = workspace;
    if (!own) return "the workspace is NULL";
    if (own->status == ENSDEP_OK) return "no error";
    if (own->status == ENSDEP_NO_MEMORY) return "not enough memory for the decoder's charts";
    if (own->sentence < 0)
        return "a pointer is NULL, a size is negative, or an option is not DPST's";
    const int used = sprintf(own->message, "sentence at index %lld: ", (long long)own->sentence);
    char *const rest = own->message + used;
    const size_t room = sizeof own->message - used;
    if (own->status == ENSDEP_BAD_SCORE)
        snprintf(rest, room, "scores[%d][%d] is NaN or +inf", own->row, own->column);
    else if (own->status == ENSDEP_BAD_HEAD)
        snprintf(rest, room, "the fixed head of word %d is outside the sentence", own->row);
    else if (own->status == ENSDEP_NO_TREE)
        snprintf(rest, room, "no tree avoids every score of -inf and keeps any fixed heads");
    else
        snprintf(rest, room, "the length is negative, or over max_words or %d", ENSDEP_MAX_WORDS);
    return own->message;
}
