/* What keeps a HEAD column from being a projective tree, found in linear time. */
#include <string.h>

#include "core.h"
#include "kernels/bits.h"

/* In a projective forest, a phrase's first word comes from children to the left alone. */
int ens_find_plain_phrases(const int32_t *heads, int n_words, int32_t *first, int32_t *last)
{
    int full = 1;
    for (int word = 0; word <= n_words; word++) first[word] = last[word] = word;
    for (int word = 0; word < n_words; word++) full &= (uint32_t)heads[word] <= (uint32_t)n_words;
    for (ptrdiff_t word = 1, mirror = n_words; full && word <= n_words; word++, mirror--) {
        const ptrdiff_t head = heads[word - 1], other = heads[mirror - 1];
        first[head] = smaller(first[head], first[word]);
        last[other] = larger(last[other], last[mirror]);
    }
    return full;
}

int ens_shape_faults(const int32_t *heads, int n_words, int32_t *visitor)
{
    int n_roots = 0, faults = 0;
    for (int word = 0; word < n_words; word++) {
        visitor[word] = -1;
        n_roots += heads[word] == 0;
        faults |= heads[word] < 0 ? ENS_INCOMPLETE : 0;
    }
    for (int word = 0; word < n_words; word++) {
        int node = word;
        for (; node >= 0 && visitor[node] < 0; node = heads[node] - 1) visitor[node] = word;
        if (node >= 0 && visitor[node] == word) faults |= ENS_CYCLE;
    }
    if (n_words && n_roots != 1) faults |= n_roots ? ENS_MANY_ROOTS : ENS_NO_ROOT;
    return faults;
}

/* Each round at least doubles how far up every word has looked. Following the heads one by one
 * takes fewer steps, but branches on each. */
int ens_is_tree(const int32_t *heads, int n_words, int single_root, int32_t *above)
{
    int n_roots = 0, has_loop = 0, pending = n_words > 2;
    above[0] = 0;
    for (int word = 1; word <= n_words; word++) {
        const int head = heads[word - 1];
        n_roots += !head;
        above[word] = heads[head - (head != 0)] & -(head != 0);
        has_loop |= above[word] == word;
    }
    if (has_loop | !n_roots | (single_root & (n_roots > 1))) return 0;
    for (int reach = 2; pending && reach < n_words; reach *= 4) {
        pending = 0;
        for (int word = 1; word <= n_words; word++)
            pending |= above[word] = above[above[above[above[word]]]];
    }
    return !pending;
}

/* Whether a word's head has its own head under their arc, or at one of its ends. */
ENS_INLINE int spans_grandparent(const int32_t *heads, int64_t word)
{
    const int64_t head = heads[word - 1], above = heads[head - (head != 0)] | -(head == 0);
    return (above - word) * (above - head) <= 0;
}

/* With a bit for each position: whether an arc starts under one that ends before it does. With
 * `n_roots`, the same loop does the rest of ens_count_projective_roots. */
ENS_INLINE int has_short_crossing(const int32_t *heads, int n_words, int *n_roots)
{
    uint64_t waiting[64]; /* the dependents to the left of each head; 63 takes abstentions */
    uint64_t covered = 0, crossed = 0, bit = 1;
    memset(waiting, 0, (n_words + 1) * sizeof *waiting);
    waiting[63] = 0;
    for (int word = 1; word <= n_words; word++) {
        if (n_roots) {
            if ((uint32_t)heads[word - 1] > (uint32_t)n_words) return 1;
            crossed |= spans_grandparent(heads, word);
            *n_roots += heads[word - 1] == 0;
        }
        const int head = heads[word - 1] & 63;
        bit <<= 1;
        /* Where the arcs that end here start. */
        const uint64_t starts = waiting[word] | ((uint64_t)1 << head & (bit - 1));
        waiting[head] |= bit;
        crossed |= starts & covered;
        covered |= (starts ^ (0 - starts)) & (bit - 1);
    }
    return crossed != 0;
}

int ens_has_crossing(const int32_t *heads, int n_words, int32_t *scratch)
{
    if (n_words < 63) return has_short_crossing(heads, n_words, NULL);
    /* The far ends of the longest arcs at each position. */
    int32_t *const leftmost = scratch, *const rightmost = leftmost + n_words + 1;
    int32_t *const starts = rightmost + n_words + 1;
    for (int word = 0; word <= n_words; word++) leftmost[word] = rightmost[word] = word;
    for (int word = 1; word <= n_words; word++) {
        const int head = heads[word - 1] >= 0 ? heads[word - 1] : word;
        leftmost[word] = smaller(leftmost[word], head);
        rightmost[word] = larger(rightmost[word], head);
        leftmost[head] = smaller(leftmost[head], word);
        rightmost[head] = larger(rightmost[head], word);
    }
    starts[0] = 0;
    rightmost[0] = n_words + 1; /* a sentinel: nothing starts left of position 0 */
    for (int word = 1, depth = 0; word <= n_words; word++) {
        while (rightmost[starts[depth]] <= word) depth--;
        /* The innermost arc that passes over this word must also pass over its arcs. */
        if (starts[depth] > leftmost[word]) return 1;
        starts[++depth] = word;
    }
    return 0;
}

/* Where no arcs cross, a cycle's longest arc spans its grandparent. Looking for that takes no
 * branch that depends on the tree, so it is much faster than following the heads. */
int ens_count_projective_roots(const int32_t *heads, int n_words, int32_t *scratch)
{
    int n_roots = 0;
    if (n_words < 63) return has_short_crossing(heads, n_words, &n_roots) ? 0 : n_roots;
    for (int word = 1; word <= n_words; word++) {
        if ((uint32_t)heads[word - 1] > (uint32_t)n_words || spans_grandparent(heads, word))
            return 0;
        n_roots += heads[word - 1] == 0;
    }
    return ens_has_crossing(heads, n_words, scratch) ? 0 : n_roots;
}
