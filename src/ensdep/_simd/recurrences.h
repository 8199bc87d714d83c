/* The two chart recurrences, for one vector of items. chart.h gives the layouts and the rules.
 *
 * Eisner (1996), over positions s..t, with (+) the best or the sum:
 *
 *   FACING[s,t]    = (+) over s <= k <  t of RIGHT[s,k] + LEFT[k+1,t]
 *   RIGHT_ARC[s,t] = FACING[s,t] + score(s -> t)
 *   LEFT_ARC[s,t]  = FACING[s,t] + score(t -> s)
 *   LEFT[s,t]      = (+) over s <= k <  t of LEFT[s,k] + LEFT_ARC[k,t]
 *   RIGHT[s,t]     = (+) over s <  k <= t of RIGHT_ARC[s,k] + RIGHT[k,t]
 *
 * DPST (Shayegh et al. 2025, Eqs. 23 to 25), over words b:e:
 *
 *   AROUND[b:e] = (+) over b <= j < e of FOREST[b:j] + FOREST[j+1:e]
 *   PHRASE[b:e] = AROUND[b:e] + score(b:e)
 *   FOREST[b:e] = PHRASE[b:e] (+) the (+) over b < j < e of FOREST[b:j] + FOREST[j:e]
 *
 * Every layout and instruction set adds the same two numbers for a split, and a maximum does not
 * depend on its order. So all of them fill a chart with the same bits.
 */

ENS_INLINE VEC FN(split_value)(const T *chart, ens_layout layout, ens_rule rule, ptrdiff_t width,
                               ptrdiff_t start, ptrdiff_t split)
{
    return V(add)(V(load)(chart + ens_first(layout, rule, start, split)),
                  V(load)(chart + ens_second(layout, rule, width, start, split)));
}

typedef struct {
    SUM(type) facing, left, right;
} FN(eisner_sums);

ENS_INLINE FN(eisner_sums) FN(no_splits)(void)
{
    FN(eisner_sums) sums;
    sums.facing = sums.left = sums.right = SUM(nothing)();
    return sums;
}

/* Adds splits from..to - 1, which lie strictly between 0 and `width`. */
ENS_INLINE void FN(eisner_splits)(const T *chart, ens_layout layout, ptrdiff_t width,
                                  ptrdiff_t start, ptrdiff_t from, ptrdiff_t to,
                                  FN(eisner_sums) *sums)
{
    for (ptrdiff_t split = from; split < to; split++) {
#define VALUE(plane) FN(split_value)(chart, layout, ens_eisner_rule(plane), width, start, split)
        sums->facing = SUM(add)(sums->facing, VALUE(ENS_FACING));
        sums->left = SUM(add)(sums->left, VALUE(ENS_LEFT));
        sums->right = SUM(add)(sums->right, VALUE(ENS_RIGHT));
#undef VALUE
    }
}

/* Completes the items from the sums over splits 2..width - 1. The splits left for last read what
 * was stored most recently, so the others do not wait for those stores. */
ENS_INLINE void FN(eisner_finish)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start,
                                  FN(eisner_sums) sums)
{
    T *const cell = chart + ens_at(layout, 0, width, start);
    if (width > 1) FN(eisner_splits)(chart, layout, width, start, 1, 2, &sums);
    const VEC rest = V(load)(chart + ens_at(layout, ENS_LEFT, width - 1, start + 1));
    const VEC facing = SUM(value)(SUM(add)(sums.facing, rest));
    const VEC right_arc = V(add)(facing, V(load)(cell + ENS_RIGHT_ARC * layout.plane));
    const VEC left_arc = V(add)(facing, V(load)(cell + ENS_LEFT_ARC * layout.plane));
    V(store)(cell + ENS_LEFT * layout.plane, SUM(value)(SUM(add)(sums.left, left_arc)));
    V(store)(cell + ENS_RIGHT * layout.plane, SUM(value)(SUM(add)(sums.right, right_arc)));
    V(store)(cell + ENS_LEFT_ARC * layout.plane, left_arc);
    V(store)(cell + ENS_RIGHT_ARC * layout.plane, right_arc);
    V(store)(cell + ENS_FACING * layout.plane, facing);
}

ENS_INLINE void FN(eisner_items)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start)
{
    FN(eisner_sums) sums = FN(no_splits)();
    FN(eisner_splits)(chart, layout, width, start, 2, width, &sums);
    FN(eisner_finish)(chart, layout, width, start, sums);
}

/* Starts one sentence's chart of `size` positions: empty items, and the arcs' scores by diagonal.
 * With one root the chart covers the words alone. With several, ROOT is its first position. */
ENS_INLINE void FN(eisner_load)(T *chart, ens_layout layout, int size, const T *scores,
                                ptrdiff_t stride, int single_root)
{
    const T *const corner = single_root ? scores + stride + 1 : scores;
    for (int start = 0; start < size; start += LANES) {
        V(store)(chart + ens_at(layout, ENS_RIGHT, 0, start), V(set)(0));
        V(store)(chart + ens_at(layout, ENS_LEFT, 0, start), V(set)(0));
    }
    for (int width = 1; width < size; width++) {
        T *const right = chart + ens_at(layout, ENS_RIGHT_ARC, width, 0);
        T *const left = chart + ens_at(layout, ENS_LEFT_ARC, width, 0);
        const T *diagonal = corner;
        for (int start = 0; start < size - width; start++, diagonal += stride + 1) {
            right[start] = diagonal[width * stride];
            left[start] = diagonal[width];
        }
        if (!single_root) left[0] = V(worst);
    }
}

ENS_INLINE void FN(dpst_items)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start)
{
    T *const cell = chart + ens_at(layout, 0, width, start);
    SUM(type) around = SUM(nothing)(), forest = SUM(nothing)();
#define VALUE(plane, split) \
    FN(split_value)(chart, layout, ens_dpst_rule(plane), width, start, split)
    for (ptrdiff_t split = width - 1; split > 0; split--) {
        around = SUM(add)(around, VALUE(ENS_AROUND, split));
        forest = SUM(add)(forest, VALUE(ENS_FOREST, split));
    }
    const VEC inner = SUM(value)(SUM(add)(around, VALUE(ENS_AROUND, 0)));
#undef VALUE
    const VEC phrase = V(add)(inner, V(load)(cell + ENS_PHRASE * layout.plane));
    V(store)(cell + ENS_FOREST * layout.plane, SUM(value)(SUM(add)(forest, phrase)));
    V(store)(cell + ENS_PHRASE * layout.plane, phrase);
    V(store)(cell + ENS_AROUND * layout.plane, inner);
}
