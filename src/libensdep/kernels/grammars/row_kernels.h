/* The vector kernels under every grammar. They apply one rule to a row: all items of one kind,
 * side and width, in all sentences of a group. rows.h builds them for each instruction set.
 *
 * A row is followed by a vector of cells of weight 0, so that no kernel has a remainder to handle.
 */
#ifndef ENSDEP_GRAMMARS_ROW_KERNELS_H
#define ENSDEP_GRAMMARS_ROW_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#define ENS_MAX_GROUP 16
#define ENS_ROW_PADDING 64 /* bytes */

/* For the best tree, each item has a trace: split * ENS_MAX_RULES + rule, as a number in a cell. */
#define ENS_MAX_RULES 8

/* How a chart holds and adds weights. All but PLAIN_SUM hold their logarithms. */
enum ens_semiring { ENS_BEST_FLOAT32, ENS_BEST_FLOAT64, ENS_PLAIN_SUM, ENS_LOG_SUM };

/* Where a rule's rows start, in cells from the start of the chart, and how far each split moves
 * them. `sibling` is 0 for a rule without that factor. */
typedef struct {
    ptrdiff_t item, weights[2], first, second, sibling, trace;
    ptrdiff_t first_step, second_step, sibling_step;
    ptrdiff_t n_cells;
    int n_splits;
    int first_trace; /* that of the first split */
    int adds;        /* an earlier rule has begun the item */
} ens_row;

typedef struct ens_row_kernels {
    void (*inside[4])(void *chart, const ens_row *row); /* by ens_semiring */
    /* Shares each item's expected count among its factors. `counts` is laid out like `chart`, but
     * a sibling's count replaces its weight, which no other rule reads. NULL for the best tree. */
    void (*outside[4])(double *chart, double *counts, const ens_row *row);
    /* peaks = max(peaks, cells) */
    void (*raise_peaks)(double *peaks, const double *cells, ptrdiff_t n_cells);
    /* cells = exp(cells - shifts) */
    void (*exponentiate)(double *cells, const double *shifts, ptrdiff_t n_cells);
    /* Copies float i of each of `n_sentences` runs to chart[cells[i] + sentence], unless cells[i]
     * is 0. Only the first n_active[i] sentences have it, and the others get -inf. The runs have
     * four floats or more, and their number is a multiple of the cells in a vector. Further runs,
     * up to ENS_MAX_GROUP, must be readable. Returns a bit for each sentence that has a score that
     * is not below `limit`. */
    uint64_t (*transpose)(const float *const *runs, int n_sentences, int length,
                          const ptrdiff_t *cells, const int *n_active, float limit, void *chart,
                          int cell_size);
    int n_lanes[2]; /* of float32 and of float64 */
} ens_row_kernels;

#endif
