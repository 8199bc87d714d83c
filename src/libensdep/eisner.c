/* The best projective tree. The recurrences are two_products.h and recurrences.h in kernels/best.
 *
 * A sentence whose words' best heads nearly form a tree needs no chart. Most others take the chart
 * with two products, and those that are short or tied the one with three. In a float32 batch,
 * sentences go through either chart in groups, one per lane. The rest go one at a time.
 */
#include "core.h"

#define MIN_GROUP_WORDS 3
#define HARD_STREAK 4 /* sentences in a row that needed a chart, after which the next likely do */

/* Checks the scores. ENS_FALL_BACK unless each word has one best head, and they nearly form a tree.
 */
ENS_INLINE int try_best_heads(const ens_sentence *sentence, double limit, int look, int may_repair,
                              ens_workspace *workspace, void *scratch, int32_t *heads)
{
    const ens_kernels *const kernels = workspace->kernels;
    const int n_words = sentence->n_words;
    const int status = kernels->real[sentence->is_double].best_heads(
        sentence->scores, sentence->stride, n_words, limit, look, heads);
    if (status != ENS_OK) return status;
    int n_roots = 0;
    for (int word = 0; word < n_words; word++) n_roots += heads[word] == 0;
    /* Counting the roots is far quicker than the whole test, and often enough. */
    if ((n_roots == 1 || (n_roots && !sentence->single_root)) &&
        (n_words > 64 ? ens_count_projective_roots(heads, n_words, scratch)
                      : !kernels->find_crossing(heads, n_words, 0, scratch, NULL)))
        return ENS_OK;
    return may_repair ? ens_repair(sentence, 1, limit, kernels, scratch, heads) : ENS_FALL_BACK;
}

/* Short sentences lose more on the way back than they gain. In very long ones, float32 nearly
 * always has a tie within its rounding. The answer depends on the sentence alone. */
ENS_INLINE int suits_two_products(const ens_sentence *sentence, double limit,
                                  const ens_workspace *workspace)
{
    if (sentence->n_words < 24 || (sentence->n_words > 1024 && !sentence->is_double)) return 0;
    return !workspace->kernels->real[sentence->is_double].repeats_scores(
        sentence->scores, sentence->stride, sentence->n_words, limit);
}

static int use_chart(const ens_sentence *sentence, int two_products, double limit,
                     ens_workspace *workspace, void *scratch, int32_t *heads)
{
    const ens_real_kernels *const kernels = workspace->kernels->real + sentence->is_double;
    int status = ENS_TIED;
    if (two_products)
        status = kernels->two_products(sentence->scores, sentence->stride, sentence->n_words,
                                       sentence->single_root, limit, scratch,
                                       &workspace->cancellation, heads);
    if (status != ENS_TIED) return status;
    return kernels->eisner(sentence->scores, sentence->stride, sentence->n_words,
                           sentence->single_root, limit, scratch, &workspace->cancellation, heads);
}

int ens_decode_eisner(const ens_sentence *sentence, double limit, ens_workspace *workspace,
                      int32_t *heads)
{
    const size_t size = ens_eisner_bytes(sentence->n_words, 4 << sentence->is_double);
    void *const scratch = ens_reserve(workspace, ENS_CHART, size);
    if (!scratch) return ENS_NO_MEMORY;
    /* Random scores mostly show themselves within four words, and more surely within eight. */
    const int look = sentence->n_words < 24 ? 4 : 8;
    const int status = try_best_heads(sentence, limit, look, 1, workspace, scratch, heads);
    if (status != ENS_FALL_BACK) return status;
    const int two_products = suits_two_products(sentence, limit, workspace);
    return use_chart(sentence, two_products, limit, workspace, scratch, heads);
}

typedef struct {
    const ens_decoding *job;
    ptrdiff_t start;
    int count;
    ens_workspace *workspace;
    void *scratch;
    int doubt;        /* rises with each sentence that needs a chart, and falls with each other */
    int32_t *columns; /* a HEAD column for each lane */
    ens_packer packers[2]; /* by whether the sentences take two products */
} chunk;

ENS_INLINE void set_heads(const chunk *own, int member, const int32_t *column, int n_words)
{
    const ptrdiff_t side = own->job->batch.first.n_words + 1;
    ens_write_heads(own->job->heads + (own->start + member) * side, column, n_words);
}

static void decode_alone(chunk *own, int member, int two_products)
{
    const ens_sentence sentence = ens_sentence_of(&own->job->batch, own->start + member);
    if (use_chart(&sentence, two_products, ens_limit_for(&sentence), own->workspace, own->scratch,
                  own->columns) == ENS_OK)
        set_heads(own, member, own->columns, sentence.n_words);
}

ENS_INLINE void enqueue(chunk *own, int member, int n_words, int two_products)
{
    if (n_words > ENS_MAX_TRACED_WORDS && !two_products)
        decode_alone(own, member, 0);
    else
        ens_pack(own->packers + two_products, member, n_words);
}

/* Decodes sentences, longest first. Those that tie move on to three products. Returns the unchecked
 * ones that it left. */
static uint64_t decode_group(chunk *own, const int *members, int count, int two_products,
                             int is_unchecked)
{
    const ens_batch *const batch = &own->job->batch;
    const ens_kernels *const kernels = own->workspace->kernels;
    ens_sentence sentence = batch->first;
    ens_group group;
    if (count == 1) {
        decode_alone(own, members[0], two_products);
        return 0;
    }
    group.is_unchecked = is_unchecked;
    group.n_sentences = count, group.upcoming = NULL, group.n_upcoming = 0;
    for (int lane = 0; lane < count; lane++) {
        sentence = ens_sentence_of(batch, own->start + members[lane]);
        group.n_words[lane] = sentence.n_words;
        group.scores[lane] = sentence.scores, group.strides[lane] = sentence.stride;
        group.heads[lane] = own->columns + lane * ENS_MAX_LANE_WORDS;
    }
    const int n_after = own->count - 1 - members[count - 1];
    if (sentence.n_words == batch->first.n_words && n_after && batch->step > 0) {
        /* With no padding, the next matrices come next. */
        group.upcoming = (const char *)sentence.scores + batch->step;
        group.n_upcoming = batch->step * (count < n_after ? count : n_after);
    }
    const uint64_t failed = (two_products ? kernels->two_products_group : kernels->eisner_group)(
        &group, sentence.single_root, ens_limit_for(&sentence), own->scratch);
    for (int lane = 0; lane < count; lane++)
        if (!((failed | group.left) >> lane & 1))
            set_heads(own, members[lane], group.heads[lane], group.n_words[lane]);
    for (int lane = 0; two_products && failed >> lane; lane++)
        if ((failed & ~group.left) >> lane & 1) enqueue(own, members[lane], group.n_words[lane], 0);
    return group.left;
}

static void on_three_products(void *own, const int *members, int count)
{
    decode_group(own, members, count, 0, 0);
}

static void on_two_products(void *own, const int *members, int count)
{
    decode_group(own, members, count, 1, 0);
}

/* Decodes a sentence by its best heads, or else lets it wait for a group and returns true. Where
 * many need a chart, the lanes fill up, and are quicker than repairs that often fail. */
static int needs_chart(chunk *own, int member, const ens_sentence *sentence, double limit)
{
    const int status = try_best_heads(sentence, limit, 8, own->doubt < 6, own->workspace,
                                      own->scratch, own->columns);
    own->doubt += status == ENS_FALL_BACK ? 4 * (own->doubt < 32) : -(own->doubt > 0);
    if (status == ENS_OK) set_heads(own, member, own->columns, sentence->n_words);
    if (status != ENS_FALL_BACK) return 0;
    enqueue(own, member, sentence->n_words, suits_two_products(sentence, limit, own->workspace));
    return 1;
}

/* A look at the best heads is wasted on hard scores, and the lanes check scores faster. So the next
 * sentences go there at once, if they are alike. Returns how many needed that look after all, or -1
 * if they are not alike.
 */
static int decode_unchecked(chunk *own, int first, double limit)
{
    const int count = own->workspace->kernels->group_size;
    int members[ENS_MAX_GROUP_SIZE], n_words = 0, two_products = 0, n_left = 0;
    if (count == 1 || first + count > own->count) return -1;
    for (int lane = 0; lane < count; lane++) {
        const ens_sentence sentence = ens_sentence_of(&own->job->batch, own->start + first + lane);
        if (lane && sentence.n_words != n_words) return -1;
        const int suits = suits_two_products(&sentence, limit, own->workspace);
        if (lane && suits != two_products) return -1;
        members[lane] = first + lane, n_words = sentence.n_words, two_products = suits;
    }
    if (n_words > ENS_MAX_TRACED_WORDS && !two_products) return -1;
    const uint64_t left = decode_group(own, members, count, two_products, 1);
    for (int lane = 0; left >> lane; lane++) {
        if (!(left >> lane & 1)) continue;
        const ens_sentence sentence = ens_sentence_of(&own->job->batch, own->start + first + lane);
        needs_chart(own, first + lane, &sentence, limit), n_left++;
    }
    return n_left;
}

void ens_eisner_in_groups(const ens_decoding *job, ptrdiff_t start, int count,
                          ens_workspace *workspace)
{
    const ens_sentence *const first = &job->batch.first;
    const int longest = first->n_words < ENS_MAX_LANE_WORDS ? first->n_words : ENS_MAX_LANE_WORDS;
    const int group_size = workspace->kernels->group_size;
    const size_t together = ens_group_bytes(longest), alone = ens_eisner_bytes(longest, 4);
    const double limit = ens_limit_for(first);
    if (first->is_double || first->fixed || 2 * count < group_size) return;
    chunk own;
    own.job = job, own.start = start, own.count = count, own.workspace = workspace, own.doubt = 0;
    own.scratch = ens_reserve(workspace, ENS_CHART, together > alone ? together : alone);
    own.columns = ens_reserve(workspace, ENS_HEADS,
                              ENS_MAX_GROUP_SIZE * ENS_MAX_LANE_WORDS * sizeof(int32_t));
    if (!own.scratch || !own.columns) return;
    ens_start_packing(own.packers, on_three_products, &own, group_size,
                      group_size < 16 ? 0.45 : 0.3);
    ens_start_packing(own.packers + 1, on_two_products, &own, group_size, 0.45);
    for (int member = 0, streak = 0; member < count; member++) {
        const ens_sentence sentence = ens_sentence_of(&job->batch, start + member);
        if (sentence.n_words < MIN_GROUP_WORDS || sentence.n_words > longest) continue;
        if (streak >= HARD_STREAK) {
            const int n_left = decode_unchecked(&own, member, limit);
            if (n_left < 0) streak = 0;
            if (4 * n_left > group_size) streak = -8 * group_size; /* as with ties, which last */
            if (n_left >= 0) {
                member += group_size - 1;
                continue;
            }
        }
        ens_prefetch_scores(&job->batch, start + member + 1);
        streak = needs_chart(&own, member, &sentence, limit) ? streak + 1 : streak < 0 ? streak : 0;
    }
    ens_finish_packing(own.packers + 1);
    ens_finish_packing(own.packers);
}
