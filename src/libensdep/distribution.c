#include <float.h>
#include <math.h>
#include <string.h>

#include "distribution.h"

#define SLACK 256    /* a lowered mask stays this far below a word's scores, so its weight is 0 */
#define LARGE 0x1p22 /* sums of such scores begin to lose the digits of ordinary ones */

int ens_open_distribution(ens_distribution *own, const ens_batch *batch, ptrdiff_t index,
                          int projective, int n_squares, ens_workspace *workspace)
{
    ens_sentence wide;
    own->given = ens_sentence_of(batch, index);
    const int n_words = own->n_words = own->given.n_words;
    own->workspace = workspace, own->projective = projective;
    own->stride = ens_padded(n_words + 1), own->square = ens_square(n_words);
    own->underflows = own->is_centred = 0, own->shortfall = 0, own->first_word = 1;
    workspace->sentence = index;
    if (ens_should_stop(&workspace->cancellation, 64 + 16 * n_words * n_words))
        return ENS_INTERRUPTED;
    own->marginals = ens_reserve(workspace, ENS_INDEX, n_squares * own->square * sizeof(double));
    if (!own->marginals) return ENS_NO_MEMORY;
    own->covariances = own->marginals + own->square, own->spare = own->covariances + own->square;
    const int status = ens_widen(&own->given, workspace, SLACK, &wide, &own->masks);
    if (status == ENS_OK) own->scores = (double *)wide.scores;
    return status;
}

static int find_best_tree(const ens_distribution *own, int32_t **heads)
{
    const ens_sentence wide = {own->scores, own->stride, own->n_words, 1, own->given.single_root,
                               0,           NULL};
    *heads = ens_reserve(own->workspace, ENS_HEADS, own->n_words * sizeof **heads);
    if (!*heads) return ENS_NO_MEMORY;
    return (own->projective ? ens_decode_eisner : ens_decode_mst)(&wide, INFINITY, own->workspace,
                                                                  *heads);
}

static double peak_of(const double *row, int n_words)
{
    double peak = -INFINITY;
    for (int head = 0; head <= n_words; head++) peak = row[head] > peak ? row[head] : peak;
    return peak;
}

int ens_centre(ens_distribution *own, int always)
{
    int32_t *heads;
    double vast = 0;
    if (!always && own->masks.largest < LARGE) return ENS_OK;
    const int status = find_best_tree(own, &heads);
    if (status != ENS_OK) return status;
    own->is_centred = 1, own->best_total = 0;
    for (int word = 1; word <= own->n_words; word++) {
        double *const row = own->scores + word * own->stride;
        const double best = row[heads[word - 1]];
        const double given = ens_score_at(&own->given, word, heads[word - 1]);
        /* Masks of both signs cancel before they meet the other scores. */
        if (fabs(given) > 65536)
            vast += given / 65536;
        else
            own->best_total += given;
        for (int head = 0; head <= own->n_words; head++) row[head] -= best;
        own->shortfall += peak_of(row, own->n_words);
    }
    own->best_total += vast * 65536;
    return ENS_OK;
}

/* Exponents must add up exactly. Where they could not, the scores that decide between trees are so
 * large that scaling them down leaves the same trees with all the probability. */
static void scale_down(ens_distribution *own)
{
    const double factor = 0x1p46 / own->shortfall;
    for (ptrdiff_t at = own->stride; at < own->square; at++) {
        const double size = fabs(own->scores[at]);
        own->scores[at] = copysign(fmax(size * factor, fmin(size, 4096)), own->scores[at]);
    }
    own->shortfall = 0x1p46;
}

static int run(ens_distribution *own, int kind, const double *direction, int wanted)
{
    ens_sum_group *const sum = &own->sum;
    const size_t size = (kind + 1) * ens_sum_cells(own->n_words, own->projective, 1);
    void *const scratch = ens_reserve(own->workspace, ENS_CHART, size * sizeof(double));
    if (!scratch) return ENS_NO_MEMORY;
    sum->n_sentences = 1, sum->n_words[0] = own->n_words;
    sum->scores[0] = own->scores, sum->strides[0] = sum->marginal_stride = own->stride;
    sum->is_double = 1, sum->limit = LARGE;
    sum->projective = own->projective, sum->single_root = own->given.single_root;
    sum->direction = direction;
    sum->marginals[0] = wanted & ENS_MARGINALS ? own->marginals : NULL;
    sum->covariances = wanted & ENS_COVARIANCES ? own->covariances : NULL;
    own->kind = kind;
    const int status =
        own->workspace->kernels->sums[kind](sum, scratch, &own->workspace->cancellation);
    if (status != ENS_OK || !sum->failed) return status;
    return kind == ENS_WIDE ? ENS_NO_TREE : ENS_FALL_BACK;
}

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b, *b = held;
}

static void swap_with_first_word(const ens_distribution *own, double *square)
{
    const ptrdiff_t stride = own->stride, word = own->first_word;
    for (int head = 0; word != 1 && head <= own->n_words; head++)
        swap(square + stride + head, square + word * stride + head);
    for (ptrdiff_t row = stride; word != 1 && row < own->square; row += stride)
        swap(square + row + 1, square + row + word);
}

/* With the best tree's root word eliminated last, every other word has a head left: no pivot is 0.
 */
static int run_wide(ens_distribution *own, double *direction, int wanted)
{
    int32_t *heads;
    int status = own->projective ? ENS_OK : find_best_tree(own, &heads);
    if (status != ENS_OK) return status;
    for (int word = 1; !own->projective && own->given.single_root && word <= own->n_words; word++)
        if (!heads[word - 1]) own->first_word = word;
    swap_with_first_word(own, own->scores);
    if (direction) swap_with_first_word(own, direction);
    status = run(own, ENS_WIDE, direction, wanted);
    swap_with_first_word(own, own->scores);
    if (wanted & ENS_MARGINALS) swap_with_first_word(own, own->marginals);
    if (wanted & ENS_COVARIANCES) swap_with_first_word(own, own->covariances);
    return status;
}

/* The way back through the elimination subtracts. What is left of an arc that no likely tree has is
 * a tiny part of what it could have had: its weight, over the share that trees have of all choices
 * of heads. */
void ens_drop_rounding(ens_distribution *own)
{
    const double rounding = 1e-13;
    const int apart = own->given.single_root; /* arcs from ROOT then have a scale of their own */
    double *const peaks = own->spare, gap = -own->sum.log_partitions[0];
    if (own->projective) return;
    peaks[0] = apart ? -INFINITY : 0;
    for (int word = 1; word <= own->n_words; word++) {
        const double *const row = own->scores + word * own->stride;
        const double peak = peak_of(row + apart, own->n_words - apart);
        gap += peaks[word] = peak > -INFINITY ? peak : 0;
        if (apart) peaks[0] = fmax(peaks[0], row[0] - peaks[word]);
    }
    gap = fmax(gap + peaks[0], 0);
    for (int word = 1; word <= own->n_words; word++) {
        for (ptrdiff_t head = 0, at = word * own->stride; head <= own->n_words; head++, at++) {
            const double marginal = own->marginals[at];
            if (!(marginal > 0 && marginal < rounding)) continue;
            const double log_most = own->scores[at] - peaks[word] - (head ? 0 : peaks[0]) + gap;
            if (marginal < rounding * exp(log_most)) own->marginals[at] = 0;
        }
    }
}

static void expect(ens_distribution *own, const double *direction)
{
    own->sum.expectation = 0;
    for (ptrdiff_t row = own->stride; row < own->square; row += own->stride)
        for (ptrdiff_t at = row; at <= row + own->n_words; at++)
            if (own->marginals[at] > 0) own->sum.expectation += own->marginals[at] * direction[at];
}

static int has_overflowed(const ens_distribution *own, int wanted)
{
    int finite = fabs(own->sum.expectation) < INFINITY;
    for (ptrdiff_t row = own->stride; wanted & ENS_COVARIANCES && row < own->square;
         row += own->stride)
        finite &= ens_are_within(own->covariances + row, own->n_words + 1, DBL_MAX);
    return !finite;
}

/* A direction can be vast, or infinite, on arcs that are never taken. So those are found first. */
static int sum_wide_direction(ens_distribution *own, const double *direction, int wanted)
{
    int status = run_wide(own, NULL, ENS_MARGINALS);
    if (status != ENS_OK) return status;
    ens_drop_rounding(own);
    if (wanted & ENS_COVARIANCES) {
        double unit = 1;
        memset(own->spare, 0, own->square * sizeof(double));
        for (ptrdiff_t row = own->stride; row < own->square; row += own->stride) {
            for (ptrdiff_t at = row; at <= row + own->n_words; at++) {
                if (own->marginals[at] > 0) own->spare[at] = direction[at];
                if (fabs(own->spare[at]) > ENS_VAST) unit = 0x1p600;
            }
        }
        for (ptrdiff_t at = 0; at < own->square; at++) own->spare[at] /= unit;
        if ((status = run_wide(own, own->spare, wanted | ENS_MARGINALS)) != ENS_OK) return status;
        for (ptrdiff_t row = own->stride; row < own->square; row += own->stride)
            for (ptrdiff_t at = row; at <= row + own->n_words; at++) own->covariances[at] *= unit;
        ens_drop_rounding(own);
    }
    expect(own, direction);
    return ENS_OK;
}

int ens_sum(ens_distribution *own, const double *direction, int wanted)
{
    if (own->shortfall > 0x1p46) scale_down(own);
    if (!own->underflows) {
        const int status = run(own, direction ? ENS_DUAL : ENS_PLAIN, direction, wanted);
        if (status == ENS_OK ? !direction || !has_overflowed(own, wanted) : status != ENS_FALL_BACK)
            return status;
    }
    own->underflows = 1;
    return direction ? sum_wide_direction(own, direction, wanted) : run_wide(own, NULL, wanted);
}

void ens_write_square(const ens_distribution *own, const double *square, double factor,
                      const ens_batch *batch, ptrdiff_t index, void *result)
{
    const ptrdiff_t side = batch->first.n_words + 1, count = own->n_words + 1;
    for (ptrdiff_t word = 1; word < count; word++) {
        const double *const row = square + word * own->stride;
        const ptrdiff_t start = (index * side + word) * side;
        /* Adding 0 turns -0 into 0. */
        for (ptrdiff_t head = 0; batch->first.is_double && head < count; head++)
            ((double *)result)[start + head] = factor * row[head] + 0.;
        for (ptrdiff_t head = 0; !batch->first.is_double && head < count; head++)
            ((float *)result)[start + head] = (float)(factor * row[head] + 0.);
    }
}
