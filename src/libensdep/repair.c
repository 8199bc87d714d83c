/* The best tree by branch and bound, where the words' best heads nearly form one.
 *
 * A conflict is a set of words whose arcs no tree has together, so one of them must take a worse
 * head. Each gets a branch, in which it takes its next best and those before it keep theirs. The
 * branch that loses least goes first. A trained parser's scores seldom need more than a few.
 *
 * The search gives up unless its tree beats every other by more than rounding. Any exact decoder
 * then finds the same one, and ties are left to the chart or the contraction.
 */
#include <float.h>
#include <math.h>

#include "core.h"
#include "kernels/bits.h"

#define LEAST_WORDS 12 /* a shorter sentence is decoded as quickly in full */
#define MOST_BRANCHES 64

typedef struct {
    double regret; /* against the best heads; +inf once the branch has been taken */
    double score;  /* of the new head of `word`, which is looked up when the branch is taken */
    int word;
} branch;

/* Two words under ROOT where one is allowed, or else a cycle. Returns their number. */
static int find_cycle(const int32_t *heads, int n_words, int single_root, int32_t *words)
{
    int32_t *const visitor = words + n_words;
    int count = 0;
    for (int word = 0; word < n_words; word++) {
        visitor[word] = -1;
        words[count] = word + 1;
        count += !heads[word];
    }
    if (single_root && count > 1) return 2;
    for (int word = 0; word < n_words; word++) {
        int node = word;
        for (; node >= 0 && visitor[node] < 0; node = heads[node] - 1) visitor[node] = word;
        if (node < 0 || visitor[node] != word) continue;
        for (count = 0; visitor[node] >= 0; node = heads[node] - 1)
            visitor[node] = -1, words[count++] = node + 1;
        return count;
    }
    return 0;
}

ENS_INLINE double runner_up(const ens_sentence *sentence, const ens_kernels *kernels, int word,
                            int head)
{
    const char *const row =
        (const char *)sentence->scores + word * sentence->stride * (4 << sentence->is_double);
    return kernels->real[sentence->is_double].runner_up(row, sentence->n_words, word, head);
}

int ens_repair(const ens_sentence *sentence, int projective, double limit,
               const ens_kernels *kernels, void *scratch, int32_t *heads)
{
    const int n_words = sentence->n_words, most = smaller(n_words / 2 + 2, MOST_BRANCHES);
    if (n_words < LEAST_WORDS || ens_count_crossing_neighbours(heads, n_words) > 1 + n_words / 32)
        return ENS_FALL_BACK;
    /* Each branch has a HEAD column, and then a flag for each word that must keep its head. */
    const ptrdiff_t size = 2 * n_words;
    int32_t *const columns = scratch, *const words = columns + most * size;
    branch branches[MOST_BRANCHES];
    int n_branches = 1, found = -1;
    double magnitude = 0, margin = 0, bound = DBL_MAX;
    for (int word = 1; word <= n_words; word++)
        magnitude += fabs(ens_score_at(sentence, word, heads[word - 1]));
    memcpy(columns, heads, n_words * sizeof *heads);
    memset(columns + n_words, 0, n_words * sizeof *heads);
    branches[0] = (branch){0, ens_score_at(sentence, 1, heads[0]), 1};

    for (;;) {
        int next = 0;
        for (int other = 1; other < n_branches; other++)
            next = branches[other].regret < branches[next].regret ? other : next;
        const branch taken = branches[next];
        if (taken.regret > bound) break;
        branches[next].regret = INFINITY;
        int32_t *const own = columns + next * size, *const is_kept = own + n_words;
        if (next) {
            if (taken.score == ens_score_at(sentence, taken.word, own[taken.word - 1]))
                return ENS_FALL_BACK;
            int head = 0;
            while (head == taken.word || ens_score_at(sentence, taken.word, head) != taken.score)
                head++;
            own[taken.word - 1] = head;
        }
        const int count = projective ? kernels->find_crossing(own, n_words, sentence->single_root,
                                                              words + 2, words)
                                     : find_cycle(own, n_words, sentence->single_root, words);
        if (!count) {
            if (found >= 0 || !(magnitude + taken.regret < limit / 2)) return ENS_FALL_BACK;
            /* At least twice what sums in any order can lose on two trees. */
            margin = (magnitude + taken.regret) * 4 * n_words *
                     (sentence->is_double ? DBL_EPSILON : FLT_EPSILON / 2);
            found = next, bound = taken.regret + margin;
        }
        for (int member = 0; member < count; member++) {
            const int word = words[member], head = own[word - 1];
            if (is_kept[word - 1]) continue;
            if (n_branches == most) return ENS_FALL_BACK;
            const double score = runner_up(sentence, kernels, word, head);
            memcpy(columns + n_branches * size, own, size * sizeof *own);
            branches[n_branches++] =
                (branch){taken.regret + (ens_score_at(sentence, word, head) - score), score, word};
            is_kept[word - 1] = 1;
        }
    }
    if (found < 0) return ENS_FALL_BACK;
    const int32_t *const tree = columns + found * size;
    for (int word = 1; word <= n_words; word++) {
        const int head = tree[word - 1];
        if (!(ens_score_at(sentence, word, head) - runner_up(sentence, kernels, word, head) >
              margin))
            return ENS_FALL_BACK;
    }
    memcpy(heads, tree, n_words * sizeof *heads);
    return ENS_OK;
}
