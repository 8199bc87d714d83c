/* The layouts of a chart, and the rules that build its items.
 *
 * An item is a span in one plane. For one sentence the chart is [width][plane][start] and a cell
 * is a number, so the spans of one width fill a vector. For a group of sentences it is
 * [start][width][plane], and a cell is a vector with one sentence in each lane.
 */
#ifndef ENSDEP_CHART_H
#define ENSDEP_CHART_H

/* Eisner's items over positions start..start + width. An arc's plane holds its score at first. */
enum ens_eisner_plane {
    ENS_RIGHT_ARC, /* incomplete: first -> last */
    ENS_RIGHT,     /* complete, headed by its first position */
    ENS_LEFT,      /* complete, headed by its last position */
    ENS_LEFT_ARC,  /* incomplete: last -> first */
    /* What the way back down needs of each sum: its best split. FACING is two complete items back
     * to back, before an arc joins their heads. */
    ENS_FACING_TRACE,
    ENS_RIGHT_TRACE,
    ENS_LEFT_TRACE,
    ENS_EISNER_PLANES
};

/* The chart of best/two_products.h. A split joins one of the first two planes with its like among
 * the next two. */
enum { FROM_FIRST, BETWEEN, UNDER, FROM_LAST, LAST_HEADS, ENS_PAIR_PLANES };

/* DPST's items over `width` words from `start`. ENS_PHRASE holds the phrase's score at first. */
enum ens_dpst_plane { ENS_FOREST, ENS_PHRASE, ENS_FOREST_TRACE, ENS_PHRASE_TRACE, ENS_DPST_PLANES };

/* Split j of item (width, start) joins (first, j - gap, start) and (second, width - j, start + j).
 * There are `width` splits, counted from `lowest`. */
typedef struct ens_rule {
    int trace, first, second, lowest, gap;
} ens_rule;

ENS_INLINE ens_rule ens_eisner_rule(int plane)
{
    const ens_rule right = {ENS_RIGHT_TRACE, ENS_RIGHT_ARC, ENS_RIGHT, 1, 0};
    const ens_rule left = {ENS_LEFT_TRACE, ENS_LEFT, ENS_LEFT_ARC, 0, 0};
    const ens_rule facing = {ENS_FACING_TRACE, ENS_RIGHT, ENS_LEFT, 1, 1};
    return plane == ENS_RIGHT ? right : plane == ENS_LEFT ? left : facing;
}

ENS_INLINE ens_rule ens_dpst_rule(int plane)
{
    const ens_rule forest = {ENS_FOREST_TRACE, ENS_PHRASE, ENS_FOREST, 1, 0};
    const ens_rule phrase = {ENS_PHRASE_TRACE, ENS_FOREST, ENS_FOREST, 1, 1};
    return plane == ENS_FOREST ? forest : phrase;
}

/* Distances between widths, planes and starts, in elements. */
typedef struct ens_layout {
    ptrdiff_t width, plane, start;
} ens_layout;

ENS_INLINE ptrdiff_t ens_at(ens_layout layout, int plane, ptrdiff_t width, ptrdiff_t start)
{
    return width * layout.width + plane * layout.plane + start * layout.start;
}

ENS_INLINE ptrdiff_t ens_first(ens_layout layout, ens_rule rule, ptrdiff_t start, ptrdiff_t split)
{
    return ens_at(layout, rule.first, split - rule.gap, start);
}

ENS_INLINE ptrdiff_t ens_second(ens_layout layout, ens_rule rule, ptrdiff_t width, ptrdiff_t start,
                                ptrdiff_t split)
{
    return ens_at(layout, rule.second, width - split, start + split);
}

/* Where the score of the arc from an item's last position to its first waits. In a group's chart it
 * is a rightward arc of negative width, so that all the arcs into a word are evenly spaced. */
ENS_INLINE ptrdiff_t ens_leftward(ens_layout layout, ptrdiff_t width, ptrdiff_t start)
{
    return layout.start == 1 ? ens_at(layout, ENS_LEFT_ARC, width, start)
                             : ens_at(layout, ENS_RIGHT_ARC, -width, start + width);
}

/* A width takes an odd number of cache lines, so that a column spreads over all cache sets. */
ENS_INLINE ens_layout ens_sentence_layout(int size, int n_planes, int item_size)
{
    const ptrdiff_t line = 64 / item_size, lines = (size + line - 1) / line;
    const ens_layout layout = {((n_planes * lines) | 1) * line, lines * line, 1};
    return layout;
}

ENS_INLINE size_t ens_chart_bytes(int size, int n_planes, int item_size)
{
    return (size_t)size * ens_sentence_layout(size, n_planes, item_size).width * item_size;
}

/* Likewise for the step along a diagonal, from one start to the next with one width less. */
ENS_INLINE ens_layout ens_lane_layout(int size, int n_planes, int n_lanes)
{
    const ptrdiff_t cells = ((n_planes * size) | 1) + n_planes;
    const ens_layout layout = {(ptrdiff_t)n_planes * n_lanes, n_lanes, cells * n_lanes};
    return layout;
}

/* A part of a tree that is still to be read from the chart: up to three positions. */
typedef uint64_t ens_pending;

#endif
