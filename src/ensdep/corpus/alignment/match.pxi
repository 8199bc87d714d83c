# Pairs the words of two segmentations of one text, by the CoNLL 2018 shared task's rule.
#
# Two plain words pair when they cover the same characters. Around a multiword token, the
# smallest stretch that no such token sticks out of is paired by the longest common subsequence
# of the lower-cased forms. Every choice among equals follows the official scorer, so that the
# scores are the same to the last word.

class OverlapError(Exception):
    """Multiword tokens overlap for too long. The argument is our first word among them."""


# A cursor over one side's words. A word inside a multiword token has the token's span.
cdef struct Side:
    const int64_t* starts
    const int64_t* ends
    const uint8_t* multiword
    const int32_t* forms
    int64_t shift  # added to the spans
    Py_ssize_t at
    Py_ssize_t stop


cdef Side side(tuple words) except *:
    starts, ends, multiword, forms = words
    cdef Py_ssize_t n_words = len(starts)
    if not n_words == len(ends) == len(multiword) == len(forms):
        raise ValueError("expected one span, flag and form per word")
    return Side(
        int64s(starts, n_words), int64s(ends, n_words), uint8s(multiword, n_words),
        int32s(forms, n_words), 0, 0, n_words,
    )


cdef inline int64_t start_of(const Side* words) noexcept nogil:
    return words.starts[words.at] + words.shift


cdef inline int64_t end_of(const Side* words) noexcept nogil:
    return words.ends[words.at] + words.shift


cdef inline bint is_white_space(const Side* words, Py_ssize_t word) noexcept nogil:
    return words.starts[word] == words.ends[word]


cdef inline bint is_inside(const Side* words, int64_t end) noexcept nogil:
    if words.at == words.stop:
        return False
    if words.multiword[words.at]:
        return start_of(words) < end
    return end_of(words) <= end


cdef int pair_stretch(Side* ours, Side* theirs, int64_t* partners, Growing* table) except -1 nogil:
    """Pair the words around the multiword token under either cursor, and move past them."""
    cdef Side* leader = ours if ours.multiword[ours.at] else theirs
    cdef Side* other = theirs if leader == ours else ours
    cdef int64_t end = end_of(leader)
    if not other.multiword[other.at] and start_of(other) < start_of(leader):
        other.at += 1
    cdef Py_ssize_t our_first = ours.at, their_first = theirs.at
    while is_inside(ours, end) or is_inside(theirs, end):
        if ours.at < ours.stop and (
            theirs.at == theirs.stop or start_of(ours) <= start_of(theirs)
        ):
            leader = ours
        else:
            leader = theirs
        if leader.multiword[leader.at]:
            end = max(end, end_of(leader))
        leader.at += 1
    return pair_forms(
        ours.forms, our_first, ours.at - our_first,
        theirs.forms, their_first, theirs.at - their_first,
        partners, table,
    )


cdef int pair_forms(
    const int32_t* ours, Py_ssize_t our_first, Py_ssize_t n_ours,
    const int32_t* theirs, Py_ssize_t their_first, Py_ssize_t n_theirs,
    int64_t* partners, Growing* table,
) except -1 nogil:
    """Pair two runs of forms along a longest common subsequence."""
    cdef Py_ssize_t i, j, cell, row = n_theirs + 1
    if n_ours == 0 or n_theirs == 0:
        return 0
    if max(n_ours, n_theirs) > 255:
        with gil:
            if max(n_ours, n_theirs) > MAX_WORDS:
                raise OverlapError(our_first)
            PyErr_CheckSignals()
    make_room(table, 2 * (n_ours + 1) * row)
    cdef uint16_t* common = <uint16_t*>table.data  # [i, j]: the length for the runs from i and j on
    for i in range(n_ours, -1, -1):
        for j in range(n_theirs, -1, -1):
            cell = i * row + j
            if i == n_ours or j == n_theirs:
                common[cell] = 0
            elif ours[our_first + i] == theirs[their_first + j]:
                common[cell] = common[cell + row + 1] + 1
            else:
                common[cell] = max(common[cell + row], common[cell + 1])
    i = j = 0
    while i < n_ours and j < n_theirs:
        if ours[our_first + i] == theirs[their_first + j]:
            partners[our_first + i] = their_first + j
            i += 1
            j += 1
        elif common[i * row + j] == common[(i + 1) * row + j]:
            i += 1
        else:
            j += 1
    return 0


cdef inline Py_ssize_t pair_level(Side ours, Side theirs, int64_t* partners) noexcept nogil:
    """Pair the next words while they are plain and have the same spans, and count them."""
    cdef Py_ssize_t first = ours.at, stop = min(ours.stop, ours.at + theirs.stop - theirs.at)
    while ours.at < stop and not (
        start_of(&ours) ^ start_of(&theirs) | end_of(&ours) ^ end_of(&theirs)
        | ours.multiword[ours.at] | theirs.multiword[theirs.at]
    ):
        partners[ours.at] = theirs.at
        ours.at += 1
        theirs.at += 1
    return ours.at - first


cdef int pair_range(Side* ours, Side* theirs, int64_t* partners, Growing* table) except -1 nogil:
    cdef Py_ssize_t n_level
    while ours.at < ours.stop and theirs.at < theirs.stop:
        n_level = pair_level(ours[0], theirs[0], partners)
        if n_level:
            ours.at += n_level
            theirs.at += n_level
        elif is_white_space(theirs, theirs.at) and start_of(theirs) <= start_of(ours):
            theirs.at += 1
        elif is_white_space(ours, ours.at) and start_of(ours) <= start_of(theirs):
            ours.at += 1
        elif ours.multiword[ours.at] | theirs.multiword[theirs.at]:
            pair_stretch(ours, theirs, partners, table)
        elif start_of(ours) > start_of(theirs):
            theirs.at += 1
        else:
            ours.at += 1
    return 0


cdef int check_offsets(const int64_t* offsets, Py_ssize_t n_pieces, Py_ssize_t total) except -1:
    cdef Py_ssize_t i
    if offsets == NULL or n_pieces < 0:
        raise ValueError("expected at least one offset")
    for i in range(n_pieces + 1):
        if not (offsets[i - 1] if i else 0) <= offsets[i] <= total:
            raise ValueError("offsets must rise, within the words")
    return 0


cdef bint is_among(const int64_t* rising, Py_ssize_t count, int64_t value) noexcept nogil:
    while count > 1:
        if rising[count // 2] <= value:
            rising, count = rising + count // 2, count - count // 2
        else:
            count //= 2
    return count == 1 and rising[0] == value


def pair_words(tuple our_words, tuple their_words, pieces, places=None, their_offsets=None):
    """For each of our words, the index of its partner among theirs, or -1.

    Each side is ``(starts, ends, multiword, forms)``, where equal forms have equal numbers.
    Our words from ``pieces[i]`` to ``pieces[i + 1]`` are paired without regard to the rest. They
    start at ``places[i]`` in their text, if that is given, and have no partners if it is -1.
    """
    cdef Side ours = side(our_words), theirs = side(their_words)
    cdef Py_ssize_t piece, n_pieces = len(pieces) - 1, n_theirs = theirs.stop, first = 0, stop = 0
    cdef Py_ssize_t n_breaks = 0 if their_offsets is None else len(their_offsets)
    cdef const int64_t* bounds = int64s(pieces, n_pieces + 1)
    cdef const int64_t* found_at = int64s(places, n_pieces)
    cdef const int64_t* breaks = int64s(their_offsets, n_breaks)
    cdef Owner table = Owner()
    check_offsets(bounds, n_pieces, ours.stop)
    result = new_array(ours.stop, cnp.NPY_INT64)
    cdef int64_t* partners = int64s(result, ours.stop)
    with nogil:
        memset(partners, 0xFF, 8 * ours.stop)
        for piece in range(n_pieces):
            ours.at, ours.stop = bounds[piece], bounds[piece + 1]
            if ours.at == ours.stop or (found_at and found_at[piece] < 0):
                continue
            if found_at:
                ours.shift = found_at[piece] - ours.starts[ours.at]
            while first < n_theirs and theirs.ends[first] <= start_of(&ours):
                first += 1
            while stop < n_theirs and theirs.starts[stop] < ours.ends[ours.stop - 1] + ours.shift:
                stop += 1
            theirs.at, theirs.stop = first, max(first, stop)
            # White space at either end belongs to the piece, unless a sentence break parts them.
            while theirs.at and is_white_space(&theirs, theirs.at - 1):
                if is_among(breaks, n_breaks, theirs.at):
                    break
                theirs.at -= 1
            while theirs.stop < n_theirs and is_white_space(&theirs, theirs.stop):
                if is_among(breaks, n_breaks, theirs.stop):
                    break
                theirs.stop += 1
            pair_range(&ours, &theirs, partners, &table.memory)
    return result


def carry_heads(partners, offsets, their_heads, their_offsets):
    """Their arcs as our HEAD column: -1 unless both ends have partners in one of our sentences."""
    cdef Py_ssize_t n_words = len(partners), n_theirs = len(their_heads)
    cdef Py_ssize_t sentence, word, n_sentences = len(offsets) - 1, theirs = 0
    cdef Py_ssize_t n_their_sentences = len(their_offsets) - 1
    cdef const int64_t* paired = int64s(partners, n_words)
    cdef const int64_t* bounds = int64s(offsets, n_sentences + 1)
    cdef const int32_t* old = int32s(their_heads, n_theirs)
    cdef const int64_t* breaks = int64s(their_offsets, n_their_sentences + 1)
    cdef int64_t first, stop, partner, parent
    check_offsets(bounds, n_sentences, n_words)
    check_offsets(breaks, n_their_sentences, n_theirs)
    n_theirs = breaks[n_their_sentences]
    result, inverse = new_array(n_words, cnp.NPY_INT32), new_array(n_theirs, cnp.NPY_INT64)
    cdef int32_t* heads = int32s(result, n_words)
    cdef int64_t* ours_of = int64s(inverse, n_theirs)
    with nogil:
        memset(heads, 0xFF, 4 * n_words)
        memset(ours_of, 0xFF, 8 * n_theirs)
        for sentence in range(n_sentences):
            first, stop = bounds[sentence], bounds[sentence + 1]
            for word in range(first, stop):
                if 0 <= paired[word] < n_theirs:
                    ours_of[paired[word]] = word
            for word in range(first, stop):
                partner = paired[word]
                if not 0 <= partner < n_theirs or old[partner] < 0:
                    continue
                # Partners rise, so their sentence is this one or a later one.
                while breaks[theirs + 1] <= partner:
                    theirs += 1
                parent = breaks[theirs] + old[partner] - 1
                if old[partner] == 0:
                    heads[word] = 0
                elif parent < n_theirs and ours_of[parent] >= first:
                    heads[word] = <int32_t>(ours_of[parent] - first + 1)
    return result


def common_prefix(ours, Py_ssize_t our_start, theirs, Py_ssize_t their_start):
    """How many bytes are equal from these places on."""
    cdef Field a = bytes_of(ours), b = bytes_of(theirs)
    if not (0 <= our_start <= a.size and 0 <= their_start <= b.size):
        raise ValueError("a start lies outside the text")
    a, b = after(a, our_start), after(b, their_start)
    cdef Py_ssize_t i = 0, size = min(a.size, b.size)
    while i + 256 <= size and memcmp(a.start + i, b.start + i, 256) == 0:
        i += 256
    while i < size and a.start[i] == b.start[i]:
        i += 1
    return i
