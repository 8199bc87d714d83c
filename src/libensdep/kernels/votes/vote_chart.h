/* Eisner on one sentence's votes, with the spans of one width across a vector.
 *
 * The recurrence and the tie rule are those of recurrences.h. But votes are whole numbers, stored
 * as multiples of a `unit` greater than any width, and so a sum's low digits are free to name its
 * split. Each item is stored with a tag, a multiple of its width added to it:
 *
 *   RIGHT_ARC 0, RIGHT 1, LEFT 2, LEFT_ARC 3.
 *
 * In each of the three products the second part's multiple is one more than the first's. So the
 * tags add up to a constant plus the width of the second part, and a plain maximum finds the best
 * split, the leftmost on a tie. A split costs an addition and a maximum, and nothing to remember.
 *
 * Scores are regrets, as in vote_lanes.h: none is positive, and the best total is near zero. An
 * item that saturates or rounds is too low to be part of a total that is accepted.
 */

#ifndef ENSDEP_VOTE_CHART_SHARED
#define ENSDEP_VOTE_CHART_SHARED
/* The sum less `tag`, rounded down to a multiple of `unit`. */
ENS_INLINE i16_vec untag_i16(i16_vec sum, int tag, int unit)
{
    return i16_and(i16_add(sum, i16_set(-tag)), i16_set(-unit));
}

/* A float rounds to a multiple of `unit` beside a number whose last digit is worth that much. */
#define UNTAG(type, large)                                                              \
    ENS_INLINE type##_vec untag_##type(type##_vec sum, int tag, int unit)               \
    {                                                                                   \
        const type##_vec centred = type##_add(sum, type##_set(1 - unit / 2 - tag));     \
        const type##_vec rounded = type##_add(centred, type##_set(1.5 * large * unit)); \
        return type##_add(rounded, type##_set(-1.5 * large * unit));                    \
    }
UNTAG(f32, 0x1p23)
UNTAG(f64, 0x1p52)
#undef UNTAG
#endif

typedef struct {
    VEC facing, left, right;
} FN(tagged_sums);

/* `first` is the cell of the split's first part, and `second` that of its second. */
ENS_INLINE void FN(tagged_split)(const T *first, const T *second, ptrdiff_t row,
                                 FN(tagged_sums) *sums)
{
#define PAIR(a, b) V(add)(V(load)(first + (a) * row), V(load)(second + (b) * row))
    sums->facing = V(max)(sums->facing, PAIR(ENS_RIGHT - ENS_EISNER_PLANES, ENS_LEFT));
    sums->left = V(max)(sums->left, PAIR(ENS_LEFT, ENS_LEFT_ARC));
    sums->right = V(max)(sums->right, PAIR(ENS_RIGHT_ARC, ENS_RIGHT));
#undef PAIR
}

static int FN(vote_chart)(void *scratch, int n_words, int32_t *heads)
{
    const int unit = ens_vote_unit(n_words);
    const ptrdiff_t row = ens_vote_row(n_words, sizeof(T)), step = ENS_EISNER_PLANES * row;
    const T *const votes = (T *)scratch + n_words * row, *const lost = votes + n_words * row;
    T *const chart = (T *)scratch + (2 * n_words + 1) * row;

    for (int start = 0; start < n_words; start += LANES) {
        V(store)(chart + ENS_RIGHT * row + start, V(set)(0));
        V(store)(chart + ENS_LEFT * row + start, V(set)(0));
    }
    for (int width = 1; width < n_words; width++) {
        for (int start = 0; start < n_words - width; start += LANES) {
            T *const cell = chart + width * step + start;
            const T *first = chart + start + 2 * step, *second = cell - 2 * step + 2;
            FN(tagged_sums) sums = {V(set)(V(worst)), V(set)(V(worst)), V(set)(V(worst))};
            for (int split = 2; split < width; split++, first += step, second -= step - 1)
                FN(tagged_split)(first, second, row, &sums);
            /* These splits read what was stored most recently, so they come last. */
            sums.facing = V(max)(sums.facing, V(load)(cell - step + ENS_RIGHT * row));
            if (width > 1) FN(tagged_split)(chart + start + step, cell - step + 1, row, &sums);

            const VEC rightward =
                V(add)(V(load)(votes - width * row + start + width), V(load)(lost + start + width));
            const VEC leftward =
                V(add)(V(load)(votes + width * row + start), V(load)(lost + start));
            const VEC facing = FN(untag)(sums.facing, width - 1, unit);
            const VEC right_arc = V(add)(facing, rightward);
            const VEC left_arc = V(add)(facing, V(add)(leftward, V(set)(3 * width)));
            const VEC right = V(max)(sums.right, right_arc), left = V(max)(sums.left, left_arc);
            V(store)(cell + ENS_RIGHT * row, V(add)(FN(untag)(right, 0, unit), V(set)(width)));
            V(store)(cell + ENS_LEFT * row,
                     V(add)(FN(untag)(left, 2 * width, unit), V(set)(2 * width)));
            V(store)(cell + ENS_RIGHT_ARC * row, right_arc);
            V(store)(cell + ENS_LEFT_ARC * row, left_arc);
            V(store)(cell + ENS_FACING_TRACE * row, sums.facing);
            V(store)(cell + ENS_RIGHT_TRACE * row, right);
            V(store)(cell + ENS_LEFT_TRACE * row, left);
        }
    }

    /* The sides' tags add up to n_words - 1 + word. The root's position is its tag in turn. */
    int64_t best = INT64_MIN;
    for (int word = 0; word < n_words; word++) {
        const int64_t total = (int64_t)chart[word * step + ENS_LEFT * row] +
                              (int64_t)chart[(n_words - 1 - word) * step + ENS_RIGHT * row + word] +
                              (int64_t)(votes[word - (word + 1) * row] + lost[word]) - 2 * word;
        best = total > best ? total : best;
    }
    if (best < -ens_vote_range(sizeof(T))) return ENS_FALL_BACK;

    /* As in backtrack.h, each step attaches one word, and no branch depends on the tree. */
    ens_pending queue[ENS_MAX_LANE_WORDS + 3];
    const int root = n_words - 1 - (int)(best & (unit - 1));
    ens_pending *end = eisner_top(queue, n_words, 1, root, heads);
    for (int index = 0; index < n_words - 1; index++) {
#define SECOND_WIDTH(plane, width, start, tag) \
    (((int64_t)chart[(width) * step + (plane) * row + (start)] - (tag)) & (unit - 1))
        const ptrdiff_t head = queue[index] & 0xffff, edge = (ptrdiff_t)(queue[index] >> 16);
        const ptrdiff_t is_left = edge < head, start = edge < head ? edge : head;
        const ptrdiff_t width = head + edge - 2 * start;
        const ptrdiff_t word =
            start + width -
            SECOND_WIDTH(ENS_RIGHT_TRACE + is_left, width, start, 2 * width & -is_left);
        const ptrdiff_t first = word < head ? word : head, last = head + word - first;
        const ptrdiff_t split =
            last - SECOND_WIDTH(ENS_FACING_TRACE, last - first, first, last - first - 1);
#undef SECOND_WIDTH
        heads[word] = (int32_t)head + 1;
        end = push(push(push(end, word, edge, 0), first, split - 1, 0), last, split, 0);
    }
    return ENS_OK;
}
