/* The two chart recurrences, for one vector of items. chart.h gives the layouts and the rules.
 *
 * Eisner (1996), over positions s..t, with (+) the best:
 *
 *   FACING[s,t]    = (+) over s <  k <= t of RIGHT[s,k-1] + LEFT[k,t]
 *   RIGHT_ARC[s,t] = FACING[s,t] + score(s -> t)
 *   LEFT_ARC[s,t]  = FACING[s,t] + score(t -> s)
 *   LEFT[s,t]      = (+) over s <= k <  t of LEFT[s,k] + LEFT_ARC[k,t]
 *   RIGHT[s,t]     = (+) over s <  k <= t of RIGHT_ARC[s,k] + RIGHT[k,t]
 *
 * DPST (Shayegh et al. 2025, Eqs. 23 to 25), over words b:e, with PHRASE their H incl and FOREST
 * their H. A forest is split after its first phrase, which is the leftmost split of Eq. 24:
 *
 *   PHRASE[b:e] = score(b:e) + (+) over b < j <= e of FOREST[b:j-1] + FOREST[j:e]
 *   FOREST[b:e] =              (+) over b < j <= e of PHRASE[b:j] + FOREST[j:e]
 *
 * Every layout and instruction set adds the same two numbers for a split, and a maximum does not
 * depend on its order. So all of them fill a chart with the same bits.
 */

/* In one sentence's chart, the second part of a split does not start on a vector boundary. */
ENS_INLINE VEC FN(split_value)(const T *chart, ens_layout layout, ens_rule rule, ptrdiff_t width,
                               ptrdiff_t start, ptrdiff_t split)
{
    const T *const second = chart + ens_second(layout, rule, width, start, split);
    return V(add)(V(load)(chart + ens_first(layout, rule, start, split)),
                  layout.start == 1 ? V(load_shifted)(second, split & (LANES - 1))
                                    : V(load)(second));
}

typedef struct {
    FN(best_type) facing, left, right;
} FN(eisner_sums);

ENS_INLINE FN(eisner_sums) FN(no_splits)(void)
{
    FN(eisner_sums) sums;
    sums.facing = sums.left = sums.right = FN(best_nothing)();
    return sums;
}

/* Adds a split between 0 and `width`, which is `label` in every lane. With `earlier`, it lies
 * left of those added so far, and otherwise right of them. */
ENS_INLINE void FN(eisner_split)(const T *chart, ens_layout layout, ptrdiff_t width,
                                 ptrdiff_t start, ptrdiff_t split, VEC label, int earlier,
                                 FN(eisner_sums) *sums)
{
#define VALUE(plane) FN(split_value)(chart, layout, ens_eisner_rule(plane), width, start, split)
    sums->facing = FN(best_add)(sums->facing, VALUE(ENS_RIGHT_ARC), label, earlier);
    sums->left = FN(best_add)(sums->left, VALUE(ENS_LEFT), label, earlier);
    sums->right = FN(best_add)(sums->right, VALUE(ENS_RIGHT), label, earlier);
#undef VALUE
}

/* Adds splits from..to - 1 to the items of `n_widths` widths, which share the first parts. */
ENS_INLINE void FN(eisner_splits)(const T *chart, ens_layout layout, ptrdiff_t width, int n_widths,
                                  ptrdiff_t start, ptrdiff_t from, ptrdiff_t to,
                                  FN(eisner_sums) *sums)
{
    VEC label = LABEL(from);
    for (ptrdiff_t split = from; split < to; split++, label = V(add)(label, V(set)(1)))
        for (int wider = 0; wider < n_widths; wider++)
            FN(eisner_split)(chart, layout, width + wider, start, split, label, 0, sums + wider);
}

/* Completes the items from the sums over splits 2..width - 1. The splits left for last read what
 * was stored most recently, so the others do not wait for those stores. */
ENS_INLINE void FN(eisner_finish)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start,
                                  FN(eisner_sums) sums)
{
    T *const cell = chart + ens_at(layout, 0, width, start);
    const VEC last = LABEL(width);
    const VEC all_but_last = V(load)(chart + ens_at(layout, ENS_RIGHT, width - 1, start));
    sums.facing = FN(best_add)(sums.facing, all_but_last, last, 0);
    if (width > 1) FN(eisner_split)(chart, layout, width, start, 1, LABEL(1), 1, &sums);
    const VEC facing = sums.facing.value;
    const VEC right_arc = V(add)(facing, V(load)(cell + ENS_RIGHT_ARC * layout.plane));
    const VEC left_arc = V(add)(facing, V(load)(chart + ens_leftward(layout, width, start)));
    sums.left = FN(best_add)(sums.left, left_arc, LABEL(0), 1);
    sums.right = FN(best_add)(sums.right, right_arc, last, 0);
    const VEC left = sums.left.value, right = sums.right.value;
    V(store)(cell + ENS_LEFT * layout.plane, left);
    V(store)(cell + ENS_RIGHT * layout.plane, right);
    V(store)(cell + ENS_LEFT_ARC * layout.plane, left_arc);
    V(store)(cell + ENS_RIGHT_ARC * layout.plane, right_arc);
    V(store)(cell + ENS_FACING_TRACE * layout.plane, sums.facing.split);
    V(store)(cell + ENS_LEFT_TRACE * layout.plane, sums.left.split);
    V(store)(cell + ENS_RIGHT_TRACE * layout.plane, sums.right.split);
}

ENS_INLINE void FN(eisner_items)(T *chart, ens_layout layout, ptrdiff_t width, ptrdiff_t start)
{
    FN(eisner_sums) sums = FN(no_splits)();
    FN(eisner_splits)(chart, layout, width, 1, start, 2, width, &sums);
    FN(eisner_finish)(chart, layout, width, start, sums);
}

/* Copies the arcs of one width into one sentence's chart of `size` positions; width 0 is the
 * empty items. With one root the chart covers the words alone. With several, ROOT comes first. */
ENS_INLINE void FN(eisner_load)(T *chart, ens_layout layout, int size, ptrdiff_t width,
                                const T *scores, ptrdiff_t stride, int single_root)
{
    if (!width) {
        for (int start = 0; start < size; start += LANES) {
            V(store)(chart + ens_at(layout, ENS_RIGHT, 0, start), V(set)(0));
            V(store)(chart + ens_at(layout, ENS_LEFT, 0, start), V(set)(0));
        }
    } else if (width < size) {
        T *const right = chart + ens_at(layout, ENS_RIGHT_ARC, width, 0);
        T *const left = chart + ens_at(layout, ENS_LEFT_ARC, width, 0);
        const T *diagonal = single_root ? scores + stride + 1 : scores;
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
    FN(best_type) around = FN(best_nothing)(), forest = FN(best_nothing)();
    const VEC last = LABEL(width);
    VEC label = LABEL(2);
#define ADD(split, label, earlier)                                           \
    around = FN(best_add)(around, VALUE(ENS_PHRASE, split), label, earlier); \
    forest = FN(best_add)(forest, VALUE(ENS_FOREST, split), label, earlier)
#define VALUE(plane, split) \
    FN(split_value)(chart, layout, ens_dpst_rule(plane), width, start, split)
    for (ptrdiff_t split = 2; split < width; split++, label = V(add)(label, V(set)(1))) {
        ADD(split, label, 0);
    }
    around = FN(best_add)(around, V(load)(chart + ens_at(layout, ENS_FOREST, width - 1, start)),
                          last, 0);
    if (width > 1) {
        ADD(1, LABEL(1), 1);
    }
#undef ADD
#undef VALUE
    const VEC inner = around.value;
    const VEC phrase = V(add)(inner, V(load)(cell + ENS_PHRASE * layout.plane));
    forest = FN(best_add)(forest, phrase, last, 1); /* on a tie, including the phrase wins */
    const VEC whole = forest.value;
    V(store)(cell + ENS_FOREST * layout.plane, whole);
    V(store)(cell + ENS_PHRASE * layout.plane, phrase);
    V(store)(cell + ENS_FOREST_TRACE * layout.plane, forest.split);
    V(store)(cell + ENS_PHRASE_TRACE * layout.plane, around.split);
}
