/* The layout of a chart, and the rules that build its items.
 *
 * A chart is stored as [width][plane][start]. For one sentence a cell is a number, so all spans
 * of one width are contiguous and fill a vector. For a group of sentences a cell is a vector with
 * one sentence a lane. Neither keeps back-pointers: a split is found again by its value.
 */
#ifndef ENSDEP_CHART_H
#define ENSDEP_CHART_H

/* Eisner's items over positions start..start + width. An arc's plane holds its score at first. */
enum ens_eisner_plane {
    ENS_RIGHT,     /* complete, headed by its first position */
    ENS_LEFT,      /* complete, headed by its last position */
    ENS_RIGHT_ARC, /* incomplete: first -> last */
    ENS_LEFT_ARC,  /* incomplete: last -> first */
    ENS_FACING,    /* two complete items back to back, before an arc joins their heads */
    ENS_EISNER_PLANES
};

/* DPST's items over `width` words from `start`. ENS_PHRASE holds the phrase's score at first. */
enum ens_dpst_plane {
    ENS_FOREST, /* H: one or more phrases */
    ENS_PHRASE, /* H incl: one phrase */
    ENS_AROUND, /* the forests on both sides of a head word */
    ENS_DPST_PLANES
};

/* Split j of item (width, start) joins (first, j, start) and
 * (second, width - j - gap, start + j + gap). There are `width` splits, counted from `lowest`. */
typedef struct ens_rule {
    int result, first, second, lowest, gap;
} ens_rule;

ENS_INLINE ens_rule ens_eisner_rule(int plane)
{
    const ens_rule right = {ENS_RIGHT, ENS_RIGHT_ARC, ENS_RIGHT, 1, 0};
    const ens_rule left = {ENS_LEFT, ENS_LEFT, ENS_LEFT_ARC, 0, 0};
    const ens_rule facing = {ENS_FACING, ENS_RIGHT, ENS_LEFT, 0, 1};
    return plane == ENS_RIGHT ? right : plane == ENS_LEFT ? left : facing;
}

/* The forest's last split is the whole span, and is not a real one. */
ENS_INLINE ens_rule ens_dpst_rule(int plane)
{
    const ens_rule forest = {ENS_FOREST, ENS_FOREST, ENS_FOREST, 1, 0};
    const ens_rule around = {ENS_AROUND, ENS_FOREST, ENS_FOREST, 0, 1};
    return plane == ENS_FOREST ? forest : around;
}

typedef struct ens_item {
    int plane, width, start;
} ens_item;

/* Distances between rows, planes and starts, in elements. */
typedef struct ens_layout {
    ptrdiff_t row, plane, cell;
} ens_layout;

ENS_INLINE ptrdiff_t ens_at(ens_layout layout, int plane, ptrdiff_t width, ptrdiff_t start)
{
    return width * layout.row + plane * layout.plane + start * layout.cell;
}

ENS_INLINE ptrdiff_t ens_first(ens_layout layout, ens_rule rule, ptrdiff_t start, ptrdiff_t split)
{
    return ens_at(layout, rule.first, split, start);
}

ENS_INLINE ptrdiff_t ens_second(ens_layout layout, ens_rule rule, ptrdiff_t width,
                                ptrdiff_t start, ptrdiff_t split)
{
    return ens_at(layout, rule.second, width - split - rule.gap, start + split + rule.gap);
}

/* Rows take an odd number of cache lines, so that a column spreads over all cache sets. */
ENS_INLINE ens_layout ens_sentence_layout(int size, int n_planes, int item_size)
{
    const ptrdiff_t line = 64 / item_size, lines = (size + line - 1) / line;
    const ens_layout layout = {((n_planes * lines) | 1) * line, lines * line, 1};
    return layout;
}

/* The spare row takes the vector loads that run past the last span. */
ENS_INLINE size_t ens_chart_bytes(int size, int n_planes, int item_size)
{
    return (size_t)(size + 1) * ens_sentence_layout(size, n_planes, item_size).row * item_size;
}

/* Cells in a group's row. Both it and the step along a diagonal spread over the cache sets. */
ENS_INLINE ptrdiff_t ens_lane_row(int size, int n_planes) { return (n_planes * size) | 3; }

ENS_INLINE ens_layout ens_lane_layout(int size, int n_planes, int n_lanes)
{
    const ens_layout layout = {ens_lane_row(size, n_planes) * n_lanes, (ptrdiff_t)size * n_lanes,
                               n_lanes};
    return layout;
}

#endif
