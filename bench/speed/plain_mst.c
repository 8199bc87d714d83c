/* The baseline: each word's best head, and Chu-Liu-Edmonds in O(n²) only if that is no tree.
 *
 * It is what a careful author would write in plain C. Memory is allocated once a batch, and the
 * tree has one root, as ensdep's has. It does not check for NaN, and knows nothing of masks.
 */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define ROOT_PENALTY 1e6 /* more than any tree can gain from a second root */

typedef struct {
    double score;
    int word, head;
} arc;

/* A contracted cycle is a new node, so a sentence has up to `size`, twice its positions. */
typedef struct {
    int size;
    arc *arcs, *best; /* [node][head node], and each node's choice */
    int *parent, *state, *path;
} graph;

enum { NEW, ON_PATH, DONE, CONTRACTED };

static int is_tree(const int32_t *heads, int n, int *seen)
{
    int n_roots = 0;
    for (int word = 1; word <= n; word++) seen[word] = 0, n_roots += heads[word - 1] == 0;
    for (int word = 1; word <= n; word++) {
        int at = word;
        while (at && !seen[at]) seen[at] = word, at = heads[at - 1];
        if (at && seen[at] == word) return 0;
    }
    return n_roots == 1;
}

#define ARC(node, head) g->arcs[(node)*g->size + (head)]

/* Make the nodes of the path from `first` on into the node `cycle`. */
static void contract(graph *g, int cycle, int first, int end)
{
    for (int other = 0; other < cycle; other++)
        ARC(cycle, other).score = ARC(other, cycle).score = -INFINITY;
    for (int at = first; at < end; at++) {
        const int member = g->path[at];
        g->state[member] = CONTRACTED, g->parent[member] = cycle;
        for (int other = 0; other < cycle; other++) {
            if (g->state[other] == CONTRACTED) continue;
            arc in = ARC(member, other);
            in.score -= g->best[member].score;
            if (in.score > ARC(cycle, other).score) ARC(cycle, other) = in;
            if (other && ARC(other, member).score > ARC(other, cycle).score)
                ARC(other, cycle) = ARC(other, member);
        }
    }
}

static void search(graph *g, const float *scores, int stride, int n, int32_t *heads)
{
    int count = n + 1;
    g->size = 2 * count;
    for (int node = 0; node < g->size; node++)
        g->state[node] = node ? NEW : DONE, g->parent[node] = 0;
    for (int word = 1; word <= n; word++)
        for (int head = 0; head <= n; head++)
            ARC(word, head) =
                (arc){scores[word * stride + head] - (head ? 0 : ROOT_PENALTY), word, head};
    for (int start = 1; start <= n; start++) {
        int length = 0;
        for (int node = start; g->state[node] == NEW;) {
            int from = 0;
            for (int other = 1; other < count; other++)
                if (other != node && g->state[other] != CONTRACTED &&
                    ARC(node, other).score > ARC(node, from).score)
                    from = other;
            g->best[node] = ARC(node, from), g->state[node] = ON_PATH, g->path[length++] = node;
            node = from;
            if (g->state[from] == ON_PATH) {
                const int end = length;
                while (g->path[--length] != from) continue;
                contract(g, node = count++, length, end);
            }
        }
        while (length) g->state[g->path[--length]] = DONE;
    }
    /* A node's arc displaces the choices of all the nodes between its word and itself. */
    for (int node = count - 1; node > 0; node--) {
        if (g->state[node] == NEW) continue;
        heads[g->best[node].word - 1] = g->best[node].head;
        for (int inner = g->best[node].word; inner != node; inner = g->parent[inner])
            g->state[inner] = NEW;
    }
}

void decode_batch(const float *scores, const int64_t *lengths, int n_sentences, int width,
                  int32_t *heads)
{
    const size_t side = width + 1, size = 2 * side;
    int *numbers = malloc(3 * size * sizeof(int));
    graph g = {0, NULL, NULL, numbers, numbers + size, numbers + 2 * size};
    for (int i = 0; i < n_sentences; i++, scores += side * side, heads += width) {
        const int n = (int)lengths[i];
        for (int word = 1; word <= n; word++) {
            const float *row = scores + word * side;
            float best = row[0];
            int choice = 0;
            for (int head = 1; head <= n; head++)
                if (row[head] > best && head != word) best = row[head], choice = head;
            heads[word - 1] = choice;
        }
        if (is_tree(heads, n, numbers)) continue;
        if (!g.arcs)
            g.arcs = malloc((size + 1) * size * sizeof(arc)), g.best = g.arcs + size * size;
        search(&g, scores, (int)side, n, heads);
    }
    free(g.arcs);
    free(numbers);
}
