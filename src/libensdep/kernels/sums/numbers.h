/* The three kinds of number that the sums over trees run on, a vector of each at a time.
 *
 * plain  A weight.
 * dual   A weight and its slope. With weights exp(score + t * direction), the derivative by t at 0
 *        of log Z is the expected total of `direction` over a tree. That of an arc's marginal is
 *        its covariance with that total: the Hessian of log Z times `direction`.
 * wide   A dual number times a power of 2 of its own, so that it neither underflows nor overflows.
 *
 * In memory, the parts of a number lie `part` apart.
 *
 * With `lanes`, a cell is a vector with one sentence in each lane. Without, it is one number, and a
 * vector holds neighbouring cells of a row. Both add the same terms in the same order, so a
 * sentence gets the same bits alone and in any group.
 */

ENS_INLINE ptrdiff_t cell_size(int lanes) { return lanes ? f64_lanes : 1; }

/* One number fills every lane, so that one code computes with both kinds of cell. */
ENS_INLINE f64_vec get_cell(int lanes, const double *cell)
{
    return lanes ? f64_load(cell) : f64_set(*cell);
}

ENS_INLINE double lane_of(f64_vec values, int lane)
{
    double cells[f64_lanes];
    f64_store(cells, values);
    return cells[lane];
}

ENS_INLINE void put_cell(int lanes, double *cell, f64_vec value)
{
    if (lanes)
        f64_store(cell, value);
    else
        *cell = lane_of(value, 0);
}

typedef f64_vec plain_number;
#define plain_parts 1
#define plain_of f64_set
#define plain_of_bits(bits) (bits) /* each lane is 0 or 1 */
#define plain_add f64_add
#define plain_sub f64_sub
#define plain_mul f64_mul
#define plain_mul_add f64_mul_add
#define plain_inverse(a) f64_div(f64_set(1), a)
#define plain_get(lanes, cell, part) get_cell(lanes, cell)
#define plain_put(lanes, cell, part, a) put_cell(lanes, cell, a)
#define plain_lane f64_spread_lane
#define plain_clear(cells, part, count) memset(cells, 0, (count) * sizeof(double))

typedef struct {
    f64_vec value, slope;
} dual_number;
#define dual_parts 2

ENS_INLINE dual_number dual_of(double value) { return (dual_number){f64_set(value), f64_set(0)}; }

ENS_INLINE dual_number dual_of_bits(f64_vec bits) { return (dual_number){bits, f64_set(0)}; }

ENS_INLINE dual_number dual_add(dual_number a, dual_number b)
{
    return (dual_number){f64_add(a.value, b.value), f64_add(a.slope, b.slope)};
}

ENS_INLINE dual_number dual_sub(dual_number a, dual_number b)
{
    return (dual_number){f64_sub(a.value, b.value), f64_sub(a.slope, b.slope)};
}

ENS_INLINE dual_number dual_mul(dual_number a, dual_number b)
{
    return (dual_number){f64_mul(a.value, b.value),
                         f64_mul_add(a.value, b.slope, f64_mul(a.slope, b.value))};
}

ENS_INLINE dual_number dual_mul_add(dual_number a, dual_number b, dual_number sum)
{
    return (dual_number){f64_mul_add(a.value, b.value, sum.value),
                         f64_mul_add(a.value, b.slope, f64_mul_add(a.slope, b.value, sum.slope))};
}

ENS_INLINE dual_number dual_scaled(dual_number a, f64_vec factor)
{
    return (dual_number){f64_mul(a.value, factor), f64_mul(a.slope, factor)};
}

ENS_INLINE dual_number dual_inverse(dual_number a)
{
    const f64_vec inverse = plain_inverse(a.value);
    return (dual_number){inverse, f64_mul(f64_mul(a.slope, inverse), f64_sub(f64_set(0), inverse))};
}

ENS_INLINE dual_number dual_get(int lanes, const double *cell, ptrdiff_t part)
{
    return (dual_number){get_cell(lanes, cell), get_cell(lanes, cell + part)};
}

ENS_INLINE void dual_put(int lanes, double *cell, ptrdiff_t part, dual_number a)
{
    put_cell(lanes, cell, a.value);
    put_cell(lanes, cell + part, a.slope);
}

ENS_INLINE dual_number dual_lane(dual_number a, int lane)
{
    return (dual_number){plain_lane(a.value, lane), plain_lane(a.slope, lane)};
}

ENS_INLINE void dual_clear(double *cells, ptrdiff_t part, ptrdiff_t count)
{
    plain_clear(cells, part, count);
    plain_clear(cells + part, part, count);
}

/* Exponents are whole numbers, so scaling by them rounds nothing. A value stays at 1 or more unless
 * it has cancelled, and is brought below 2^64 before it is used again. */
typedef struct {
    dual_number digits;
    f64_vec exponent;
} wide_number;
#define wide_parts 3
#define EXPONENT_OF_ZERO (-0x1p100) /* far below any product of weights */

/* For an exponent up to 1023. It is 0 where float64 has no such power. */
ENS_INLINE f64_vec power_of_two(f64_vec exponent)
{
    return f64_to_exponent(f64_add(f64_max(exponent, f64_set(-1023)), f64_set(0x1.8p52 + 1023)));
}

ENS_INLINE wide_number wide_of(double value)
{
    return (wide_number){dual_of(value), f64_set(value ? 0 : EXPONENT_OF_ZERO)};
}

ENS_INLINE wide_number wide_of_bits(f64_vec bits)
{
    const f64_vec zero = f64_set(0);
    return (wide_number){dual_of_bits(bits),
                         f64_if_less(zero, bits, zero, f64_set(EXPONENT_OF_ZERO))};
}

ENS_INLINE wide_number wide_add(wide_number a, wide_number b)
{
    const f64_vec exponent = f64_max(a.exponent, b.exponent);
    const f64_vec of_a = power_of_two(f64_sub(a.exponent, exponent));
    const dual_number rest = dual_scaled(b.digits, power_of_two(f64_sub(b.exponent, exponent)));
    return (wide_number){{f64_mul_add(a.digits.value, of_a, rest.value),
                          f64_mul_add(a.digits.slope, of_a, rest.slope)},
                         exponent};
}

ENS_INLINE wide_number wide_sub(wide_number a, wide_number b)
{
    return wide_add(a, (wide_number){dual_scaled(b.digits, f64_set(-1)), b.exponent});
}

ENS_INLINE wide_number wide_mul(wide_number a, wide_number b)
{
    return (wide_number){dual_mul(a.digits, b.digits), f64_add(a.exponent, b.exponent)};
}

ENS_INLINE wide_number wide_mul_add(wide_number a, wide_number b, wide_number sum)
{
    return wide_add(sum, wide_mul(a, b));
}

ENS_INLINE wide_number wide_reduced(wide_number a)
{
    for (;;) {
        const f64_vec size = f64_max(a.digits.value, f64_sub(f64_set(0), a.digits.value));
        /* A lane that no cell uses may hold anything. */
        const uint64_t large = f64_less(f64_set(0x1p64), size) & f64_less(size, f64_set(INFINITY));
        if (!UNLIKELY(large)) return a;
        a.digits = dual_scaled(a.digits, f64_select(large, f64_set(0x1p-64), f64_set(1)));
        a.exponent = f64_add(a.exponent, f64_select(large, f64_set(64), f64_set(0)));
    }
}

/* Of a number that is the same in every lane. */
ENS_INLINE wide_number wide_inverse(wide_number a)
{
    int shift;
    frexp(lane_of(a.digits.value, 0), &shift);
    return (wide_number){dual_scaled(dual_inverse(a.digits), power_of_two(f64_set(shift))),
                         f64_sub(f64_set(-shift), a.exponent)};
}

ENS_INLINE wide_number wide_get(int lanes, const double *cell, ptrdiff_t part)
{
    return (wide_number){dual_get(lanes, cell, part), get_cell(lanes, cell + 2 * part)};
}

ENS_INLINE void wide_put(int lanes, double *cell, ptrdiff_t part, wide_number a)
{
    a = wide_reduced(a);
    dual_put(lanes, cell, part, a.digits);
    put_cell(lanes, cell + 2 * part, a.exponent);
}

ENS_INLINE wide_number wide_lane(wide_number a, int lane)
{
    return wide_reduced((wide_number){dual_lane(a.digits, lane), plain_lane(a.exponent, lane)});
}

ENS_INLINE void wide_clear(double *cells, ptrdiff_t part, ptrdiff_t count)
{
    dual_clear(cells, part, count);
    for (ptrdiff_t at = 0; at < count; at++) cells[2 * part + at] = EXPONENT_OF_ZERO;
}

/* exp(score), of any size. */
ENS_INLINE wide_number wide_exp(f64_vec score, f64_vec direction)
{
    const f64_vec zero = f64_set(0), none = f64_set(-INFINITY), rounder = f64_set(0x1.8p52);
    const f64_vec bounded = f64_max(score, f64_set(-0x1p80));
    const f64_vec exponent = f64_sub(f64_mul_add(bounded, f64_set(1 / LN2), rounder), rounder);
    const f64_vec rest = f64_max(less_twos(bounded, exponent), f64_set(-1));
    /* `rest` is within ln 2 / 2 of 0. */
    const f64_vec below_one = exp_below_one(f64_sub(rest, f64_set(LN2)));
    const f64_vec value = f64_if_less(none, score, f64_mul(below_one, f64_set(4)), zero);
    return (wide_number){
        {value, f64_if_less(none, score, f64_mul(value, direction), zero)},
        f64_if_less(none, score, f64_sub(exponent, f64_set(1)), f64_set(EXPONENT_OF_ZERO))};
}
