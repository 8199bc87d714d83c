/* The baseline: Eisner's algorithm as textbooks give it, in scalar C with back-pointers.
 *
 * It is written to be fair. Memory is allocated once a batch, each chart is as narrow as its
 * sentence, and ties go the same way as in ensdep, so the two return the same trees.
 */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int side;
    float *complete, *incomplete; /* [head][far end] and [head][dependent] */
    int *complete_split, *incomplete_split;
} chart;

static chart new_chart(int side)
{
    const size_t cells = (size_t)side * side;
    const chart c = {side, malloc(cells * sizeof(float)), malloc(cells * sizeof(float)),
                     malloc(cells * sizeof(int)), malloc(cells * sizeof(int))};
    return c;
}

static void free_chart(chart c)
{
    free(c.complete);
    free(c.incomplete);
    free(c.complete_split);
    free(c.incomplete_split);
}

#define AT(row, column) ((row) * c->side + (column))

static void backtrack(const chart *c, int head, int end, int32_t *heads)
{
    if (head == end) return;
    const int word = c->complete_split[AT(head, end)];
    const int s = head < word ? head : word, t = head < word ? word : head;
    const int k = c->incomplete_split[AT(s, t)];
    heads[word - 1] = head;
    backtrack(c, word, end, heads);
    backtrack(c, s, k, heads);
    backtrack(c, t, k + 1, heads);
}

/* Sets `best` and `split` to the largest `value` and its first k in from..to. */
#define MAXIMISE(from, to, value)         \
    best = -INFINITY;                     \
    split = from;                         \
    for (int k = from; k <= to; k++) {    \
        const float candidate = value;    \
        if (candidate > best) {           \
            best = candidate;             \
            split = k;                    \
        }                                 \
    }

static void decode(chart *c, const float *scores, int stride, int n, int32_t *heads)
{
    float *restrict complete = c->complete, *restrict incomplete = c->incomplete;
    const int side = c->side = n + 1;
    float best;
    int split;
    for (int s = 1; s <= n; s++) complete[s * side + s] = 0;
    for (int width = 1; width < n; width++) {
        for (int s = 1, t = 1 + width; t <= n; s++, t++) {
            MAXIMISE(s, t - 1, complete[s * side + k] + complete[t * side + k + 1]);
            incomplete[s * side + t] = best + scores[t * stride + s];
            incomplete[t * side + s] = best + scores[s * stride + t];
            c->incomplete_split[s * side + t] = split;
            MAXIMISE(s, t - 1, complete[k * side + s] + incomplete[t * side + k]);
            complete[t * side + s] = best;
            c->complete_split[t * side + s] = split;
            MAXIMISE(s + 1, t, incomplete[s * side + k] + complete[k * side + t]);
            complete[s * side + t] = best;
            c->complete_split[s * side + t] = split;
        }
    }
    MAXIMISE(1, n, complete[k * side + 1] + complete[k * side + n] + scores[k * stride]);
    heads[split - 1] = 0;
    backtrack(c, split, 1, heads);
    backtrack(c, split, n, heads);
}

void decode_batch(const float *scores, const int64_t *lengths, int n_sentences, int width,
                  int32_t *heads)
{
    const int side = width + 1;
    chart c = new_chart(side);
    for (size_t i = 0; i < (size_t)n_sentences; i++)
        decode(&c, scores + i * side * side, side, (int)lengths[i], heads + i * width);
    free_chart(c);
}

/* `votes` has a row of heads for each parser, and `offsets` the sentences' bounds in a row. */
void aggregate(const int32_t *votes, const float *weights, int n_parsers, const int64_t *offsets,
               int n_sentences, int longest, int32_t *heads)
{
    chart c = new_chart(longest + 1);
    float *scores = malloc(sizeof(float) * (longest + 1) * (longest + 1));
    for (int i = 0; i < n_sentences; i++) {
        const int n = (int)(offsets[i + 1] - offsets[i]);
        memset(scores, 0, sizeof(float) * (n + 1) * (n + 1));
        for (int parser = 0; parser < n_parsers; parser++) {
            const int32_t *column = votes + parser * offsets[n_sentences] + offsets[i];
            for (int word = 1; word <= n; word++)
                scores[word * (n + 1) + column[word - 1]] += weights[parser];
        }
        decode(&c, scores, n + 1, n, heads + offsets[i]);
    }
    free(scores);
    free_chart(c);
}
