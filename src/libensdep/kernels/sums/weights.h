/* From scores to weights, and from weighted arcs to marginals. In a square, rows lie `row`
 * apart.
 *
 * Each word's weights are scaled to a peak of 1, and log Z starts with what was taken out. With
 * `root_apart`, the arcs from ROOT take one scale of their own. `totals` is a row that gets each
 * word's sum. A bad score, or a peak as large as a mask, makes log Z NaN.
 */

/* Replaces the vectors from `scores` up to `end` by exp(score - peak), and returns their sum. */
ENS_OUTLINE f64_vec exp_of_run(double *scores, const double *end, ptrdiff_t step, f64_vec peak)
{
    f64_vec total = f64_set(0);
    for (; scores < end; scores += step) {
        const f64_vec weights = exp_below_one(f64_sub(f64_load(scores), peak));
        f64_store(scores, weights);
        total = f64_add(total, weights);
    }
    return total;
}

/* Copies the scores of a word's arcs from `first` on, and -inf in place of the rest. Returns their
 * peak, or NaN if any arc's score is not below the limit. */
ENS_INLINE double read_row(const ens_sum_group *group, int word, int first, double *line,
                           double *from_root)
{
    const int side = group->n_words[0] + 1;
    const f64_vec none = f64_set(-INFINITY);
    const ptrdiff_t start = word * group->strides[0];
    f64_vec peak = none;
    uint64_t sound = columns_but(f64_lanes, -1);
    for (int head = 0; head < side; head += f64_lanes) {
        f64_vec scores =
            group->is_double
                ? f64_load_first((const double *)group->scores[0] + start + head, side - head)
                : f64_load_first_f32((const float *)group->scores[0] + start + head, side - head);
        if (side - head < f64_lanes || (unsigned)(word - head) < f64_lanes)
            scores = f64_select(columns_but(side - head, word - head), scores, none);
        sound &= f64_less(scores, f64_set(group->limit));
        if (!head) put_cell(0, from_root, scores);
        if (head < first) scores = f64_select(~(uint64_t)1, scores, none);
        f64_store(line + head, scores);
        peak = f64_max(peak, scores);
    }
    double largest;
    put_cell(0, &largest, f64_spread_max(peak));
    return sound == columns_but(f64_lanes, -1) ? largest : NAN;
}

ENS_OUTLINE void read_sentence(ens_sum_group *group, double *weights, ptrdiff_t row, int root_apart,
                               double *totals)
{
    const int n_words = group->n_words[0];
    double *const roots = group->line, taken = 0;
    for (int word = 1; word <= n_words; word++) {
        double *const own = weights + word * row;
        double peak = read_row(group, word, root_apart, own, roots + word - 1);
        if (root_apart && peak == -INFINITY) peak = 0;
        taken += peak > -group->limit ? peak : NAN;
        roots[word - 1] -= peak;
        totals[word] = f64_sum(exp_of_run(own, own + n_words + 1, f64_lanes, f64_set(peak)));
    }
    if (root_apart) {
        const double peak = peak_of(roots, 1, n_words);
        taken += peak > -group->limit ? peak : NAN;
        f64_store(roots + n_words, f64_set(-INFINITY));
        exp_of_run(roots, roots + n_words, f64_lanes, f64_set(peak));
        for (int word = 1; word <= n_words; word++) weights[word * row] = roots[word - 1];
    }
    group->log_partitions[0] = taken;
}

/* Transposes a row of `side` float32 scores, eight or more. A float32 vector has twice the lanes,
 * so its upper half takes the heads four further on. */
ENS_INLINE void spread_floats(const ens_sum_group *group, ptrdiff_t word, int side, double *cells)
{
    const float *scores[f32_lanes];
    for (int lane = 0; lane < f64_lanes; lane++)
        scores[lane] = (const float *)group->scores[lane] + word * group->strides[lane];
    for (int lane = f64_lanes; lane < f32_lanes; lane++)
        scores[lane] = scores[lane - f64_lanes] + 4;
    for (int next = 0; next < side; next += 8) {
        const ptrdiff_t head = smaller(next, side - 8);
        f32_vec columns[4];
        f32_load_columns(scores, head, columns);
        for (int i = 0; i < 4; i++) {
            float both[2 * f64_lanes];
            f32_store(both, columns[i]);
            f64_store(cells + (head + i) * f64_lanes, f64_load_f32(both));
            f64_store(cells + (head + i + 4) * f64_lanes, f64_load_f32(both + f64_lanes));
        }
    }
}

/* Puts a word's scores in the lanes. Past a lane's last word, the only arc is from word 1. */
ENS_INLINE void spread_row(const ens_sum_group *group, ptrdiff_t word, double *cells)
{
    const int side = group->n_words[0] + 1, at_once = !group->is_double && side >= 8;
    if (at_once) spread_floats(group, word, side, cells);
    for (int lane = 0; lane < f64_lanes; lane++) {
        const int has_word = lane < group->n_sentences && word <= group->n_words[lane];
        const ptrdiff_t count = has_word ? group->n_words[lane] + 1 : 0;
        const ptrdiff_t start = word * group->strides[lane];
        double *const own = cells + lane;
        if (group->is_double) {
            const double *const scores = (const double *)group->scores[lane] + start;
            UNROLL for (ptrdiff_t head = 0; head < count; head++) own[head * f64_lanes] =
                scores[head];
        } else if (!at_once) {
            for (ptrdiff_t head = 0; head < count; head++)
                own[head * f64_lanes] = ((const float *)group->scores[lane])[start + head];
        }
        for (ptrdiff_t head = count; head < side; head++) own[head * f64_lanes] = -INFINITY;
        if (!has_word) own[(word > 1) * f64_lanes] = 0;
    }
    f64_store(cells + word * f64_lanes, f64_set(-INFINITY));
}

ENS_OUTLINE void read_lanes(ens_sum_group *group, double *weights, ptrdiff_t row, int root_apart,
                            double *totals)
{
    const ptrdiff_t side = group->n_words[0] + 1;
    const f64_vec none = f64_set(-INFINITY), limit = f64_set(group->limit);
    const f64_vec lowest = f64_set(-group->limit);
    f64_vec taken = f64_set(0), root_peak = none;
    uint64_t sound = ~(uint64_t)0;
    for (int lane = group->n_sentences; lane < f64_lanes; lane++)
        group->scores[lane] = group->scores[0], group->strides[lane] = group->strides[0];
    /* A row is spread one step ahead, so that its stores have landed when it is read. */
    for (ptrdiff_t word = 0; word < side; word++) {
        double *const cells = weights + word * row, *const end = cells + side * f64_lanes;
        if (word + 1 < side) spread_row(group, word + 1, cells + row);
        if (!word) continue;
        const f64_vec from_root = f64_load(cells);
        f64_vec peak = root_apart ? none : from_root;
        sound &= f64_less(from_root, limit);
        for (const double *cell = cells + f64_lanes; cell < end; cell += f64_lanes) {
            sound &= f64_less(f64_load(cell), limit);
            peak = f64_max(peak, f64_load(cell));
        }
        if (root_apart) {
            peak = f64_if_less(none, peak, peak, f64_set(0));
            f64_store(cells, f64_sub(from_root, peak));
            root_peak = f64_max(root_peak, f64_load(cells));
        }
        sound &= f64_less(lowest, peak);
        taken = f64_add(taken, peak);
        f64_store(totals + word * f64_lanes,
                  exp_of_run(cells + root_apart * f64_lanes, end, f64_lanes, peak));
    }
    if (root_apart) {
        sound &= f64_less(lowest, root_peak);
        taken = f64_add(taken, root_peak);
        exp_of_run(weights + row, weights + side * row, row, root_peak);
    }
    f64_store(group->log_partitions, f64_select(sound, taken, f64_set(NAN)));
}

/* Gives plain weights their slopes, or makes wide numbers, which need no scaling. */
ENS_OUTLINE void read_numbers(int parts, const ens_sum_group *group, double *weights, ptrdiff_t row)
{
    const ptrdiff_t part = group->chart.part, stride = group->strides[0];
    const f64_vec zero = f64_set(0);
    for (ptrdiff_t word = 1; word <= group->n_words[0]; word++) {
        for (ptrdiff_t head = 0; head <= group->n_words[0]; head += f64_lanes) {
            const ptrdiff_t at = word * stride + head;
            const f64_vec direction = group->direction ? f64_load(group->direction + at) : zero;
            double *const cells = weights + word * row + head;
            if (parts == 3) {
                const f64_vec scores = f64_load((const double *)group->scores[0] + at);
                wide_put(1, cells, part, wide_exp(scores, direction));
            } else {
                const f64_vec slopes = f64_mul(f64_load(cells), direction);
                f64_store(cells + part, f64_if_less(zero, f64_load(cells), slopes, zero));
            }
        }
    }
}

ENS_INLINE void read_weights(int lanes, int parts, ens_sum_group *group, double *weights,
                             ptrdiff_t row, int root_apart, double *totals)
{
    group->log_partitions[0] = group->expectation = 0;
    if (parts < 3) (lanes ? read_lanes : read_sentence)(group, weights, row, root_apart, totals);
    if (parts > 1) read_numbers(parts, group, weights, row);
    for (int lane = 0; lane < group->n_sentences; lane++)
        group->failed |= (uint64_t)(isnan(group->log_partitions[lane]) != 0) << lane;
}

/* With each word's weights scaled to a peak of 1, no item of a projective chart, nor a derivative
 * by one, exceeds the number of projective trees or the weight of all choices of heads. A sentence
 * that could be in a group goes by its length alone, so that its route does not depend on the
 * group. */
ENS_INLINE double log_of_largest_item(int n_words, const double *totals)
{
    double choices = 1;
    if (!totals || n_words <= ENS_MAX_SUM_GROUP_WORDS) return 1.91 * n_words;
    for (int word = 1; word <= n_words; word++) choices *= totals[word];
    return fmin(log(choices), 1.91 * n_words);
}

ENS_INLINE double log_of_wide(double value, double exponent)
{
    int shift;
    value = 2 * frexp(value, &shift);
    return log(value) + (exponent + (shift - 1)) * LN2;
}

ENS_INLINE int has_failed(const ens_sum_group *group)
{
    return group->failed == columns_but(group->n_sentences, -1);
}

ENS_INLINE int wants_marginals(const ens_sum_group *group)
{
    return (group->marginals[0] || group->covariances) && !has_failed(group);
}

/* Divides each word's row by its sum. Rounding can leave an arc just below 0, which counts as 0. */
ENS_OUTLINE void write_marginals(const ens_sum_group *group, const double *arcs, ptrdiff_t row,
                                 ptrdiff_t cell)
{
    double *const line = group->line;
    for (int word = 1; word <= group->n_words[0]; word++) {
        const ptrdiff_t room = ens_padded(group->n_words[0] + 1);
        int count = 0;
        for (; count < group->n_sentences && group->n_words[count] >= word; count++) {
            const ptrdiff_t side = group->n_words[count] + 1;
            double *const own = line + count * room;
            f64_store(own + ((side - 1) & -f64_lanes), f64_set(0));
            UNROLL for (ptrdiff_t head = 0; head < side; head++) own[head] =
                arcs[word * row + head * cell + count];
        }
        for (int lane = 0; lane < count; lane++) {
            if (group->failed >> lane & 1) continue;
            const ptrdiff_t side = group->n_words[lane] + 1, start = word * group->marginal_stride;
            double *const own = line + lane * room;
            f64_vec sum = f64_set(0);
            for (ptrdiff_t head = 0; head < side; head += f64_lanes) {
                const f64_vec some = f64_max(f64_load(own + head), f64_set(0));
                f64_store(own + head, some);
                sum = f64_add(sum, some);
            }
            const double total = f64_sum(sum), inverse = 1 / total;
            if (group->is_double) {
                double *const target = (double *)group->marginals[lane] + start;
                for (ptrdiff_t head = 0; head < side; head++) target[head] = own[head] / total;
            } else {
                float *const target = (float *)group->marginals[lane] + start;
                for (ptrdiff_t head = 0; head < side; head++)
                    target[head] = (float)(own[head] * inverse);
            }
        }
    }
}

/* Writes the marginals, and any covariances: their slopes. */
ENS_INLINE void write_arcs(int parts, const ens_sum_group *group, double *arcs, ptrdiff_t row,
                           ptrdiff_t cell)
{
    const ptrdiff_t part = group->chart.part, side = group->n_words[0] + 1;
    for (ptrdiff_t at = row; parts == 3 && at < side * row; at += f64_lanes) {
        const wide_number arc = wide_get(1, arcs + at, part);
        const f64_vec power = power_of_two(f64_min(arc.exponent, f64_set(1023)));
        dual_put(1, arcs + at, part, dual_scaled(arc.digits, power));
    }
    if (group->marginals[0]) write_marginals(group, arcs, row, cell);
    for (ptrdiff_t word = 1; parts > 1 && group->covariances && word < side; word++)
        memcpy(group->covariances + word * group->marginal_stride, arcs + part + word * row,
               side * sizeof(double));
}
