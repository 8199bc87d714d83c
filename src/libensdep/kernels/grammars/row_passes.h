/* One rule on one row, inside and outside. A template over the semiring: ROW(op) is one of its
 * operations, CELL its number, and CELLS(op) a vector operation on those.
 *
 * Up to ROW(block) vectors go through the splits together, so that no sum waits for its last term.
 */
#define FOR_VECTORS(n_vectors) \
    UNROLL for (ptrdiff_t i = 0, at = 0; i < n_vectors; i++, at += CELLS(lanes))

ENS_INLINE CELLS(vec) ROW(term)(const CELL *cells, ens_row row, ptrdiff_t split, int siblings)
{
    const CELLS(vec) term = ROW(times)(CELLS(load)(cells + row.first + split * row.first_step),
                                       CELLS(load)(cells + row.second + split * row.second_step));
    if (!siblings) return term;
    return ROW(times)(term, CELLS(load)(cells + row.sibling + split * row.sibling_step));
}

ENS_INLINE CELLS(vec) ROW(weight)(const CELL *cells, ens_row row)
{
    return ROW(times)(CELLS(load)(cells + row.weights[0]), CELLS(load)(cells + row.weights[1]));
}

ENS_INLINE void ROW(add_splits)(CELL *cells, ens_row row, int n_vectors, int siblings)
{
    ROW(sum) sums[ROW(block)];
    CELLS(vec) trace = CELLS(set)(row.first_trace), traces[ROW(block)];
    FOR_VECTORS (n_vectors) {
        sums[i] = ROW(begin)(ROW(term)(cells + at, row, 0, siblings));
        traces[i] = trace;
    }
    for (ptrdiff_t split = 1; split < row.n_splits; split++) {
        trace = CELLS(add)(trace, CELLS(set)(ENS_MAX_RULES));
        FOR_VECTORS (n_vectors) {
            const ROW(sum) before = sums[i];
            sums[i] = ROW(add)(before, ROW(term)(cells + at, row, split, siblings));
            traces[i] = ROW(if_unchanged)(before, sums[i], traces[i], trace);
        }
    }
    FOR_VECTORS (n_vectors) {
        CELLS(vec) value = ROW(times)(ROW(end)(sums[i]), ROW(weight)(cells + at, row));
        trace = traces[i];
        if (row.adds) {
            const CELLS(vec) before = CELLS(load)(cells + at + row.item);
            value = ROW(plus)(before, value);
            trace = ROW(if_unchanged)(before, value, CELLS(load)(cells + at + row.trace), trace);
        }
        CELLS(store)(cells + at + row.item, value);
        if (ROW(is_best)) CELLS(store)(cells + at + row.trace, trace);
    }
}

static void ROW(inside)(void *chart, const ens_row *given)
{
    const ens_row row = *given;
    CELL *const cells = (CELL *)chart;
    ptrdiff_t at = 0;
    if (row.sibling)
        for (; at < row.n_cells; at += CELLS(lanes)) ROW(add_splits)(cells + at, row, 1, 1);
    if (ROW(block) > 1)
        for (; at + ROW(block) * CELLS(lanes) <= row.n_cells; at += ROW(block) * CELLS(lanes))
            ROW(add_splits)(cells + at, row, ROW(block), 0);
    for (; at < row.n_cells; at += CELLS(lanes)) ROW(add_splits)(cells + at, row, 1, 0);
    CELLS(store)(cells + row.item + row.n_cells, CELLS(set)(ROW(zero)));
}

#if !ROW(is_best)
ENS_INLINE void ROW(share_out)(double *cells, double *counts, ens_row row, int n_vectors,
                               int siblings)
{
    f64_vec count[ROW(block)], weight[ROW(block)], inverse[ROW(block)], total[ROW(block)];
    FOR_VECTORS (n_vectors) {
        count[i] = f64_load(counts + at + row.item);
        weight[i] = ROW(weight)(cells + at, row);
        inverse[i] = ROW(inverse)(f64_load(cells + at + row.item));
        total[i] = f64_set(0);
    }
    for (ptrdiff_t split = 0; split < row.n_splits; split++) {
        FOR_VECTORS (n_vectors) {
            const f64_vec term = ROW(term)(cells + at, row, split, siblings);
            const f64_vec share = ROW(share)(count[i], term, weight[i], inverse[i]);
            add_to_cells(counts + at + row.first + split * row.first_step, share);
            add_to_cells(counts + at + row.second + split * row.second_step, share);
            if (siblings) f64_store(cells + at + row.sibling + split * row.sibling_step, share);
            total[i] = f64_add(total[i], share);
        }
    }
    FOR_VECTORS (n_vectors) {
        add_to_cells(counts + at + row.weights[0], total[i]);
        add_to_cells(counts + at + row.weights[1], total[i]);
    }
}

static void ROW(outside)(double *cells, double *counts, const ens_row *given)
{
    const ens_row row = *given;
    ptrdiff_t at = 0;
    if (row.sibling)
        for (; at < row.n_cells; at += f64_lanes)
            ROW(share_out)(cells + at, counts + at, row, 1, 1);
    if (ROW(block) > 1)
        for (; at + ROW(block) * f64_lanes <= row.n_cells; at += ROW(block) * f64_lanes)
            ROW(share_out)(cells + at, counts + at, row, ROW(block), 0);
    for (; at < row.n_cells; at += f64_lanes) ROW(share_out)(cells + at, counts + at, row, 1, 0);
}
#endif

#undef FOR_VECTORS
