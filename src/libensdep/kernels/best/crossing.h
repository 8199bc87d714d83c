/* Two words whose arcs no projective tree has together.
 *
 * Word w stands at 3w, and an arc leaves its head one step towards its dependent. The arcs of a
 * cycle then cross somewhere too. For one root, a later word's arc from ROOT starts later, so that
 * any two cross. The longest sentence's distances just fit in 16 bits.
 */

ENS_INLINE int arcs_cross(const int16_t *starts, const int16_t *ends, int a, int b)
{
    return (starts[a] < starts[b]) & (starts[b] < ends[a]) & (ends[a] < ends[b]);
}

static int find_crossing(const int32_t *heads, int n_words, int single_root, void *scratch,
                         int32_t *words)
{
    int16_t *const starts = scratch, *const ends = starts + n_words + i16_lanes;
    for (int word = 1; word <= n_words; word++) {
        const int head = heads[word - 1], of_root = (word - n_words - 1) & -(single_root & !head);
        const int from = 3 * head + 1 - 2 * (head > word) + of_root;
        starts[word - 1] = (int16_t)smaller(from, 3 * word);
        ends[word - 1] = (int16_t)larger(from, 3 * word);
    }
    i16_store(starts + n_words, i16_set(0)), i16_store(ends + n_words, i16_set(0));
    for (int block = 0; block < n_words; block += i16_lanes) {
        const i16_vec start = i16_load(starts + block), end = i16_load(ends + block);
        i16_vec crossed = i16_set(0); /* in the sign bit */
        for (int word = 0; word < n_words; word++) {
            const i16_vec its_start = i16_set(starts[word]), its_end = i16_set(ends[word]);
            const i16_vec within = i16_and(i16_sub(its_start, start), i16_sub(start, its_end));
            crossed = i16_or(crossed, i16_and(within, i16_sub(its_end, end)));
        }
        const uint64_t lanes = i16_equal(i16_and(crossed, i16_set(INT16_MIN)), i16_set(INT16_MIN));
        if (!lanes) continue;
        if (!words) return 2;
        int first = 0, second = block + lowest_bit(lanes);
        while (!arcs_cross(starts, ends, first, second)) first++;
        words[0] = first + 1, words[1] = second + 1;
        return 2;
    }
    return 0;
}
