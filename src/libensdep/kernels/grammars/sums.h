/* The partition functions and expected counts of a group, in float64.
 *
 * Plain weights are several times faster than logarithms, and safe under a bound. Each word takes
 * one attachment, so its attachments are scaled to a peak of 1. A tree has 3n decisions at most
 * and n siblings, and there are fewer than exp(1.91 n) projective trees. That bounds every inside
 * and outside weight. Nothing overflows if the bound does not, and what underflows is negligible
 * if the partition function is near enough to the bound.
 */
#include "scores.h"

#define LARGEST_LOG_WEIGHT 640

enum ens_peak { ATTACHMENT_PEAKS, DECISION_PEAKS, SIBLING_PEAKS, N_PEAKS };

/* The chart is followed by rows of peaks, and then by the counts. */
static size_t sums_bytes(const ens_chart *chart, int with_counts)
{
    return (chart->end + N_PEAKS * chart->stride + with_counts * cells_before_siblings(chart)) *
           sizeof(double);
}

/* Raises the peaks of each position to its scores, or with `exponentiates` makes weights of them.
 */
static void visit_scores(const ens_chart *chart, double *peaks, int exponentiates)
{
    double *const cells = (double *)chart->cells;
    for (int plane = ROOT; plane <= SIBLING; plane++) {
        const int attaches = plane == ROOT || plane == ATTACH_0 || plane == ATTACH_1;
        const int kind = attaches ? ATTACHMENT_PEAKS : DECISION_PEAKS + (plane == SIBLING);
        const int of_words = is_of_words(plane);
        if (!chart->rows[plane][LEFT]) continue;
        for (int side = has_sides(plane) ? LEFT : RIGHT; side <= RIGHT; side++) {
            double *row = cells + cell_of(chart, plane, side, attaches && !of_words, 0);
            for (int width = !of_words; width < (of_words ? 1 : chart->n_words); width++) {
                const ptrdiff_t n_cells = row_length(chart, width);
                double *const own = /* the peaks of the row's dependents */
                    peaks + kind * chart->stride + side * width * chart->n_sentences;
                for (int k = plane == SIBLING ? width - 1 : 1; k > 0; k--, row += chart->stride)
                    if (exponentiates) /* the row of ONE still holds zeros */
                        chart->kernels->exponentiate(row, attaches ? own : cells, n_cells);
                    else
                        chart->kernels->raise_peaks(own, row, n_cells);
            }
        }
    }
}

/* The logarithms of the bound on a sentence's weights, and of the factor that scaling removes. */
static double bound_of(const ens_chart *chart, const double *peaks, int sentence, int n_words,
                       double *removed)
{
    double decision = 0, sibling = 0;
    *removed = 0;
    for (int word = 0; word < n_words; word++) {
        const double *const own = peaks + word * chart->n_sentences + sentence;
        const double decided = own[DECISION_PEAKS * chart->stride];
        const double paired = own[SIBLING_PEAKS * chart->stride];
        *removed += own[ATTACHMENT_PEAKS * chart->stride];
        decision = decided > decision ? decided : decision;
        sibling = paired > sibling ? paired : sibling;
    }
    return n_words * (1.91 + 3 * decision + sibling);
}

static void clear_counts(const ens_chart *chart, double *counts)
{
    for (int plane = ONE; plane < N_PLANES; plane++) {
        if (plane == SIBLING || (plane != ONE && !chart->rows[plane][LEFT])) continue;
        for (int side = has_sides(plane) ? LEFT : RIGHT; side <= RIGHT; side++)
            for (int width = 0; width < (is_of_words(plane) ? 1 : chart->n_words); width++)
                memset(counts + cell_of(chart, plane, side, width, 0), 0,
                       row_length(chart, width) * sizeof(double) + ENS_ROW_PADDING);
    }
}

/* The log partition function. `counts`, unless NULL, gets each word's probability as the root. */
static double sum_roots(const ens_chart *chart, int logs, int sentence, int n_words, double *terms,
                        double *counts)
{
    const double *const weights = (const double *)chart->cells;
    double peak = logs ? -INFINITY : 0, sum = 0;
    ptrdiff_t cells[3];
    for (int word = 0; word < n_words; word++) {
        root_cells(chart, sentence, n_words, word, cells);
        const double root = weights[cells[0]], left = weights[cells[1]], right = weights[cells[2]];
        terms[word] = logs ? root + left + right : root * left * right;
        if (logs && terms[word] > peak) peak = terms[word];
    }
    for (int word = 0; word < n_words; word++) {
        if (logs) terms[word] = exp(terms[word] - peak);
        sum += terms[word];
    }
    for (int word = 0; counts && word < n_words; word++) {
        root_cells(chart, sentence, n_words, word, cells);
        for (int i = 0; i < 3; i++) counts[cells[i]] = terms[word] / sum;
    }
    return peak + log(sum);
}

/* `log_partitions` is indexed like the batch, and `results` may be NULL. A sentence also fails if
 * its log partition function is not above -limit, and on plain weights if those are not safe. */
static int sum_trees(const ens_chart *chart, ens_sentences *group, const ens_arrays *scores,
                     enum ens_semiring semiring, double limit, double *log_partitions,
                     const ens_arrays *results)
{
    double *const peaks = (double *)chart->cells + chart->end;
    double *const counts = results ? peaks + N_PEAKS * chart->stride : NULL;
    double bounds[ENS_MAX_GROUP], removed[ENS_MAX_GROUP] = {0};
    const int logs = semiring == ENS_LOG_SUM;
    int n_failed = 0;
    load_scores(chart, group, scores, limit);
    for (int width = 2; width < chart->n_words; width++)
        load_siblings(chart, group, scores, limit, width);
    if (!logs) {
        fill_cells(peaks, 8, 0, N_PEAKS * chart->stride, -INFINITY);
        visit_scores(chart, peaks, 0);
        for (int i = 0; i < group->n_sentences; i++) {
            bounds[i] = bound_of(chart, peaks, i, group->n_words[i], removed + i);
            n_failed += group->failed[i] |= !(bounds[i] < LARGEST_LOG_WEIGHT);
        }
        if (n_failed == group->n_sentences) return ENS_OK;
        visit_scores(chart, peaks, 1);
        fill_cells(chart->cells, 8, 0, chart->stride, 1);
    }
    for (int width = 0; width < chart->n_words; width++)
        if (apply_rules(chart, semiring, width, NULL) != ENS_OK) return ENS_INTERRUPTED;

    if (counts) clear_counts(chart, counts);
    n_failed = 0;
    for (int i = 0; i < group->n_sentences; i++) {
        const double total = sum_roots(chart, logs, i, group->n_words[i], peaks, counts);
        const int is_safe = logs || total > bounds[i] - LARGEST_LOG_WEIGHT;
        log_partitions[group->index[i]] = total + removed[i];
        n_failed += group->failed[i] |= !(is_safe && total + removed[i] > -limit);
    }
    if (!counts || n_failed == group->n_sentences) return ENS_OK;
    for (int width = chart->n_words - 1; width >= 0; width--)
        if (apply_rules(chart, semiring, width, counts) != ENS_OK) return ENS_INTERRUPTED;
    store_counts(chart, counts, group, results);
    return ENS_OK;
}
