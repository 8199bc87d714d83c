/* What the library's files share with each other and with the Python package. None of it is public.
 *
 * A batch is cut into tasks, which any thread may run with a workspace of its own. Only dispatch.c
 * has state, so each Python extension links its own copy of the other files.
 */
#ifndef ENSDEP_CORE_H
#define ENSDEP_CORE_H

#include <string.h>

#include "kernels/kernels.h"

/* workspace.c */

/* A workspace's buffers. Each has one user at a time. */
typedef enum ens_slot {
    ENS_CHART,  /* a kernel's scratch */
    ENS_MATRIX, /* scores on their way to a kernel */
    ENS_HEADS,  /* a HEAD column on its way out */
    ENS_INDEX,  /* tables */
    ENS_N_SLOTS
} ens_slot;

typedef struct ens_buffer {
    void *block;
    char *aligned;
    size_t size;
} ens_buffer;

typedef struct ens_workspace {
    const ens_kernels *kernels;
    ens_cancellation cancellation;
    ens_buffer buffers[ENS_N_SLOTS];
    ptrdiff_t sentence; /* OUT: where a task failed */
    int row, column;
    int status; /* of the last public call */
    char message[128];
} ens_workspace;

typedef int (*ens_task)(void *job, ptrdiff_t task, ens_workspace *workspace);

void *ens_grow(ens_buffer *buffer, size_t size);
/* Frees the buffers that are larger than `kept`. */
void ens_trim(ens_workspace *workspace, size_t kept);

/* A 64-byte aligned buffer whose contents are undefined, or NULL. */
ENS_INLINE void *ens_reserve(ens_workspace *workspace, ens_slot slot, size_t size)
{
    ens_buffer *const buffer = workspace->buffers + slot;
    return size < buffer->size ? buffer->aligned : ens_grow(buffer, size);
}

/* dispatch.c */

const ens_kernels *ens_current_kernels(void);
/* With no buffers yet, or NULL. */
ens_workspace *ens_new_workspace(void);

/* scores.c */

/* One score matrix with contiguous rows. `fixed` is indexed like its rows, or is NULL. */
typedef struct ens_sentence {
    const void *scores;
    ptrdiff_t stride;
    int n_words, is_double, single_root;
    int phrases; /* scores[begin, end] instead of scores[dependent, head] */
    const int64_t *fixed;
} ens_sentence;

/* `first` describes sentence 0 at its padded length. */
typedef struct ens_batch {
    ens_sentence first;
    ptrdiff_t n_sentences, step; /* in bytes */
    const int64_t *lengths;      /* may be NULL */
    const ptrdiff_t *starts;     /* in bytes, of matrices without padding; or NULL, for `step` */
    int batched;                 /* whether results have an axis for the sentences */
} ens_batch;

ENS_INLINE ens_sentence ens_sentence_of(const ens_batch *batch, ptrdiff_t index)
{
    ens_sentence sentence = batch->first;
    if (sentence.fixed) sentence.fixed += index * (sentence.n_words + 1);
    if (batch->lengths) sentence.n_words = (int)batch->lengths[index];
    if (batch->starts) sentence.stride = sentence.n_words + 1;
    sentence.scores = (const char *)sentence.scores +
                      (batch->starts ? batch->starts[index] : index * batch->step);
    return sentence;
}

ENS_INLINE double ens_score_at(const ens_sentence *sentence, int row, int column)
{
    const ptrdiff_t at = row * sentence->stride + column;
    return sentence->is_double ? ((const double *)sentence->scores)[at]
                               : ((const float *)sentence->scores)[at];
}

ENS_INLINE int ens_fixes_a_head(const ens_sentence *sentence)
{
    for (int word = 1; sentence->fixed && word <= sentence->n_words; word++)
        if (sentence->fixed[word] >= 0) return 1;
    return 0;
}

/* Fetches a short sentence of a padded batch, whose rows lie too far apart for the CPU to foresee.
 */
ENS_INLINE void ens_prefetch_scores(const ens_batch *batch, ptrdiff_t index)
{
    if (!batch->lengths || index >= batch->n_sentences || batch->lengths[index] >= 64) return;
    const ens_sentence next = ens_sentence_of(batch, index);
    const ptrdiff_t item = 4 << next.is_double, last = next.n_words * item;
    for (ptrdiff_t at = 0; at < last + 64; at += 64) {
        const char *cell = (const char *)next.scores + (at < last ? at : last);
        for (int word = 1; word <= next.n_words; word++) ENS_PREFETCH(cell += next.stride * item);
    }
}

/* The first sentence whose length is out of range, or -1. */
ptrdiff_t ens_find_bad_length(const ens_batch *batch, int limit);
/* Likewise for a fixed head, with its word. The lengths have been checked. */
ptrdiff_t ens_find_bad_head(const ens_batch *batch, int *word);

/* The room for a copy of the batch's scores without their padding, or -1 if no memory has it. */
ptrdiff_t ens_packed_bytes(const ens_batch *batch);
/* Points the batch at such a copy, in its precision. There is a matrix for each sentence, or else
 * the first one's data recur every `step` bytes. */
void ens_pack_scores(const ens_kernels *kernels, ens_batch *batch, const ens_matrix *matrices,
                     ptrdiff_t step, int is_list, void *memory);

/* How many of the threads are worth starting, if a sentence of n words costs about
 * n^2 (per_cell + per_split n) nanoseconds. */
int ens_useful_threads(const ens_batch *batch, int n_threads, double per_cell, double per_split);
/* Lowers *n_threads to that, and returns how many sentences make a task. */
ptrdiff_t ens_chunk_size(const ens_batch *batch, int *n_threads, double per_cell, double per_split);

/* masks.c */

#define ENS_MAX_MASKS 8
#define ENS_VAST 1e150 /* where sums would overflow, the scores past this are scaled down */

/* The magnitudes that were replaced, largest first, and the factor on any vast ones left. */
typedef struct ens_masks {
    int count;
    double original[ENS_MAX_MASKS], lowered[ENS_MAX_MASKS];
    double scale;
    double largest; /* the greatest magnitude afterwards, or 0 if all were ordinary */
} ens_masks;

/* Lowers the masks among `cells`, of which a tree adds up at most `n_words`. `largest` is their
 * greatest finite magnitude, and `masks` starts with a count of 0 and a scale of 1. */
void ens_lower_masks(double *cells, ptrdiff_t count, int n_words, double largest, double slack,
                     ens_masks *masks);

/* Whether no magnitude exceeds `most` or is NaN. It reads bits, so that any CPU takes vectors. */
ENS_INLINE int ens_are_within(const double *values, int count, double most)
{
    uint64_t limit, bits, gaps = 0;
    memcpy(&limit, &most, sizeof limit);
    for (int at = 0; at < count; at++) {
        memcpy(&bits, values + at, sizeof bits);
        gaps |= limit - (bits & INT64_MAX);
    }
    return !(gaps >> 63);
}

/* Checks the scores and copies them to the MATRIX buffer, which `wide` then describes. Whatever no
 * tree may use becomes -inf: the diagonal, padding, and rivals of fixed arcs. A mask stays `slack`
 * per word above the scores below it. No sum over a tree can overflow afterwards. */
int ens_widen(const ens_sentence *sentence, ens_workspace *workspace, double slack,
              ens_sentence *wide, ens_masks *masks);

/* trees.c. `heads` is a HEAD column, and `scratch` holds 3 * (n_words + 1) entries. */

enum { ENS_NO_ROOT = 1, ENS_MANY_ROOTS = 2, ENS_CYCLE = 4, ENS_INCOMPLETE = 16 };

/* Of a column with values in -1..n_words. */
int ens_shape_faults(const int32_t *heads, int n_words, int32_t *scratch);
/* Likewise. An arc from ROOT starts at position 0. */
int ens_has_crossing(const int32_t *heads, int n_words, int32_t *scratch);
/* Of a column with values in 0..n_words, in which no word is its own head. */
int ens_is_tree(const int32_t *heads, int n_words, int single_root, int32_t *scratch);
/* The number of roots of a projective forest, and 0 for any other column. */
int ens_count_projective_roots(const int32_t *heads, int n_words, int32_t *scratch);
/* The ends of each position's phrase, ROOT's included. False unless every word has a head. */
int ens_find_plain_phrases(const int32_t *heads, int n_words, int32_t *first, int32_t *last);

/* groups.c */

#define ENS_MAX_CHUNK 1024
#define ENS_MAX_GROUP_SIZE 16

/* Sorts a chunk's sentences into groups, for kernels that take one sentence in each lane. */
typedef struct ens_packer {
    /* Gets sentences by their place in the chunk, longest first. One that is alone gets no lane. */
    void (*run)(void *context, const int *members, int count);
    void *context;
    int group_size;
    double least_share; /* of its lanes' work that a short group must use, to be worth running */
    int longest;        /* 0 at first */
    /* Those that wait are in a list for each length, the newest first. */
    uint8_t counts[ENS_MAX_LANE_WORDS + 1];
    int16_t newest[ENS_MAX_LANE_WORDS + 1], older[ENS_MAX_CHUNK];
} ens_packer;

ENS_INLINE void ens_start_packing(ens_packer *packer, void (*run)(void *, const int *, int),
                                  void *context, int group_size, double least_share)
{
    packer->run = run, packer->context = context, packer->longest = 0;
    packer->group_size = group_size, packer->least_share = least_share;
}

/* Runs a group as soon as enough have one length, while their scores are in the cache. */
void ens_pack(ens_packer *packer, int member, int n_words);
/* Runs the rest. */
void ens_finish_packing(ens_packer *packer);

/* repair.c */

/* Turns each word's best head, in `heads`, into the best tree, or leaves them with ENS_FALL_BACK.
 * `scratch` is that of either decoder. */
int ens_repair(const ens_sentence *sentence, int projective, double limit,
               const ens_kernels *kernels, void *scratch, int32_t *heads);

/* decode.c, with mst.c, eisner.c and dpst.c */

/* Writes the HEAD column of a sentence with at least one word. A score that is not below `limit`
 * gives ENS_BAD_SCORE, and a tree that rests on scores below -limit gives ENS_FALL_BACK. */
typedef int (*ens_decoder)(const ens_sentence *sentence, double limit, ens_workspace *workspace,
                           int32_t *heads);

int ens_decode_mst(const ens_sentence *, double limit, ens_workspace *, int32_t *heads);
int ens_decode_eisner(const ens_sentence *, double limit, ens_workspace *, int32_t *heads);
int ens_decode_dpst(const ens_sentence *, double limit, ens_workspace *, int32_t *heads);

/* Writes heads[0..n_words], for any scores and fixed heads. */
int ens_decode_sentence(ens_decoder decoder, const ens_sentence *sentence, ens_workspace *workspace,
                        int64_t *heads);

typedef enum ens_method { ENS_MST, ENS_EISNER, ENS_DPST } ens_method;

typedef struct ens_decoding {
    ens_batch batch;
    ens_method method;
    int allow_no_tree;
    ptrdiff_t chunk_size;
    int64_t *heads;
} ens_decoding;

/* Sets the job's chunk size and the threads that it can use, and returns its number of tasks. */
ptrdiff_t ens_plan_decoding(ens_decoding *job, int *n_threads);
int ens_decode_chunk(void *job, ptrdiff_t task, ens_workspace *workspace);

/* Decodes what it can of `count` sentences from `start`. The others keep -1 at position 0. */
void ens_eisner_in_groups(const ens_decoding *job, ptrdiff_t start, int count,
                          ens_workspace *workspace);

/* Sums past this magnitude keep too little of ordinary scores. */
ENS_INLINE double ens_limit_for(const ens_sentence *sentence)
{
    return sentence->is_double ? 4294967296. : 8192.;
}

ENS_INLINE void ens_write_heads(int64_t *heads, const int32_t *column, int n_words)
{
    heads[0] = 0;
    for (int word = 0; word < n_words; word++) heads[word + 1] = column[word];
}

/* sums.c, moments.c and samples.c. Every result starts as zeros. */

typedef struct ens_summing {
    ens_batch batch;
    int projective, allow_no_tree;
    double *values; /* for each sentence; may be NULL for log Z */
    void *gradient; /* of those, in the precision of the scores: for log Z the marginals; or NULL */
    ptrdiff_t chunk_size;
    /* For a divergence the second scores, and for a product the direction. */
    ens_batch other;
    void *other_gradient;
    uint8_t *in_other; /* by sentence: whether a failure is that of `other` */
    int64_t n_samples, *samples;
    const uint64_t *seeds;
} ens_summing;

ptrdiff_t ens_plan_sums(ens_summing *job, int *n_threads);
int ens_sum_chunk(void *job, ptrdiff_t task, ens_workspace *workspace);

/* Each of these tasks is one sentence. */
int ens_entropy_task(void *job, ptrdiff_t index, ens_workspace *workspace);
int ens_divergence_task(void *job, ptrdiff_t index, ens_workspace *workspace);
int ens_product_task(void *job, ptrdiff_t index, ens_workspace *workspace);
int ens_sample_task(void *job, ptrdiff_t index, ens_workspace *workspace);

#endif
