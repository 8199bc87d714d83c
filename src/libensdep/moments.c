/* Entropy, divergence and the Hessian of log Z.
 *
 *   H(p)     = log Z(p) - E[p]                     its gradient is -Hessian(p) p
 *   KL(p, q) = log Z(q) - log Z(p) + E[p - q]      by p, Hessian(p) (p - q); by q, the marginals'
 *                                                  difference
 *
 * where E is the expected total over a tree drawn from p.
 */
#include <math.h>
#include <string.h>

#include "distribution.h"

#define FOR_ARCS(own, word, head, at)                  \
    for (int word = 1; word <= (own)->n_words; word++) \
        for (ptrdiff_t head = 0, at = word * (own)->stride; head <= (own)->n_words; head++, at++)

static int is_empty(const ens_summing *job, ptrdiff_t index)
{
    return !ens_sentence_of(&job->batch, index).n_words;
}

static int finish(const ens_summing *job, ptrdiff_t index, int status)
{
    if (status != ENS_NO_TREE || !job->allow_no_tree) return status;
    job->values[index] = NAN;
    return ENS_OK;
}

int ens_entropy_task(void *context, ptrdiff_t index, ens_workspace *workspace)
{
    const ens_summing *const job = context;
    ens_distribution own;
    if (is_empty(job, index)) return ENS_OK;
    int status = ens_open_distribution(&own, &job->batch, index, job->projective, 3, workspace);
    if (status == ENS_OK) status = ens_centre(&own, 0);
    if (status == ENS_OK)
        status = ens_sum(&own, own.scores, job->gradient ? ENS_COVARIANCES : ENS_VALUES);
    if (status != ENS_OK) return finish(job, index, status);
    job->values[index] = fmax(0, own.sum.log_partitions[0] - own.sum.expectation);
    if (job->gradient)
        ens_write_square(&own, own.covariances, -1, &job->batch, index, job->gradient);
    return ENS_OK;
}

int ens_product_task(void *context, ptrdiff_t index, ens_workspace *workspace)
{
    const ens_summing *const job = context;
    const ens_sentence other = ens_sentence_of(&job->other, index);
    ens_distribution own;
    if (is_empty(job, index)) return ENS_OK;
    int status = ens_open_distribution(&own, &job->batch, index, job->projective, 4, workspace);
    if (status == ENS_OK) status = ens_centre(&own, 0);
    if (status != ENS_OK) return finish(job, index, status);
    double *const direction = memset(own.spare + own.square, 0, own.square * sizeof(double));
    FOR_ARCS (&own, word, head, at) direction[at] = ens_score_at(&other, word, (int)head);
    status = ens_sum(&own, direction, ENS_COVARIANCES);
    if (status == ENS_OK)
        ens_write_square(&own, own.covariances, 1, &job->batch, index, job->gradient);
    return finish(job, index, status);
}

/* Whether p allows a tree that q forbids, where `costs` is +inf. Rounded marginals could not tell.
 * The best tree is sought under p's masks and a bonus for each arc that q forbids. */
static int find_escape(const ens_distribution *p, const double *costs, int *escapes)
{
    const ens_sentence bonuses = {p->spare, p->stride, p->n_words, 1, p->given.single_root,
                                  0,        NULL};
    int overlaps = *escapes = 0;
    for (ptrdiff_t at = p->stride; at < p->square; at++)
        overlaps |= (costs[at] == INFINITY) & (p->scores[at] > -INFINITY);
    if (!overlaps) return ENS_OK;
    memset(p->spare, 0, p->stride * sizeof(double));
    FOR_ARCS (p, word, head, at) {
        const double score = p->scores[at];
        p->spare[at] = costs[at] == INFINITY;
        if (score == -INFINITY || score != ens_score_at(&p->given, word, (int)head))
            p->spare[at] += score;
    }
    int32_t *const heads = ens_reserve(p->workspace, ENS_HEADS, p->n_words * sizeof *heads);
    if (!heads) return ENS_NO_MEMORY;
    const int status = (p->projective ? ens_decode_eisner : ens_decode_mst)(&bonuses, INFINITY,
                                                                            p->workspace, heads);
    for (int word = 1; status == ENS_OK && word <= p->n_words; word++)
        *escapes |= costs[word * p->stride + heads[word - 1]] == INFINITY;
    return status;
}

/* Which of the masks a score is, and what widening added to it in units of `sizes`. The scores that
 * were only scaled come after the masks. */
static int change_of(const ens_masks *masks, const double *sizes, double score, double *change)
{
    int mask = 0;
    while (mask < masks->count && fabs(score) != masks->original[mask]) mask++;
    double lowered = mask < masks->count ? copysign(masks->lowered[mask], score) : score;
    if (fabs(lowered) > ENS_VAST) lowered *= masks->scale;
    *change = lowered == score ? 0 : (lowered - score) / sizes[mask];
    return mask;
}

/* What lowering q's masks took from the divergence. A mask that the trees of both distributions use
 * as often takes exactly nothing, however large it is. Adds the others to `direction`, which is
 * then counted in units of *unit. */
static double restore_masks(const ens_distribution *p, const ens_distribution *q, double *direction,
                            double *unit)
{
    enum { KINDS = ENS_MAX_MASKS + 1 };
    const ens_masks *const masks = &q->masks;
    double sizes[KINDS], gaps[KINDS] = {0}, uses[KINDS] = {0}, change, total = 0, gross = 0;
    memcpy(sizes, masks->original, masks->count * sizeof *sizes);
    sizes[masks->count] = ENS_VAST;
    FOR_ARCS (p, word, head, at) {
        const double score = ens_score_at(&q->given, word, (int)head);
        if (!p->marginals[at] && !q->marginals[at]) continue;
        const int mask = change_of(masks, sizes, score, &change);
        gaps[mask] += (p->marginals[at] - q->marginals[at]) * change;
        uses[mask] += (p->marginals[at] + q->marginals[at]) * fabs(change);
    }
    *unit = 1;
    for (int mask = 0; mask <= masks->count; mask++) {
        if (fabs(gaps[mask]) <= 1e-9 * uses[mask]) gaps[mask] = 0;
        if (gaps[mask]) *unit = fmax(*unit, sizes[mask]);
    }
    for (int mask = 0; mask <= masks->count; mask++) {
        const double term = gaps[mask] ? gaps[mask] * (sizes[mask] / *unit) : 0;
        total += term, gross += fabs(term);
    }
    if (!(total > 1e-9 * gross)) return 0;
    FOR_ARCS (p, word, head, at) {
        if (p->scores[at] == -INFINITY) continue;
        const double score = ens_score_at(&q->given, word, (int)head);
        const int mask = change_of(masks, sizes, score, &change);
        direction[at] = direction[at] / *unit + (gaps[mask] ? change * (sizes[mask] / *unit) : 0);
    }
    return total * *unit;
}

static int diverge(const ens_summing *job, ptrdiff_t index, ens_workspace *workspace)
{
    ens_distribution p, q;
    int escapes;
    job->in_other[index] = 1;
    int status = ens_open_distribution(&q, &job->other, index, job->projective, 5, workspace);
    if (status == ENS_OK) status = ens_centre(&q, 0);
    if (status != ENS_OK) return status;
    const int has_masks = q.masks.count || q.masks.scale != 1;
    double *const direction = q.spare + q.square;
    for (ptrdiff_t at = 0; at < q.square; at++) direction[at] = -q.scores[at];
    q.marginals = direction + q.square;
    const int wanted = job->gradient || has_masks ? ENS_MARGINALS : ENS_VALUES;
    status = ens_sum(&q, NULL, wanted);
    if (status != ENS_OK) return status;
    if (has_masks) ens_drop_rounding(&q);

    job->in_other[index] = 0;
    status = ens_open_distribution(&p, &job->batch, index, job->projective, 5, workspace);
    if (status == ENS_OK) status = find_escape(&p, direction, &escapes);
    if (status == ENS_OK && escapes) job->values[index] = INFINITY;
    if (status != ENS_OK || escapes || (status = ens_centre(&p, 0)) != ENS_OK) return status;
    for (ptrdiff_t at = p.stride; at < p.square; at++)
        direction[at] = direction[at] < INFINITY ? p.scores[at] + direction[at] : 0;
    status = ens_sum(&p, direction, wanted | (job->gradient ? ENS_COVARIANCES : 0));
    if (status != ENS_OK) return status;

    double hidden = 0, unit;
    if (has_masks) {
        ens_drop_rounding(&p);
        hidden = restore_masks(&p, &q, direction, &unit);
    }
    job->values[index] =
        fmax(0, q.sum.log_partitions[0] - p.sum.log_partitions[0] + p.sum.expectation) + hidden;
    if (!job->gradient) return ENS_OK;
    if (hidden && (status = ens_sum(&p, direction, ENS_COVARIANCES)) != ENS_OK) return status;
    ens_write_square(&p, p.covariances, hidden ? unit : 1, &job->batch, index, job->gradient);
    FOR_ARCS (&p, word, head, at) q.marginals[at] -= p.marginals[at];
    ens_write_square(&p, q.marginals, 1, &job->other, index, job->other_gradient);
    return ENS_OK;
}

int ens_divergence_task(void *job, ptrdiff_t index, ens_workspace *workspace)
{
    return is_empty(job, index) ? ENS_OK : finish(job, index, diverge(job, index, workspace));
}
