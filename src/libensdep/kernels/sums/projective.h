/* Inside-outside: the recurrence of ../best/two_products.h, with sums and products.
 *
 * Each tree has one derivation there, so UNDER[0,n+1] is the partition function Z. The outside pass
 * takes the derivatives of Z, written with a prime, in the reverse order:
 *
 *   FROM_FIRST'[k,j] = sum over m > j of UNDER'[k,m] * UNDER[j,m]
 *   FROM_LAST'[k,j]  = sum over h < k of BETWEEN[h,k] * BETWEEN'[h,j]
 *   BETWEEN'[k,j]    = sum over m > j of BETWEEN'[k,m] * FROM_LAST[j,m]
 *                      + FROM_FIRST'[k,j] * weight(k -> j) + FROM_LAST'[k,j] * weight(j -> k)
 *   UNDER'[k,j]      = sum over h < k of FROM_FIRST[h,k] * UNDER'[h,j]  +  BETWEEN'[k,j]
 *
 * An arc's marginal is its item times that item's derivative, over Z.
 *
 * Each plane is a square, and is filled a block of columns at a time. ROOT is at position `root`,
 * chosen so that the last block is full. One sentence also keeps the mirror images of UNDER and
 * FROM_LAST below the diagonal, because the outside pass needs their columns as vectors.
 */

#ifndef UNDER_PRIME
#define UNDER_PRIME (FROM_LAST + 1)
#define BETWEEN_PRIME (FROM_LAST + 2)
#define N_SUM_PLANES (FROM_LAST + 3)
#endif

#define BLOCK (lanes ? MAX_VECTORS : f64_lanes)
#define VECTORS (lanes ? MAX_VECTORS : 1)
#define ITEM(plane_, k, j) (c.planes[0] + (plane_)*c.plane + AT(k, j))

/* Completes the item in one column of the sums, and adds it to those of the later columns. */
ENS_INLINE void FN(inside_item)(int lanes, ens_sum_chart c, FN(column_sums) *sums, ptrdiff_t k,
                                ptrdiff_t block, int column)
{
    const ptrdiff_t j = block + column;
    const NUMBER under = FN(sum_at)(lanes, sums->one, column);
    NUMBER between = FN(sum_at)(lanes, sums->other, column);
    if (!(c.single_root && k == c.root) || j == k + 1) between = N(add)(between, under);
    const NUMBER from_first = N(mul)(between, GET(c.weights + AT(j, k)));
    PUT(ITEM(FROM_FIRST, k, j), from_first);
    PUT(ITEM(BETWEEN, k, j), between);
    FN(add_row)(c, sums, lanes ? column + 1 : 0, VECTORS, from_first, ITEM(UNDER, j, block),
                between, ITEM(FROM_LAST, j, block), f64_lanes);
    if (!lanes) return;
    PUT(ITEM(UNDER, k, j), under);
    PUT(ITEM(FROM_LAST, k, j), N(mul)(between, GET(c.weights + AT(k, j))));
}

ENS_INLINE void FN(inside)(int lanes, ens_sum_chart c, ptrdiff_t block)
{
    static const double only[] = {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0};
    if (!lanes) { /* No item of the block starts at its last position. */
        STORE(ITEM(UNDER, block + BLOCK - 1, block), N(of)(0));
        STORE(ITEM(FROM_LAST, block + BLOCK - 1, block), N(of)(0));
    }
    for (ptrdiff_t k = block + BLOCK - 2; k >= c.root; k--) {
        FN(column_sums) sums;
        FN(clear_sums)(&sums, VECTORS);
        for (ptrdiff_t i = k + 1; i < block; i++)
            FN(add_row)(c, &sums, 0, VECTORS, GET(ITEM(FROM_FIRST, k, i)), ITEM(UNDER, i, block),
                        GET(ITEM(BETWEEN, k, i)), ITEM(FROM_LAST, i, block), f64_lanes);
        if (lanes) {
            UNROLL for (int column = 0; column < MAX_VECTORS; column++)
            {
                if (block + column == k + 1) sums.one[column] = N(of)(1);
                if (block + column > k) FN(inside_item)(lanes, c, &sums, k, block, column);
            }
            continue;
        }
        if (k + 1 >= block) sums.one[0] = N(of_bits)(f64_load(only + 7 - (k + 1 - block)));
        for (ptrdiff_t j = k < block ? block : k + 1; j < block + BLOCK; j++)
            FN(inside_item)(lanes, c, &sums, k, block, (int)(j - block));
        /* Later rows load these as vectors, which is slow after stores of single numbers. ROOT's
         * weights are 0. */
        const NUMBER between = N(add)(sums.other[0], sums.one[0]);
        STORE(ITEM(UNDER, k, block), sums.one[0]);
        STORE(ITEM(FROM_LAST, k, block), N(mul)(between, LOAD(c.weights + AT(k, block))));
    }
}

/* Adds what the items k..m pass to those that start at k and end in the block. */
ENS_INLINE void FN(add_longer)(int lanes, ens_sum_chart c, FN(column_sums) *sums, int n_vectors,
                               ptrdiff_t m, ptrdiff_t block, NUMBER under, NUMBER between)
{
    const ptrdiff_t at = lanes ? AT(block, m) : AT(m, block);
    FN(add_row)(c, sums, 0, n_vectors, under, ITEM(UNDER, 0, 0) + at, between,
                ITEM(FROM_LAST, 0, 0) + at, c.row);
}

/* Until now, UNDER_PRIME and BETWEEN_PRIME held the two sums over h. */
ENS_INLINE void FN(outside_item)(int lanes, ens_sum_chart c, FN(column_sums) *sums, ptrdiff_t k,
                                 ptrdiff_t block, int column)
{
    const ptrdiff_t j = block + column;
    const NUMBER from_first = FN(sum_at)(lanes, sums->one, column);
    const NUMBER from_last = GET(ITEM(BETWEEN_PRIME, k, j));
    NUMBER between =
        N(mul_add)(from_last, GET(c.weights + AT(k, j)), FN(sum_at)(lanes, sums->other, column));
    between = N(mul_add)(from_first, GET(c.weights + AT(j, k)), between);
    NUMBER under = GET(ITEM(UNDER_PRIME, k, j));
    if (!(c.single_root && k == c.root)) under = N(add)(under, between);
    PUT(ITEM(UNDER_PRIME, k, j), under);
    PUT(ITEM(BETWEEN_PRIME, k, j), between);
    PUT(c.weights + AT(j, k), N(mul)(from_first, GET(ITEM(FROM_FIRST, k, j))));
    PUT(c.weights + AT(k, j), N(mul)(from_last, GET(ITEM(FROM_LAST, k, j))));
    FN(add_longer)(lanes, c, sums, lanes ? column : 1, j, block, under, between);
}

/* At first, ROOT's rows of the derivatives are 0, but for UNDER_PRIME at the end mark. */
ENS_INLINE void FN(outside)(int lanes, ens_sum_chart c, ptrdiff_t block)
{
    for (ptrdiff_t k = c.root; k < block + BLOCK - 1; k++) {
        FN(column_sums) sums;
        FN(clear_sums)(&sums, VECTORS);
        for (ptrdiff_t h = c.root; h < k; h++)
            FN(add_row)(c, &sums, 0, VECTORS, GET(ITEM(FROM_FIRST, h, k)),
                        ITEM(UNDER_PRIME, h, block), GET(ITEM(BETWEEN, h, k)),
                        ITEM(BETWEEN_PRIME, h, block), f64_lanes);
        if (k > c.root)
            FN(store_sums)(c, &sums, VECTORS, ITEM(UNDER_PRIME, k, block),
                           ITEM(BETWEEN_PRIME, k, block));
        FN(clear_sums)(&sums, VECTORS);
        for (ptrdiff_t m = c.size - 1; m >= block + BLOCK; m--)
            FN(add_longer)(lanes, c, &sums, VECTORS, m, block, GET(ITEM(UNDER_PRIME, k, m)),
                           GET(ITEM(BETWEEN_PRIME, k, m)));
        if (lanes) {
            UNROLL for (int column = MAX_VECTORS - 1; column >= 0; column--) if (block + column > k)
                FN(outside_item)(lanes, c, &sums, k, block, column);
        } else {
            for (int column = BLOCK - 1; column >= 0 && block + column > k; column--)
                FN(outside_item)(lanes, c, &sums, k, block, column);
        }
    }
}

ENS_INLINE int FN(sum_projective)(int lanes, ens_sum_group *group, double *scratch,
                                  ens_cancellation *cancellation)
{
    ens_sum_chart c = {.part = group->chart.part, .single_root = group->single_root};
    c.root = -(group->n_words[0] + 2) & (BLOCK - 1);
    c.size = c.root + group->n_words[0] + 2;
    c.row = lanes ? (c.size + 1) * f64_lanes : c.size > 64 ? (c.size + 7) / 8 * 8 | 8 : c.size;
    c.plane = c.size * c.row + 8;
    c.weights = scratch; /* [dependent][head], until the marginals replace them */
    c.planes[0] = scratch + c.plane;
    if (!lanes) group->chart = c;

    /* Whatever is read must be set, if only because a denormal number would be slow. */
    if (lanes) {
        for (int plane = UNDER; plane < N_SUM_PLANES; plane++)
            N(clear)(ITEM(plane, 0, 0), c.part, (c.root + 1) * c.row);
        for (ptrdiff_t k = c.root; k < c.size; k++) {
            STORE(c.weights + AT(c.root, k), N(of)(0));
            STORE(c.weights + AT(c.size - 1, k), N(of)(0));
            STORE(c.weights + AT(k, c.size - 1), N(of)(0));
        }
    } else {
        N(clear)(c.weights, c.part, c.plane);
    }
    double *const corner = c.weights + AT(c.root, c.root), *const totals = ITEM(N_SUM_PLANES, 0, 0);
    read_weights(lanes, N(parts), group, corner, c.row, 0, totals);

    /* Nothing overflows while the largest item is in range, and what underflows is negligible if Z
     * is far enough above it. */
    const double log_most = N(parts) == 3 ? 0 : log_of_largest_item(group->n_words[0], totals);
    if (!(log_most < 640)) group->failed = 1;
    if (has_failed(group)) return ENS_OK;
    if (!lanes && wants_marginals(group)) N(clear)(c.planes[0], c.part, N_SUM_PLANES * c.plane);
    for (ptrdiff_t block = 0; block < c.size; block += BLOCK) {
        FN(inside)(lanes, c, block);
        if (ens_should_stop(cancellation, 16 * block * block)) return ENS_INTERRUPTED;
    }
    for (int lane = 0; lane < group->n_sentences; lane++) {
        const ptrdiff_t end = c.root + group->n_words[lane] + 1;
        const double *const sum = ITEM(UNDER, c.root, end) + lane;
        const double log_partition = N(parts) == 3 ? log_of_wide(*sum, sum[2 * c.part]) : log(*sum);
        const double least = (lanes ? log_of_largest_item(group->n_words[lane], NULL) : log_most);
        group->failed |= (uint64_t) !(log_partition > (N(parts) == 3 ? -INFINITY : least - 640))
                         << lane;
        group->log_partitions[lane] += log_partition;
        if (N(parts) > 1) group->expectation = sum[c.part] / *sum;
        if (!wants_marginals(group)) continue;
        /* Plain marginals are divided by Z at the end. */
        if (N(parts) == 1) ITEM(UNDER_PRIME, c.root, end)[lane] = 1;
        if (N(parts) > 1) PUT(ITEM(UNDER_PRIME, c.root, end), N(inverse)(GET(sum)));
    }
    if (!wants_marginals(group)) return ENS_OK;

    for (ptrdiff_t k = c.root; !lanes && k < c.size; k++) {
        for (ptrdiff_t j = k + 1; j < c.size; j++) {
            for (ptrdiff_t part = 0; part < N(parts); part++) {
                ITEM(UNDER, j, k)[part * c.part] = ITEM(UNDER, k, j)[part * c.part];
                ITEM(FROM_LAST, j, k)[part * c.part] = ITEM(FROM_LAST, k, j)[part * c.part];
            }
        }
    }
    for (ptrdiff_t block = c.size - BLOCK; block >= 0; block -= BLOCK) {
        FN(outside)(lanes, c, block);
        if (ens_should_stop(cancellation, 32 * block * c.size)) return ENS_INTERRUPTED;
    }
    write_arcs(N(parts), group, corner, c.row, cell_size(lanes));
    return ENS_OK;
}

#undef ITEM
#undef VECTORS
#undef BLOCK
