/* The counting in a search for diverse parsers. These are plain loops, which the compiler
 * vectorises for the including file's target. */

static void count_equal(const int16_t *a, const int16_t *b, ptrdiff_t n, int step, uint16_t *counts)
{
    for (ptrdiff_t i = 0; i < n; i++) counts[i] += (uint16_t) - (a[i] == b[i]) & (uint16_t)step;
}

static void histogram(const uint16_t *values, ptrdiff_t n, int top, int64_t *counts)
{
    /* For few values, a pass for each two of them beats scattered increments. */
    enum { FEW_VALUES = 12, BLOCK = 1 << 15 };
    memset(counts, 0, (size_t)(top + 1) * sizeof *counts);
    if (top > FEW_VALUES) {
        for (ptrdiff_t i = 0; i < n; i++) counts[values[i]]++;
        return;
    }
    counts[0] = n;
    for (ptrdiff_t start = 0; start < n; start += BLOCK) {
        const ptrdiff_t end = n < start + BLOCK ? n : start + BLOCK;
        for (uint16_t value = 1; value <= top; value += 2) {
            const uint16_t following = (uint16_t)(value + 1);
            uint16_t found = 0, also_found = 0;
            for (ptrdiff_t i = start; i < end; i++) {
                found += values[i] == value;
                also_found += values[i] == following;
            }
            counts[0] -= found + also_found;
            counts[value] += found;
            if (following <= top) counts[following] += also_found;
        }
    }
}
