/* The dependency model with valence (Klein and Manning 2004), in the notation of rules.h. */
#include "rules.h"

/* Nearest dependent first. The valence is 0 exactly where a half is empty, so items need not carry
 * it. The nearest dependent pays for the final stop, so one HALF serves before and after that stop.
 *
 *   HALF[h,h] = STOP_0[h]
 *   ARC[h,e]  = GO_0[h] ATTACH_0[h,e] STOP_1[h] HALF[e,h+1]
 *             + GO_1[h] ATTACH_1[h,e] sum over h < k < e of HALF[h,k] HALF[e,k+1]
 *   HALF[h,e] = sum over h < k <= e of ARC[h,k] HALF[k,e]
 */
static const ens_grammar ens_valence = {
    {HALF, ONE_WORD, {STOP_0, H, H}},
    {ARC, NO_SPLIT, {HALF, E, AFTER_H}, {ATTACH_0, H, E}, {{GO_0, H, H}, {STOP_1, H, H}}},
    {ARC, INSIDE, {HALF, H, K}, {HALF, E, AFTER_K}, {{ATTACH_1, H, E}, {GO_1, H, H}}},
    {HALF, UP_TO_E, {ARC, H, K}, {HALF, K, E}},
};

/* Outermost dependent first. An arc's valence now depends on what lies beyond it, so it is scored
 * both ways. INNER_HALF is a half whose head has another dependent further out.
 *
 *   HALF[h,h]       = STOP_0[h]
 *   INNER_HALF[h,h] = STOP_1[h]
 *   ARC[h,e]        = sum over h <= k < e of INNER_HALF[h,k] HALF[e,k+1]
 *   OUTER_ARC[h,e]  = ARC[h,e] ATTACH_0[h,e] GO_0[h]
 *   INNER_ARC[h,e]  = ARC[h,e] ATTACH_1[h,e] GO_1[h]
 *   HALF[h,e]       = sum over h < k <= e of OUTER_ARC[h,k] HALF[k,e]
 *   INNER_HALF[h,e] = sum over h < k <= e of INNER_ARC[h,k] HALF[k,e]
 */
static const ens_grammar ens_valence_inwards = {
    {HALF, ONE_WORD, {STOP_0, H, H}},
    {INNER_HALF, ONE_WORD, {STOP_1, H, H}},
    {ARC, FROM_H, {INNER_HALF, H, K}, {HALF, E, AFTER_K}},
    {OUTER_ARC, NO_SPLIT, {ARC, H, E}, {ATTACH_0, H, E}, {{GO_0, H, H}}},
    {INNER_ARC, NO_SPLIT, {ARC, H, E}, {ATTACH_1, H, E}, {{GO_1, H, H}}},
    {HALF, UP_TO_E, {OUTER_ARC, H, K}, {HALF, K, E}},
    {INNER_HALF, UP_TO_E, {INNER_ARC, H, K}, {HALF, K, E}},
};
