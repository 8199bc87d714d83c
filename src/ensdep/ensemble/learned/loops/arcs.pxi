# Each parser's vote on each word's arc, and the candidates that those make.

def parents_of(heads, offsets):
    """A HEAD column as `passage.Words.parents`.

    In a sentence with no other root, a word that heads itself is one, as spaCy writes it.
    """
    cdef Py_ssize_t i, sentence, size = len(heads), n_sentences = len(offsets) - 1
    result = np.empty(size, np.int64)
    cdef const int64_t* offset = bounds_of(offsets, size)
    cdef const int32_t* head = int32s(heads, size)
    cdef int64_t* parent = int64s(result, size)
    cdef int64_t first
    cdef bint has_root
    with nogil:
        for sentence in range(n_sentences):
            first, has_root = offset[sentence], False
            for i in range(first, offset[sentence + 1]):
                parent[i] = first * (head[i] > 0) + head[i] - 1
                has_root |= head[i] == 0
            for i in range(first, first if has_root else offset[sentence + 1]):
                if parent[i] == i:
                    parent[i] = -1
    return result


def cast_votes(tuple votes, offsets, match, labels, relations, int32_t root):
    """Fill one parser's row of each array of `arcs.ArcVotes`. `relations` has each label's."""
    cdef Py_ssize_t i, sentence, size = len(votes[0]), n_sentences = len(offsets) - 1
    cdef const int64_t* offset = bounds_of(offsets, size)
    cdef const int64_t* partner = int64s(match.partners, size)
    cdef const int64_t* parent = int64s(match.parents, size)
    cdef const uint8_t* exact_arc = flags(match.exact_arc, size)
    cdef int32_t* heads = int32s(votes[0], size)
    cdef int32_t* voted = int32s(votes[1], size)
    cdef uint8_t* exact = flags(votes[2], size)
    cdef Codes theirs = codes_of(labels), relation = codes_of(relations)
    cdef int32_t head, label, reserved = code_at(relation, root)
    cdef int64_t first, stop
    cdef bint leaves
    with nogil:
        for sentence in range(n_sentences):
            first, stop = offset[sentence], offset[sentence + 1]
            for i in range(first, stop):
                leaves = (parent[i] >= 0) & (not is_below(parent[i] - first, stop - first))
                head = <int32_t>(parent[i] - first * (parent[i] >= 0) + 1)
                label = code_at(theirs, partner[i])
                if leaves or head < 0 or parent[i] == i:
                    head, label = 0 if leaves else -1, -1
                if root >= 0:
                    label = -1 if code_at(relation, label) == reserved else label
                    label = root if head == 0 else label
                heads[i], voted[i], exact[i] = head, label, exact_arc[i] & (not leaves)


cdef inline Py_ssize_t insert_arc(
    int32_t* heads, int32_t* relations, Py_ssize_t count, int32_t head, int32_t relation
) noexcept nogil:
    """Into a sorted list that may have it already. Returns the new length."""
    cdef Py_ssize_t i, at = 0
    while at < count and (heads[at] < head or heads[at] == head and relations[at] < relation):
        at += 1
    if at < count and heads[at] == head and relations[at] == relation:
        return count
    for i in range(count, at, -1):
        heads[i], relations[i] = heads[i - 1], relations[i - 1]
    heads[at], relations[at] = head, relation
    return count + 1


def candidate_arcs(their_heads, their_relations, weights):
    """The fields of `arcs.Arcs`, from ``(parsers, words)`` votes and each parser's weight."""
    cdef Py_ssize_t n_parsers = len(weights), size = their_heads.shape[1]
    cdef Py_ssize_t i, k, n, count = 0, room = 3 * n_parsers * size
    result = np.empty(room, np.int64), np.empty(room, np.int32), np.empty(room, np.int32)
    scratch = np.empty(2 * n_parsers, np.int32)
    cdef const int32_t* head_votes = int32s(their_heads, n_parsers * size)
    cdef const int32_t* relation_votes = int32s(their_relations, n_parsers * size)
    cdef const double* weight = doubles(weights, n_parsers)
    cdef int64_t* words = int64s(result[0], room)
    cdef int32_t* heads = int32s(result[1], room)
    cdef int32_t* relations = int32s(result[2], room)
    cdef int32_t* inner_heads = int32s(scratch, 2 * n_parsers)
    cdef int32_t* inner = inner_heads + n_parsers
    cdef int32_t head, relation, top_head, top_relation
    cdef bint differ
    with nogil:
        for i in range(size if n_parsers else 0):
            head, relation, differ = head_votes[i], relation_votes[i], False
            for k in range(1, n_parsers):
                differ |= head_votes[k * size + i] != head
                differ |= relation_votes[k * size + i] != relation
            if not differ:
                words[count], heads[0], relations[0] = i, head, relation
                n = head >= 0
            else:
                for k in range(n_parsers):
                    head, relation = head_votes[k * size + i], relation_votes[k * size + i]
                    inner_heads[k], inner[k] = head | -(head <= 0), relation | -(head <= 0)
                n, top_head = 0, heaviest(inner_heads, weight, n_parsers)
                top_relation = heaviest(inner, weight, n_parsers)
                for k in range(n_parsers):
                    head, relation = head_votes[k * size + i], relation_votes[k * size + i]
                    if head > 0 or head == 0 and relation < 0:
                        n = insert_arc(heads, relations, n, head, top_relation)
                    if head >= 0 and relation >= 0:
                        n = insert_arc(heads, relations, n, head, relation)
                    if inner[k] >= 0:
                        n = insert_arc(heads, relations, n, top_head, relation)
                for k in range(n):
                    words[count + k] = i
            count, heads, relations = count + n, heads + n, relations + n
    return result[0][:count], result[1][:count], result[2][:count]
