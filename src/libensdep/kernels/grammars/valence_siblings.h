/* The model with valence in which a dependent also sees the sibling that was generated before it
 * (Yang et al. 2020), in the notation of rules.h. It joins the ideas of valence.h and siblings.h.
 * In SIBLING[h,e,k], e is always the outer of the two.
 */
#include "rules.h"

/* Nearest dependent first.
 *
 *   HALF[h,h]    = STOP_0[h]
 *   SPACING[h,e] = sum over h <= k < e of HALF[h,k] HALF[e,k+1]
 *   ARC[h,e]     = GO_0[h] ATTACH_0[h,e] STOP_1[h] HALF[e,h+1]
 *                + GO_1[h] ATTACH_1[h,e]
 *                  sum over h < k < e of ARC[h,k] SPACING[k,e] SIBLING[h,e,k]
 *   HALF[h,e]    = sum over h < k <= e of ARC[h,k] HALF[k,e]
 */
static const ens_grammar ens_valence_siblings = {
    {HALF, ONE_WORD, {STOP_0, H, H}},
    {SPACING, FROM_H, {HALF, H, K}, {HALF, E, AFTER_K}},
    {ARC, NO_SPLIT, {HALF, E, AFTER_H}, {ATTACH_0, H, E}, {{GO_0, H, H}, {STOP_1, H, H}}},
    {ARC, SIBLINGS, {ARC, H, K}, {SPACING, K, E}, {{ATTACH_1, H, E}, {GO_1, H, H}}},
    {HALF, UP_TO_E, {ARC, H, K}, {HALF, K, E}},
};

/* Outermost dependent first.
 *
 *   HALF[h,h]      = STOP_0[h]
 *   SPACING[h,e]   = sum over h <= k < e of HALF[h,k] HALF[e,k+1]
 *   ARC[h,e]       = STOP_1[h] HALF[e,h+1]
 *                  + sum over h < k < e of INNER_ARC[h,k] SPACING[k,e] SIBLING[h,e,k]
 *   OUTER_ARC[h,e] = ARC[h,e] ATTACH_0[h,e] GO_0[h]
 *   INNER_ARC[h,e] = ARC[h,e] ATTACH_1[h,e] GO_1[h]
 *   HALF[h,e]      = sum over h < k <= e of OUTER_ARC[h,k] HALF[k,e]
 */
static const ens_grammar ens_valence_siblings_inwards = {
    {HALF, ONE_WORD, {STOP_0, H, H}},
    {SPACING, FROM_H, {HALF, H, K}, {HALF, E, AFTER_K}},
    {ARC, NO_SPLIT, {HALF, E, AFTER_H}, {STOP_1, H, H}},
    {ARC, SIBLINGS, {INNER_ARC, H, K}, {SPACING, K, E}},
    {OUTER_ARC, NO_SPLIT, {ARC, H, E}, {ATTACH_0, H, E}, {{GO_0, H, H}}},
    {INNER_ARC, NO_SPLIT, {ARC, H, E}, {ATTACH_1, H, E}, {{GO_1, H, H}}},
    {HALF, UP_TO_E, {OUTER_ARC, H, K}, {HALF, K, E}},
};
