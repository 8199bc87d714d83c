/* The distribution over one sentence's trees, for any scores: what sums.c, moments.c and samples.c
 * share. Each square has rows ens_padded(n_words + 1) apart. */
#ifndef ENSDEP_DISTRIBUTION_H
#define ENSDEP_DISTRIBUTION_H

#include "core.h"

typedef struct ens_distribution {
    ens_sentence given;
    ens_workspace *workspace;
    int n_words, projective;
    ptrdiff_t stride, square;
    double *scores; /* in the MATRIX buffer: they give the same probabilities as the given ones */
    ens_masks masks;
    int underflows;    /* whether plain weights are known to fail */
    int is_centred;    /* whether the best tree's arcs now score 0 */
    double best_total; /* then, its total in the given scores */
    double shortfall;  /* and how far it lay below its words' best heads */
    int first_word;    /* the word that traded places with word 1 in the chart, or 1 */
    /* Three squares of the caller's. */
    double *marginals, *covariances, *spare;
    ens_sum_group sum; /* log Z of `scores`, the expectation, and the chart */
    int kind;          /* of the chart's numbers */
} ens_distribution;

enum { ENS_VALUES, ENS_MARGINALS, ENS_COVARIANCES }; /* what is wanted; the last two are bits */

ENS_INLINE ptrdiff_t ens_square(int n_words) { return (n_words + 1) * ens_padded(n_words + 1); }

/* Checks and copies the scores. The INDEX buffer gets `n_squares`, of which it takes the first
 * three.
 */
int ens_open_distribution(ens_distribution *own, const ens_batch *batch, ptrdiff_t index,
                          int projective, int n_squares, ens_workspace *workspace);

/* Takes the score of the best tree's arc off each word's row, if any score is large or `always`.
 * The likely trees then have small totals, so that log Z and expectations keep their digits. */
int ens_centre(ens_distribution *own, int always);

/* Sums over the trees, on wide numbers where plain ones would underflow. With a `direction`, which
 * may be `scores` itself, it also finds the expected total of that. */
int ens_sum(ens_distribution *own, const double *direction, int wanted);

/* Sets the marginals that cannot be told from rounding errors to 0. */
void ens_drop_rounding(ens_distribution *own);

/* Writes a square times `factor` to one sentence of a result with the batch's shape and type. */
void ens_write_square(const ens_distribution *own, const double *square, double factor,
                      const ens_batch *batch, ptrdiff_t index, void *result);

#endif
