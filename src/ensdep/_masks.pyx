"""A float64 copy of a sentence's scores in which masks swamp nothing.

Parsers rule arcs out with numbers like -1e32. Once a sum holds one, the real scores vanish in its
rounding, and two of them can overflow. But a magnitude more than 4n times every smaller one only
ranks trees by how often they use it, and any other magnitude that large ranks them the same. So
each such tier is lowered until it is just large enough.
"""

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, copysign, fabs, frexp, ldexp
from libc.stddef cimport ptrdiff_t

from ._core cimport BAD_SCORE, MATRIX, NO_MEMORY, OK, padded, reserve
from ._scores cimport score_at


cdef double largest_below(const double* cells, ptrdiff_t count, double limit) noexcept nogil:
    cdef double largest = 0
    cdef ptrdiff_t cell
    for cell in range(count):
        if largest < fabs(cells[cell]) < limit:
            largest = fabs(cells[cell])
    return largest


cdef void lower_tiers(
    double* cells, ptrdiff_t count, int n_words, double largest, double slack, Tiers* tiers
) noexcept nogil:
    cdef double below, gap = 4.0 * n_words
    cdef int tier, exponent
    cdef ptrdiff_t cell
    while tiers.count < MAX_TIERS:
        below = largest_below(cells, count, largest)
        if largest / gap <= below + slack or largest == 0:
            break
        tiers.original[tiers.count] = largest
        tiers.count += 1
        largest = below
    for tier in range(tiers.count - 1, -1, -1):
        frexp(gap * (largest + slack), &exponent)
        largest = tiers.reduced[tier] = min(ldexp(1, exponent), tiers.original[tier])
    if largest > DBL_MAX / (4 * gap):
        tiers.scale = ldexp(1, -20)
    elif not tiers.count:
        return
    for cell in range(count):
        for tier in range(tiers.count):
            if fabs(cells[cell]) == tiers.original[tier]:
                cells[cell] = copysign(tiers.reduced[tier], cells[cell])
                break
        cells[cell] *= tiers.scale


cdef int widen(
    const Sentence* sentence, Workspace* workspace, double slack, Sentence* wide, Tiers* tiers
) noexcept nogil:
    """Check the scores and copy them to the MATRIX buffer, which `wide` then describes.

    Whatever no tree may use becomes -inf: the diagonal, padding, and rivals of fixed arcs. A tier
    stays `slack` a word above the scores below it. No sum over a tree can overflow afterwards.
    """
    cdef int row, column, n_words = sentence.n_words
    cdef ptrdiff_t stride = padded(n_words + 1), count = (n_words + 1) * stride
    cdef double* cells = <double*>reserve(workspace, MATRIX, count * sizeof(double))
    cdef double* target
    cdef double score, largest = 0
    if not cells:
        return NO_MEMORY
    for row in range(n_words + 1):
        target = cells + row * stride
        for column in range(stride):
            target[column] = -INFINITY
        if row == 0 and not sentence.phrases:
            continue
        for column in range(row + 1 if sentence.phrases else 0, n_words + 1):
            score = score_at(sentence, row, column)
            if column == row or score == -INFINITY:
                continue
            if not score < INFINITY:
                workspace.row, workspace.column = row, column
                return BAD_SCORE
            if not sentence.fixed or sentence.fixed[row] < 0 or sentence.fixed[row] == column:
                target[column] = score
                largest = max(largest, fabs(score))
    tiers.count, tiers.scale = 0, 1
    if largest > 65536:
        lower_tiers(cells, count, n_words, largest, slack, tiers)
    wide[0] = Sentence(cells, stride, n_words, True, sentence.single_root, sentence.phrases, NULL)
    return OK
