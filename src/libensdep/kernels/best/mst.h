/* The best tree of one sentence in O(n^2): Chu-Liu-Edmonds in Tarjan's (1977) path-growing form.
 *
 * A cycle's row holds, for each head h, the best reduced score of an arc from h into the cycle:
 *
 *   row[cycle][h] = max over members m of row[m][h] - chosen[m]
 *
 * A word's row is its row of the score matrix, read in place and widened to float64. Columns are
 * never merged. A word's own column reads as +inf, which the maximum carries into every cycle
 * around it, and so marks the heads inside. No back-pointers are kept: the member that an arc
 * enters is found again by its value.
 *
 * For one root, an arc from ROOT ranks below every other (Gabow and Tarjan 1984), so a node takes
 * it only when it has no other. No constant is subtracted, so masks cannot swamp the scores.
 */

#ifndef ENSDEP_MST_SHARED
#define ENSDEP_MST_SHARED
enum { UNSEEN, ON_PATH, ROOTED };

ENS_INLINE int outermost(ens_node *nodes, int node)
{
    while (nodes[node].leader != node) {
        const int above = nodes[nodes[node].leader].leader;
        nodes[node].leader = above;
        node = above;
    }
    return node;
}

/* Chooses the leftmost best head outside the node. `best` has the maximum in one of its lanes. */
ENS_INLINE void choose_head(ens_node *node, const double *row, int n_words, f64_vec best,
                            int single_root)
{
    int head = 0;
    best = f64_spread_max(best);
    for (int block = 0; block < n_words && !head; block += 64) {
        uint64_t hits = 0;
        for (int lane = 0; lane < smaller(64, n_words - block); lane += f64_lanes)
            hits |= f64_equal(f64_load(row + block + lane), best) << lane;
        if (hits) head = block + lowest_bit(hits) + 1;
    }
    const double score = head ? row[head - 1] : -INFINITY;
    const int from_root = single_root ? score == -INFINITY : node->root >= score;
    node->head = from_root ? 0 : head;
    node->chosen = from_root ? node->root : score;
}

ENS_INLINE f64_vec outside_only(f64_vec scores)
{
    return f64_if_less(scores, f64_set(INFINITY), scores, f64_set(-INFINITY));
}
#endif

/* The arcs into `word` from heads column + 1 on, with +inf for itself and past the last word. */
ENS_INLINE f64_vec FN(word_arcs)(const T *scores, ptrdiff_t stride, int n_words, int word,
                                 int column)
{
    const T *const row = scores + (word + 1) * stride + 1;
    return f64_select(columns_but(n_words - column, word - column),
                      V(load_first_wide)(row + column, n_words - column), f64_set(INFINITY));
}

/* Makes `cycle` of the path's nodes from `last` back to `first`, and chooses its arc. */
ENS_INLINE void FN(contract)(const T *scores, ptrdiff_t stride, int n_words, int single_root,
                             ens_node *nodes, int cycle, int first, int last)
{
    double *const row = ens_cycle_row(nodes, n_words, cycle);
    double root = -INFINITY;
    f64_vec best = f64_set(-INFINITY);
    for (int column = 0; column < n_words; column += f64_lanes) f64_store(row + column, best);

    for (int member = last;; member = nodes[member].previous) {
        ens_node *const node = nodes + member;
        const f64_vec chosen = f64_set(node->chosen);
        const double *const inner = ens_cycle_row(nodes, n_words, larger(member, n_words));
        best = f64_set(-INFINITY);
        for (int column = 0; column < n_words; column += f64_lanes) {
            const f64_vec arcs = member < n_words
                                     ? FN(word_arcs)(scores, stride, n_words, member, column)
                                     : f64_load(inner + column);
            const f64_vec merged = f64_max(f64_load(row + column), f64_sub(arcs, chosen));
            f64_store(row + column, merged);
            best = f64_max(best, outside_only(merged));
        }
        root = node->root - node->chosen > root ? node->root - node->chosen : root;
        node->parent = node->leader = cycle;
        node->sibling = member == first ? -1 : node->previous;
        if (member == first) break;
    }
    const ens_node fresh = {0, root, 0, 0, -1, last, -1, cycle, nodes[first].previous, ON_PATH};
    nodes[cycle] = fresh;
    choose_head(nodes + cycle, row, n_words, best, single_root);
}

/* Outermost cycles first: the arc into a cycle replaces the chosen arc of the member it enters. */
ENS_INLINE void FN(expand)(const T *scores, ptrdiff_t stride, int n_words, ens_node *nodes,
                           int n_nodes, int32_t *heads)
{
    for (int node = 0; node < n_nodes; node++) nodes[node].entry = nodes[node].head;
    for (int cycle = n_nodes - 1; cycle >= n_words; cycle--) {
        const int head = nodes[cycle].entry;
        int entered = nodes[cycle].child;
        double best = -INFINITY;
        for (int member = entered; member >= 0; member = nodes[member].sibling) {
            const double score = !head ? nodes[member].root
                                 : member < n_words
                                     ? scores[(member + 1) * stride + head]
                                     : ens_cycle_row(nodes, n_words, member)[head - 1];
            const double reduced = score - nodes[member].chosen;
            entered = reduced >= best ? member : entered;
            best = reduced >= best ? reduced : best;
        }
        nodes[entered].entry = head;
    }
    for (int word = 0; word < n_words; word++) heads[word] = nodes[word].entry;
}

static int FN(mst)(const void *matrix, ptrdiff_t stride, int n_words, int single_root,
                   void *scratch, ens_cancellation *cancellation, int32_t *heads)
{
    const T *const scores = (const T *)matrix;
    ens_node *const nodes = (ens_node *)scratch;

    for (int word = 0; word < n_words; word++) {
        const T *const arcs = scores + (word + 1) * stride;
        const ens_node node = {
            arcs[heads[word]], arcs[0], heads[word], 0, -1, -1, -1, word, -1, UNSEEN};
        nodes[word] = node;
        if (single_root && !node.head) {
            double *const row = ens_cycle_row(nodes, n_words, n_words);
            f64_vec best = f64_set(-INFINITY);
            for (int column = 0; column < n_words; column += f64_lanes) {
                const f64_vec others = FN(word_arcs)(scores, stride, n_words, word, column);
                f64_store(row + column, others);
                best = f64_max(best, outside_only(others));
            }
            choose_head(nodes + word, row, n_words, best, single_root);
        }
    }

    int n_nodes = n_words, n_roots = 0;
    for (int word = 0; word < n_words; word++) {
        if (nodes[word].state != UNSEEN) continue;
        int tip = word;
        for (;;) {
            if (!(nodes[tip].chosen > -INFINITY)) return ENS_NO_TREE;
            nodes[tip].state = ON_PATH;
            n_roots += !nodes[tip].head;
            if (!nodes[tip].head) break;
            const int next = outermost(nodes, nodes[tip].head - 1);
            if (nodes[next].state == ROOTED) break;
            if (nodes[next].state == UNSEEN) {
                nodes[next].previous = tip;
                tip = next;
                continue;
            }
            FN(contract)(scores, stride, n_words, single_root, nodes, n_nodes, next, tip);
            tip = n_nodes++;
            if (ens_should_stop(cancellation, 8 * n_words)) return ENS_INTERRUPTED;
        }
        for (; tip >= 0; tip = nodes[tip].previous) nodes[tip].state = ROOTED;
    }
    if (single_root && n_roots > 1) return ENS_NO_TREE;
    FN(expand)(scores, stride, n_words, nodes, n_nodes, heads);
    return ENS_OK;
}
