/* What both sums over trees do with a square of cells, for the kind of number that N names. */

/* Two sums over the same few vectors of columns. */
typedef struct {
    NUMBER one[MAX_VECTORS], other[MAX_VECTORS];
} FN(column_sums);

ENS_INLINE void FN(clear_sums)(FN(column_sums) *sums, int n_vectors)
{
    for (int v = 0; v < n_vectors; v++) sums->one[v] = sums->other[v] = N(of)(0);
}

/* Adds a multiple of a row to each sum, in vectors from..to - 1, which lie `apart` in the rows. */
ENS_INLINE void FN(add_row)(ens_sum_chart c, FN(column_sums) *sums, int from, int to, NUMBER one,
                            const double *one_row, NUMBER other, const double *other_row,
                            ptrdiff_t apart)
{
    (void)c;
    for (int v = from; v < to; v++) {
        sums->one[v] = N(mul_add)(one, LOAD(one_row + v * apart), sums->one[v]);
        sums->other[v] = N(mul_add)(other, LOAD(other_row + v * apart), sums->other[v]);
    }
}

ENS_INLINE void FN(store_sums)(ens_sum_chart c, const FN(column_sums) *sums, int n_vectors,
                               double *one, double *other)
{
    (void)c;
    for (int v = 0; v < n_vectors; v++) {
        STORE(one + v * f64_lanes, sums->one[v]);
        STORE(other + v * f64_lanes, sums->other[v]);
    }
}

/* The cell in one column of such a sum. */
ENS_INLINE NUMBER FN(sum_at)(int lanes, const NUMBER *sum, int column)
{
    return lanes ? sum[column] : N(lane)(sum[0], column);
}
