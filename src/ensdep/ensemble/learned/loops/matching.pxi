# Carries the arcs of a parse over to other words.

def match_words(same, our_starts, starts, ends, parents):
    """The fields of `matching.Match`, from the partners that are the `same` word, or -1."""
    cdef Py_ssize_t i, n_ours = len(same), n_theirs = len(starts)
    numbers, masks = np.empty((2, n_ours), np.int64), np.empty((2, n_ours), bool)
    scratch = np.full(n_theirs, -1, np.int64)
    cdef const int64_t* paired = int64s(same, n_ours)
    cdef const int64_t* our_start = int64s(our_starts, n_ours)
    cdef const int64_t* start = int64s(starts, n_theirs)
    cdef const int64_t* end = int64s(ends, n_theirs)
    cdef const int64_t* parent = int64s(parents, n_theirs)
    cdef int64_t* our_word = int64s(scratch, n_theirs)
    cdef int64_t* partner = int64s(numbers, 2 * n_ours)
    cdef int64_t* carried = partner + n_ours
    cdef uint8_t* exact = flags(masks, 2 * n_ours)
    cdef uint8_t* exact_arc = exact + n_ours
    cdef int64_t word, head
    cdef bint is_paired, has_paired_head
    with nogil:
        for i in range(n_ours):
            exact[i] = is_below(paired[i], n_theirs)
            partner[i], carried[i], exact_arc[i] = -1, -2, False
            if exact[i]:
                our_word[paired[i]] = i
        # A word of theirs that we lack stands for the one of ours in which its middle lies.
        for i in range(n_theirs):
            if our_word[i] < 0:
                our_word[i] = last_up_to(our_start, n_ours, (start[i] + end[i] - 1) // 2)
        for i in range(n_theirs if n_ours else 0):
            word, head, has_paired_head = our_word[i], -1 - (parent[i] != -1), parent[i] == -1
            if is_below(parent[i], n_theirs):
                head = our_word[parent[i]]
                has_paired_head = paired[head] == parent[i]
            is_paired = paired[word] == i
            # Of several words within one of ours, the one whose arc leaves it speaks for them.
            if is_paired or not exact[word] and head != word:
                partner[word], carried[word] = i, -2 if head == word else head
                exact_arc[word] = is_paired and has_paired_head
    return numbers[0], masks[0], numbers[1], masks[1]
