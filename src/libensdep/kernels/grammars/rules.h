/* The notation in which a grammar is written.
 *
 * A grammar is a list of rules over split-head items (Eisner and Satta 1999). X[h,e] is the item
 * of kind X that starts at the head h and reaches to e. A rule is written for e to the right of h,
 * and holds mirrored for the left. It says
 *
 *     item[h,e] += (sum over k of first * second) * weights[0] * weights[1]
 *
 * where the sum is a maximum for the best tree. The rules of one item stand together, below those
 * of every item of the same width that they use. A sentence of n words weighs
 *
 *     sum over r of ROOT[r] * HALF[r,0] * HALF[r,n-1]
 *
 * The best tree, the partition function and the expected counts all follow from the one list.
 */
#ifndef ENSDEP_GRAMMARS_RULES_H
#define ENSDEP_GRAMMARS_RULES_H

#include "row_kernels.h"

/* The kinds of cell in a chart. A grammar has memory only for those that it names. */
enum ens_plane {
    ONE, /* the factor that a rule leaves out */
    /* The caller's scores, of words, arcs and pairs of siblings. The digit is the valence. */
    ROOT,
    GO_0,
    GO_1,
    STOP_0,
    STOP_1,
    ATTACH_0,
    ATTACH_1,
    SIBLING,
    /* Items. A derivation has the item ARC[h,e] exactly if its tree has the arc h -> e. */
    HALF, /* h with all its descendants on one side, of which e is the last */
    ARC,
    SPACING, /* the words between two neighbouring siblings; the same from either end */
    OUTER_ARC,
    INNER_ARC,
    INNER_HALF,
    N_PLANES
};

/* In order, from the head outwards. */
enum ens_position { H, AFTER_H, K, AFTER_K, E };

enum ens_splits {
    ONE_WORD, /* the rule is for e = h. All others are for wider items. */
    NO_SPLIT,
    FROM_H,  /* h <= k < e */
    INSIDE,  /* h < k < e */
    UP_TO_E, /* h < k <= e */
    SIBLINGS /* h < k < e, and each term is multiplied by SIBLING[h,e,k] */
};

typedef struct {
    enum ens_plane plane;
    enum ens_position from, to;
} ens_factor;

typedef struct {
    enum ens_plane item;
    enum ens_splits splits;
    ens_factor first, second, weights[2]; /* the weights are scores, never items */
} ens_grammar_rule;

/* The list ends at the first rule that is left empty. */
typedef ens_grammar_rule ens_grammar[ENS_MAX_RULES + 1];

#endif
