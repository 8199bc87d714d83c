# Count the votes on one word, apart from any tree.
#
# Equal votes find each other in a small hash table, so a word costs O(parsers) and no value in the
# input is ever used as an index.

cdef enum Match:
    BY_HEAD = 1
    BY_LABEL = 2
    BY_PAIR = 3

# The count of one word. Each array but `table` has an entry for each parser.
cdef struct Count:
    double* total  # the weight of a vote, at the first parser that cast it
    int32_t* first  # the first parser with the same vote; -1 for an abstention
    uint64_t* keys  # what each parser voted for
    int32_t* table  # the first parser to cast each vote, or -1
    int mask  # the size of the table, less 1
    int32_t* spare  # two more arrays, for the caller


cdef int prepare_count(Count* count, int n_parsers, Workspace* workspace) noexcept nogil:
    cdef int size = 2
    while size <= 2 * n_parsers:
        size *= 2
    count.total = <double*>reserve(workspace, INDEX, (7 * n_parsers + size) * sizeof(int32_t))
    if not count.total:
        return NO_MEMORY
    count.keys = <uint64_t*>(count.total + n_parsers)
    count.first = <int32_t*>(count.keys + n_parsers)
    count.spare = count.first + n_parsers
    count.table, count.mask = count.spare + 2 * n_parsers, size - 1
    return OK


cdef void count_word(const Ballot* ballot, int word, Match match, Count* count) noexcept nogil:
    cdef int parser, slot
    cdef uint64_t key
    memset(count.table, -1, (count.mask + 1) * sizeof(int32_t))
    for parser in range(ballot.n_parsers):
        if head_of(ballot, parser, word) < 0:
            count.first[parser] = -1
            continue
        key = <uint32_t>head_of(ballot, parser, word) if match & BY_HEAD else 0
        if match & BY_LABEL:
            key |= <uint64_t><uint32_t>label_of(ballot, parser, word) << 32
        count.keys[parser] = key
        slot = <int>((key * 0x9E3779B97F4A7C15ULL) >> 40) & count.mask
        while count.table[slot] >= 0 and count.keys[count.table[slot]] != key:
            slot = (slot + 1) & count.mask
        if count.table[slot] < 0:
            count.table[slot] = parser
            count.total[parser] = 0
        count.first[parser] = count.table[slot]
        count.total[count.table[slot]] += weight_of(ballot, parser, word)


cdef double vote_share(const Ballot* ballot, int word, int32_t head, int32_t label) noexcept nogil:
    """The share of the weight cast that went to `head`, with `label` or none; 0 if none was cast.

    A `label` below -1 stands for any.
    """
    cdef int parser
    cdef double weight, cast = 0, won = 0
    cdef int32_t given
    cdef bint agrees
    for parser in range(ballot.n_parsers):
        weight = weight_of(ballot, parser, word)
        agrees = head_of(ballot, parser, word) == head
        if label >= -1:
            given = label_of(ballot, parser, word)
            agrees &= (given < 0) | (given == label)
        cast += weight * (head_of(ballot, parser, word) >= 0)
        won += weight * agrees
    return won / cast if cast else 0


cdef void keep_best_labels(const Ballot* ballot, Count* count, int32_t** kept) noexcept nogil:
    """Copy the heads to rows in which the votes outside each arc's heaviest label abstain.

    The earlier parser's label wins a tie. A vote with no label agrees with any label.
    """
    # Both hold parsers: the first to vote for the same arc, and the first of that arc's best label.
    cdef int32_t* arc = count.spare
    cdef int32_t* winner = arc + ballot.n_parsers
    cdef int word, parser
    cdef int32_t rival, differs
    for parser in range(ballot.n_parsers):
        for word in range(ballot.n_words):
            kept[parser][ballot.start + word] = head_of(ballot, parser, word)
    for word in range(ballot.n_words):
        differs = 0
        for parser in range(1, ballot.n_parsers):
            differs |= label_of(ballot, parser, word) ^ label_of(ballot, 0, word)
        if not differs:
            continue
        count_word(ballot, word, BY_HEAD, count)
        for parser in range(ballot.n_parsers):
            arc[parser] = count.first[parser] if label_of(ballot, parser, word) >= 0 else -1
            winner[parser] = -1
        count_word(ballot, word, BY_PAIR, count)
        for parser in range(ballot.n_parsers):
            if arc[parser] >= 0 and count.first[parser] == parser:
                rival = winner[arc[parser]]
                if rival < 0 or count.total[parser] > count.total[rival]:
                    winner[arc[parser]] = parser
        for parser in range(ballot.n_parsers):
            if arc[parser] >= 0 and count.first[parser] != winner[arc[parser]]:
                kept[parser][ballot.start + word] = -1
