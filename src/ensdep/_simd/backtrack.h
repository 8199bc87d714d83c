/* Reading a tree from a chart's traces, in either layout.
 *
 * Each step takes one pending part from a queue, attaches one word, and queues up to three smaller
 * parts. No branch depends on the tree, since none could be predicted.
 */

#ifndef ENSDEP_BACKTRACK_SHARED
#define ENSDEP_BACKTRACK_SHARED
typedef struct {
    int head, word, far, first, last, split;
} attachment;

ENS_INLINE ens_pending *push(ens_pending *end, int head, int near, int far)
{
    end->head = (int16_t)head;
    end->near = (int16_t)near;
    end->far = (int16_t)far;
    return end + (near != far);
}

ENS_INLINE ens_pending *push_complete(ens_pending *end, int head, int far)
{
    end->near = (int16_t)head;
    end->far = (int16_t)far;
    return end + (head != far);
}

/* Queues the top of the tree. With one root, that is the two sides of word `root`, from 0. */
ENS_INLINE ens_pending *eisner_top(ens_pending *end, int n_words, int single_root, int root,
                                   int32_t *heads)
{
    if (!single_root) return push_complete(end, 0, n_words);
    heads[root] = 0;
    return push_complete(push_complete(end, root, 0), root, n_words - 1);
}

/* Position p of the chart is word p + `shift`. */
ENS_INLINE ens_pending *eisner_attach(attachment arc, ens_pending *end, int shift, int32_t *heads)
{
    heads[arc.word + shift - 1] = arc.head + shift;
    end = push_complete(end, arc.word, arc.far);
    end = push_complete(end, arc.first, arc.split - 1);
    return push_complete(end, arc.last, arc.split);
}

ENS_INLINE ens_pending *dpst_attach(attachment phrase, ens_pending *end, int32_t *heads)
{
    heads[phrase.word - 1] = phrase.head;
    end = push(end, phrase.head, phrase.last, phrase.far);
    end = push(end, phrase.word, phrase.first, phrase.word - 1);
    return push(end, phrase.word, phrase.word, phrase.last);
}
#endif

/* `part` is a complete item from its head, `near`, to `far`. Finds its head's outermost arc. */
ENS_INLINE attachment FN(eisner_read)(const T *chart, ens_layout layout, ens_pending part)
{
    const ptrdiff_t head = part.near, far = part.far, leftward = -(ptrdiff_t)(far < head);
    const ptrdiff_t start = far < head ? far : head, width = head + far - 2 * start;
    const T *const traces = chart + (layout.plane & leftward); /* LEFT's follows RIGHT's */
    const ptrdiff_t word = start + FN(split_of)(traces + ens_at(layout, ENS_RIGHT_TRACE, width, start));
    const ptrdiff_t first = word < head ? word : head, last = head + word - first;
    const int split = FN(split_of)(chart + ens_at(layout, ENS_FACING_TRACE, last - first, first));
    const attachment arc = {(int)head, (int)word, (int)far, (int)first, (int)last, (int)first + split};
    return arc;
}

/* `part` is the forest of words near:far, which hangs from `head`. Finds its first phrase. */
ENS_INLINE attachment FN(dpst_read)(const T *chart, ens_layout layout, ens_pending part)
{
    const int start = part.near, span = part.far - start;
    const int split = FN(split_of)(chart + ens_at(layout, ENS_FOREST_TRACE, span, start));
    const int width = part.head ? split : span; /* the whole sentence is one phrase */
    const int word = start + FN(split_of)(chart + ens_at(layout, ENS_PHRASE_TRACE, width, start));
    const attachment phrase = {part.head, word, part.far, start, start + width, 0};
    return phrase;
}
