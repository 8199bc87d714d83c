/* All that _decoders/grammars/_charts.pyx compiles: the grammars, and the passes that serve any of them. */
#include "best_tree.h"
#include "sums.h"

#include "siblings.h"
#include "valence.h"
#include "valence_siblings.h"

static const ens_grammar_rule *ens_grammar_for(int valence, int siblings, int inwards)
{
    if (!valence) return ens_siblings;
    if (siblings) return inwards ? ens_valence_siblings_inwards : ens_valence_siblings;
    return inwards ? ens_valence_inwards : ens_valence;
}

static const ens_row_kernels *ens_rows_of(const ens_kernels *kernels) { return kernels->rows; }
