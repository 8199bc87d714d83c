"""How one parser's answers overlap with those of others."""

from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np


def overlap(const int32_t[:, ::1] answers, const int32_t[::1] gold, Py_ssize_t parser, others):
    """For each of ``others``: the words where it agrees with ``parser``, and is right as well."""
    cdef const int64_t[::1] rows = np.array(others, np.int64)
    cdef Py_ssize_t i, word, n_words = gold.shape[0]
    if answers.shape[1] != n_words or not all(0 <= r < len(answers) for r in (parser, *others)):
        raise ValueError("expected indices of parsers, and one gold answer a word")
    result = np.zeros((2, rows.shape[0]), np.int64)
    cdef int64_t[:, ::1] counts = result
    cdef uint32_t agreed, right
    cdef const int32_t *ours
    cdef const int32_t *theirs
    cdef const int32_t *truth
    if n_words == 0:
        return result
    with nogil:
        ours, truth = &answers[parser, 0], &gold[0]
        for i in range(rows.shape[0]):
            theirs = &answers[rows[i], 0]
            agreed = right = 0
            for word in range(n_words):
                agreed += ours[word] == theirs[word]
                right += (ours[word] == theirs[word]) & (ours[word] == truth[word])
            counts[0, i], counts[1, i] = agreed, right
    return result
