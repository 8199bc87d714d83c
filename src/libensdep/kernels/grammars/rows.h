/* Builds the kernels of row_kernels.h on the including file's vector layer. */
#include "row_kernels.h"

ENS_INLINE void add_to_cells(double *cells, f64_vec amount)
{
    f64_store(cells, f64_add(f64_load(cells), amount));
}

typedef f32_vec row_best32_sum;
#define row_best32_block 4
#define row_best32_zero (-INFINITY)
#define row_best32_times f32_add
#define row_best32_plus f32_max
#define row_best32_begin(term) (term)
#define row_best32_add f32_max
#define row_best32_end(sum) (sum)
#define row_best32_is_best 1
#define row_best32_if_unchanged f32_if_equal

typedef f64_vec row_best64_sum;
#define row_best64_block 1
#define row_best64_zero (-INFINITY)
#define row_best64_times f64_add
#define row_best64_plus f64_max
#define row_best64_begin(term) (term)
#define row_best64_add f64_max
#define row_best64_end(sum) (sum)
#define row_best64_is_best 1
#define row_best64_if_unchanged f64_if_equal

typedef f64_vec row_plain_sum;
#define row_plain_block 4
#define row_plain_zero 0
#define row_plain_times f64_mul
#define row_plain_plus f64_add
#define row_plain_begin(term) (term)
#define row_plain_add f64_add
#define row_plain_end(sum) (sum)
#define row_plain_is_best 0
#define row_plain_if_unchanged(before, after, yes, no) (no)
#define row_plain_inverse(weight) inverse_of(0, weight)
/* All but the last product is the same for every split. */
#define row_plain_share(count, term, weight, inverse) \
    f64_mul(f64_mul(f64_mul(count, inverse), weight), term)

typedef log_sum_type row_log_sum;
#define row_log_block 1
#define row_log_zero (-INFINITY)
#define row_log_times f64_add
#define row_log_plus log_add
#define row_log_begin(term) ((log_sum_type){term, f64_set(0)})
#define row_log_add log_sum_add
#define row_log_end log_sum_value
#define row_log_is_best 0
#define row_log_if_unchanged row_plain_if_unchanged
#define row_log_inverse(weight) inverse_of(1, weight)
/* Added in the order of the way up, so that an item's only term gets all of its count. */
#define row_log_share(count, term, weight, inverse) \
    f64_mul(count, exp_below_one(f64_add(f64_add(term, weight), inverse)))

#define CELL float
#define CELLS(op) f32_##op
#define ROW(op) row_best32_##op
#include "row_passes.h"
#undef CELL
#undef CELLS
#undef ROW

#define CELL double
#define CELLS(op) f64_##op
#define ROW(op) row_best64_##op
#include "row_passes.h"
#undef ROW

#define ROW(op) row_plain_##op
#include "row_passes.h"
#undef ROW

#define ROW(op) row_log_##op
#include "row_passes.h"
#undef CELL
#undef CELLS
#undef ROW

static void row_raise_peaks(double *peaks, const double *cells, ptrdiff_t n_cells)
{
    for (ptrdiff_t at = 0; at < n_cells; at += f64_lanes)
        f64_store(peaks + at, f64_max(f64_load(peaks + at), f64_load(cells + at)));
}

static void row_exponentiate(double *cells, const double *shifts, ptrdiff_t n_cells)
{
    const f64_vec zero = f64_set(0);
    for (ptrdiff_t at = 0; at < n_cells; at += f64_lanes) {
        const f64_vec x = f64_sub(f64_load(cells + at), f64_load(shifts + at));
        f64_vec weight = exp_below_one(f64_min(x, f64_sub(zero, x)));
        if (f64_less(zero, x)) weight = f64_if_less(zero, x, f64_div(f64_set(1), weight), weight);
        f64_store(cells + at, weight);
    }
    f64_store(cells + n_cells, zero);
}

static uint64_t row_transpose(const float *const *runs, int n_sentences, int length,
                              const ptrdiff_t *cells, const int *n_active, float limit, void *chart,
                              int cell_size)
{
    uint64_t failed = 0;
    for (int first = 0; first < n_sentences; first += f32_lanes) {
        for (int next = 0; next < length; next += 4) {
            const int at = next < length - 4 ? next : length - 4;
            f32_vec columns[4];
            f32_load_columns(runs + first, at, columns);
            UNROLL for (int i = 0; i < 4; i++) {
                if (!cells[at + i]) continue;
                const uint64_t active = (((uint64_t)1 << n_active[at + i]) - 1) >> first;
                const f32_vec scores = f32_select(active, columns[i], f32_set(-INFINITY));
                const uint64_t all = ((uint64_t)1 << f32_lanes) - 1;
                failed |= (all ^ f32_less(scores, f32_set(limit))) << first;
                if (cell_size == 4) {
                    f32_store((float *)chart + cells[at + i] + first, scores);
                    continue;
                }
                float lanes[f32_lanes];
                double *const wide = (double *)chart + cells[at + i] + first;
                f32_store(lanes, scores);
                for (int lane = 0; lane < f32_lanes && first + lane < n_sentences;
                     lane += f64_lanes)
                    f64_store(wide + lane, f64_load_f32(lanes + lane));
            }
        }
    }
    return failed;
}

static const ens_row_kernels row_kernels = {
    {row_best32_inside, row_best64_inside, row_plain_inside, row_log_inside},
    {NULL, NULL, row_plain_outside, row_log_outside},
    row_raise_peaks,
    row_exponentiate,
    row_transpose,
    {f32_lanes, f64_lanes},
};
