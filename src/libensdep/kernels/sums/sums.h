/* Sums over trees: one inside-outside pass and one elimination, built on each kind of number. */
#include "numbers.h"
#include "weights.h"

#define MAX_VECTORS 4
#define N(op) JOIN(KIND, op)
#define FN(name) JOIN(name, KIND)
#define NUMBER N(number)
#define GET(cell) N(get)(lanes, cell, c.part)
#define PUT(cell, number) N(put)(lanes, cell, c.part, number)
#define LOAD(cells) N(get)(1, cells, c.part)
#define STORE(cells, numbers) N(put)(1, cells, c.part, numbers)
#define AT(k, j) ((k)*c.row + (j)*cell_size(lanes))

#define KIND plain
#include "cells.h"
#include "all_trees.h"
#include "projective.h"
#undef KIND

#define KIND dual
#include "cells.h"
#include "all_trees.h"
#include "projective.h"
#undef KIND

#define KIND wide
#include "cells.h"
#include "all_trees.h"
#include "projective.h"
#undef KIND

#undef AT
#undef STORE
#undef LOAD
#undef PUT
#undef GET
#undef FN
#undef N

#define DEFINE_SUM(name, kind, lanes)                                                      \
    static int name(ens_sum_group *group, void *scratch, ens_cancellation *cancellation)   \
    {                                                                                      \
        const int n_words = group->n_words[0], count = group->n_sentences;                 \
        double *const rest = (double *)scratch + (count + 2) * ens_padded(n_words + 1);    \
        group->line = (double *)scratch, group->failed = 0;                                \
        group->chart.part = (ptrdiff_t)ens_sum_cells(n_words, group->projective, count);   \
        return group->projective ? sum_projective_##kind(lanes, group, rest, cancellation) \
                                 : sum_all_trees_##kind(lanes, group, rest, cancellation); \
    }

DEFINE_SUM(group_sums, plain, f64_lanes > 1)
DEFINE_SUM(plain_sums, plain, 0)
DEFINE_SUM(dual_sums, dual, 0)
DEFINE_SUM(wide_sums, wide, 0)
