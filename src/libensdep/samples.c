/* Exact samples of trees, drawn on the way back through the sum over all of them.
 *
 * A projective tree takes one term of each of its items' sums, in proportion to that term.
 *
 * Any other tree grows as the elimination of kernels/sums/all_trees.h is undone. A tree on the
 * words below k has arcs whose weights are sums: of the arc itself, and of a detour through each
 * word from k on. Each arc draws one of these terms. The words whose detour is through k then take
 * k as their head, and k takes the head of one that is nearest to ROOT. By Cayley's formula, the
 * ways in which the others could have been attached add up to 1, so the larger tree has its right
 * probability.
 */
#include <math.h>
#include <string.h>

#include "distribution.h"

/* Uniform on [0, 1), by SplitMix64 (Steele, Lea and Flood 2014). */
ENS_INLINE double uniform(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (double)(int64_t)((bits ^ bits >> 31) >> 11) / 9007199254740992.;
}

/* A number of the chart, or a product of them. A plain one has the exponent 0. */
typedef struct {
    double value, exponent;
} number;

#define CELL(cell) ((number){*(cell), wide ? (cell)[2 * c->part] : 0})

ENS_INLINE number times(number a, number b)
{
    return (number){a.value * b.value, a.exponent + b.exponent};
}

ENS_INLINE double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* Takes a term off what is left of a draw, and says whether the term is more than nothing. */
ENS_INLINE int take(int wide, number *rest, number term)
{
    const double gap = term.exponent - rest->exponent;
    const double value = !wide         ? term.value
                         : gap > -1000 ? term.value * power_of_two(gap < 1000 ? (int)gap : 1000)
                                       : 0;
    rest->value -= value;
    return value > 0;
}

ENS_INLINE number draw_from(number sum, uint64_t *random)
{
    return (number){sum.value * uniform(random), sum.exponent};
}

/* `stack` has room for n + 2 items: their ends, and whether each is a BETWEEN or an UNDER. */
ENS_INLINE void draw_projective(int wide, const ens_sum_chart *c, int n_words, uint64_t *random,
                                int32_t *stack, int64_t *heads)
{
#define ITEM(plane_, k, j) CELL(corner + (plane_)*c->plane + (k)*c->row + (j))
    const double *const corner = c->planes[0] + c->root * (c->row + 1);
    const int32_t *const bottom = stack;
    *stack++ = 0, *stack++ = n_words + 1, *stack++ = 0;
    while (stack > bottom) {
        const int between = *--stack, j = *--stack, k = *--stack;
        if (j == k + 1) continue;
        number rest = draw_from(ITEM(between ? BETWEEN : UNDER, k, j), random);
        int word =
            0; /* for the term UNDER[k,j]. If rounding leaves a rest, the last term takes it. */
        if (between && (k || !c->single_root)) take(wide, &rest, ITEM(UNDER, k, j));
        for (int i = k + 1; i < j && rest.value >= 0; i++) {
            const number term =
                times(ITEM(FROM_FIRST + between, k, i), ITEM(UNDER + between, i, j));
            word = take(wide, &rest, term) ? i : word;
        }
        if (word) {
            heads[word] = between ? j : k;
            *stack++ = k, *stack++ = word, *stack++ = 1;
        }
        *stack++ = word ? word : k, *stack++ = j, *stack++ = word && between;
    }
#undef ITEM
}

#define AT(plane, k, j) CELL(c->planes[plane] + (k)*c->row + (j))

/* By word. Those whose arcs make a detour through one word are in a list, which 0 ends. */
typedef struct {
    int32_t *heads, *through, *first, *next;
} growing_tree;

/* Gives a word a head, by an arc of that weight, and draws the lowest word of its detour. */
ENS_INLINE void attach(int wide, const ens_sum_chart *c, growing_tree tree, int word, int head,
                       number weight, uint64_t *random)
{
    number rest = draw_from(weight, random);
    int through = 0;
    take(wide, &rest, CELL(c->weights + word * c->row + head));
    for (int m = (word > head ? word : head) + 1; m < c->size && rest.value >= 0; m++)
        if (take(wide, &rest, times(AT(ENS_COLUMNS, m, word), AT(ENS_SHARES, m, head))))
            through = m;
    tree.heads[word] = head, tree.through[word] = through;
    tree.next[word] = tree.first[through], tree.first[through] = word;
}

ENS_INLINE int draw_head(int wide, const ens_sum_chart *c, int k, uint64_t *random)
{
    number rest = {uniform(random), 0};
    int head = 0;
    for (int j = c->single_root; j < k && rest.value >= 0; j++)
        head = take(wide, &rest, AT(ENS_SHARES, k, j)) ? j : head;
    return head;
}

/* `tables` has room for 4 (n + 1) numbers. Word 1 of the chart is `first_word`, and the reverse. */
ENS_INLINE void draw_any(int wide, const ens_sum_chart *c, int first_word, uint64_t *random,
                         int32_t *tables, int64_t *heads)
{
    const int size = (int)c->size;
    const growing_tree tree = {tables, tables + size, tables + 2 * size, tables + 3 * size};
    memset(tree.first, 0, size * sizeof *tree.first);
    for (int k = 1; k < size; k++) {
        int nearest = tree.first[k];
        if (nearest && tree.next[nearest]) {
            /* The choice must not depend on the heads that are drawn from, as the list's order
             * does.
             */
            for (int word = nearest; word; word = tree.next[word])
                nearest = word < nearest ? word : nearest;
            for (int word = nearest; word; word = tree.heads[word])
                nearest = tree.through[word] == k ? word : nearest;
        }
        const int head = nearest ? tree.heads[nearest] : draw_head(wide, c, k, random);
        for (int word = tree.first[k], next; word; word = next) {
            next = tree.next[word];
            attach(wide, c, tree, word, k, AT(ENS_COLUMNS, k, word), random);
        }
        attach(wide, c, tree, k, head, times(AT(ENS_SHARES, k, head), AT(ENS_PIVOTS, 0, k)),
               random);
    }
#define WORD(place) ((place) == 1 ? first_word : (place) == first_word ? 1 : (place))
    for (int place = 1; place < size; place++) heads[WORD(place)] = WORD(tree.heads[place]);
#undef WORD
}

ENS_INLINE void draw_tree(int wide, const ens_distribution *own, uint64_t *random, int32_t *tables,
                          int64_t *heads)
{
    if (own->projective)
        draw_projective(wide, &own->sum.chart, own->n_words, random, tables, heads);
    else
        draw_any(wide, &own->sum.chart, own->first_word, random, tables, heads);
}

int ens_sample_task(void *context, ptrdiff_t index, ens_workspace *workspace)
{
    const ens_summing *const job = context;
    const ptrdiff_t side = job->batch.first.n_words + 1;
    int64_t *const samples = job->samples + index * job->n_samples * side;
    uint64_t random = job->seeds[index];
    ens_distribution own;
    if (!ens_sentence_of(&job->batch, index).n_words) return ENS_OK;
    int status = ens_open_distribution(&own, &job->batch, index, job->projective, 3, workspace);
    if (status == ENS_OK) status = ens_centre(&own, 0);
    if (status == ENS_OK) status = ens_sum(&own, NULL, ENS_VALUES);
    if (status == ENS_NO_TREE && job->allow_no_tree) {
        memset(samples, -1, job->n_samples * side * sizeof *samples);
        return ENS_OK;
    }
    if (status != ENS_OK) return status;
    int32_t *const tables =
        ens_reserve(workspace, ENS_HEADS, 4 * (own.n_words + 2) * sizeof *tables);
    if (!tables) return ENS_NO_MEMORY;
    for (int64_t sample = 0; sample < job->n_samples; sample++) {
        if (own.kind == ENS_WIDE)
            draw_tree(1, &own, &random, tables, samples + sample * side);
        else
            draw_tree(0, &own, &random, tables, samples + sample * side);
        if (ens_should_stop(&workspace->cancellation, 256 * own.n_words)) return ENS_INTERRUPTED;
    }
    return ENS_OK;
}
