"""Finds the dependency phrases that two parses share (Shayegh et al. 2025, Appendix A).

A phrase is a word with all its descendants, compared as a set, so it may have gaps. Number the
gold words in preorder: every gold phrase is then an interval, named by its lowest number. A
system phrase equals it when its lowest number, highest number and size all fit. That takes
linear time and no hashing.
"""

from libc.stdint cimport int64_t, uint8_t

import numpy as np


cdef int64_t[::1] children_first(const int64_t[::1] parents):
    """The words in an order that has each before its head. Words on a cycle are left out."""
    cdef Py_ssize_t start, n_done = 0, n_words = parents.shape[0]
    cdef int64_t word
    cdef int64_t[::1] order = np.empty(n_words, np.int64)
    cdef int64_t[::1] waiting = np.zeros(n_words, np.int64)
    for word in range(n_words):
        if parents[word] >= n_words:
            raise ValueError("a head lies outside the corpus")
        if parents[word] >= 0:
            waiting[parents[word]] += 1
    for start in range(n_words):
        word = start
        while word >= 0 and waiting[word] == 0:
            waiting[word] = -1
            order[n_done] = word
            n_done += 1
            word = parents[word]
            if word >= 0:
                waiting[word] -= 1
    return order[:n_done]


def shared_phrases(
    const int64_t[::1] gold_parents not None,
    const uint8_t[::1] gold_counted not None,
    const int64_t[::1] system_parents not None,
    const uint8_t[::1] system_counted not None,
    const int64_t[::1] gold_of not None,
):
    """Flag each gold word whose phrase is also a phrase of the system's parse.

    ``parents`` hold the index of each word's head, negative for none. Words that are not counted
    (0 or 1) are left out of all phrases. ``gold_of`` has each system word's partner, or -1.
    """
    cdef Py_ssize_t i, n_gold = gold_parents.shape[0], n_system = system_parents.shape[0]
    cdef int64_t word, parent, taken = 0
    if gold_counted.shape[0] != n_gold or not (
        system_counted.shape[0] == gold_of.shape[0] == n_system
    ):
        raise ValueError("expected one flag a word")

    cdef int64_t[::1] order = children_first(gold_parents)
    cdef int64_t[::1] gold_size = np.zeros(n_gold, np.int64)
    for i in range(order.shape[0]):
        word = order[i]
        gold_size[word] += gold_counted[word] != 0
        if gold_parents[word] >= 0:
            gold_size[gold_parents[word]] += gold_size[word]

    cdef int64_t[::1] number = np.full(n_gold, -1, np.int64)
    cdef int64_t[::1] free = np.full(n_gold, -1, np.int64)  # the next number below each word
    cdef int64_t[::1] numbered = np.empty(n_gold, np.int64)
    for i in range(order.shape[0] - 1, -1, -1):
        word = order[i]
        parent = gold_parents[word]
        if parent < 0 or free[parent] < 0:
            free[word] = taken
            taken += gold_size[word]
        else:
            free[word] = free[parent]
            free[parent] += gold_size[word]
        if gold_counted[word]:
            number[word] = free[word]
            numbered[number[word]] = word
            free[word] += 1

    result = np.zeros(n_gold, np.uint8)
    cdef uint8_t[::1] shared = result
    cdef int64_t[::1] lowest = np.full(n_system, n_gold, np.int64)
    cdef int64_t[::1] highest = np.full(n_system, -1, np.int64)
    cdef int64_t[::1] size = np.zeros(n_system, np.int64)
    cdef int64_t own
    order = children_first(system_parents)
    for i in range(order.shape[0]):
        word = order[i]
        if system_counted[word]:
            # A word without a partner has the number -1, which spoils every phrase above it.
            own = number[gold_of[word]] if 0 <= gold_of[word] < n_gold else -1
            lowest[word] = min(lowest[word], own)
            highest[word] = max(highest[word], own)
            size[word] += 1
            if lowest[word] >= 0 and (
                size[word] == highest[word] - lowest[word] + 1 == gold_size[numbered[lowest[word]]]
            ):
                shared[numbered[lowest[word]]] = 1
        parent = system_parents[word]
        if parent >= 0:
            lowest[parent] = min(lowest[parent], lowest[word])
            highest[parent] = max(highest[parent], highest[word])
            size[parent] += size[word]
    return result
