/* The sum over all trees: the matrix-tree theorem without subtraction.
 *
 * Words are eliminated from the last to the first. As in Grassmann, Taksar and Heyman (1985), a
 * pivot is the sum of the weights of the word's remaining heads, so nothing cancels. For k from n
 * down to 1, with i and j below k:
 *
 *   row[k][j]    = weight[k][j] + sum over m > k of column[m][k] * share[m][j]
 *   column[k][i] = weight[i][k] + sum over m > k of share[m][k] * column[m][i]
 *   pivot[k]     = sum over j of row[k][j]                  with one root, j > 0 unless k is 1
 *   share[k][j]  = row[k][j] / pivot[k]
 *
 * Z is the product of the pivots. Then for k upwards, slope[d][h] is the derivative of log Z by
 * weight[d][h]:
 *
 *   slope[i][k] = sum over j < k of share[k][j] * slope[i][j]
 *   onward[j]   = sum over i < k of column[k][i] * slope[i][j]
 *   slope[k][j] = (onward[j] + 1 - sum over h < k of share[k][h] * onward[h]) / pivot[k]
 *
 * where a head that is left out of the pivot gets onward[j] alone. One sentence also keeps the
 * mirror image of `slope`.
 */

#define VECTORS (N(parts) == 3 ? 1 : lanes || (f64_lanes < 4 && N(parts) == 1) ? MAX_VECTORS : 2)
#define BLOCK (lanes ? VECTORS : VECTORS * f64_lanes)
#define CELL(plane, k, j) (c.planes[plane] + AT(k, j))

ENS_INLINE void FN(eliminate_word)(int lanes, ens_sum_chart c, ptrdiff_t k)
{
    for (ptrdiff_t block = 0; block < k; block += BLOCK) {
        FN(column_sums) sums;
        FN(clear_sums)(&sums, VECTORS);
        for (ptrdiff_t m = c.size - 1; m > k; m--)
            FN(add_row)(c, &sums, 0, VECTORS, GET(CELL(ENS_COLUMNS, m, k)),
                        CELL(ENS_SHARES, m, block), GET(CELL(ENS_SHARES, m, k)),
                        CELL(ENS_COLUMNS, m, block), f64_lanes);
        FN(store_sums)(c, &sums, VECTORS, CELL(ENS_SHARES, k, block), CELL(ENS_COLUMNS, k, block));
    }
    double *const shares = c.planes[ENS_SHARES];
    for (ptrdiff_t at = AT(k, 0); at < AT(k, k); at += f64_lanes)
        STORE(shares + at, N(add)(LOAD(shares + at), LOAD(c.weights + at)));
    NUMBER pivot = N(of)(0);
    if (!c.single_root || k == 1) pivot = GET(shares + AT(k, 0));
    for (ptrdiff_t i = 1; i < k; i++) {
        double *const column = CELL(ENS_COLUMNS, k, i);
        pivot = N(add)(pivot, GET(shares + AT(k, i)));
        PUT(column, N(add)(GET(column), GET(c.weights + AT(i, k))));
    }
    PUT(CELL(ENS_PIVOTS, 0, k), pivot);
    const NUMBER inverse = N(inverse)(pivot);
    for (ptrdiff_t at = AT(k, 0); at < AT(k, k); at += f64_lanes)
        STORE(shares + at, N(mul)(LOAD(shares + at), inverse));
}

ENS_INLINE void FN(restore_word)(int lanes, ens_sum_chart c, ptrdiff_t k)
{
    const ptrdiff_t mirror = lanes ? 0 : k;
    for (ptrdiff_t block = 0; block < k; block += BLOCK) {
        FN(column_sums) sums;
        FN(clear_sums)(&sums, VECTORS);
        for (ptrdiff_t i = 0; i < k; i++) {
            const NUMBER link = GET(CELL(ENS_COLUMNS, k, i)), share = GET(CELL(ENS_SHARES, k, i));
            const double *const along = CELL(ENS_SLOPES, i, block);
            const double *const across =
                lanes ? CELL(ENS_SLOPES, block, i) : CELL(ENS_MIRRORED, i, block);
            for (int v = 0; v < VECTORS; v++) {
                sums.one[v] = N(mul_add)(link, LOAD(along + v * f64_lanes), sums.one[v]);
                sums.other[v] = N(mul_add)(share, LOAD(across + v * (lanes ? c.row : f64_lanes)),
                                           sums.other[v]);
            }
        }
        FN(store_sums)(c, &sums, VECTORS, CELL(ENS_SLOPES, k, block),
                       CELL(ENS_MIRRORED, mirror, block));
    }
    NUMBER rest = N(of)(1);
    for (ptrdiff_t j = 0; j < k; j++)
        rest = N(sub)(rest, N(mul)(GET(CELL(ENS_SHARES, k, j)), GET(CELL(ENS_SLOPES, k, j))));
    const NUMBER inverse = N(inverse)(GET(CELL(ENS_PIVOTS, 0, k)));
    for (ptrdiff_t j = 0; j < k; j++) {
        NUMBER slope = GET(CELL(ENS_SLOPES, k, j));
        if (j || !c.single_root || k == 1) slope = N(add)(slope, rest);
        slope = N(mul)(slope, inverse);
        PUT(CELL(ENS_SLOPES, k, j), slope);
        if (!lanes) PUT(CELL(ENS_MIRRORED, j, k), slope);
        PUT(CELL(ENS_SLOPES, j, k), GET(CELL(ENS_MIRRORED, mirror, j)));
    }
    PUT(CELL(ENS_SLOPES, k, k), N(of)(0));
    PUT(CELL(ENS_MIRRORED, mirror, k), N(of)(0));
}

ENS_INLINE int FN(sum_all_trees)(int lanes, ens_sum_group *group, double *scratch,
                                 ens_cancellation *cancellation)
{
    const int n_words = group->n_words[0];
    const ptrdiff_t size = (n_words + BLOCK) & -BLOCK;
    ens_sum_chart c = {.part = group->chart.part, .size = n_words + 1};
    c.single_root = group->single_root;
    c.row = lanes ? (size + 1) * f64_lanes : size | 8;
    const ptrdiff_t square = (lanes ? size : n_words + 1) * c.row + 8;
    double *const totals = scratch + c.row;
    c.planes[ENS_PIVOTS] = scratch;
    c.weights = totals + c.row;
    for (int plane = 0; plane < ENS_PIVOTS; plane++)
        c.planes[plane] = c.weights + (plane + 1) * square;
    if (!lanes) group->chart = c;

    /* Whatever is read must be set, if only because a denormal number would be slow. */
    if (!lanes) N(clear)(c.weights, c.part, square);
    if (wants_marginals(group)) N(clear)(c.planes[ENS_SLOPES], c.part, square);
    if (wants_marginals(group) && !lanes) N(clear)(c.planes[ENS_MIRRORED], c.part, square);
    read_weights(lanes, N(parts), group, c.weights, c.row, c.single_root, totals);
    if (has_failed(group)) return ENS_OK;

    for (int k = n_words; k > 0; k--) {
        FN(eliminate_word)(lanes, c, k);
        if (ens_should_stop(cancellation, (int64_t)4 * k * n_words)) return ENS_INTERRUPTED;
    }
    /* The weights that underflowed cannot matter while the trees keep enough of the weight of all
     * choices of heads. That share also bounds the product of the pivots from below. */
    for (int lane = 0; lane < group->n_sentences; lane++) {
        double tree_share = 1, product = 1, twos = 0;
        for (int k = group->n_words[lane]; k > 0; k--) {
            const double *const pivot = CELL(ENS_PIVOTS, 0, k) + lane;
            if (N(parts) > 1) group->expectation += pivot[c.part] / *pivot;
            if (N(parts) == 3) {
                int shift;
                product = frexp(product * *pivot, &shift);
                twos += pivot[2 * c.part] + shift;
                continue;
            }
            const double total = totals[AT(0, k) + lane];
            tree_share *= *pivot / (total > 1 ? total : 1);
            group->failed |= (uint64_t) !(tree_share > 1e-250) << lane;
            if ((product *= *pivot) > 1e100 || k == 1)
                group->log_partitions[lane] += log(product), product = 1;
        }
        if (N(parts) == 3) group->log_partitions[lane] = log_of_wide(product, twos);
    }
    if (!wants_marginals(group)) return ENS_OK;

    for (int k = 1; k <= n_words; k++) {
        FN(restore_word)(lanes, c, k);
        if (ens_should_stop(cancellation, (int64_t)4 * k * k)) return ENS_INTERRUPTED;
    }
    for (int k = 1; k <= n_words; k++)
        for (ptrdiff_t at = AT(k, 0); at < AT(k, n_words + 1); at += f64_lanes)
            STORE(c.weights + at, N(mul)(LOAD(c.weights + at), LOAD(c.planes[ENS_SLOPES] + at)));
    write_arcs(N(parts), group, c.weights, c.row, cell_size(lanes));
    return ENS_OK;
}

#undef CELL
#undef BLOCK
#undef VECTORS
