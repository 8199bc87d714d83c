/* Where the fields and lines of a text end, 64 bytes at a time.
 *
 * Each block gives one bit per byte for tabs, line feeds and so on, and the set bits become
 * positions. A fixed number of them is written whether or not they are set, as in simdjson
 * (Langdale and Lemire 2019): a branch on their number would mostly be guessed wrong.
 */

#if u8_lanes == 64
/* The loop that uses the index is scalar, and 512-bit instructions would lower its clock. */
extern const ens_kernels ens_avx2;

static ptrdiff_t index_lines(const uint8_t *text, ptrdiff_t size, uint32_t *stops, uint32_t *ends,
                             uint32_t *irregular, int *is_utf8)
{
    return ens_avx2.index_lines(text, size, stops, ends, irregular, is_utf8);
}
#else

#if u8_lanes == 32
#define lowest_bit_if_any _tzcnt_u64
#else
#define lowest_bit_if_any(bits) lowest_bit((bits) | (uint64_t)1 << 63)
#endif

ENS_INLINE int count_bits(uint64_t bits)
{
#if defined(_MSC_VER)
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
#else
    return __builtin_popcountll(bits);
#endif
}

ENS_INLINE uint64_t bytes_equal(const uint8_t *block, int value)
{
    uint64_t bits = 0;
    UNROLL for (int i = 0; i < 64; i += u8_lanes) bits |=
        u8_equal(u8_load(block + i), u8_set(value)) << i;
    return bits;
}

ENS_INLINE uint64_t bytes_up_to(const uint8_t *block, int value)
{
    uint64_t bits = 0;
    UNROLL for (int i = 0; i < 64; i += u8_lanes) bits |=
        u8_equal(u8_min(u8_load(block + i), u8_set(value)), u8_load(block + i)) << i;
    return bits;
}

/* What the characters of one block expect of the next block's first bytes. */
typedef struct {
    uint64_t continued, from_a0, below_a0;
} utf8_carry;

/* Nonzero unless the block is well-formed UTF-8 (table 3-7 of the Unicode standard). Characters of
 * four bytes are rare, and are left in doubt too. */
ENS_INLINE uint64_t doubts_of_utf8(const uint8_t *block, uint64_t ascii, utf8_carry *carry)
{
    const uint64_t leads = ~bytes_up_to(block, 0xbf), long_leads = ~bytes_up_to(block, 0xdf);
    const uint64_t e0 = bytes_equal(block, 0xe0), ed = bytes_equal(block, 0xed);
    const uint64_t below_a0 = bytes_up_to(block, 0x9f);
    uint64_t doubts = (leads << 1 | long_leads << 2 | carry->continued) ^ ~(ascii | leads);
    doubts |= (leads & bytes_up_to(block, 0xc1)) | ~bytes_up_to(block, 0xef);
    doubts |= ((e0 << 1 | carry->from_a0) & below_a0) | ((ed << 1 | carry->below_a0) & ~below_a0);
    *carry = (utf8_carry){leads >> 63 | long_leads >> 62, e0 >> 63, ed >> 63};
    return doubts;
}

/* Writes the positions of the four lowest bits, or nonsense past the last, and clears them. */
ENS_INLINE uint64_t four_positions(uint64_t bits, uint32_t start, uint32_t *positions)
{
    UNROLL for (int i = 0; i < 4; i++, bits &= bits - 1) positions[i] =
        start + (uint32_t)lowest_bit_if_any(bits);
    return bits;
}

static ptrdiff_t index_lines(const uint8_t *text, ptrdiff_t size, uint32_t *stops, uint32_t *ends,
                             uint32_t *irregular, int *is_utf8)
{
    uint64_t low_before = 1, feed_before = 1, doubts = 0;
    utf8_carry carry = {0};
    ptrdiff_t n_stops = 0, n_lines = 0;
    uint8_t last[64];
    for (ptrdiff_t start = 0; start < size; start += 64) {
        const uint8_t *block = text + start;
        if (size - start < 64) {
            memset(last, '_', 64);
            block = memcpy(last, block, (size_t)(size - start));
        }
        ENS_PREFETCH((const void *)((uintptr_t)block + 1024));
        uint64_t feeds = bytes_equal(block, '\n');
        const uint64_t separators = feeds | bytes_equal(block, '\t'), low = bytes_up_to(block, ' ');
        const uint64_t ascii = bytes_up_to(block, 127);
        if (~ascii | carry.continued) doubts |= doubts_of_utf8(block, ascii, &carry);

        uint64_t odd = low & (low << 1 | low_before) & ~(feeds & (feeds << 1 | feed_before));
        odd |= bytes_up_to(block, ' ' - 1) & ~separators;
        low_before = low >> 63;
        feed_before = feeds >> 63;
        for (; odd; odd &= odd - 1) *irregular++ = (uint32_t)(start + lowest_bit(odd));

        const int n_feeds = count_bits(feeds);
        int n_written = 0;
        do {
            for (int i = 0; i < 2; i++, feeds &= feeds - 1)
                ends[n_lines + n_written++] =
                    (uint32_t)(n_stops + count_bits(separators & (feeds ^ (feeds - 1))));
        } while (feeds);
        n_lines += n_feeds;

        uint64_t rest = separators;
        uint32_t *positions = stops + n_stops;
        do {
            UNROLL for (int i = 0; i < 4; i++, positions += 4) rest =
                four_positions(rest, (uint32_t)start, positions);
        } while (rest);
        n_stops += count_bits(separators);
    }
    *irregular = UINT32_MAX;
    *is_utf8 = !doubts;
    return n_lines;
}
#endif
