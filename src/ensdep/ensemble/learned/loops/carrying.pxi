# The vote on comments and attributes. See `carrying.vote`.

cdef struct Proposal:
    const char* data
    Span span
    int64_t key, item, source
    double weight
    # Those for one key of an item are linked. Each link is NULL or leads to a later proposal.
    Proposal* rival  # the next in the same vote
    Proposal* last  # in the first of a vote: its last one; NULL in any other
    Proposal* repeat  # in the first of a vote: the first of the vote on the key's next repeat

# A key of the item at hand.
cdef struct Slot:
    Proposal* first  # of the vote on the key's first occurrence
    Proposal* latest  # the first of the vote that the key last went to


cdef void find_rivals(Proposal* proposals, Py_ssize_t count, Slot* table) noexcept nogil:
    """Link the proposals for one item, which are in the order of their sources."""
    cdef Py_ssize_t i, at, mask = 1
    cdef Proposal* own
    cdef Proposal* vote
    cdef Slot* slot
    while mask < 2 * count:
        mask = 2 * mask + 1
    memset(table, 0, (mask + 1) * sizeof(Slot))
    for i in range(count):
        own, at = &proposals[i], proposals[i].key & mask
        while table[at].first and table[at].first.key != own.key:
            at = (at + 1) & mask
        slot = &table[at]
        if not slot.first:
            slot.first = vote = own
        elif slot.latest.last.source != own.source:
            vote = slot.first
        else:
            vote = slot.latest.repeat = slot.latest.repeat if slot.latest.repeat else own
        if vote != own:
            vote.last.rival = own
        slot.latest, vote.last = vote, own


cdef const Proposal* winner_of(const Proposal* own) noexcept nogil:
    cdef const Proposal* best = own
    cdef const Proposal* other
    cdef double total, most = -1
    cdef bint has_other
    while own:
        total, other, has_other = own.weight, own.rival, False
        while other:
            if are_equal(own.data, own.span, other.data, other.span):
                total += other.weight
            else:
                has_other = True
            other = other.rival
        if total > most:
            best, most = own, total
        own = own.rival if has_other else NULL
    return best


def vote(list sources, Py_ssize_t n_items):
    """The winners' data, spans, keys and items, and the first source that has each one's key."""
    cdef Py_ssize_t i, k, size, n_bytes = 0, count = 0, widest = 0
    all_items = np.concatenate([each.items for each in sources], dtype=np.int64)
    bounds = group_bounds(all_items, n_items)
    cdef int64_t* bound = int64s(bounds, n_items + 1)
    cdef Py_ssize_t total = bound[n_items]
    memory = np.empty(total * sizeof(Proposal) // 8 + 1, np.int64)
    cdef Proposal* proposals = <Proposal*>int64s(memory, 0)
    cdef const int64_t* item = int64s(all_items, 0)
    cdef Proposal* own
    cdef const char* text
    cdef const Span* spans
    cdef const int64_t* key
    cdef const double* weight
    for k, (strings, keys, items, weights) in enumerate(sources):
        size, text = len(items), <bytes?>strings.data
        spans = <Span*>int64s(strings.spans, 2 * size)
        key, weight = int64s(keys, size), doubles(weights, size)
        with nogil:
            for i in range(size):
                if is_below(item[i], n_items):
                    own = &proposals[bound[item[i]]]
                    own.data, own.span, own.key, own.item = text, spans[i], key[i], item[i]
                    own.source, own.weight = k, weight[i]
                    own.rival = own.last = own.repeat = NULL
                    bound[item[i]] += 1
        item += size
    # Each bound has moved to the end of its item.
    for i in range(total):
        widest = max(widest, bound[proposals[i].item] - i)
    table = np.empty((4 * widest + 2) * sizeof(Slot) // 8 + 1, np.int64)
    found, numbers = np.empty((total, 2), np.int64), np.empty((3, total), np.int64)
    cdef Slot* slots = <Slot*>int64s(table, 0)
    cdef Span* out = spans_of(found)
    cdef int64_t* number = int64s(numbers, 3 * total)
    cdef const Proposal* winner
    with nogil:
        for i in range(total):
            if i == 0 or proposals[i].item != proposals[i - 1].item:
                find_rivals(&proposals[i], bound[proposals[i].item] - i, slots)
            if proposals[i].last:
                winner = winner_of(&proposals[i])
                proposals[i].data, proposals[i].span = winner.data, winner.span
                n_bytes += winner.span.stop - winner.span.start
    cdef bytes data = PyBytes_FromStringAndSize(NULL, n_bytes)
    cdef char* first = data
    cdef char* at = first
    with nogil:
        for i in range(total):
            winner = &proposals[i]
            if winner.last:
                out[count].start = at - first
                at = put(at, winner.data + winner.span.start, winner.span.stop - winner.span.start)
                out[count].stop, number[count] = at - first, winner.key
                number[total + count], number[2 * total + count] = winner.item, winner.source
                count += 1
    return (data, found[:count], *numbers[:, :count])
