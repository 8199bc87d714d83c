/* A float64 copy of a sentence's scores in which masks swamp nothing.
 *
 * Parsers rule arcs out with numbers like -1e32. Once a sum holds one, the real scores vanish in
 * its rounding, and two of them can overflow. But a magnitude more than 4n times every smaller one
 * only ranks trees by how often they use it, and any other magnitude that large ranks them the
 * same. So such a mask is lowered until it is just large enough. Masks closer than that to each
 * other form one tier, which is lowered as a whole.
 */
#include <float.h>
#include <math.h>

#include "core.h"

#define ORDINARY 65536 /* no score up to this magnitude swamps another */

static double least(double a, double b) { return b < a ? b : a; }

static double largest_below(const double *cells, ptrdiff_t count, double limit)
{
    double largest = 0;
    for (ptrdiff_t cell = 0; cell < count; cell++)
        if (largest < fabs(cells[cell]) && fabs(cells[cell]) < limit) largest = fabs(cells[cell]);
    return largest;
}

static double power_of_two_above(double value)
{
    int exponent;
    frexp(value, &exponent);
    return ldexp(1, exponent);
}

void ens_lower_masks(double *cells, ptrdiff_t count, int n_words, double largest, double slack,
                     ens_masks *masks)
{
    /* Tier t ends before original[ends[t]], and sums over it differ by grains[t] or more. */
    int ends[ENS_MAX_MASKS], n_tiers = 0;
    double grains[ENS_MAX_MASKS], next = largest, grain = INFINITY;
    const double gap = 4. * n_words;
    for (int mask = 0; mask < ENS_MAX_MASKS && next; mask++) {
        const double below = largest_below(cells, count, next);
        masks->original[mask] = next;
        /* Unequal masks can nearly cancel, as a hundred of 1e30 do one of 1e32. */
        grain = mask == masks->count
                    ? next
                    : least(grain, least(next, masks->original[mask - 1] - next) / 4096);
        if (grain / gap > below + slack) {
            masks->count = ends[n_tiers] = mask + 1;
            grains[n_tiers++] = grain;
            largest = below;
        }
        next = below;
    }
    for (int tier = n_tiers - 1; tier >= 0; tier--) {
        const int start = tier ? ends[tier - 1] : 0;
        const double enough = least(power_of_two_above(gap * (largest + slack)), grains[tier]);
        const double factor = least(2 * enough / power_of_two_above(grains[tier]), 1);
        for (int mask = start; mask < ends[tier]; mask++)
            masks->lowered[mask] = masks->original[mask] * factor;
        /* A power of two, whose multiples are exact. */
        if (ends[tier] == start + 1) masks->lowered[start] = enough;
        largest = masks->lowered[start];
    }
    masks->largest = largest;
    if (largest > DBL_MAX / (4 * gap))
        masks->scale = 0x1p-20;
    else if (!masks->count)
        return;
    for (ptrdiff_t cell = 0; cell < count; cell++) {
        for (int mask = 0; mask < masks->count; mask++) {
            if (fabs(cells[cell]) != masks->original[mask]) continue;
            cells[cell] = copysign(masks->lowered[mask], cells[cell]);
            break;
        }
        if (fabs(cells[cell]) > ENS_VAST) cells[cell] *= masks->scale;
    }
}

/* Copies a row's scores from column `first` on, with -inf before and after them. */
static void copy_row(const ens_sentence *sentence, int row, int first, double *target,
                     ptrdiff_t size)
{
    const ptrdiff_t start = row * sentence->stride, end = sentence->n_words + 1;
    for (ptrdiff_t column = 0; column < first; column++) target[column] = -INFINITY;
    for (ptrdiff_t column = size - 8; column < size; column++) target[column] = -INFINITY;
    if (sentence->is_double) {
        for (ptrdiff_t column = first; column < end; column++)
            target[column] = ((const double *)sentence->scores)[start + column];
    } else {
        for (ptrdiff_t column = first; column < end; column++)
            target[column] = ((const float *)sentence->scores)[start + column];
    }
}

int ens_widen(const ens_sentence *sentence, ens_workspace *workspace, double slack,
              ens_sentence *wide, ens_masks *masks)
{
    const int n_words = sentence->n_words;
    const ptrdiff_t stride = ens_padded(n_words + 1), count = (n_words + 1) * stride;
    double *const cells = ens_reserve(workspace, ENS_MATRIX, count * sizeof(double));
    double largest = 0;
    if (!cells) return ENS_NO_MEMORY;
    for (int row = 0; row <= n_words; row++) {
        double *const target = cells + row * stride;
        const int first = sentence->phrases ? row + 1 : row ? 0 : n_words + 1;
        const int64_t kept = sentence->fixed && row ? sentence->fixed[row] : -1;
        copy_row(sentence, row, first, target, stride);
        const int is_plain = ens_are_within(target + first, n_words + 1 - first, ORDINARY);
        target[row] = -INFINITY;
        for (int column = first; !is_plain && column <= n_words; column++) {
            const double score = target[column];
            if (fabs(score) <= ORDINARY || score == -INFINITY) continue;
            if (!(score < INFINITY)) {
                workspace->row = row, workspace->column = column;
                return ENS_BAD_SCORE;
            }
            if ((kept < 0 || kept == column) && fabs(score) > largest) largest = fabs(score);
        }
        if (kept < 0) continue;
        const double score = target[kept];
        for (int column = 0; column <= n_words; column++) target[column] = -INFINITY;
        target[kept] = score;
    }
    masks->count = 0, masks->scale = 1, masks->largest = 0;
    if (largest) ens_lower_masks(cells, count, n_words, largest, slack, masks);
    *wide =
        (ens_sentence){cells, stride, n_words, 1, sentence->single_root, sentence->phrases, NULL};
    return ENS_OK;
}
