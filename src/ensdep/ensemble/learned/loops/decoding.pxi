# From candidate arcs to the decoder's votes, and from its heads back to arcs.

# The candidates, by word and then by head.
cdef struct Candidates:
    const int64_t* bounds
    const int32_t* heads
    const int32_t* relations
    const double* chances
    Py_ssize_t n_words


cdef Candidates candidates_of(bounds, arcs, chances) except *:
    cdef Py_ssize_t size = len(chances)
    return Candidates(
        bounds_of(bounds, size), int32s(arcs.heads, size), int32s(arcs.relations, size),
        doubles(chances, size), len(bounds) - 1,
    )


def weigh_heads(bounds, arcs, chances, double head_alone):
    """Each word's distinct heads and their weights, in as many rows as it takes.

    A head weighs as much as its likeliest arc, and `head_alone` times all its arcs.
    """
    cdef Candidates given = candidates_of(bounds, arcs, chances)
    cdef Py_ssize_t word, arc, at, count, n_rows = 1, size = given.n_words
    cdef double best, total
    with nogil:
        for word in range(size):
            if given.bounds[word + 1] - given.bounds[word] > n_rows:
                count = 1
                for arc in range(given.bounds[word] + 1, given.bounds[word + 1]):
                    count += given.heads[arc] != given.heads[arc - 1]
                n_rows = max(n_rows, count)
    result = np.full((n_rows, size), -1, np.int32), np.zeros((n_rows, size))
    cdef int32_t* heads = int32s(result[0], n_rows * size)
    cdef double* weights = doubles(result[1], n_rows * size)
    with nogil:
        for word in range(size):
            at, arc = word, given.bounds[word]
            while arc < given.bounds[word + 1]:
                heads[at], best, total = given.heads[arc], given.chances[arc], 0
                while arc < given.bounds[word + 1] and given.heads[arc] == heads[at]:
                    best, total = max(best, given.chances[arc]), total + given.chances[arc]
                    arc += 1
                weights[at] = best + head_alone * total
                at += size
    return result


def take_arcs(bounds, arcs, chances, offsets, heads, bint has_root_label):
    """For each word: its likeliest candidate with this head or -1, its relation, and two chances.

    Those are of the arc, and of any one arc that is no candidate. A word with such an arc takes its
    likeliest relation under any head. One under ROOT comes last, or not at all if it is reserved.
    """
    cdef Candidates given = candidates_of(bounds, arcs, chances)
    cdef Py_ssize_t sentence, word, arc, best, size = given.n_words, n_sentences = len(offsets) - 1
    result = np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size), np.empty(size)
    cdef const int64_t* offset = bounds_of(offsets, size)
    cdef const int32_t* head = int32s(heads, size)
    cdef int64_t* taken = int64s(result[0], size)
    cdef int32_t* relation = int32s(result[1], size)
    cdef double* confidence = doubles(result[2], size)
    cdef double* unproposed = doubles(result[3], size)
    cdef double total, most
    with nogil:
        for sentence in range(n_sentences):
            for word in range(offset[sentence], offset[sentence + 1]):
                best, total = -1, 0
                for arc in range(given.bounds[word], given.bounds[word + 1]):
                    total += given.chances[arc]
                    if given.heads[arc] == head[word]:
                        if best < 0 or given.chances[arc] > given.chances[best]:
                            best = arc
                unproposed[word] = (1 - total) / (offset[sentence + 1] - offset[sentence] + 1)
                taken[word] = best
                if best >= 0:
                    relation[word], confidence[word] = given.relations[best], given.chances[best]
                    continue
                relation[word], confidence[word], most = -1, unproposed[word], -INFINITY
                for arc in range(given.bounds[word], given.bounds[word + 1]):
                    if given.chances[arc] - (given.heads[arc] == 0) > most:
                        most, relation[word] = given.chances[arc] - (given.heads[arc] == 0), -1
                        if given.heads[arc] > 0 or not has_root_label:
                            relation[word] = given.relations[arc]
    return result


def commonest_labels(their_heads, their_labels, relation_of, heads, relations):
    """The commonest label that has each word's relation, first among the parsers with its head."""
    cdef Py_ssize_t i, k, n_parsers = len(their_heads), size = len(heads)
    result, scratch = np.empty(size, np.int32), (np.empty(n_parsers, np.int32), np.empty(n_parsers))
    cdef const int32_t* head_votes = int32s(their_heads, n_parsers * size)
    cdef const int32_t* label_votes = int32s(their_labels, n_parsers * size)
    cdef const int32_t* head = int32s(heads, size)
    cdef const int32_t* relation = int32s(relations, size)
    cdef int32_t* out = int32s(result, size)
    cdef int32_t* labels = int32s(scratch[0], n_parsers)
    cdef double* weights = doubles(scratch[1], n_parsers)
    cdef Codes table = codes_of(relation_of)
    cdef int32_t label, last
    cdef bint differ
    with nogil:
        for i in range(size):
            last, differ = -1, False
            for k in range(n_parsers):
                label = label_votes[k * size + i]
                label |= -(code_at(table, label) != relation[i])
                differ |= (label >= 0) & (last >= 0) & (label != last)
                labels[k], last = label, max(label, last)
            if differ:
                for k in range(n_parsers):
                    weights[k] = n_parsers if head_votes[k * size + i] == head[i] else 1
                last = heaviest(labels, weights, n_parsers)
            out[i] = last
    return result
