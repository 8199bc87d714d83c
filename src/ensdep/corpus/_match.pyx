"""Pairs the words of two segmentations of one text, by the CoNLL 2018 shared task's rule.

Two plain words pair when they cover the same characters. Around a multiword token, the
smallest stretch that no such token sticks out of is paired by the longest common subsequence
of the lower-cased forms. Every choice among equals follows the official scorer, so that the
scores are the same to the last word.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

import numpy as np

from ..limits import MAX_WORDS


class TangleError(Exception):
    """Multiword tokens overlap for too long. The argument is our first word among them."""


# A cursor over one side's words. A word inside a multiword token has the token's span.
cdef struct Side:
    const int64_t* starts
    const int64_t* ends
    const uint8_t* multiword
    const int32_t* forms
    Py_ssize_t at
    Py_ssize_t stop


cdef Side side(
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    const uint8_t[::1] multiword,
    const int32_t[::1] forms,
) except *:
    cdef Py_ssize_t n_words = starts.shape[0]
    if not n_words == ends.shape[0] == multiword.shape[0] == forms.shape[0]:
        raise ValueError("expected one span, flag and form a word")
    if n_words == 0:
        return Side(NULL, NULL, NULL, NULL, 0, 0)
    return Side(&starts[0], &ends[0], &multiword[0], &forms[0], 0, n_words)


cdef inline bint is_inside(const Side* words, int64_t end) noexcept nogil:
    if words.at == words.stop:
        return False
    if words.multiword[words.at]:
        return words.starts[words.at] < end
    return words.ends[words.at] <= end


cdef int pair_stretch(Side* ours, Side* theirs, int64_t* partners) except -1:
    """Pair the words around the multiword token under either cursor, and move past them."""
    cdef Side* leader = ours if ours.multiword[ours.at] else theirs
    cdef Side* other = theirs if leader == ours else ours
    cdef int64_t end = leader.ends[leader.at]
    if not other.multiword[other.at] and other.starts[other.at] < leader.starts[leader.at]:
        other.at += 1
    cdef Py_ssize_t our_first = ours.at, their_first = theirs.at
    while is_inside(ours, end) or is_inside(theirs, end):
        if ours.at < ours.stop and (
            theirs.at == theirs.stop or ours.starts[ours.at] <= theirs.starts[theirs.at]
        ):
            leader = ours
        else:
            leader = theirs
        if leader.multiword[leader.at]:
            end = max(end, leader.ends[leader.at])
        leader.at += 1
    return pair_forms(
        ours.forms, our_first, ours.at - our_first,
        theirs.forms, their_first, theirs.at - their_first,
        partners,
    )


cdef int pair_forms(
    const int32_t* ours, Py_ssize_t our_first, Py_ssize_t n_ours,
    const int32_t* theirs, Py_ssize_t their_first, Py_ssize_t n_theirs,
    int64_t* partners,
) except -1:
    """Pair two runs of forms along a longest common subsequence."""
    cdef uint16_t[256] small
    cdef uint16_t[::1] large
    cdef uint16_t* common = small  # [i, j]: the length for the runs from i and from j on
    cdef Py_ssize_t i, j, cell, row = n_theirs + 1
    if n_ours == 0 or n_theirs == 0:
        return 0
    if max(n_ours, n_theirs) > 255 or (n_ours + 1) * row > 256:
        if max(n_ours, n_theirs) > MAX_WORDS:
            raise TangleError(our_first)
        PyErr_CheckSignals()
        large = np.empty((n_ours + 1) * row, np.uint16)
        common = &large[0]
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


cdef int pair_range(Side* ours, Side* theirs, int64_t* partners) except -1:
    while ours.at < ours.stop and theirs.at < theirs.stop:
        if ours.multiword[ours.at] or theirs.multiword[theirs.at]:
            pair_stretch(ours, theirs, partners)
        elif ours.starts[ours.at] > theirs.starts[theirs.at]:
            theirs.at += 1
        else:
            if (
                ours.starts[ours.at] == theirs.starts[theirs.at]
                and ours.ends[ours.at] == theirs.ends[theirs.at]
            ):
                partners[ours.at] = theirs.at
                theirs.at += 1
            ours.at += 1
    return 0


cdef int check_offsets(const int64_t[::1] offsets, Py_ssize_t n_words) except -1:
    cdef Py_ssize_t i
    for i in range(offsets.shape[0]):
        if not (offsets[i - 1] if i else 0) <= offsets[i] <= n_words:
            raise ValueError("offsets must rise, within the words")
    return 0


def pair_words(tuple our_words, tuple their_words, const int64_t[::1] pieces not None):
    """For each of our words, the index of its partner among theirs, or -1.

    Each side is ``(starts, ends, multiword, forms)``, where equal forms have equal numbers.
    Our words from ``pieces[i]`` to ``pieces[i + 1]`` are paired without regard to the rest.
    """
    cdef Side ours = side(our_words[0], our_words[1], our_words[2], our_words[3])
    cdef Side theirs = side(their_words[0], their_words[1], their_words[2], their_words[3])
    cdef Py_ssize_t piece, n_theirs = theirs.stop, first = 0, stop = 0
    check_offsets(pieces, ours.stop)
    result = np.full(ours.stop, -1, np.int64)
    cdef int64_t[::1] partners = result
    for piece in range(pieces.shape[0] - 1):
        ours.at, ours.stop = pieces[piece], pieces[piece + 1]
        if ours.at == ours.stop:
            continue
        while first < n_theirs and theirs.ends[first] <= ours.starts[ours.at]:
            first += 1
        while stop < n_theirs and theirs.starts[stop] < ours.ends[ours.stop - 1]:
            stop += 1
        theirs.at, theirs.stop = first, max(first, stop)
        pair_range(&ours, &theirs, &partners[0])
    return result


def carry_heads(
    const int64_t[::1] partners not None,
    const int64_t[::1] offsets not None,
    const int64_t[::1] parents not None,
):
    """Their arcs as our HEAD column: -1 unless both ends have partners in one of our sentences.

    ``parents`` has the index of the head of each of their words, -1 for ROOT and -2 for none.
    """
    cdef Py_ssize_t sentence, word, first, stop, n_theirs = parents.shape[0]
    cdef int64_t parent
    check_offsets(offsets, partners.shape[0])
    result = np.full(partners.shape[0], -1, np.int32)
    cdef int32_t[::1] heads = result
    cdef int64_t[::1] ours_of = np.full(n_theirs, -1, np.int64)
    for sentence in range(offsets.shape[0] - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        for word in range(first, stop):
            if 0 <= partners[word] < n_theirs:
                ours_of[partners[word]] = word
        for word in range(first, stop):
            if 0 <= partners[word] < n_theirs:
                parent = parents[partners[word]]
                if parent == -1:
                    heads[word] = 0
                elif 0 <= parent < n_theirs and ours_of[parent] >= first:
                    heads[word] = <int32_t>(ours_of[parent] - first + 1)
    return result
