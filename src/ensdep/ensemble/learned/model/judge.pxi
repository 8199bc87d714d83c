# What the measures of the other candidates say of each one's proposers.

cdef enum:
    WIDTH = 8  # measures of a candidate

cdef struct Measures:
    float of[WIDTH]

cdef struct Comparison:
    # How far the measures exceed the mean for the item: its own, its proposers' over the whole
    # text, and those of all the candidates with just the same proposers.
    Measures own, text, coalition
    # A parser's standing is 1 for the best, and falls toward 0.
    float chance, best_proposer, best_opponent, coalition_size
    # The proposers' lead on the words around, since mistakes come in clusters.
    Measures head, dependents, siblings, neighbours, sentence

cdef struct Coalition:
    Measures total
    float size

MEASURES, COMPARISONS = WIDTH, sizeof(Comparison) // sizeof(float)


cdef inline void add(Measures* total, float factor, Measures measures) noexcept nogil:
    cdef int m
    for m in range(WIDTH):
        total.of[m] += factor * measures.of[m]


cdef struct Panel:
    Py_ssize_t size, n_parsers, step
    const int64_t* items
    const float* proposers
    const float* leanings
    const Measures* own
    float* comparisons


cdef inline Comparison* comparison(const Panel* panel, Py_ssize_t i) noexcept nogil:
    return <Comparison*>(panel.comparisons + i * panel.step)


def compare(measures, items, proposers, cast, places, out, Py_ssize_t first_column):
    """Write each candidate's `Comparison` into its row of `out`.

    The first of the `measures` is a score, for which its probability is put. The second estimates
    how often a candidate is right, and so ranks the parsers.
    """
    cdef Panel panel
    cdef Py_ssize_t i, k, start = 0, stop, n_items = 0, size = len(items), count = cast.shape[1]
    if not 0 <= first_column <= out.shape[1] - COMPARISONS:
        raise ValueError("there is no room for the comparisons")
    plain, chances = np.ones(count, np.float32), probabilities(measures[:, 0], items)
    cdef Py_ssize_t step = measures.shape[1]
    cdef const float* given = floats(measures, (size - 1) * step + WIDTH)
    centred = np.empty((size, WIDTH), np.float32)
    shares, totals = share(proposers, cast, plain), weighted(cast, plain)
    leaning = by_columns(leanings(proposers, cast, plain))
    proposers, cast = by_columns(proposers), by_columns(cast)
    leads, groups = np.zeros((count, WIDTH), np.float32), coalitions(proposers)
    sums = np.zeros((groups.max(initial=0) + 1, sizeof(Coalition) // 4), np.float32)
    panel.size, panel.n_parsers, panel.step = size, count, out.shape[1]
    panel.items, panel.proposers = int64s(items, size), floats(proposers, size * count)
    panel.leanings = floats(leaning, size * count)
    panel.comparisons = floats(out, size * panel.step) + first_column
    cdef Measures* measure = <Measures*>floats(centred, 0)
    panel.own = measure
    cdef Measures* lead = <Measures*>floats(leads, 0)
    cdef Coalition* coalition = <Coalition*>floats(sums, 0)
    cdef const int64_t* group = int64s(groups, size)
    cdef const double* chance = doubles(chances, size)
    cdef const float* part = floats(shares, size)
    cdef const float* total = floats(totals, size)
    cdef const float* votes = floats(cast, size * count)
    cdef float* standing = floats(plain, count)
    cdef Comparison* own
    cdef Coalition* same
    cdef Measures mean
    cdef float best = -1e30, proposes
    with nogil:
        while start < size:
            stop, n_items = run_end(panel.items, start, size), n_items + 1
            memset(&mean, 0, sizeof(Measures))
            for i in range(start, stop):
                memcpy(&measure[i], given + i * step, sizeof(Measures))
                measure[i].of[0] = <float>(3 * chance[i])
                add(&mean, part[i], measure[i])
            for i in range(start, stop):
                for k in range(count):
                    add(&lead[k], panel.leanings[k * size + i] * total[i], measure[i])
                add(&measure[i], -1, mean)
                add(&coalition[group[i]].total, 1, measure[i])
                coalition[group[i]].size += 1
            start = stop
        # A hundred ties are added, since a lead on a few items is chance.
        for k in range(count):
            for i in range(WIDTH):
                lead[k].of[i] /= 4 * (n_items + 100)
            best = max(best, lead[k].of[1])
        for k in range(count):
            standing[k] = <float>exponential(lead[k].of[1] - best)
        for i in range(size):
            own, same = comparison(&panel, i), &coalition[group[i]]
            memset(own, 0, sizeof(Comparison))
            own.own, own.chance = measure[i], <float>(3 * chance[i])
            for k in range(count):
                add(&own.text, panel.leanings[k * size + i], lead[k])
                proposes = panel.proposers[k * size + i]
                own.best_proposer = max(own.best_proposer, proposes * standing[k])
                own.best_opponent = max(
                    own.best_opponent, (votes[k * size + i] - proposes) * standing[k]
                )
            add(&own.coalition, <float>1 / (same.size + <float>50), same.total)
            own.coalition_size = logarithm(same.size * count / n_items + <float>0.01) / 2
    if places:
        compare_around(&panel, places[0], places[1])


cdef coalitions(proposers):
    """A small number that is equal for candidates with the same ``(parsers, candidates)`` ones."""
    cdef Py_ssize_t i, k, count = len(proposers), size = proposers.shape[1]
    keys = np.zeros(((count + 31) // 32, size), np.int64)
    cdef const float* proposes = floats(proposers, count * size)
    cdef int64_t* key = int64s(keys, 0)
    with nogil:
        for k in range(count):
            for i in range(size):
                key[k // 32 * size + i] |= <int64_t>(proposes[k * size + i] > 0) << k % 32
    return number(*keys)


cdef int compare_around(const Panel* panel, parents, sentences) except -1:
    """The items are words. `parents` has each candidate's head, and `sentences` each word's."""
    cdef Py_ssize_t i, k, is_summed, word, n_words = len(sentences)
    cdef Py_ssize_t n_sentences = sentences[n_words - 1] + 1 if n_words else 0
    cdef const int64_t* sentence = indices(sentences, n_words, 0, n_sentences)
    cdef const int64_t* parent = indices(parents, panel.size, -1, n_words)
    if panel.size and not 0 <= panel.items[0] <= panel.items[panel.size - 1] < n_words:
        raise ValueError("an index is out of range")
    # Sums are kept for each word, with an empty one at either end; under each word and each
    # sentence's ROOT; and for each sentence. Only those in use get a row, after an empty one.
    numbers = np.zeros(2 * (n_words + 1 + n_sentences), np.int32)
    cdef int32_t* at = int32s(numbers, 0) + 1
    cdef int32_t* under = at + n_words + 1
    cdef int32_t* within = under + n_words + n_sentences
    cdef int32_t* used[3]
    cdef int32_t n_rows = 1
    with nogil:
        for i in range(panel.size):
            word = panel.items[i]
            used[0], used[1] = &at[word], &within[sentence[word]]
            used[2] = &under[parent[i] if parent[i] >= 0 else n_words + sentence[word]]
            for k in range(3):
                used[k][0] += n_rows * (used[k][0] == 0)
                n_rows += used[k][0] == n_rows
    cdef Py_ssize_t first, width = min(panel.n_parsers, 8)  # so many parsers at a time
    cdef Measures* sums
    cdef Measures* own_word
    cdef Measures* siblings
    cdef Measures* whole
    cdef Comparison* own
    cdef float lean, proposes
    for first in range(0, panel.n_parsers, width):
        scratch = np.zeros((n_rows, width, WIDTH), np.float32)
        sums = <Measures*>floats(scratch, 0)
        with nogil:
            for is_summed in range(2):
                for i in range(panel.size):
                    own, word = comparison(panel, i), panel.items[i]
                    own_word, whole = sums + at[word] * width, sums + within[sentence[word]] * width
                    siblings = sums + width * under[
                        parent[i] if parent[i] >= 0 else n_words + sentence[word]
                    ]
                    for k in range(min(width, panel.n_parsers - first)):
                        proposes = panel.proposers[(first + k) * panel.size + i]
                        if not is_summed:
                            add(&own_word[k], proposes, panel.own[i])
                            add(&siblings[k], proposes, panel.own[i])
                            add(&whole[k], proposes, panel.own[i])
                            continue
                        lean = panel.leanings[(first + k) * panel.size + i]
                        add(&own.head, lean, sums[at[parent[i]] * width + k])
                        add(&own.dependents, lean, sums[under[word] * width + k])
                        add(&own.siblings, lean, siblings[k])
                        add(&own.siblings, -lean * proposes, panel.own[i])
                        add(&own.neighbours, lean, sums[at[word - 1] * width + k])
                        add(&own.neighbours, lean, sums[at[word + 1] * width + k])
                        add(&own.sentence, lean / 2, whole[k])
                        add(&own.sentence, -lean / 2, own_word[k])
    return 0
