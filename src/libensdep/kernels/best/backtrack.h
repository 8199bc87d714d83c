/* Reading a tree from a chart's traces, in either layout.
 *
 * Each step takes one pending part, attaches one word, and appends up to three smaller parts. No
 * branch depends on the tree, since none could be predicted. Every trace names a real split, even
 * in an item that is impossible, so the steps stay inside the chart whatever it holds.
 */

#ifndef ENSDEP_BACKTRACK_SHARED
#define ENSDEP_BACKTRACK_SHARED
/* Appends the part between positions `from` and `to`, unless it is empty. */
ENS_INLINE ens_pending *push(ens_pending *end, ptrdiff_t from, ptrdiff_t to, ptrdiff_t head)
{
    *end = (ens_pending)from | (ens_pending)to << 16 | (ens_pending)head << 32;
    return end + (from != to);
}

/* Appends the top of the tree. With one root, that is the two sides of word `root`, from 0. */
ENS_INLINE ens_pending *eisner_top(ens_pending *end, int n_words, int single_root, int root,
                                   int32_t *heads)
{
    if (!single_root) return push(end, 0, n_words, 0);
    heads[root] = 0;
    return push(push(end, root, 0, 0), root, n_words - 1, 0);
}
#endif

/* `part` is a complete item from its head to its far end. Position p is word p + `shift`. */
ENS_INLINE ens_pending *FN(eisner_step)(const T *chart, ens_layout layout, ens_pending part,
                                        ens_pending *end, ptrdiff_t shift, int32_t *heads)
{
    const ptrdiff_t head = part & 0xffff, edge = (ptrdiff_t)(part >> 16);
    const ptrdiff_t start = edge < head ? edge : head, width = head + edge - 2 * start;
    const ptrdiff_t side = edge < head ? layout.plane : 0; /* LEFT's trace follows RIGHT's */
    const ptrdiff_t word =
        start + FN(split_of)(chart + side + ens_at(layout, ENS_RIGHT_TRACE, width, start));
    const ptrdiff_t first = word < head ? word : head, last = head + word - first;
    const ptrdiff_t split =
        first + FN(split_of)(chart + ens_at(layout, ENS_FACING_TRACE, last - first, first));
    heads[word + shift - 1] = (int32_t)(head + shift);
    return push(push(push(end, word, edge, 0), first, split - 1, 0), last, split, 0);
}

/* `part` is a forest and the head that it hangs from. The step takes its first phrase. */
ENS_INLINE ens_pending *FN(dpst_step)(const T *chart, ens_layout layout, ens_pending part,
                                      ens_pending *end, int32_t *heads)
{
    const ptrdiff_t start = part & 0xffff, edge = part >> 16 & 0xffff,
                    head = (ptrdiff_t)(part >> 32);
    const ptrdiff_t split =
        FN(split_of)(chart + ens_at(layout, ENS_FOREST_TRACE, edge - start, start));
    const ptrdiff_t width = head ? split : edge - start; /* the whole sentence is one phrase */
    const ptrdiff_t word =
        start + FN(split_of)(chart + ens_at(layout, ENS_PHRASE_TRACE, width, start));
    heads[word - 1] = (int32_t)head;
    return push(push(push(end, start + width, edge, head), start, word - 1, word), word,
                start + width, word);
}
