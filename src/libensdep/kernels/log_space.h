/* Vector exp and log in float64, to within a few units in the last place, and sums of logarithms.
 */

#define LN2 0.6931471805599453

/* x - k ln 2. The first part of ln 2 is short enough for its product with k to be exact. */
ENS_INLINE f64_vec less_twos(f64_vec x, f64_vec k)
{
    return f64_mul_add(k, f64_set(-1.9082149292705877e-10),
                       f64_mul_add(k, f64_set(-0.6931471803691238), x));
}

/* exp(min(x, 0)). It is 0 for NaN, so -inf minus -inf and the lanes past a row's end are safe. */
ENS_INLINE f64_vec exp_below_one(f64_vec x)
{
    static const double inverse_factorials[] = {1 / 3628800., 1 / 362880., 1 / 40320., 1 / 5040.,
                                                1 / 720.,     1 / 120.,    1 / 24.,    1 / 6.};
    /* Adding this rounds to an integer k, and leaves k's biased exponent in the lowest bits. */
    const f64_vec rounder = f64_set(6755399441055744. + 1023), lowest = f64_set(-690);
    const f64_vec clamped = f64_min(f64_max(x, lowest), f64_set(0));
    const f64_vec rounded = f64_mul_add(clamped, f64_set(1 / LN2), rounder);
    const f64_vec rest = less_twos(clamped, f64_sub(rounded, rounder));
    /* Even and odd terms apart, so that the two chains overlap. */
    const f64_vec square = f64_mul(rest, rest), one = f64_set(1);
    f64_vec even = f64_set(1 / 479001600.), odd = f64_set(1 / 39916800.);
    UNROLL for (int term = 0; term < 8; term += 2)
    {
        even = f64_mul_add(even, square, f64_set(inverse_factorials[term]));
        odd = f64_mul_add(odd, square, f64_set(inverse_factorials[term + 1]));
    }
    const f64_vec tail = f64_mul_add(even, square, f64_mul_add(odd, rest, f64_set(0.5)));
    const f64_vec series = f64_add(f64_mul_add(tail, square, rest), one);
    return f64_if_less(lowest, x, f64_mul(series, f64_to_exponent(rounded)), f64_set(0));
}

/* log(1 + x) for x in [0, 1], as 2 atanh(x / (2 + x)). */
ENS_INLINE f64_vec log_one_plus(f64_vec x)
{
    static const double coefficients[] = {2 / 29., 2 / 27., 2 / 25., 2 / 23., 2 / 21.,
                                          2 / 19., 2 / 17., 2 / 15., 2 / 13., 2 / 11.,
                                          2 / 9.,  2 / 7.,  2 / 5.,  2 / 3.,  2.};
    const f64_vec z = f64_div(x, f64_add(x, f64_set(2))), square = f64_mul(z, z);
    f64_vec series = f64_set(2 / 31.);
    for (int term = 0; term < 15; term++)
        series = f64_mul_add(series, square, f64_set(coefficients[term]));
    return f64_mul(series, z);
}

ENS_INLINE f64_vec exp_of_gap(f64_vec a, f64_vec b)
{
    return exp_below_one(f64_sub(f64_min(a, b), f64_max(a, b)));
}

ENS_INLINE f64_vec log_add(f64_vec a, f64_vec b)
{
    return f64_add(f64_max(a, b), log_one_plus(exp_of_gap(a, b)));
}

/* A running sum, exp(peak) * (1 + excess), of fewer than 2^16 terms. It costs one exp per term. */
typedef struct {
    f64_vec peak, excess;
} log_sum_type;

ENS_INLINE log_sum_type log_sum_add(log_sum_type sum, f64_vec term)
{
    const f64_vec ratio = exp_of_gap(sum.peak, term);
    sum.excess = f64_if_less(sum.peak, term, f64_mul_add(sum.excess, ratio, ratio),
                             f64_add(sum.excess, ratio));
    sum.peak = f64_max(sum.peak, term);
    return sum;
}

ENS_INLINE f64_vec log_sum_value(log_sum_type sum)
{
    f64_vec factor = f64_add(sum.excess, f64_set(1)), shift = f64_set(0);
    for (int bits = 8; bits; bits /= 2) {
        const f64_vec power = f64_set(1 << bits);
        shift = f64_if_less(factor, power, shift, f64_add(shift, f64_set(bits * LN2)));
        factor = f64_if_less(factor, power, factor, f64_mul(factor, f64_set(1. / (1 << bits))));
    }
    return f64_add(sum.peak, f64_add(shift, log_one_plus(f64_sub(factor, f64_set(1)))));
}

/* With `logs`, a weight is held as its logarithm. */
ENS_INLINE f64_vec inverse_of(int logs, f64_vec weight)
{
    const f64_vec zero = f64_set(0), least = f64_set(1e-300);
    if (logs) return f64_sub(zero, weight);
    return f64_if_less(least, weight, f64_div(f64_set(1), f64_max(weight, least)), zero);
}

/* The largest of `count` numbers that lie `step` apart. */
ENS_INLINE double peak_of(const double *values, ptrdiff_t step, int count)
{
    double peak = -INFINITY;
    for (int i = 0; i < count; i++) peak = values[i * step] > peak ? values[i * step] : peak;
    return peak;
}
