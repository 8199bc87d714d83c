"""Diversity of sets of parsers, for many sets in one call.

Equation numbers are those of Shayegh et al. (2025). ``heads`` is (n_parsers, n_words), -1 where
a parser abstains.

Society entropy (Eq. 10). At a word where v parsers vote and c_a of them choose head a,

    H = log v - (1/v) sum_a c_a log c_a.

The other five metrics (Eqs. 13 to 17) depend only on how many members are right at each word.
"""

from libc.stdint cimport int32_t, int64_t

import numpy as np

METRICS = ("society_entropy", "disagreement", "kw_variance", "fleiss_kappa", "kuncheva", "pcdm")


cdef double subset_entropy(
    const int32_t[:, ::1] heads,
    const int64_t *members,
    Py_ssize_t size,
    const double *weights,
    const double *table,  # c log c for whole numbers, or NULL if the weights are not all 1
    double *tally,  # IN/OUT: zeros, indexed by head + 1
) noexcept nogil:
    cdef Py_ssize_t word, i
    cdef double total = 0, voters, mass, count
    cdef double *slot
    for word in range(heads.shape[1]):
        for i in range(size):
            tally[<Py_ssize_t>heads[members[i], word] + 1] += weights[members[i]]
        tally[0] = voters = mass = 0
        for i in range(size):
            slot = &tally[<Py_ssize_t>heads[members[i], word] + 1]
            count = slot[0]
            slot[0] = 0
            voters += count
            mass += table[<Py_ssize_t>count] if table else xlogx(count)
        if voters > 0:
            total += ((table[<Py_ssize_t>voters] if table else xlogx(voters)) - mass) / voters
    return total / heads.shape[1]


cdef double subset_outcomes(
    int metric,
    const int32_t[:, ::1] heads,
    const int32_t *gold,
    const int64_t *members,
    Py_ssize_t size,
    const double *weights,
) noexcept nogil:
    cdef Outcomes sums = Outcomes(0, 0, 0, 0)
    cdef Py_ssize_t word, i, n_voters = 0
    cdef double right, total = 0
    for i in range(size):
        total += weights[members[i]]
        n_voters += weights[members[i]] > 0
    for word in range(heads.shape[1]):
        right = 0
        for i in range(size):
            right += weights[members[i]] * (heads[members[i], word] == gold[word])
        record(&sums, right, total - right, 1)
    return outcome_metric(metric, &sums, n_voters, total, heads.shape[1])


def measure(
    const int32_t[:, ::1] heads,
    const int32_t[::1] gold,
    str metric,
    const int64_t[::1] members,
    const int64_t[::1] bounds,
    weights,
):
    """The metric of each subset ``members[bounds[i]:bounds[i + 1]]``.

    The caller has checked the subsets and weights. Society entropy takes None for ``gold``.
    """
    cdef int code = METRICS.index(metric)
    if heads.shape[1] == 0 or np.min(heads) < -1:
        raise ValueError("expected at least one word, and no head below -1")
    if code != ENTROPY and (gold is None or gold.shape[0] != heads.shape[1]):
        raise ValueError("expected one gold head a word")
    result = np.zeros(bounds.shape[0] - 1)
    cdef double[::1] values = result
    cdef const double[::1] weight = np.ones(heads.shape[0]) if weights is None else weights
    cdef double[::1] tally = np.zeros(int(np.max(heads)) + 2)
    cdef double[::1] table = xlogx_table(np.diff(bounds).max(initial=0))
    cdef const double *whole = &table[0] if weights is None else NULL
    cdef Py_ssize_t i, size
    cdef int64_t visited = 0
    with nogil:
        for i in range(values.shape[0]):
            size = bounds[i + 1] - bounds[i]
            if code == ENTROPY:
                values[i] = subset_entropy(
                    heads, &members[bounds[i]], size, &weight[0], whole, &tally[0]
                )
            else:
                values[i] = subset_outcomes(
                    code, heads, &gold[0], &members[bounds[i]], size, &weight[0]
                )
            poll(&visited, size * heads.shape[1])
    return result


cdef double[::1] xlogx_table(Py_ssize_t top):
    cdef double[::1] table = np.empty(top + 1)
    cdef Py_ssize_t count
    for count in range(top + 1):
        table[count] = xlogx(count)
    return table
