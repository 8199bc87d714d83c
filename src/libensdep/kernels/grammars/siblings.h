/* Arcs and pairs of adjacent siblings (McDonald and Pereira 2006), in the notation of rules.h.
 *
 *   HALF[h,h]    = 1
 *   SPACING[h,e] = sum over h <= k < e of HALF[h,k] HALF[e,k+1]
 *   ARC[h,e]     = ATTACH[h,e] HALF[e,h+1]                              e is h's nearest dependent
 *                + ATTACH[h,e] sum over h < k < e of ARC[h,k] SPACING[k,e] SIBLING[h,e,k]
 *   HALF[h,e]    = sum over h < k <= e of ARC[h,k] HALF[k,e]            k is h's outermost
 */
#include "rules.h"

static const ens_grammar ens_siblings = {
    {HALF, ONE_WORD},
    {SPACING, FROM_H, {HALF, H, K}, {HALF, E, AFTER_K}},
    {ARC, NO_SPLIT, {HALF, E, AFTER_H}, {ATTACH_0, H, E}},
    {ARC, SIBLINGS, {ARC, H, K}, {SPACING, K, E}, {{ATTACH_0, H, E}}},
    {HALF, UP_TO_E, {ARC, H, K}, {HALF, K, E}},
};
